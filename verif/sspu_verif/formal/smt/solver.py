"""One question to Z3, limited by a count of its own steps and never by time."""

from collections.abc import Sequence
from dataclasses import dataclass

import z3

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
