"""The piecewise-polynomial evaluator: find the segment, read its row, and apply Horner's rule."""

from itertools import accumulate

from amaranth import Cat, Module, Value, signed, unsigned

from sspu_golden.polynomial.plan import Polynomial
from sspu_golden.target import ECP5, Target

from .arithmetic import resized
from .memory import Rom
from .multiplier import Multiplier
from .pipeline import Datapath, Pipeline
from .segment_finder import find_segment, zones_by_address
from .table import shape_of as shape_of


class Evaluator(Datapath):
    """The function that `plan` describes, of the unsigned `x`, which should come from a register.

    One result a cycle, straight from a register. The latency is 2 for the table (1 in logic, and
    1 more with segments of several sizes, or 3 to 4 with unequal zones), and for each degree the
    product's latency plus 1.

    Parameters:
        plan: The segments, their coefficients and the width of each step.
        target: Gives the size of a multiplier block.
    """

    def __init__(self, plan: Polynomial, target: Target = ECP5) -> None:
        self._plan, self._target = plan, target
        self._columns = [shape_of(span) for span in plan.column_ranges]
        super().__init__({"x": unsigned(plan.input_bits)}, shape_of(plan.result_range))

    def build(self, m: Module, p: Pipeline) -> Value:
        plan = self._plan
        find_segment(m, p, plan)
        if plan.steps:
            p.t = Cat(p.offset[:-1], ~p.offset[-1])
        self._read_table(m, p)

        p.total = p[f"c{len(plan.steps)}"]
        powers = reversed(range(len(plan.steps)))
        for power, step, span in zip(powers, plan.steps, plan.total_ranges[1:], strict=True):
            product = f"product{power}"
            offset = signed(step.offset_bits)
            unit = Multiplier(a=p.total.shape(), b=offset, dsp=step.dsp, target=self._target)
            p.start(product, unit, a=p.total, b=p.t[-step.offset_bits :].as_signed())
            p.wait(product)
            p.total = resized(p[f"c{power}"] + p[product].shift_right(step.shift), shape_of(span))
            p.stage(f"horner{power}")
        return p.total.shift_right(plan.guard_bits)

    def _words(self) -> list[int]:
        plan = self._plan
        words, low = [0] * sum(plan.zone_rows), 0
        for column, shape in zip(plan.coefficients, self._columns, strict=True):
            for row, coefficient in enumerate(column):
                words[row] |= (coefficient % (1 << shape.width)) << low
            low += shape.width
        starts = list(accumulate(plan.zone_rows, initial=0))
        zones = range(len(plan.zones)) if plan.is_uniform else zones_by_address(plan)
        return [word for zone in zones for word in words[starts[zone] : starts[zone + 1]]]

    def _read_table(self, m: Module, p: Pipeline) -> None:
        """Name the row's coefficients `c0`, `c1` and so on, each in a register."""
        plan, words = self._plan, self._words()
        width = sum(shape.width for shape in self._columns)
        m.submodules.table = table = Rom(width, words, block_ram=plan.block_ram)
        p.lookup("word", table, p.row)
        p.stage("read")
        low = 0
        for power, shape in zip(range(len(plan.steps), -1, -1), self._columns, strict=True):
            field = p.word[low : low + shape.width]
            p[f"c{power}"] = field.as_signed() if shape.signed else field
            low += shape.width
        if plan.block_ram:
            p.stage("coefficients")  # A block RAM's output is slow: nothing else fits its cycle.
