"""The multiply-accumulate lanes, with the two vectors that they work on."""

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from sspu_golden.formats import FP32
from sspu_golden.target import Target
from sspu_hdl.parts.pipeline import Pipeline
from sspu_hdl.parts.streams import Elements

from ..floating import FloatAdder, FloatMultiplier
from .banks import VectorMemory
from .interfaces import ReadPort, ReplyPort, StepPort
from .ring import Ring
from .settings import FactorSource, LaneSettings, lane_settings
from .sizes import Sizes
from .switches import rotated
from .task import GbmvTask

ONE = FP32.bias << FP32.mantissa


def _zero(negative: Value) -> Value:
    return Cat(Const(0, FP32.bits - 1), negative)


class Accumulator(wiring.Component):
    """One multiplier and one adder a lane, which take a step every cycle and never stall.

    Lane k owns the sums whose index is k modulo `lanes`, so the loop through the adder holds no
    switch: the band and x come to the lane. The reply goes where x was, as x is done with by then.
    A sum may be used again `loop_latency` cycles later, and a step has landed after `latency`.

    Members:
        task: Steady while out of reset.
        step: What to do, from the sequencer.
        ring: Reads the terms.
        reply: Gives the results to the sender.
    """

    task: GbmvTask
    step: StepPort
    ring: ReadPort
    reply: ReplyPort

    def __init__(self, sizes: Sizes, target: Target) -> None:
        self._sizes, self._lanes = sizes, range(sizes.lanes)
        self._multipliers = [
            FloatMultiplier(fmt=FP32, target=target, spread=True) for _ in self._lanes
        ]
        self._adders = [FloatAdder(fmt=FP32) for _ in self._lanes]
        multiply, add = self._multipliers[0].latency, self._adders[0].latency
        # A sum is written while the address that reads it again is still in its register.
        self.loop_latency = VectorMemory.READ_LATENCY + 1 + add
        self.latency = Ring.READ_LATENCY + 1 + multiply + add + 1
        super().__init__(
            {
                "task": In(GbmvTask.layout(sizes)),
                "step": In(StepPort.signature_for(sizes)),
                "ring": Out(ReadPort.signature_for(sizes)),
                "reply": In(ReplyPort.signature_for(sizes)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.x = x = VectorMemory(self._sizes)
        m.submodules.sums = sums = VectorMemory(self._sizes)
        settings = lane_settings(m, self._sizes, self.task, self.step.phase)
        replying = Signal()

        p = Pipeline(m)
        self._locate(m, p, settings)
        p.stage("read_x")
        reply_start = self.reply.group << self._sizes.lane_bits
        m.d.comb += [
            x.read_start.eq(Mux(replying, reply_start, p.x_start)),
            x.read_en.eq(self.reply.en),
            self.reply.data.eq(x.read_data),
        ]
        p.stage("read_term")
        term_start = p.y_start
        self._choose_factors(p, settings)
        self._choose_operands(p, settings, x.read_data, sums.read_data)
        self._multiply(p)
        m.d.comb += sums.read_start.eq(Mux(settings.scales_sums, term_start, p.y_start))
        self._add(p, settings, sums.read_data)

        valid = p.valid(self.step.valid)
        m.d.comb += [
            sums.write_start.eq(p.y_start),
            sums.write_en.eq(valid & settings.writes_sums),
            x.write_start.eq(p.y_start[self._sizes.lane_bits : -2] << self._sizes.lane_bits),
            x.write_en.eq(valid & ~settings.writes_sums),
        ]
        m.d.sync += self.reply.written.eq(valid & settings.writes_reply)
        m.d.sync += replying.eq(replying | self.reply.written)
        p.stage("write")
        results = Cat(p[f"sum{k}"] for k in self._lanes)
        m.d.comb += [sums.write_data.eq(results), x.write_data.eq(results)]
        return m

    def _locate(self, m: Module, p: Pipeline, settings: LaneSettings) -> None:
        """Start the ring's read, and find the first x and the first sum that the step uses."""
        step = self.step.payload
        p.purpose("finds the step's column and diagonal")
        p.column, p.first = Cat(Const(0, self._sizes.lane_bits), step.group), step.first
        p.offset = step.diagonal - self.task.ku
        m.d.comb += [
            self.ring.group_beats.eq(self.step.group_beats),
            self.ring.address.eq(step.address),
            self.ring.diagonal.eq(step.diagonal),
            self.ring.turn.eq(Mux(settings.shifts_y, p.offset, 0)),
        ]
        p.stage("locate")
        row = (p.column + p.offset)[: self._sizes.index_bits]
        p.purpose("finds the first x and the first sum that the step uses")
        p.x_start = Mux(settings.shifts_x, row, p.column)
        p.y_start = Mux(settings.shifts_y, row, p.column)

    def _choose_factors(self, p: Pipeline, settings: LaneSettings) -> None:
        """Lane k's index is `x_start + place`. Find whether that is from 0 to under the limit."""
        lane_bits = self._sizes.lane_bits
        p.purpose("finds how far x must turn, and how much of it is left")
        p.x_turn = (p.x_start - p.y_start)[:lane_bits]
        p.left = settings.limit - p.x_start.as_signed()

        p.stage("bound")
        p.purpose("compares each lane's index with the vector's ends")
        p.starts_inside, p.starts_just_before = ~p.x_start[-1], p.x_start[lane_bits:].all()
        p.some_left, p.many_left = ~p.left[-1], p.left[lane_bits:].any()
        for k in self._lanes:
            place = (k - p.y_start)[:lane_bits]
            p[f"wraps{k}"] = (place + p.x_start[:lane_bits])[lane_bits]
            p[f"among_few{k}"] = p.left[:lane_bits] > place

        p.stage("turn_x")
        for k in self._lanes:
            begun = p.starts_inside | (p.starts_just_before & p[f"wraps{k}"])
            inside = begun & p.some_left & (p.many_left | p[f"among_few{k}"])
            source = FactorSource(Mux(inside, settings.inside, settings.outside))
            p.purpose("decides for each lane whether to skip its term, or to multiply it by one")
            p[f"skipped{k}"], p[f"by_one{k}"] = (
                source == FactorSource.NONE,
                source != FactorSource.OPERAND,
            )

    def _choose_operands(
        self, p: Pipeline, settings: LaneSettings, x: Elements, sums: Elements
    ) -> None:
        """A skipped term is a zero times one, as either operand might be an infinity or a NaN.

        Half of x's turn waits for the next stage, whose LUTs have an input to spare for the scalar.
        """
        half_turned = Cat(rotated(list(x), p.x_turn[:-1]))
        p.x = self._sizes.words(Mux(settings.uses_scalar, 0, half_turned))

        p.stage("select")
        turned = rotated(list(p.x), p.x_turn[-1:], step=self._sizes.lanes // 2)
        zero = _zero(~settings.skips_to_plus_zero)
        for k in self._lanes:
            term = Mux(settings.scales_sums, sums[k], self.ring.data[k])
            p.purpose("chooses each lane's term and factor")
            p[f"term{k}"] = Mux(p[f"skipped{k}"], zero, term)
            p[f"factor{k}"] = Mux(p[f"by_one{k}"], ONE, turned[k] | settings.scalar)

    def _multiply(self, p: Pipeline) -> None:
        """Ends in the stage that must ask for the addends, if they are to meet the products."""
        p.stage("multiply")
        for k, multiplier in enumerate(self._multipliers):
            p.start(f"product{k}", multiplier, a=p[f"term{k}"], b=p[f"factor{k}"])
        for cycle in range(1, self._multipliers[0].latency - VectorMemory.READ_LATENCY):
            p.stage(f"multiply{cycle}")

    def _add(self, p: Pipeline, settings: LaneSettings, sums: Elements) -> None:
        """Ends one stage before the results, which is when a memory wants their address."""
        p.stage("read_addend")
        p.stage("capture_addend")
        p.purpose("finds whether the sums start afresh")
        p.fresh = settings.starts_at_plus_zero & p.first
        p.absent = p.fresh | ~settings.adds_sums
        p.stage("select_addend")
        p.purpose("chooses each lane's addend")
        for k in self._lanes:
            p[f"addend{k}"] = Mux(p.absent, _zero(~p.fresh), sums[k])

        p.stage("add")
        for k, adder in enumerate(self._adders):
            p.start(f"sum{k}", adder, a=p[f"product{k}"], b=p[f"addend{k}"])
        for cycle in range(1, self._adders[0].latency):
            p.stage(f"add{cycle}")
