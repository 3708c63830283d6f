"""A product without its least partial products. `Truncation` names the terms."""

from typing import NamedTuple

from amaranth import Const, Module, Mux, Shape, Value

from sspu_golden.cores.norm.truncation import Field, Term, Truncation
from sspu_golden.polynomial.plan import Range
from sspu_golden.target import Target
from sspu_hdl.parts.arithmetic import resized
from sspu_hdl.parts.multiplier import Multiplier
from sspu_hdl.parts.pipeline import Datapath, Pipeline
from sspu_hdl.parts.table import shape_of


class _Addend(NamedTuple):
    value: Value
    span: Range


def _span(value: Value) -> Range:
    low = -(1 << len(value) - 1) if value.shape().signed else 0
    return low, low + (1 << len(value)) - 1


def _field(operand: Value, field: Field) -> Value:
    """An operand may end below the field, as a constant gain can."""
    rest = operand.shift_right(field.low)
    if field.bits:
        return (rest | Const(0, field.bits))[: field.bits]
    return rest if len(rest) else Const(0)


def _add_pairs(p: Pipeline, addends: list[_Addend]) -> list[_Addend]:
    """One level of the adder tree. The last of an odd count only waits."""
    names, spans = [], []
    for first in range(0, len(addends), 2):
        values, ranges = zip(*addends[first : first + 2], strict=True)
        low, high = map(sum, zip(*ranges, strict=True))
        names.append(f"edges{p.depth}_{first // 2}")
        spans.append((low, high))
        p.purpose("adds the product's edges in pairs")
        p[names[-1]] = resized(sum(values[1:], values[0]), shape_of((low, high)))
    p.stage(f"sum{p.depth + 1}")
    return [_Addend(p[name], span) for name, span in zip(names, spans, strict=True)]


class TruncatedMultiplier(Datapath):
    """About `a * b >> cut`. One result a cycle. The operands should come from registers.

        a, b -> edges -> adder tree -> + -> result
             -> core -----------------/

    Parameters:
        a, b: The operands' shapes.
        truncation, cut: The terms, and the bits that are dropped from their sum.
        result: A shape that holds every result.
        target: Gives the size of a multiplier block.
    """

    def __init__(
        self, *, a: Shape, b: Shape, truncation: Truncation, cut: int, result: Shape, target: Target
    ) -> None:
        self._truncation, self._cut, self._target = truncation, cut, target
        super().__init__({"a": a, "b": b}, result)

    def build(self, m: Module, p: Pipeline) -> Value:
        plan = self._truncation
        edges = {f"edge{index}": term for index, term in enumerate(plan.edges)}
        for name, term in edges.items():
            self._start(p, name, term)
        p.stage("edges")
        # A stage late, the core has registers of its own on both sides, to lie beside its blocks.
        self._start(p, "core", plan.core)
        p.wait(*edges)

        values = sorted((self._floor(p[name], term) for name, term in edges.items()), key=len)
        addends = [_Addend(value, _span(value)) for value in values]
        if plan.offset:
            addends.insert(0, _Addend(Const(plan.offset), (plan.offset, plan.offset)))
        while len(addends) > 1:
            addends = _add_pairs(p, addends)
        p.edge_sum = addends[0].value
        p.wait("core")

        total = (self._floor(p.core, plan.core) + p.edge_sum).shift_right(self._cut - plan.column)
        p.purpose("adds the edges to the product's core")
        p.total = resized(total, Shape.cast(self.result_shape))
        p.stage("total")
        return p.total

    def _start(self, p: Pipeline, name: str, term: Term) -> None:
        a, b = _field(p.a, term.a), _field(p.b, term.b)
        if term.is_row:
            p.purpose("multiplies by single bits, for the product's edges")
            p[name] = Mux(a, b, 0) if term.a.bits else Mux(b, a, 0)
        else:
            p.start(name, Multiplier(a=a.shape(), b=b.shape(), target=self._target), a=a, b=b)

    def _floor(self, value: Value, term: Term) -> Value:
        return value.shift_right(self._truncation.column - term.weight)


def truncated_product(
    p: Pipeline, a: Value, b: Value, truncation: Truncation, cut: int, shape: Shape, target: Target
) -> Value:
    """Start a `TruncatedMultiplier`, and wait for its result."""
    unit = TruncatedMultiplier(
        a=a.shape(), b=b.shape(), truncation=truncation, cut=cut, result=shape, target=target
    )
    p.start("product", unit, a=a, b=b)
    p.wait("product")
    return p.product
