"""A formula's hardware gives the bits of its model."""

import numpy as np
import pytest
from amaranth.sim import Simulator

import sspu
from sspu_golden.formats import BF16, FP16, Float
from sspu_golden.spec.catalogue import make_spec
from sspu_hdl.cores.formula import build_engine
from sspu_verif.testplan.stimulus import floats
from support.formulas import EXAMPLES, WIDE, jobs_for, random_formula


def assert_engine_matches(spec, operands):
    """One packet through one lane, in Amaranth's own simulator, which needs no compiler."""
    engine, results, count = build_engine(spec), [], len(operands[0])

    def numbers(fmt, elements):
        return (fmt.to_bits(elements) if isinstance(fmt, Float) else elements).tolist()

    inputs = {n: numbers(f, x) for (n, f), x in zip(spec.operands.items(), operands, strict=True)}

    async def feed(ctx):
        ctx.set(engine.i.valid, 1)
        ctx.set(engine.o.ready, 1)
        for cycle in range(count + engine.latency):
            ctx.set(engine.i.payload.data[0], {n: x[cycle % count] for n, x in inputs.items()})
            if ctx.get(engine.o.valid):
                results.append(ctx.get(engine.o.payload.data[0]))
            await ctx.tick()

    simulator = Simulator(engine)
    simulator.add_clock(1e-6)
    simulator.add_testbench(feed)
    simulator.run()
    assert results == numbers(spec.result, spec.model(spec.job(*operands))), spec


def assert_matches_on_some(spec, count=60):
    each = zip(*(job.operands for job in jobs_for(spec)), strict=True)
    assert_engine_matches(spec, [np.concatenate([x[:count] for x in arrays]) for arrays in each])


@pytest.mark.parametrize("name", EXAMPLES | WIDE)
def test_the_examples_and_wide_graphs(name):
    assert_matches_on_some(make_spec("formula", **(EXAMPLES | WIDE)[name]))


@pytest.mark.parametrize(
    "seed", [*range(6), *(pytest.param(s, marks=pytest.mark.long) for s in range(6, 100))]
)
def test_random_formulas(seed):
    assert_matches_on_some(random_formula(seed))


@pytest.mark.parametrize(
    "expr",
    [
        *("a / b", "-a / -b", "3 / (a - b)", "sqrt(-a * b)", "sqrt(a - 3 * b) + 1"),
        *("0 * a + 0 * b", "a + 0 * b", "max(-a, 1.3) * b", "abs(a) - min(b, 2)"),
    ],
)
@pytest.mark.parametrize("formats", ["4/1,u3/0", "uint4:0.25:5,int3:0.5:-2"])
def test_signs_zero_points_and_poles_on_every_input(expr, formats):
    spec = make_spec("formula", expr=expr, in_format=formats, out_format="7/3")
    codes = (np.arange(fmt.min, fmt.max + 1) for fmt in spec.operands.values())
    job = spec.job(*(grid.ravel() for grid in np.meshgrid(*codes)))
    assert np.abs(spec.error(job, spec.model(job))).max() < 1
    assert_engine_matches(spec, job.operands)


@pytest.mark.parametrize(
    "expr", ["silu(a) * b", "min(a, -b) - max(abs(a), k) * 0.1", "a if a < b else -b", "-a"]
)
def test_float_steps(expr):
    constant = {"k": [0.3, -2, 0]} if "k" in expr else None
    assert_matches_on_some(make_spec("formula", expr=expr, in_format="bf16", constant=constant))


@pytest.mark.parametrize("fmt", [FP16, BF16], ids=lambda fmt: fmt.name)
def test_float_division(fmt):
    spec, rng = make_spec("formula", expr="a / b", in_format=fmt), np.random.default_rng(0)
    special = [grid.ravel() for grid in np.meshgrid(*[floats.special_values(fmt)[:14]] * 2)]
    assert_engine_matches(spec, [np.r_[x, floats.hostile_values(fmt, rng, 500)] for x in special])


@pytest.mark.long
@pytest.mark.parametrize("fmt", [FP16, BF16], ids=lambda fmt: fmt.name)
def test_float_division_of_every_pair_of_mantissas_and_of_hostile_values(fmt):
    core, rng = sspu.core("formula", expr="a / b", in_format=fmt.name), np.random.default_rng(0)
    ones = np.arange(1 << fmt.mantissa) | fmt.bias << fmt.mantissa
    pairs = (fmt.from_bits(grid.ravel()) for grid in np.meshgrid(ones, ones))
    a, b = (np.r_[x, floats.hostile_values(fmt, rng, 1 << 20)] for x in pairs)
    assert core.simulate(a, b).output.tobytes() == core.model(a, b).tobytes()
