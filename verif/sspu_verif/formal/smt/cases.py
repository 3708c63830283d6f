"""Prove a claim about some operands case by case."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import z3

from .circuit import CannotJudgeError
from .solver import EFFORT, always, find


@dataclass(frozen=True)
class Cut:
    """A free `word` stands in a claim for a `value` that is hard to reason about.

    The `facts` about the word hold whenever it has that value.
    """

    word: z3.BitVecRef
    value: z3.BitVecRef
    facts: z3.BoolRef

    def undone(self, formula: z3.BoolRef) -> z3.BoolRef:
        return z3.substitute(formula, (self.word, self.value))


@dataclass
class Findings:
    """`proved` has the effort that each such case took. A counterexample ends the search."""

    proved: dict[str, int] = field(default_factory=dict)
    open: list[str] = field(default_factory=list)
    counterexample: tuple[int, ...] | None = None


def prove_by_cases(
    claim: z3.BoolRef,
    operands: Sequence[z3.BitVecRef],
    cases: Mapping[str, z3.BoolRef],
    cut: Cut | None = None,
    effort: int = EFFORT,
) -> Findings:
    """The cases must cover all operands, and each must be possible: both are proved first."""
    if not always(z3.Or(list(cases.values()))):
        raise CannotJudgeError("the cases do not cover every input")
    facts = [cut.facts] if cut else []
    for name, case in cases.items():
        if find(case, *([cut.undone(cut.facts)] if cut else [])).example is None:
            raise CannotJudgeError(f"no input reaches the case {name}")

    findings = Findings()
    for name, case in cases.items():
        answer = find(case, *facts, z3.Not(claim), of=operands, effort=effort)
        if cut and answer.example is not None:
            # The word was free, so those operands may never give it that value.
            answer = find(case, cut.undone(z3.Not(claim)), of=operands, effort=effort)
        if answer.example is not None:
            findings.counterexample = answer.example
            break
        if answer.impossible:
            findings.proved[name] = answer.effort
        else:
            findings.open.append(name)
    return findings
