"""A function with a float result: the zone's entry, the segment's row, a line, and the packing."""

from amaranth import Cat, Const, Module, Mux, Shape, Value

from sspu_golden.cores.function.floats import FloatPlan
from sspu_golden.cores.function.floats.plan import Column
from sspu_golden.formats import Float, Format
from sspu_golden.target import Target
from sspu_hdl.parts.arithmetic import code_shape
from sspu_hdl.parts.float_fields import Fields
from sspu_hdl.parts.memory import Rom
from sspu_hdl.parts.multiplier import Multiplier
from sspu_hdl.parts.pipeline import Datapath, Pipeline


def _read(
    m: Module, p: Pipeline, table: str, address: Value, block_ram: bool, **columns: Column
) -> None:
    """Name a row's fields, each in a register. A column of one value stays out of the table."""
    words, places, width = [0] * len(next(iter(columns.values()))), {}, 0
    for name, column in columns.items():
        if min(column) < max(column):
            shape = Shape.cast(range(min(column), max(column) + 1))
            for row, number in enumerate(column):
                words[row] |= number % (1 << shape.width) << width
            places[name] = width, shape
            width += shape.width
    if places:
        m.submodules[f"{table}_table"] = rom = Rom(width, words, block_ram=block_ram)
        p.lookup(f"{table}_word", rom, address)
        p.stage(f"read_{table}")
    for name, (low, shape) in places.items():
        field = p[f"{table}_word"][low : low + shape.width]
        p[name] = field.as_signed() if shape.signed else field
    if places and block_ram:
        p.stage(table)  # A block RAM's output is slow: nothing else fits its cycle.
    for name, column in columns.items():
        if name not in places:
            p[name] = Const(column[0])


class FloatUnit(Datapath):
    """The function that `plan` describes, of the code or bit pattern `x`. One result a cycle.

    Every NaN gives the positive quiet NaN.
    """

    def __init__(self, plan: FloatPlan, operand: Format, result: Float, target: Target) -> None:
        self._operand, self._fmt, self._plan, self._target = operand, result, plan, target
        shape = operand.bits if isinstance(operand, Float) else code_shape(operand)
        super().__init__({"x": shape}, result.bits)

    def build(self, m: Module, p: Pipeline) -> Value:
        if isinstance(self._operand, Float):
            p.nan = Fields(self._operand, p.x).is_nan
        elif self._operand.signed:
            p.x = Cat(p.x[:-1], ~p.x[-1])  # The distance from the lowest code.
        self._find_segment(m, p)
        self._follow_line(m, p)
        self._pack(p)
        p.stage("output")
        return p.pattern

    def _find_segment(self, m: Module, p: Pipeline) -> None:
        zones, bits = self._plan.zones, self._plan.zone_bits
        p.offset = p.x[:bits]
        columns = {
            "first": zones.first,
            "split": zones.depth,
            "zone_negative": zones.negative,
            "zone_exponent": zones.exponent,
        }
        _read(m, p, "zone", p.x[bits:], zones.block_ram, **columns)
        # The offset's top bits choose the segment, and the others are the place within it.
        p.spread = (p.offset << p.split)[: bits + max(zones.depth)]
        p.row, p.t = p.first | p.spread[bits:], p.spread[:bits]
        p.stage("segment")

    def _follow_line(self, m: Module, p: Pipeline) -> None:
        plan, rows = self._plan, self._plan.rows
        columns = {
            "row_negative": rows.negative,
            "row_exponent": rows.exponent,
            "intercept": rows.start,
            "rise": rows.rise,
        }
        _read(m, p, "row", p.row, rows.block_ram, **columns)
        p.negative = p.zone_negative ^ p.row_negative
        p.exponent = (p.zone_exponent + p.row_exponent)[: self._fmt.exponent]
        line, width = p.intercept, self._fmt.mantissa + 2
        if any(rows.rise):
            unit = Multiplier(a=p.rise.shape(), b=p.t.shape(), dsp=plan.dsp, target=self._target)
            p.start("product", unit, a=p.rise, b=p.t)
            p.wait("product")
            line = p.intercept + p.product.shift_right(plan.zone_bits)
        p.significand = Cat(line, Const(0, plan.guard_bits + width))[plan.guard_bits :][:width]
        p.stage("pack")

    def _pack(self, p: Pipeline) -> None:
        fmt = self._fmt
        hidden, doubled = p.significand[-2:]
        mantissa = Mux(doubled, p.significand[1:-1], p.significand[:-2])
        exponent = p.exponent + Cat(hidden & ~doubled, doubled, Const(0, fmt.exponent))
        number = Cat(mantissa, exponent[: fmt.exponent], p.negative)
        takes_nan = isinstance(self._operand, Float)
        p.pattern = Mux(p.nan, fmt.quiet_nan, number) if takes_nan else number
