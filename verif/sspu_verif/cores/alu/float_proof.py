"""The proof that a conversion between floats gives SMT-LIB's result for every input."""

from functools import partial
from pathlib import Path
from typing import cast

import z3

from sspu_golden.cores.alu import Convert
from sspu_golden.formats import Float
from sspu_golden.formats.ieee import largest_finite
from sspu_hdl.design import Design
from sspu_verif.compare.verdict import Check
from sspu_verif.formal.smt.floats import Operand
from sspu_verif.formal.smt.lanes import LaneResults, prove_each_lane
from sspu_verif.formal.smt.solver import find, without_floats

NAME = "IEEE 754"


def prove_conversion(design: Design, folder: Path) -> Check:
    """Works in a new folder. The operand's type must have infinities, as the theory's all do."""
    return prove_each_lane(NAME, design, folder, partial(_prove_lane, cast(Convert, design.spec)))


def _is_nearest(x: z3.FPRef, result: Operand) -> z3.BoolRef:
    """The theory's equality tells the two zeros apart."""
    context = x.ctx
    return result.value == z3.fpFPToFP(z3.RNE(context), x, result.value.sort(), context)


def _is_right(x: z3.FPRef, result: Operand) -> z3.BoolRef:
    fmt, context = result.fmt, x.ctx

    def number(value: float) -> z3.FPRef:
        return z3.FPVal(value, fps=x.sort(), ctx=context)

    is_nan = z3.fpIsNaN(x, context)
    if fmt.saturates:
        low, high = number(-largest_finite(fmt)), number(largest_finite(fmt))
        x = z3.If(x > high, high, z3.If(x < low, low, x))
    right = _is_nearest(x, result)
    if not fmt.has_infinity:
        # The theory has no numbers at the top exponent, so large ones are read in a wider type.
        wide = Float("", fmt.exponent + 1, fmt.mantissa)
        sign = z3.Extract(fmt.bits - 1, fmt.bits - 1, result.pattern)
        magnitude = z3.ZeroExt(1, z3.Extract(fmt.bits - 2, 0, result.pattern))
        widened = z3.Concat(sign, magnitude + (wide.bias - fmt.bias << fmt.mantissa))
        is_small = z3.fpAbs(x, context) < number(1)
        right = z3.If(is_small, right, _is_nearest(x, Operand(wide, widened)))
    return without_floats(z3.If(is_nan, result.pattern == fmt.quiet_nan, right))


def _prove_lane(spec: Convert, lanes: LaneResults, alike: list[int]) -> Check:
    operand, fmt = cast(Float, spec.operand), cast(Float, spec.result)
    (x,), result = lanes.operands, lanes.results[alike[0]]
    answer = z3.BitVec("result", fmt.bits, x.ctx)
    claim = _is_right(Operand(operand, x).value, Operand(fmt, answer))
    claim = z3.substitute(claim, (answer, z3.Extract(fmt.bits - 1, 0, result)))
    found = find(z3.Not(z3.And(claim, z3.LShR(result, fmt.bits) == 0)), of=[x, result])
    if found.example:
        given, wrong = found.example
        summary = f"for x = {given:#x}, lane {alike[0]} gives {wrong:#x}, which is not the nearest"
    elif not found.impossible:
        summary = f"not proved in lane {alike[0]}: the solver's effort ran out"
    else:
        summary = (
            f"The shipped Verilog gives SMT-LIB's to_fp from {operand.name} to {fmt.name}, "
            f"{'clamped, ' if fmt.saturates else ''}rounded to nearest even and with one NaN, "
            "for every input in every lane, under any stalls"
        )
    detail = (
        f"Lanes: {', '.join(map(str, alike))}. "
        f"It took {found.effort:,} steps of Z3 {z3.get_version_string()}."
    )
    return Check(NAME, found.impossible, summary, detail)
