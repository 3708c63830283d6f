"""The shared row parts, in a use that no softmax makes: signed values and two folds at once."""

import operator
import random

import pytest
from amaranth import Const, Module, Signal, signed, unsigned
from amaranth.lib import data, wiring
from amaranth.sim import Simulator

from sspu_hdl.parts.rows import Fold, MarksLayout, RowBuffer, RowFramer, RowReduction
from sspu_hdl.parts.streams import SidebandLayout

VALUE, BEATS = signed(5), 3
MOMENTS = {"total": signed(9), "squares": unsigned(12), "count": unsigned(4)}


class Moments(RowReduction):
    def __init__(self, lanes):
        super().__init__(value=VALUE, summary=data.StructLayout(MOMENTS), lanes=lanes)

    def build(self, m, p):
        terms = {"total": p.values, "squares": [x * x for x in p.values], "count": p.keep}
        folds = {name: Fold(terms[name], operator.add, Const(0, MOMENTS[name])) for name in terms}
        self.fold(m, p, **folds)
        p.summary = Signal(self.result_shape)
        m.d.comb += [p.summary[name].eq(p[name]) for name in MOMENTS]
        return p.summary


def pieces(values, size):
    return [values[start : start + size] for start in range(0, len(values), size)]


def beats_and_summaries(packet, lanes):
    """For each beat: its elements, whether it ends a row, whether the packet, and its summary."""
    rows = pieces(packet, BEATS * lanes)
    for row in rows:
        summary = {"total": sum(row), "squares": sum(x * x for x in row), "count": len(row)}
        beats = pieces(row, lanes)
        for beat in beats:
            end = beat is beats[-1]
            yield beat, end, end and row is rows[-1], summary


@pytest.mark.parametrize("lanes", [1, 4])
def test_each_beat_returns_beside_the_summary_of_its_row(lanes):
    rng = random.Random(lanes)
    packets = [[rng.randint(-16, 15) for _ in range(rng.randint(1, 8 * lanes))] for _ in range(30)]
    packets.append([-16] * BEATS * lanes)
    expected = [beat for packet in packets for beat in beats_and_summaries(packet, lanes)]

    m, marks = Module(), MarksLayout(SidebandLayout(lanes))
    m.submodules.framer = framer = RowFramer(VALUE, marks, beats=BEATS)
    m.submodules.buffer = buffer = RowBuffer(Moments(lanes), marks, beats=BEATS)
    wiring.connect(m, framer.o, buffer.i)

    async def send(ctx):
        for values, _, last, _ in expected:
            rubbish = [7] * (lanes - len(values))
            keep = (1 << len(values)) - 1
            ctx.set(framer.i.payload, {"data": values + rubbish, "keep": keep, "last": last})
            ctx.set(framer.i.valid, 1)
            await ctx.tick().until(framer.i.ready)
            ctx.set(framer.i.valid, 0)
            if rng.random() < 0.2:
                await ctx.tick()

    received = []

    async def receive(ctx):
        beat, summary = buffer.o.payload.beat, buffer.o.payload.summary
        for _ in range(4 * len(expected)):
            ready = rng.random() < 0.6
            ctx.set(buffer.o.ready, ready)
            if ready and ctx.get(buffer.o.valid):
                kept = ctx.get(beat.marks.sideband.keep).bit_count()
                values = [ctx.get(value) for value in beat.values][:kept]
                flags = ctx.get(beat.marks.end), ctx.get(beat.marks.sideband.last)
                figures = {name: ctx.get(summary[name]) for name in MOMENTS}
                received.append((values, *flags, figures))
            await ctx.tick()

    simulator = Simulator(m)
    simulator.add_clock(1e-6)
    simulator.add_testbench(send, background=True)
    simulator.add_testbench(receive)
    simulator.run()
    assert received == expected


@pytest.mark.parametrize("gap", [0, 1, 14])
def test_a_buffer_of_just_one_row_never_jams_and_keeps_the_rate(gap):
    """With gaps, the registers behind the memory hold little, and the row must fit without them."""
    beats, marks = 32, MarksLayout(SidebandLayout(1))
    buffer = RowBuffer(Moments(1), marks, beats=beats, lut_ram_bits=1000)
    values = [index % 31 - 15 for index in range(3 * beats)]
    received, pauses = [], []

    async def send(ctx):
        for index, value in enumerate(values):
            marks = {"end": index % beats == beats - 1}
            ctx.set(buffer.i.payload, {"values": [value], "marks": marks})
            ctx.set(buffer.i.valid, 1)
            pauses.append(not ctx.get(buffer.i.ready))
            await ctx.tick().until(buffer.i.ready)
            ctx.set(buffer.i.valid, 0)
            for _ in range(gap * (index % beats < 3)):
                await ctx.tick()

    async def receive(ctx):
        ctx.set(buffer.o.ready, 1)
        for _ in range(5 * beats + 9 * gap):
            if ctx.get(buffer.o.valid):
                received.append(ctx.get(buffer.o.payload.beat.values[0]))
            await ctx.tick()

    simulator = Simulator(buffer)
    simulator.add_clock(1e-6)
    simulator.add_testbench(send, background=True)
    simulator.add_testbench(receive)
    simulator.run()
    assert received == values
    assert gap or not any(pauses[1:])


@pytest.mark.parametrize("cuts_rows", [False, True])
def test_a_lane_s_keep_takes_no_more_expressions_among_more_lanes(cuts_rows):
    def expressions(lanes):
        sideband = SidebandLayout(lanes, user_bits=3)
        marks = MarksLayout(sideband, cuts_rows=cuts_rows).holding(Signal(sideband), end=Signal())
        return repr(marks.sideband.keep[0]).count("(")

    assert expressions(64) == expressions(2)
