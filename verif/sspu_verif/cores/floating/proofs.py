"""The proof that `fadd` and `fmul` give IEEE 754's result for all operands, in every lane."""

from pathlib import Path
from typing import cast

import numpy as np
import z3

from sspu_golden.cores.floating import FloatArithmetic
from sspu_hdl.design import Design
from sspu_verif.compare.verdict import Check
from sspu_verif.formal.proof import CannotJudgeError
from sspu_verif.formal.smt.floats import Operand
from sspu_verif.formal.smt.lanes import LaneResults, prove_each_lane
from sspu_verif.formal.smt.product import with_product
from sspu_verif.formal.smt.solver import EFFORT, Findings, prove_by_cases

from . import theory
from .theory import IntegerProduct

NAME = "IEEE 754"
_ASSUMED = (
    "Taken from integer arithmetic, and not proved by the solver: a product is the sum of the "
    "products of its factors' slices; shifting a factor shifts it; and it has as many leading "
    "zeros as its factors together, or one more."
)


def prove_ieee(design: Design, folder: Path, effort: int = EFFORT) -> Check:
    """Works in a new folder. `effort` limits each case, and one that stays open fails the check."""
    return prove_each_lane(
        NAME, design, folder, lambda lanes, alike: _LaneProof(design, lanes, alike).run(effort)
    )


class _LaneProof:
    """For the lanes `alike`, whose results are one and the same term."""

    def __init__(self, design: Design, lanes: LaneResults, alike: list[int]) -> None:
        spec = cast(FloatArithmetic, design.spec)
        self._kind, self._fmt = spec.kind, spec.result
        self._lanes, self._alike, self._result = lanes, alike, lanes.results[alike[0]]
        self._a, self._b = (Operand(self._fmt, pattern) for pattern in lanes.operands)
        self._method, self._assumptions = "", ""

    def run(self, effort: int) -> Check:
        findings = self._search(effort)
        lines = [
            f"Lanes: {', '.join(map(str, self._alike))}. "
            f"Each case may take {effort:,} steps of Z3 {z3.get_version_string()}.",
            *filter(None, [self._assumptions]),
            *(f"open: {name}" for name in findings.open),
            *(f"proved in {steps:,} steps: {name}" for name, steps in findings.proved.items()),
        ]
        count = len(findings.proved) + len(findings.open)
        if findings.counterexample:
            summary = self._describe(*findings.counterexample)
        elif findings.open:
            summary = (
                f"not proved in lane {self._alike[0]}: {len(findings.open)} of {count} cases stay "
                f'open, the first being "{findings.open[0]}"{self._method}'
            )
        else:
            summary = (
                f"The shipped Verilog gives SMT-LIB's fp.{self._kind[1:]} in {self._fmt.name}, "
                "rounded to nearest even and with one NaN, for all operands in every lane, under "
                f"any stalls: proved in {count} cases, which are all reached and cover "
                f"every input{self._method}"
            )
        passed = not (findings.counterexample or findings.open)
        return Check(NAME, passed, summary, "\n".join(lines))

    def _search(self, effort: int) -> Findings:
        a, b, result, cut = self._a, self._b, self._result, None
        answer = z3.BitVec("result", self._fmt.bits, result.ctx)
        claim = theory.is_right(self._kind, a, b, Operand(self._fmt, answer))
        if self._kind == "fadd":
            cases = theory.sum_cases(a, b)
        else:
            cases, factors = theory.product_cases(a, b), (a.significand, b.significand)
            product = IntegerProduct(*factors)
            around_it = product.put_into(claim, z3.And(a.is_ordinary, b.is_ordinary))
            try:
                result, tiles = with_product(self._lanes.circuit, result, factors, product.cut.word)
            except CannotJudgeError as reason:
                # The whole circuit is too hard to prove, but a fault in it may still be found.
                self._method = f"; the integer multiplier is not set apart, as {reason}"
            else:
                claim, cut, self._assumptions = around_it, product.cut, _ASSUMED
                count = f"{tiles} tiles" if tiles > 1 else "1 tile"
                self._method = f"; the integer multiplier, of {count}, is proved separately"
        claim = z3.substitute(claim, (answer, result))
        return prove_by_cases(claim, self._lanes.operands, cases, cut, effort)

    def _describe(self, a: int, b: int) -> str:
        """Both results are worked out afresh, from the whole circuit and from the theory."""
        fmt = self._fmt
        values = [
            (word, z3.BitVecVal(value, word.sort()))
            for word, value in zip(self._lanes.operands, (a, b), strict=True)
        ]

        def at_these(term: z3.ExprRef) -> z3.ExprRef:
            return z3.simplify(z3.substitute(term, *values))

        def shown(pattern: int) -> str:
            return f"0x{pattern:0{fmt.bits // 4}x} ({fmt.from_bits(np.array(pattern))})"

        rounded = at_these(theory.exact_rounded(self._kind, self._a, self._b))
        due = fmt.quiet_nan
        if not rounded.isNaN():
            due = z3.simplify(z3.fpToIEEEBV(rounded, rounded.ctx)).as_long()
        return (
            f"for a = {shown(a)} and b = {shown(b)}, lane {self._alike[0]} gives "
            f"{shown(at_these(self._result).as_long())} where {shown(due)} is due"
        )
