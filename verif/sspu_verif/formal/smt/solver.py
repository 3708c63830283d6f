"""Questions to Z3, each limited by a count of its own steps and never by time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import z3

from ..proof import CannotJudgeError

EFFORT = 100_000_000
"""The steps that one question may take: over ten times what the hardest of ours needs."""

_TO_SAT = ("simplify", "propagate-values", "bit-blast", "aig", "sat")


@dataclass(frozen=True)
class Answer:
    """If there is no `example` and it is not `impossible`, the effort ran out."""

    impossible: bool
    example: tuple[int, ...] | None
    effort: int


def find(*conditions: z3.BoolRef, of: Sequence[z3.BitVecRef] = (), effort: int = EFFORT) -> Answer:
    """Values `of` some words, under which all of these bit-vector conditions hold."""
    # In a context of its own, the search does not depend on what was asked before.
    context = z3.Context()
    solver = z3.Then(*_TO_SAT, ctx=context).solver()
    # Z3 would swallow Ctrl-C, and answer as if the effort had run out.
    solver.set(rlimit=effort, ctrl_c=False)
    solver.add(z3.And(conditions).translate(context))
    verdict, example = solver.check(), None
    if verdict == z3.sat:
        model = solver.model()
        example = tuple(model.eval(word.translate(context), True).as_long() for word in of)
    steps = dict(iter(solver.statistics())).get("rlimit count", 0)  # Absent if there were none.
    return Answer(verdict == z3.unsat, example, steps)


def always(claim: z3.BoolRef) -> bool:
    """Whether the claim is proved for all values."""
    return find(z3.Not(claim)).impossible


def without_floats(formula: z3.BoolRef) -> z3.BoolRef:
    """The same condition on the same words, with Z3's own circuit for each float operation."""
    context = z3.Context()
    lowered = z3.Tactic("fpa2bv", context)(formula.translate(context))
    return lowered.as_expr().translate(formula.ctx)


@dataclass(frozen=True)
class Cutpoint:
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
    cut: Cutpoint | None = None,
    effort: int = EFFORT,
) -> Findings:
    """Prove a claim case by case, after proving that the cases cover all operands and can occur."""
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
