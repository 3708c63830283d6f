"""The engines that a build has, behind one pair of streams."""

import operator
from collections.abc import Callable
from functools import reduce

from amaranth import Cat, Module, Mux, ResetInserter, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from sspu_golden.cores.device.codes import ACTIVATION_OPS, ALU_OPS, PACKET_OPS, Op
from sspu_golden.cores.device.limits import Limits
from sspu_golden.cores.device.plan import DevicePlan
from sspu_golden.target import Target
from sspu_hdl.parts.pipeline import Datapath
from sspu_hdl.parts.register_slice import RegisterSlice, RegisterStage
from sspu_hdl.parts.streams import Beat, Engine, Lanes, StreamPort

from ..gbmv import OneRequestGbmv
from ..sum import AnyTypeSum
from .layouts import TaskFields
from .packer import BEATS_BETWEEN_RESTS, result_beat
from .runtime import RuntimeActivation, RuntimeAlu, RuntimeSoftmax
from .unpacker import operand_beat

LaneAdapter = Callable[[data.View], Value | dict[str, Value]]
"""Makes a lane of one stream from a lane of another: its whole value, or each field's."""


class Engines(wiring.Component):
    """Sends the beats on `i` through the engine that `task` names, and its results to `o`.

    An engine is held in reset except while it runs. Each has its own registers for data and
    settings, so that it can be placed anywhere on the chip. Results never wait, so an element-wise
    engine has no stall logic at all.

    Parameters:
        limits: The lanes, and the operations that are built.
        plan: The engines' tables and widths.
        target: Gives the size of a multiplier block.

    Members:
        run: High for the whole job. The first beat comes a few cycles after it rises.
        task, paced: Steady from before `run` rises. With `paced`, it rests as the packer needs.
        i, o: The operands and the results.
        has_last: The results end with a `last`, as only the reply to a packet does.
    """

    run: Signal
    task: TaskFields
    paced: Signal
    i: StreamPort[Beat]
    o: StreamPort[Beat]
    has_last: Signal

    def __init__(self, limits: Limits, plan: DevicePlan, target: Target) -> None:
        self._limits, self._plan, self._target = limits, plan, target
        super().__init__(
            {
                "run": In(1),
                "task": In(TaskFields.layout()),
                "paced": In(1),
                "i": In(stream.Signature(operand_beat(limits))),
                "o": Out(stream.Signature(result_beat(limits), always_ready=True)),
                "has_last": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        resting = self._pace(m)
        inputs, results, replies_end = [], [], []
        for name, ops, make in (
            ("activation", ACTIVATION_OPS, self._activation),
            ("alu", ALU_OPS, self._alu),
            ("softmax", (Op.SOFTMAX,), self._softmax),
            ("gbmv", (Op.GBMV,), self._gbmv),
            ("sum", (Op.SUM,), self._sum),
        ):
            if self._limits.built(*ops):
                requested = self.task.op.matches(*ops)
                task = Signal.like(self.task, name=f"{name}_task", reset_less=True)
                with m.If(requested):
                    m.d.sync += task.eq(self.task)
                i, o = self._attach(m, name, requested, *make(m, task))
                m.d.comb += [i.payload.eq(self.i.payload), i.valid.eq(self.i.valid & ~resting)]
                inputs.append(i)
                results.append(o)
                if ops[0] in PACKET_OPS:
                    replies_end.append(o.payload.last)

        # In reset, an engine is ready and its results are zeros. So nothing need choose.
        m.d.comb += [
            self.i.ready.eq(Cat(i.ready for i in inputs).all() & ~resting),
            self.o.valid.eq(Cat(o.valid for o in results).any()),
            self.o.payload.eq(reduce(operator.or_, (o.payload.as_value() for o in results))),
            self.o.payload.last.eq(Cat(replies_end).any()),
        ]
        m.d.sync += self.has_last.eq(self.task.op.matches(*PACKET_OPS))
        return m

    def _pace(self, m: Module) -> Value:
        """Whether this cycle takes no beat. The pause comes out of the engine as it went in."""
        taken = Signal(range(BEATS_BETWEEN_RESTS + 1))
        resting = taken[-1]
        m.d.sync += taken.eq(Mux(self.run & self.paced & ~resting, taken + self.i.valid, 0))
        return resting

    def _attach(
        self, m: Module, name: str, requested: Value, engine: Engine, adapt: LaneAdapter
    ) -> tuple[StreamPort[Beat], StreamPort[Beat]]:
        """Put an engine between registers, and return the streams outside them."""
        in_reset = Signal(name=f"{name}_in_reset", init=1)
        m.d.sync += in_reset.eq(~(requested & self.run))
        operands = self.i.payload.shape()
        before = RegisterStage(operands) if isinstance(engine, Lanes) else RegisterSlice(operands)
        after = RegisterStage(self.o.payload.shape(), clears=True)
        for suffix, part in (("_before", before), ("", engine), ("_after", after)):
            m.submodules[name + suffix] = ResetInserter(in_reset)(part)
        _connect_lanes(m, before.o, engine.i, adapt)
        _connect_lanes(m, engine.o, after.i, Value.cast)
        m.d.comb += engine.o.ready.eq(1)
        if isinstance(before, RegisterSlice):
            m.d.comb += before.o.ready.eq(engine.i.ready)
        return before.i, after.o

    def _lanes(self, make_unit: Callable[[], Datapath]) -> Lanes:
        return Lanes(make_unit, lanes=self._limits.lanes, skid=False)

    def _activation(self, m: Module, task: TaskFields) -> tuple[Engine, LaneAdapter]:
        plan = self._plan.activation
        assert plan is not None
        engine = self._lanes(lambda: RuntimeActivation(plan, self._target))
        return engine, lambda lane: {"x": lane.a, "function": task.op, "n": task.n, "b": task.b}

    def _alu(self, m: Module, task: TaskFields) -> tuple[Engine, LaneAdapter]:
        limits = self._limits
        built = [op.label for op in limits.built(*ALU_OPS)]
        engine = self._lanes(lambda: RuntimeAlu(max_n=limits.max_n, operations=built))
        settings = {"operation": task.op - Op.ADD, "n": task.n, "k": task.k}
        return engine, lambda lane: {"a": lane.a, "b": lane.b, **settings}

    def _softmax(self, m: Module, task: TaskFields) -> tuple[Engine, LaneAdapter]:
        plan, limits = self._plan.softmax, self._limits
        assert plan is not None
        engine = RuntimeSoftmax(plan, lanes=limits.lanes, max_n=limits.max_n, target=self._target)
        m.d.comb += [engine.n.eq(task.n), engine.b.eq(task.b)]
        m.d.comb += [engine.mask.eq(task.mask), engine.out_bits.eq(task.k)]
        return engine, lambda lane: lane.a

    def _gbmv(self, m: Module, task: TaskFields) -> tuple[Engine, LaneAdapter]:
        return OneRequestGbmv(lanes=self._limits.lanes, target=self._target), lambda lane: lane.a

    def _sum(self, m: Module, task: TaskFields) -> tuple[Engine, LaneAdapter]:
        return AnyTypeSum(lanes=self._limits.lanes), lambda lane: lane.a


def _connect_lanes(
    m: Module, source: StreamPort[Beat], sink: StreamPort[Beat], adapt: LaneAdapter
) -> None:
    """Pass on beats whose lanes differ, with the same side-band. `ready` is left to the caller."""
    given, taken = source.payload, sink.payload
    for lane, slot in zip(given.data, taken.data, strict=True):
        adapted = adapt(lane)
        if isinstance(adapted, dict):
            m.d.comb += [slot[name].eq(value) for name, value in adapted.items()]
        else:
            m.d.comb += slot.eq(adapted)
    m.d.comb += taken.sideband.eq(given.sideband)
    m.d.comb += taken.keep[0].eq(1)  # No beat is empty, so no engine need carry this bit.
    m.d.comb += sink.valid.eq(source.valid)
