"""A formula in fp16 or bf16: one unit for each step of its plan."""

from collections.abc import Sequence
from typing import cast

from amaranth import Cat, Const, Module, Mux, Value

from sspu_golden.cores.formula import Formula
from sspu_golden.cores.formula.floats import Step, StepsPlan
from sspu_golden.formats import Float
from sspu_hdl.parts.float_fields import Fields
from sspu_hdl.parts.pipeline import Datapath, Pipeline

from ..floating import FloatAdder, FloatMultiplier
from ..function.floats import FloatUnit
from .divider import FloatDivider
from .graph import GraphUnit, Task, operand_port

_KEEP_NAN = ("operand", "neg", "abs", "below")
"""The steps whose NaN may not be the canonical one."""


class _Sign(Datapath):
    """`-x`, or the size of `x`. It is only wiring."""

    def __init__(self, fmt: Float, *, negate: bool) -> None:
        self._negate = negate
        super().__init__({"x": fmt.bits}, fmt.bits)

    def build(self, m: Module, p: Pipeline) -> Value:
        return Cat(p.x[:-1], ~p.x[-1] if self._negate else Const(0))


class _Choice(Datapath):
    """The `min` or `max` of `a` and `b`, or for `below`, `c` if a < b else `d`. Latency 2.

    It is NaN if `a` or `b` is. Only to `min` and `max` is −0 less than +0.
    """

    def __init__(self, fmt: Float, kind: str) -> None:
        self._fmt, self._kind = fmt, kind
        super().__init__(dict.fromkeys("abcd" if kind == "below" else "ab", fmt.bits), fmt.bits)

    def build(self, m: Module, p: Pipeline) -> Value:
        a, b = Fields(self._fmt, p.a), Fields(self._fmt, p.b)
        p.purpose("compares the operands")
        p.nan = a.is_nan | b.is_nan
        # As signed integers with their negative magnitudes inverted, floats are in order.
        keys = [Cat(x[:-1] ^ x[-1].replicate(len(x) - 1), x[-1]).as_signed() for x in (p.a, p.b)]
        p.is_less = keys[0] < keys[1]
        if self._kind == "below":
            p.is_less = p.is_less & (a.magnitude | b.magnitude).any()
        p.stage("choose")
        p.purpose("chooses between the operands")
        first, second = {"min": ("a", "b"), "max": ("b", "a"), "below": ("c", "d")}[self._kind]
        p.chosen = Mux(p.nan, self._fmt.quiet_nan, Mux(p.is_less, p[first], p[second]))
        p.stage("chosen")
        return p.chosen


class _Canonical(Datapath):
    """`x`, with any NaN as the positive quiet one. Latency 1."""

    def __init__(self, fmt: Float) -> None:
        self._fmt = fmt
        super().__init__({"x": fmt.bits}, fmt.bits)

    def build(self, m: Module, p: Pipeline) -> Value:
        p.purpose("makes every NaN the quiet one")
        p.pattern = Mux(Fields(self._fmt, p.x).is_nan, self._fmt.quiet_nan, p.x)
        p.stage("output")
        return p.pattern


def _name(place: int, step: Step) -> str:
    return operand_port(step.index) if step.kind == "operand" else f"{step.kind}{place}"


class FloatGraph(GraphUnit):
    """The formula that `spec` describes, on bit patterns. One result a cycle."""

    def __init__(self, spec: Formula) -> None:
        self._fmt, self._steps = cast(Float, spec.result), cast(StepsPlan, spec.plan).steps
        ports = [*map(operand_port, range(len(spec.operands))), *self.columns(spec)]
        super().__init__(spec, dict.fromkeys(ports, self._fmt.bits), self._fmt.bits)

    @classmethod
    def columns(cls, spec: Formula) -> dict[str, Sequence[int]]:
        steps = enumerate(cast(StepsPlan, spec.plan).steps)
        return {_name(at, step): step.patterns for at, step in steps if len(step.patterns) > 1}

    def _unit(self, step: Step) -> Datapath:
        fmt, target = self._fmt, self._spec.fpga
        if step.table is not None:
            return FloatUnit(step.table, fmt, fmt, target)
        match step.kind:
            case "add":
                return FloatAdder(fmt=fmt)
            case "mul":
                return FloatMultiplier(fmt=fmt, target=target)
            case "div":
                return FloatDivider(fmt=fmt, target=target)
            case "neg" | "abs":
                return _Sign(fmt, negate=step.kind == "neg")
        return _Choice(fmt, step.kind)

    def _source(self, place: int) -> str | Const:
        step = self._steps[place]
        return (
            Const(*step.patterns, self._fmt.bits) if len(step.patterns) == 1 else _name(place, step)
        )

    def tasks(self) -> list[Task]:
        tasks = []
        for place, step in enumerate(self._steps):
            if step.inputs:
                unit = self._unit(step)
                inputs = zip(unit.operand_shapes, map(self._source, step.inputs), strict=True)
                tasks.append(Task(_name(place, step), unit, dict(inputs)))
        if self._steps[-1].kind in _KEEP_NAN:
            last = self._source(len(self._steps) - 1)
            tasks.append(Task("pattern", _Canonical(self._fmt), {"x": last}))
        return tasks
