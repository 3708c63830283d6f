"""The one way to write a pipeline: name values, and say where the stages begin."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from amaranth import Const, Fragment, Module, Mux, Signal, Value
from amaranth.hdl import ShapeLike, ValueCastable, ValueLike
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from .amaranth_private import Scope, fragment_for_later
from .memory import Rom

CONTEXT = "context"
"""The value that chooses among a shared core's tables. `start` hands it to a unit that takes it."""
STAGE_ATTRIBUTE = "ends_stage"
"""On a stage register: the number of the stage that it ends, and the rest of its heading."""


def _signal(value: ValueLike) -> Any:
    """The signal under a view."""
    return Value.cast(value)


def _shape_of(value: ValueLike) -> ShapeLike:
    return value.shape() if isinstance(value, ValueCastable) else Value.cast(value).shape()


@dataclass
class _Stage:
    """`work` has the names of values under each verb, such as "looks up"."""

    name: str
    purposes: list[str] = field(default_factory=list)
    work: dict[str, list[str]] = field(default_factory=dict)

    def note(self, verb: str, value: str) -> None:
        if value not in self.work.setdefault(verb, []):
            self.work[verb].append(value)

    @property
    def summary(self) -> str:
        work = (f"{verb} {', '.join(values)}" for verb, values in self.work.items())
        return "; ".join([*self.purposes, *work]) or "passes its values on"


class Pipeline:
    """Stage registers that all move while `enable` is high.

    `p.total = p.a + p.b` names a value in the current stage, and `p.stage("round")` begins the
    next one. Reading `p.total` later gives the value as it is in that later stage: the registers
    between are made on demand, have no reset, and are called `round__total` and so on.

    Parameters:
        m: The module that gets the registers.
        enable: Every stage holds while this is low.
    """

    _m: Module
    _outermost: Scope
    _stages: list[_Stage]
    _values: dict[str, tuple[int, ValueLike]]
    _steady: set[str]
    _first_values: dict[str, int]
    enable: ValueLike

    def __init__(self, m: Module, enable: ValueLike = 1) -> None:
        vars(self).update(_m=m, enable=enable, _stages=[_Stage("input")], _values={}, _steady=set())
        # A register is made where its value is first read, and must not inherit a condition there.
        vars(self).update(_outermost=Scope(m), _first_values={})

    @property
    def depth(self) -> int:
        """Registers between the first stage and this one."""
        return len(self._stages) - 1

    def stage(self, name: str) -> None:
        self._stages.append(_Stage(name))

    def purpose(self, text: str) -> None:
        """Head the current stage in the Verilog with what it does, as in "rounds the sum"."""
        if text not in self._stages[-1].purposes:
            self._stages[-1].purposes.append(text)

    def _register(self, depth: int, name: str, shape: ShapeLike, *, reset_less: bool) -> Any:
        """A register at the start of the stage at this depth."""
        before, stage = self._stages[depth - 1 : depth + 1]
        heading = f"{depth} from {before.name} to {stage.name}: {before.summary}"
        return Signal(
            shape,
            name=f"{stage.name}__{name}",
            init=self._first_values.get(name),
            reset_less=reset_less,
            attrs={STAGE_ATTRIBUTE: heading},
            src_loc_at=1,
        )

    def __setattr__(self, name: str, value: ValueLike) -> None:
        if name in vars(self) or hasattr(Pipeline, name):
            raise AttributeError(f"{name} is part of Pipeline itself; choose another name")
        self._name(name, value)

    def __getattr__(self, name: str) -> Any:
        if name not in self._values:
            raise AttributeError(f"no stage has named a value {name}")
        return self[name]

    def __setitem__(self, name: str, value: ValueLike) -> None:
        self._name(name, value)

    def steady(self, name: str, value: ValueLike) -> None:
        """Name a value that never changes while a beat is inside, and so needs no registers."""
        self._values[name] = (self.depth, value)
        self._steady.add(name)

    def override(self, name: str, value: Value, *, when: ValueLike, by: int) -> None:
        """Name `value`, or the constant `by`. Before a register, the choice takes no logic.

        A flip-flop's set or reset makes it, which on ECP5 must give the value at power-up.
        """
        self._name(name, Mux(when, Const(by, value.shape()), value))
        self._first_values[name] = by

    def _name(self, name: str, value: ValueLike) -> None:
        self._steady.discard(name)
        self._first_values.pop(name, None)
        # Amaranth copies an expression wherever it is used; a signal is built once.
        if not isinstance(Value.cast(value), Signal):
            wire = Signal(_shape_of(value), name=name, src_loc_at=2)
            with self._outermost.reopened() as m:
                m.d.comb += wire.eq(value)
            value = wire
            self._stages[-1].note("works out", name)
        self._values[name] = (self.depth, value)

    def __getitem__(self, name: str) -> Any:
        depth, value = self._values[name]
        if name in self._steady:
            return value
        if depth > self.depth:
            raise ValueError(f"{name} arrives in stage {depth}, but this is stage {self.depth}")
        for later in range(depth + 1, self.depth + 1):
            register = self._register(later, name, _shape_of(value), reset_less=True)
            # Timing reports then point at the line that named the value.
            _signal(register).src_loc = _signal(value).src_loc
            with self._outermost.reopened() as m, m.If(self.enable):
                m.d.sync += register.eq(value)
            value = register
        self._values[name] = (self.depth, value)
        return value

    def lookup(self, name: str, table: Memory, address: ValueLike) -> None:
        """Read a memory: the word is the value `name` from the next stage on."""
        port = table.read_port()
        self._m.d.comb += [port.addr.eq(address), port.en.eq(self.enable)]
        _signal(port.addr).name, _signal(port.data).name = f"{name}_address", f"read__{name}"
        word = table.word(port.data) if isinstance(table, Rom) else port.data
        self._values[name] = (self.depth + 1, word)
        self._stages[-1].note("looks up", name)

    def start(self, name: str, unit: "Datapath", **operands: ValueLike) -> None:
        """Feed a datapath: its result is the value `name`, `unit.latency` stages on."""
        self._m.submodules[f"{name}_unit"] = unit
        if CONTEXT in unit.operand_shapes and CONTEXT not in operands:
            operands[CONTEXT] = self[CONTEXT]
        self._m.d.comb += unit.en.eq(self.enable)
        self._m.d.comb += [getattr(unit, port).eq(value) for port, value in operands.items()]
        self._values[name] = (self.depth + unit.latency, unit.result)
        self._stages[-1].note("starts", name)

    def wait(self, *names: str) -> None:
        """Add stages until all these values have arrived."""
        while self.depth < max(self._values[name][0] for name in names):
            if not self._stages[-1].work:
                self._stages[-1].note("only delays its values, to keep step with", ", ".join(names))
            self.stage(f"stage{self.depth + 1}")

    def valid(self, first: ValueLike) -> Value:
        """A flag from the first stage as it is in this one. Reset clears it all the way along."""
        flag = Value.cast(first)
        for depth in range(1, self.depth + 1):
            register = self._register(depth, "valid", 1, reset_less=False)
            with self._outermost.reopened() as m, m.If(self.enable):
                m.d.sync += register.eq(flag)
            flag = register
        return flag


class Datapath(wiring.Component):
    """Arithmetic with no handshake: `result` follows the operands by `latency` enabled cycles.

    A subclass writes `build`, where the operands are already values of the pipeline.

    Parameters:
        operands: The name and shape of each input.
        result: The shape of the output.

    Members:
        en: Every stage holds while this is low. It is high unless driven.
        result: The output. Each operand is a member too, under its own name.
    """

    en: Signal
    result: Signal
    _built: Fragment | None = None

    def __init__(self, operands: Mapping[str, ShapeLike], result: ShapeLike) -> None:
        self.operand_shapes, self.result_shape = dict(operands), result
        inputs = {name: In(shape) for name, shape in operands.items()}
        super().__init__({"en": In(1, init=1), **inputs, "result": Out(result)})

    def build(self, m: Module, p: Pipeline) -> ValueLike:
        """Describe the stages, and return the result as it is in the last."""
        raise NotImplementedError

    @cached_property
    def latency(self) -> int:
        """Only building the stages tells, so what was built is kept for `elaborate`."""
        self._built = fragment_for_later(self)
        return self._depth

    def elaborate(self, platform: object) -> Module | Fragment:
        if self._built is not None:
            # A design changes the fragments that it takes in, so each is handed out only once.
            fragment, self._built = self._built, None
            return fragment
        m = Module()
        p = Pipeline(m, self.en)
        code = self.build.__code__
        for name in self.operand_shapes:
            _signal(getattr(self, name)).src_loc = (code.co_filename, code.co_firstlineno)
            p[name] = getattr(self, name)
        m.d.comb += self.result.eq(self.build(m, p))
        self._depth = p.depth
        return m
