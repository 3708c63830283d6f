"""The piecewise-polynomial evaluator: find the segment, read its row, and apply Horner's rule."""

from amaranth import Cat, Module, Value, signed, unsigned

from sspu_golden.polynomial.plan import Polynomial, PolynomialGeometry
from sspu_golden.sharing.polynomials import COEFFICIENTS, coefficient_columns
from sspu_golden.target import ECP5, Target

from .arithmetic import resized
from .multiplier import Multiplier
from .pipeline import Datapath, Pipeline
from .segment_finder import find_segment
from .table import Table
from .table import shape_of as shape_of


class Evaluator(Datapath):
    """The function that `plan` describes, of the unsigned `x`, which should come from a register.

    One result a cycle, straight from a register. The latency is 2 for the table (1 in logic, and
    1 more with segments of several sizes, or 3 to 4 with unequal zones), and for each degree the
    product's latency plus 1.

    Parameters:
        plan: The segments, the width of each step, and the coefficients unless `table` has them.
        target: Gives the size of a multiplier block.
        table: A shared core's coefficients.
    """

    def __init__(
        self,
        plan: Polynomial | PolynomialGeometry,
        target: Target = ECP5,
        table: Table | None = None,
    ) -> None:
        if isinstance(plan, Polynomial):
            table = Table.of(COEFFICIENTS, coefficient_columns(plan), block_ram=plan.block_ram)
            plan = plan.geometry
        assert table is not None
        self._plan, self._target, self._table = plan, target, table
        operands = {"x": unsigned(plan.input_bits), **table.operands}
        super().__init__(operands, shape_of(plan.result_range))

    def build(self, m: Module, p: Pipeline) -> Value:
        plan = self._plan
        find_segment(m, p, plan)
        if plan.steps:
            p.purpose("measures t from the middle of the segment")
            p.t = Cat(p.offset[:-1], ~p.offset[-1])
        self._table.read(m, p, p.row)
        p.total = p[f"c{len(plan.steps)}"]
        if not self._table.latency:
            p.stage("read")

        powers = reversed(range(len(plan.steps)))
        for power, step, span in zip(powers, plan.steps, plan.total_ranges[1:], strict=True):
            product = f"product{power}"
            offset = signed(step.offset_bits)
            unit = Multiplier(a=p.total.shape(), b=offset, dsp=step.dsp, target=self._target)
            p.purpose("multiplies the total by t, the place in the segment")
            p.start(product, unit, a=p.total, b=p.t[-step.offset_bits :].as_signed())
            p.wait(product)
            p.purpose(f"adds coefficient {power} to the product, by Horner's rule")
            p.total = resized(p[f"c{power}"] + p[product].shift_right(step.shift), shape_of(span))
            p.stage(f"horner{power}")
        return p.total.shift_right(plan.guard_bits)
