"""The run-time-format softmax RTL against its model, apart from the device."""

from functools import cache

import numpy as np
import pytest
from amaranth import Cat, Module

from sspu_golden.cores.device.limits import MAX_D
from sspu_golden.cores.softmax import Softmax, softmax_codes, softmax_plan, true_softmax
from sspu_golden.formats import Fixed
from sspu_golden.spec.wire import Stream
from sspu_hdl.cores.device.runtime import RuntimeSoftmax
from sspu_hdl.design import Design
from sspu_hdl.parts.streams import Engine
from sspu_verif.cores.softmax.stimulus import extreme_rows, hostile_rows
from sspu_verif.sim.compiled import Simulator
from support import long
from support.softmax_cases import VENDOR_FORMATS


class Harness(Engine):
    """Takes the settings from the upper half of lane 0, a byte each, and holds them."""

    def __init__(self, plan, lanes, max_n):
        self.inner = RuntimeSoftmax(plan, lanes=lanes, max_n=max_n)
        super().__init__(64, 32, lanes)

    def elaborate(self, platform):
        m = Module()
        m.submodules.inner = inner = self.inner
        for index, port in enumerate((inner.n, inner.b, inner.mask, inner.out_bits)):
            with m.If(self.i.valid):
                m.d.sync += port.eq(self.i.payload.data[0].word_select(4 + index, 8))
        for source, sink in ((self.i, inner.i), (inner.o, self.o)):
            lanes = zip(sink.payload.data, source.payload.data, strict=True)
            m.d.comb += [to.eq(lane) for to, lane in lanes]
            m.d.comb += Cat(sink.p.keep, sink.p.last).eq(Cat(source.p.keep, source.p.last))
            m.d.comb += [sink.valid.eq(source.valid), source.ready.eq(sink.ready)]
        return m


class WideLanes(Softmax):
    @property
    def input(self):
        return Stream((Fixed(64),), self.lanes)


class Rig(Design):
    def __init__(self, lanes, max_n, precision=None):
        formats = {"in_format": f"{max_n}/0", "out_format": "u32/32"}
        super().__init__(WideLanes(**formats, length=1 << MAX_D, lanes=lanes))
        self.plan, self.max_n = softmax_plan(out_bits=precision or max_n, d=MAX_D), max_n

    def engine(self):
        return Harness(self.plan, self.spec.lanes, self.max_n)

    def exchange(self, rows, n, b, mask, out_bits):
        junk = np.random.default_rng(n).integers(0, 1 << (32 - n), rows.shape) << n
        words = rows % (1 << n) | junk | (n | b << 8 | mask << 16 | out_bits << 24) << 32
        replies = yield [self.spec.input.encode(row) for row in words]
        return np.array([self.spec.output.decode(reply, rows.shape[1]) for reply in replies])

    def check(self, simulator, rows, **settings):
        simulator.run(self.exchange(rows[:1, :1], **settings))  # Sets the ports.
        run = simulator.run(self.exchange(rows, **settings))
        np.testing.assert_array_equal(run.output, softmax_codes(self.plan, rows, **settings))
        assert np.abs(run.output - true_softmax(rows, **settings)).max() < 1
        return run.cycles


rig = cache(Rig)
each_build = pytest.mark.parametrize(
    ("lanes", "max_n"),
    [(2, 7), long(1, 32), long(4, 16), long(1, 3)],
)


@pytest.mark.long
def test_a_plan_that_is_finer_than_the_build_still_rounds_to_nearest():
    core, rng = rig(1, 7, precision=8), np.random.default_rng(1)
    rows = hostile_rows(Fixed(7, 4), 5, 3, rng)
    core.check(Simulator(core), rows, n=7, b=4, mask=False, out_bits=5)


@each_build
def test_one_build_serves_every_format(lanes, max_n):
    core, rng = rig(lanes, max_n), np.random.default_rng(1)
    simulator = Simulator(core)
    simulator.stall()
    for n in range(3, max_n + 1):
        for b in range(n):
            length, mask = int(rng.choice([1, 2, 3, 5, 8, 21])), bool(rng.integers(2))
            out_bits = int(rng.choice([n, max_n, rng.integers(max_n) + 1]))
            fmt = Fixed(n, b)
            rows = np.vstack([extreme_rows(fmt, length), hostile_rows(fmt, out_bits, length, rng)])
            core.check(simulator, rows, n=n, b=b, mask=mask, out_bits=out_bits)


@each_build
@pytest.mark.parametrize("length", [1, 197, 8192])
def test_rows_of_any_length_follow_without_a_pause(lanes, max_n, length):
    core, b = rig(lanes, max_n), max(max_n - 6, 0)
    rows = hostile_rows(Fixed(max_n, b), max_n, length, np.random.default_rng(2), 1 + 99 // length)
    few, many = (
        core.check(Simulator(core), part, n=max_n, b=b, mask=False, out_bits=max_n)
        for part in (rows[:4], rows)
    )
    assert (len(rows) - 4) * -(-length // lanes) >= 0.98 * (many - few)


@pytest.mark.long
def test_every_vendor_format():
    core, rng = rig(1, 32), np.random.default_rng(3)
    simulator = Simulator(core)
    for n, b, d in VENDOR_FORMATS:
        rows = rng.permutation(hostile_rows(Fixed(n, b), n, 1 << d, rng))[: max(1, 2048 >> d)]
        core.check(simulator, rows, n=n, b=b, mask=False, out_bits=n)
