"""Arithmetic between fixed formats: zero points off, a gain for each term, round and clamp."""

from amaranth import Const, Module, Shape, Value, signed

from sspu_golden.cores.alu import Rescaling
from sspu_golden.cores.alu.ideal import IntegerSpan, span_about_zero
from sspu_golden.formats import Fixed
from sspu_hdl.parts.arithmetic import clamped, code_shape, resized
from sspu_hdl.parts.multiplier import Multiplier
from sspu_hdl.parts.pipeline import Datapath, Pipeline


def within(value: Value, span: IntegerSpan) -> Value:
    """`value`, which is known to lie in `span`, without its spare bits."""
    low, high = span
    size_bits = max(high, ~low, 1).bit_length()
    return resized(value, Shape(size_bits + (low < 0), signed=low < 0))


def about_zero(code: Value, fmt: Fixed) -> Value:
    return within(code - fmt.zero, span_about_zero(fmt)) if fmt.zero else code


class Rescaler(Datapath):
    """The `add`, `sub`, `mul` or `convert` that `spec` describes. One result a cycle.

    A stage is there only if the formats give it work, so the latency depends on them.
    """

    def __init__(self, spec: Rescaling) -> None:
        self._spec, self._plan, self._spans = spec, spec.plan, spec.ideal.spans
        self._formats = dict(spec.fixed_ends)
        self._result = self._formats.pop("result")
        operands = {name: code_shape(fmt) for name, fmt in self._formats.items()}
        super().__init__(operands, code_shape(self._result))

    def build(self, m: Module, p: Pipeline) -> Value:
        if any(term.gain for term in self._plan.terms):
            names = self._terms(p)
            self._narrow(p, names)
            self._sum(p, names)
            self._round(p)
            p.y = clamped(p.code, code_shape(self._result))
        else:
            p.y = Const(self._result.zero, code_shape(self._result))
        p.stage("output")
        return p.y

    def _terms(self, p: Pipeline) -> list[str]:
        """Name each term, in a register if a multiplier or an adder made it or will take it."""
        for name, fmt in self._formats.items():
            p[f"{name}_steps"] = about_zero(p[name], fmt)
        has_zero = any(fmt.zero for fmt in self._formats.values())
        if has_zero or self._spec.multiplies or any(t.factor > 1 for t in self._plan.terms):
            p.stage("terms")
        if not self._spec.multiplies:
            return [f"{name}_steps" for name in self._formats]
        unit = Multiplier(a=p.a_steps.shape(), b=p.b_steps.shape(), target=self._spec.fpga)
        p.start("product", unit, a=p.a_steps, b=p.b_steps)
        p.wait("product")
        p.product = within(p.product, self._spans[0])
        return ["product"]

    def _narrow(self, p: Pipeline, names: list[str]) -> None:
        for name, term in zip(names, self._plan.terms, strict=True):
            kept = p[name].shift_right(term.cut)
            p[name] = kept if term.bits is None else clamped(kept, signed(term.bits))
        if any(term.bits for term in self._plan.terms):
            p.stage("gain")

    def _sum(self, p: Pipeline, names: list[str]) -> None:
        terms = {name: t for name, t in zip(names, self._plan.terms, strict=True) if t.gain}
        for name, term in terms.items():
            if term.factor > 1:
                factor = Const(term.factor)
                unit = Multiplier(a=p[name].shape(), b=factor.shape(), target=self._spec.fpga)
                p.start(f"{name}_scaled", unit, a=p[name], b=factor)
            else:
                p[f"{name}_scaled"] = p[name]
        p.wait(*(f"{name}_scaled" for name in terms))

        total: Value | None = None
        for name, term in terms.items():
            part = p[f"{name}_scaled"].shift_left(term.lift)
            if total is None:
                total = part if term.gain > 0 else -part
            else:
                total = total + part if term.gain > 0 else total - part
        assert total is not None
        p.total = within(total, self._plan.total_span(self._spans))
        if len(terms) > 1 or any(term.gain < 0 for term in terms.values()):
            p.stage("round")

    def _round(self, p: Pipeline) -> None:
        shift, zero = self._plan.shift, self._result.zero
        low, high = self._plan.total_span(self._spans)
        code = p.total
        if shift:
            halves = p.total.shift_right(shift - 1)
            p.floor = halves.shift_right(1)
            p.up = _low_bit(halves) & (p.total[: shift - 1].any() | _low_bit(p.floor))
            p.stage("increment")
            code = p.floor + p.up
        span = (low >> shift) + zero, -(-high >> shift) + zero
        p.code = within(code + zero if zero else code, span)
        if shift or zero:
            p.stage("clamp")


def _low_bit(value: Value) -> Value:
    return value[0] if len(value) else Const(0)
