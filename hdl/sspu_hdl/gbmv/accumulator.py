"""The multiply-accumulate lanes, with the two vectors that they work on."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from sspu_golden.formats import FP32

from ..floating import FloatAdder, FloatMultiplier
from ..pipeline import Pipeline
from .banks import VectorMemory, rotated
from .recipe import Factor, recipe
from .ring import Ring, read_port
from .sequencer import step_port
from .task import Sizes

ONE = FP32.bias << FP32.mantissa


def reply_port(sizes: Sizes) -> wiring.Signature:
    """`written` pulses for each beat of the reply. `data` is `group`, two `en` cycles later."""
    return wiring.Signature(
        {"written": In(1), "group": Out(sizes.group_bits), "en": Out(1), "data": In(sizes.words)}
    )


class Accumulator(wiring.Component):
    """One multiplier and one adder a lane, which take a step every cycle and never stall.

    Lane k owns the sums whose index is k modulo `lanes`, so the loop through the adder holds no
    switch: the band and x come to the lane. The reply goes where x was, as x is done with by then.
    A sum may be used again `loop_latency` cycles later, and a step has landed after `latency`.
    """

    task: Any
    step: Any
    ring: Any
    reply: Any

    def __init__(self, sizes: Sizes) -> None:
        self._sizes = sizes
        self._multipliers = [FloatMultiplier(fmt=FP32) for _ in range(sizes.lanes)]
        self._adders = [FloatAdder(fmt=FP32) for _ in range(sizes.lanes)]
        multiply, add = self._multipliers[0].latency, self._adders[0].latency
        self.loop_latency = add + 3
        self.latency = Ring.READ_LATENCY + 1 + multiply + add + 1
        super().__init__(
            {
                "task": In(sizes.task),
                "step": In(step_port(sizes)),
                "ring": Out(read_port(sizes)),
                "reply": In(reply_port(sizes)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        sizes, step, lanes = self._sizes, self.step.payload, range(self._sizes.lanes)
        m.submodules.x = x = VectorMemory(sizes)
        m.submodules.sums = sums = VectorMemory(sizes)
        now = recipe(m, sizes, self.task, self.step.phase)

        p = Pipeline(m)
        p.column, p.first = Cat(Const(0, sizes.lane_bits), step.group), step.first
        p.offset = step.diagonal - self.task.ku
        m.d.comb += [
            self.ring.group_beats.eq(self.step.group_beats),
            self.ring.address.eq(step.address),
            self.ring.diagonal.eq(step.diagonal),
            self.ring.turn.eq(Mux(now.shifts_y, p.offset, 0)),
        ]

        p.stage("place")
        row = (p.column + p.offset)[: sizes.index_bits]
        p.x_start = Mux(now.shifts_x, row, p.column)
        p.y_start = Mux(now.shifts_y, row, p.column)

        p.stage("read_x")
        replying = Signal()
        m.d.comb += x.read_start.eq(Mux(replying, self.reply.group << sizes.lane_bits, p.x_start))
        p.x_turn = (p.x_start - p.y_start)[: sizes.lane_bits]

        p.stage("read_term")
        early_start = p.y_start
        for k in lanes:
            p[f"place{k}"] = (k - p.y_start)[: sizes.lane_bits]

        p.stage("index")
        p.x_banks = x.read_data
        for k in lanes:
            p[f"index{k}"] = (p.x_start + p[f"place{k}"])[: sizes.index_bits]

        p.stage("turn_x")
        p.x = sizes.words(rotated(list(p.x_banks), p.x_turn))
        p.old_sums = sums.read_data
        for k in lanes:
            p[f"source{k}"] = Factor(Mux(p[f"index{k}"] < now.limit, now.inside, now.outside))

        p.stage("select")
        for k in lanes:
            self._select(p, now, k)

        p.stage("multiply")
        for k, unit in zip(lanes, self._multipliers, strict=True):
            p.start(f"product{k}", unit, a=p[f"term{k}"], b=p[f"factor{k}"])
        for cycle in range(self._multipliers[0].latency - sums.READ_LATENCY - 1):
            p.stage(f"multiply{cycle + 1}")
        m.d.comb += sums.read_start.eq(Mux(now.scales_sums, early_start, p.y_start))

        p.stage("read_addend")
        p.fresh = now.starts_at_plus_zero & p.first
        p.absent = p.fresh | ~now.adds_sums
        p.stage("capture_addend")
        zero = Cat(Const(0, 31), ~p.fresh)
        for k in lanes:
            p[f"addend{k}"] = Mux(p.absent, zero, sums.read_data[k])

        p.stage("add")
        for k, adder in zip(lanes, self._adders, strict=True):
            p.start(f"sum{k}", adder, a=p[f"product{k}"], b=p[f"addend{k}"])
        for cycle in range(self._adders[0].latency - 1):
            p.stage(f"add{cycle + 1}")
        valid = p.valid(self.step.valid)
        m.d.comb += [
            sums.write_start.eq(p.y_start),
            sums.write_en.eq(valid & now.writes_sums),
            x.write_start.eq(p.y_start[sizes.lane_bits : -2] << sizes.lane_bits),
            x.write_en.eq(valid & ~now.writes_sums),
        ]
        m.d.sync += self.reply.written.eq(valid & now.writes_reply)

        p.stage("write")
        results = Cat(p[f"sum{k}"] for k in lanes)
        m.d.comb += [sums.write_data.eq(results), x.write_data.eq(results)]
        with m.If(now.writes_reply & valid):
            m.d.sync += replying.eq(1)
        m.d.comb += [x.read_en.eq(self.reply.en), self.reply.data.eq(x.read_data)]
        return m

    def _select(self, p: Pipeline, now: Any, k: int) -> None:
        """A skipped term has both operands zeroed, as either might be an infinity or a NaN."""
        source = p[f"source{k}"]
        skipped = source == Factor.NONE
        term = Mux(now.scales_sums, p.old_sums[k], self.ring.data[k])
        factor = Mux(source == Factor.X, p.x[k], Mux(source == Factor.ONE, ONE, now.scalar))
        p[f"term{k}"] = Mux(skipped, Cat(Const(0, 31), ~now.skips_to_plus_zero), term)
        p[f"factor{k}"] = Mux(skipped, 0, factor)
