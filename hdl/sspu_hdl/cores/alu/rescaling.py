"""Arithmetic between fixed formats: zero points off, a gain for each term, round and clamp."""

from amaranth import Const, Module, Value, signed

from sspu_golden.cores.alu import Rescaling
from sspu_golden.cores.alu.plan import AluPlan
from sspu_golden.cores.alu.sharing import SETTINGS, term_spans
from sspu_hdl.parts.arithmetic import clamped
from sspu_hdl.parts.codes import Codes, within
from sspu_hdl.parts.multiplier import Multiplier
from sspu_hdl.parts.pipeline import Datapath, Pipeline
from sspu_hdl.parts.table import Table


class Rescaler(Datapath):
    """The `add`, `sub`, `mul` or `convert` that `spec` describes. One result a cycle.

    A stage is there only if the formats give it work, so the latency depends on them.

    Parameters:
        plan: The gains; or with `settings`, the largest that any context has.
        settings: In a shared core, each context's formats and factors.
    """

    def __init__(self, spec: Rescaling, plan: AluPlan, settings: Table | None = None) -> None:
        factors = {f"factor{index}": [term.factor] for index, term in enumerate(plan.terms)}
        self._spec, self._plan = spec, plan
        self._settings = settings or Table.of(SETTINGS, factors)
        self._operands = {name: Codes(fmt, settings, name) for name, fmt in spec.fixed_ends.items()}
        self._result = self._operands.pop("result")
        self._spans = term_spans(spec, [codes.span for codes in self._operands.values()])
        shapes = {name: codes.shape for name, codes in self._operands.items()}
        super().__init__({**shapes, **self._settings.operands}, self._result.shape)

    def build(self, m: Module, p: Pipeline) -> Value:
        self._settings.read(m, p)
        if any(term.gain for term in self._plan.terms):
            names = self._terms(p)
            self._narrow(p, names)
            self._sum(p, names)
            self._round(p)
            code = clamped(p.code, self._result.shape)
        else:
            code = self._result.zero(p)
        p.purpose("holds the code within its range")
        p.y = self._result.flipped(p, code)
        p.stage("output")
        return p.y

    def _needs_multiplier(self, term: int) -> bool:
        return self._settings.constant(f"factor{term}") not in (0, 1)

    def _multiply(self, p: Pipeline, name: str, a: Value, b: Value) -> None:
        unit = Multiplier(a=a.shape(), b=b.shape(), target=self._spec.fpga, rows=True)
        p.start(name, unit, a=a, b=b)

    def _terms(self, p: Pipeline) -> list[str]:
        """Name each term, in a register if a multiplier or an adder made it or will take it."""
        p.purpose("takes the zero point from each operand")
        for name, codes in self._operands.items():
            p[f"{name}_steps"] = codes.steps(p, p[name])
        has_zero = any(codes.has_zero for codes in self._operands.values())
        has_gain = any(map(self._needs_multiplier, range(len(self._plan.terms))))
        if has_zero or has_gain or self._spec.multiplies:
            p.stage("terms")
        if not self._spec.multiplies:
            return [f"{name}_steps" for name in self._operands]
        self._multiply(p, "product", p.a_steps, p.b_steps)
        p.wait("product")
        p.product = within(p.product, self._spans[0])
        return ["product"]

    def _narrow(self, p: Pipeline, names: list[str]) -> None:
        p.purpose("keeps the bits of each term that can matter")
        for name, term in zip(names, self._plan.terms, strict=True):
            kept = p[name].shift_right(term.cut)
            p[name] = kept if term.bits is None else clamped(kept, signed(term.bits))
        if any(term.bits for term in self._plan.terms):
            p.stage("gain")

    def _sum(self, p: Pipeline, names: list[str]) -> None:
        terms = {name: t for name, t in zip(names, self._plan.terms, strict=True) if t.gain}
        for name in terms:
            if self._needs_multiplier(index := names.index(name)):
                self._multiply(p, f"{name}_scaled", p[name], p[f"factor{index}"])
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
        p.purpose("adds up the terms")
        p.total = within(total, self._plan.total_span(self._spans))
        if len(terms) > 1 or any(term.gain < 0 for term in terms.values()):
            p.stage("round")

    def _round(self, p: Pipeline) -> None:
        shift, (least_zero, most_zero) = self._plan.shift, self._result.zeros
        low, high = self._plan.total_span(self._spans)
        code = p.total
        if shift:
            halves = p.total.shift_right(shift - 1)
            p.purpose("decides whether to round up, with ties to even")
            p.floor = halves.shift_right(1)
            p.up = _low_bit(halves) & (p.total[: shift - 1].any() | _low_bit(p.floor))
            p.stage("increment")
            code = p.floor + p.up
        span = (low >> shift) + least_zero, -(-high >> shift) + most_zero
        p.purpose("rounds, and adds the zero point")
        p.code = within(self._result.plus_zero(p, code), span)
        if shift or self._result.has_zero:
            p.stage("clamp")


def _low_bit(value: Value) -> Value:
    return value[0] if len(value) else Const(0)
