"""A function with a float result: the zone's entry, the segment's row, a line, and the packing."""

import numpy as np
from amaranth import Cat, Const, Module, Mux, Value
from msgspec.structs import replace

from sspu_golden.cores.function.floats import FloatPlan
from sspu_golden.cores.function.floats.plan import MAX_EXPONENT, ROWS, ZONES
from sspu_golden.cores.function.sharing import FloatGeometry
from sspu_golden.formats import Float, Format
from sspu_golden.target import Target
from sspu_hdl.parts.arithmetic import code_shape
from sspu_hdl.parts.float_fields import Fields
from sspu_hdl.parts.multiplier import Multiplier
from sspu_hdl.parts.pipeline import Datapath, Pipeline
from sspu_hdl.parts.table import Table, Tables, context_operand


def _tables_of(plan: FloatPlan) -> Tables:
    in_blocks = {ZONES: plan.zones.block_ram, ROWS: plan.rows.block_ram}
    return {
        name: Table.of(name, columns, block_ram=in_blocks[name])
        for name, columns in plan.contents.items()
    }


def _with_one_odd_exponent(plan: FloatPlan) -> FloatPlan | None:
    """The same sums of exponents, but a zone's and its row's are never both odd, if that can be."""
    of_zones, of_rows = np.array(plan.zones.exponent), np.array(plan.rows.exponent)
    counts = 1 << np.array(plan.zones.depth)
    zone = np.repeat(np.arange(len(counts)), counts)
    row = np.repeat(plan.zones.first - (np.cumsum(counts) - counts), counts) + np.arange(len(zone))
    gives, takes = np.zeros_like(of_zones), np.zeros_like(of_rows)
    gives[zone[of_zones[zone] & of_rows[row] & 1 > 0]] = 1
    takes[row[gives[zone] > 0]] = 1
    of_zones, of_rows = of_zones - gives, of_rows + takes
    if (gives[zone] != takes[row]).any() or of_rows.max() > MAX_EXPONENT:
        return None
    zones = replace(plan.zones, exponent=tuple(of_zones.tolist()))
    return replace(plan, zones=zones, rows=replace(plan.rows, exponent=tuple(of_rows.tolist())))


class FloatUnit(Datapath):
    """The function that `plan` describes, of the code or bit pattern `x`. One result a cycle.

    Every NaN gives the positive quiet NaN. A shared core gives a geometry and its `tables`.
    """

    def __init__(
        self,
        plan: FloatPlan | FloatGeometry,
        operand: Format,
        result: Float,
        target: Target,
        tables: Tables | None = None,
    ) -> None:
        self._operand, self._fmt, self._plan, self._target = operand, result, plan, target
        self._has_one_adder = False
        if isinstance(plan, FloatPlan):
            # A row's exponent of zero needs no adder as it is.
            apart = _with_one_odd_exponent(plan) if any(plan.rows.exponent) else None
            tables, self._has_one_adder = _tables_of(apart or plan), apart is not None
        assert tables is not None
        self._zones, self._rows = tables[ZONES], tables[ROWS]
        shape = operand.bits if isinstance(operand, Float) else code_shape(operand)
        super().__init__({"x": shape, **context_operand(self._zones, self._rows)}, result.bits)

    def build(self, m: Module, p: Pipeline) -> Value:
        if isinstance(self._operand, Float):
            p.purpose("finds whether the input is a NaN")
            p.nan = Fields(self._operand, p.x).is_nan
        elif self._operand.signed:
            p.purpose("counts the input from the lowest code")
            p.x = Cat(p.x[:-1], ~p.x[-1])  # The distance from the lowest code.
        self._find_segment(m, p)
        self._follow_line(m, p)
        self._pack(p)
        p.stage("output")
        return p.pattern

    def _find_segment(self, m: Module, p: Pipeline) -> None:
        bits = self._plan.zone_bits
        p.offset = p.x[:bits]
        self._zones.read(m, p, p.x[bits:])
        # The offset's top bits choose the segment, and the others are the place within it.
        p.purpose("finds the segment's row, and t, the place in it")
        p.spread = (p.offset << p.split)[: bits + self._zones.span("split")[1]]
        p.row, p.t = p.first | p.spread[bits:], p.spread[:bits]
        p.stage("segment")

    def _follow_line(self, m: Module, p: Pipeline) -> None:
        plan = self._plan
        self._rows.read(m, p, p.row)
        p.purpose("joins the zone's sign and exponent with the row's")
        p.negative = p.zone_negative ^ p.row_negative
        if not self._has_one_adder:
            p.exponent = (p.zone_exponent + p.row_exponent)[: self._fmt.exponent]
        line, width = p.intercept, self._fmt.mantissa + 2
        if self._rows.constant("rise") != 0:
            unit = Multiplier(a=p.rise.shape(), b=p.t.shape(), dsp=plan.dsp, target=self._target)
            p.purpose("multiplies the line's rise by t")
            p.start("product", unit, a=p.rise, b=p.t)
            p.wait("product")
            line = p.intercept + p.product.shift_right(plan.zone_bits)
        p.purpose("takes the significand from the segment's line")
        p.significand = Cat(line, Const(0, plan.guard_bits + width))[plan.guard_bits :][:width]
        p.stage("pack")

    def _pack(self, p: Pipeline) -> None:
        fmt = self._fmt
        p.purpose("normalises the significand, and packs the float")
        hidden, doubled = p.significand[-2:]
        mantissa = Mux(doubled, p.significand[1:-1], p.significand[:-2])
        number = Cat(mantissa, self._exponent(p, hidden, doubled)[: fmt.exponent], p.negative)
        takes_nan = isinstance(self._operand, Float)
        p.pattern = Mux(p.nan, fmt.quiet_nan, number) if takes_nan else number

    def _exponent(self, p: Pipeline, hidden: Value, doubled: Value) -> Value:
        """The zone's and the row's, and a step for each of 1 and 2 that the significand reaches."""
        zeros = Const(0, self._fmt.exponent)
        if not self._has_one_adder:
            return p.exponent + Cat(hidden & ~doubled, doubled, zeros)
        # The two lowest bits share a place, which leaves the other and the carry for the steps.
        zone, row = Cat(p.zone_exponent, zeros), Cat(p.row_exponent, zeros)
        return Cat(zone[0] | row[0], zone[1:]) + Cat(hidden | doubled, row[1:]) + doubled
