"""The evaluator and its multiplier, in Amaranth's own simulator."""

import itertools
import random

import numpy as np
import pytest
from amaranth import signed, unsigned
from amaranth.sim import Simulator

from sspu_golden.polynomial import EXP, EXP2, RECIPROCAL, Curve, evaluate, fit
from sspu_golden.target import TARGETS
from sspu_hdl.export.netlist import to_rtlil
from sspu_hdl.parts.multiplier import Multiplier
from sspu_hdl.parts.polynomial import Evaluator


def results(unit, **operands):
    """Feed the operands one a cycle, with `en` low now and then."""
    beats = [dict(zip(operands, row, strict=True)) for row in zip(*operands.values(), strict=True)]
    seen, rng = [], random.Random(1)

    async def bench(ctx):
        for beat in beats + [{}] * unit.latency:
            seen.append(ctx.get(unit.result))
            for port, value in beat.items():
                ctx.set(getattr(unit, port), int(value))
            if rng.random() < 0.1:
                ctx.set(unit.en, 0)
                await ctx.tick()
            ctx.set(unit.en, 1)
            await ctx.tick()

    simulator = Simulator(unit)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run()
    return seen[unit.latency :]


def samples(shape, rng):
    low = -(1 << (shape.width - 1)) if shape.signed else 0
    high = low + (1 << shape.width) - 1
    return [low, high, 0, *(rng.randint(low, high) for _ in range(3))]


@pytest.mark.parametrize("target", [None, *TARGETS])
@pytest.mark.parametrize(
    "widths", [(1, 1), (2, 5), (9, 7), (8, 6), (18, 18), (19, 36), (20, 20), (26, 18), (53, 3)]
)
def test_products_are_exact(widths, target):
    blocks = {"target": TARGETS[target]} if target else {"dsp": False}
    rng = random.Random(2)
    for a_kind, b_kind in itertools.product((signed, unsigned), repeat=2):
        a, b = a_kind(widths[0]), b_kind(widths[1])
        pairs = list(itertools.product(samples(a, rng), samples(b, rng)))
        xs, ys = zip(*pairs, strict=True)
        assert results(Multiplier(a=a, b=b, **blocks), a=xs, b=ys) == [x * y for x, y in pairs]


@pytest.mark.parametrize(
    ("target", "a", "b", "blocks"),
    [
        ("ecp5", signed(18), signed(18), 1),
        ("ecp5", signed(19), signed(19), 1),
        ("ecp5", signed(20), unsigned(19), 1),
        ("ecp5", signed(12), unsigned(18), 1),
        ("ecp5", signed(21), signed(19), 2),
        ("ecp5", signed(21), signed(21), 4),
        ("ecp5", signed(36), signed(19), 2),
        ("ice40", signed(17), signed(17), 1),
        ("xilinx", unsigned(18), signed(26), 1),
    ],
)
def test_a_bit_or_two_too_many_take_no_further_block_and_no_further_cycle(target, a, b, blocks):
    def unit(rows):
        return Multiplier(a=a, b=b, target=TARGETS[target], rows=rows)

    rng = random.Random(3)
    xs, ys = zip(*itertools.product(samples(a, rng), [*samples(b, rng), 1, 3]), strict=True)
    assert results(unit(True), a=xs, b=ys) == [x * y for x, y in zip(xs, ys, strict=True)]
    assert unit(True).latency == unit(False).latency
    assert to_rtlil(unit(True), "product").count("cell $mul ") == blocks


def test_one_tile_takes_one_cycle():
    assert Multiplier(a=signed(18), b=signed(18)).latency == 1
    assert Multiplier(a=unsigned(18), b=unsigned(18)).latency == 1
    assert Multiplier(a=unsigned(18), b=signed(18)).latency == 2


FITS = {
    "a table alone": ([Curve(EXP2, 0.0, -(2.0**-4), 64.0)], 4, {}),
    "a constant": ([Curve(EXP2, 0.0, -(2.0**-20), 4.0)], 3, {}),
    "products beyond 64 bits": ([Curve(RECIPROCAL, 1.0, 2.0**-48, 2.0**48)], 48, {}),
    "segments of several sizes": ([Curve(EXP, 0.0, -(2.0**-20), 2.0**24)], 24, {"no_bram": True}),
    "unequal zones": ([Curve(RECIPROCAL, 2.0**-14, 2.0**-20, 4.0)], 20, {}),
    "shift and add": ([Curve(EXP2, 0.0, 2.0**-16, -(2.0**18))], 16, {"no_dsp": True}),
    "three curves": (
        [Curve(function, 1.0, 2.0**-12, 2.0**12) for function in (EXP, EXP2, RECIPROCAL)],
        12,
        {},
    ),
}


@pytest.mark.parametrize("case", FITS)
def test_evaluator_equals_its_model(case):
    curves, bits, options = FITS[case]
    plan = fit(curves, input_bits=bits, error=0.95, **options)
    top = 1 << plan.input_bits
    x = np.array([0, top - 1, *np.random.default_rng(3).integers(0, top, 200)])
    x[100:] >>= np.arange(102) % plan.input_bits
    assert results(Evaluator(plan), x=x) == evaluate(plan, x).tolist()
