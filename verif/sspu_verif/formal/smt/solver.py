"""Questions to Z3, each limited by a count of its own steps, and helpers for their terms."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import z3

from ..proof import CannotJudgeError

BitTerms = list[z3.BoolRef]
"""A word's bits, the lowest first."""
EFFORT = 100_000_000
"""The steps that one question may take: over ten times what the hardest of ours needs."""

_TO_SAT = ("simplify", "propagate-values", "bit-blast", "aig", "sat")


def bits_of(word: z3.BitVecRef) -> BitTerms:
    return [z3.Extract(index, index, word) == 1 for index in range(word.size())]


def joined(bits: BitTerms) -> z3.BitVecRef:
    one, zero = (z3.BitVecVal(value, 1, bits[0].ctx) for value in (1, 0))
    digits = [z3.If(bit, one, zero) for bit in reversed(bits)]
    return z3.Concat(digits) if len(digits) > 1 else digits[0]


def resized(word: z3.BitVecRef, width: int) -> z3.BitVecRef:
    """The low bits of an unsigned word, which may be shorter."""
    return z3.Extract(width - 1, 0, z3.ZeroExt(max(width - word.size(), 0), word))


def choice(selector: z3.BoolRef, high: z3.BoolRef, low: z3.BoolRef) -> z3.BoolRef:
    """`z3.If`, less what constants and equal arms make needless."""
    if z3.is_true(selector) or high.eq(low):
        return high
    if z3.is_false(selector):
        return low
    return selector if z3.is_true(high) and z3.is_false(low) else z3.If(selector, high, low)


def outermost(term: z3.ExprRef, is_wanted: Callable[[z3.ExprRef], bool]) -> Iterator[z3.ExprRef]:
    """Each wanted part of `term`, once. What lies only inside one of them is not looked at."""
    waiting, seen = [term], set()
    while waiting:
        part = waiting.pop()
        if part.get_id() not in seen:
            seen.add(part.get_id())
            if is_wanted(part):
                yield part
            else:
                waiting += part.children()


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
