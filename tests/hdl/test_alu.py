import numpy as np
import pytest
from amaranth import Module
from amaranth.sim import Simulator

from sspu_golden.formats import Fixed
from sspu_hdl.cores.alu.saturating import SaturatingAdder, SaturatingMultiplier
from sspu_verif.testplan.stimulus import Stimulus, corner_codes, random_codes
from support import assert_bench_passes, assert_rtl_matches, design, long


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("add", {"n": 32}),
        ("sub", {"n": 2, "lanes": 16}),
        ("sub", {"n": 12, "lanes": 4, "container": 16}),
        ("mul", {"n": 16, "k": 24}),
        ("mul", {"n": 9, "lanes": 2, "container": 64}),
    ],
)
def test_the_rtl_equals_the_model_at_one_beat_a_cycle(kind, options):
    core, rng = design(kind, **options), np.random.default_rng(1)
    for job in Stimulus(core.spec, rng).corner_jobs():
        assert_rtl_matches(core, *job.operands, stalls=True)
    a, b = (random_codes(core.spec.operands["a"], 20_001, rng) for _ in "ab")
    assert assert_rtl_matches(core, a, b).cycles == -(-a.size // core.spec.lanes) + core.latency


@pytest.mark.parametrize("n", range(2, 33))
def test_the_datapaths_equal_the_model_at_every_width(n):
    units = {design("add", n=n): SaturatingAdder(n=n)}
    units[design("sub", n=n)] = SaturatingAdder(n=n, subtract=True)
    for k in range(n, 2 * n + 1) if n <= 16 else ():
        units[design("mul", n=n, k=k)] = SaturatingMultiplier(n=n, k=k)
    m = Module()
    m.submodules += units.values()
    fmt, rng = Fixed(n), np.random.default_rng(n)
    a, b = (
        np.concatenate([ends, rng.choice(corner_codes(fmt), 24)])
        for ends in ([fmt.min, fmt.min, fmt.max, fmt.max], [fmt.min, fmt.max, fmt.min, fmt.max])
    )
    results = {core: [] for core in units}

    async def feed(ctx):
        for cycle in range(a.size + 4):
            for core, unit in units.items():
                ctx.set(unit.a, int(a[cycle % a.size]))
                ctx.set(unit.b, int(b[cycle % a.size]))
                results[core].append(ctx.get(unit.result))
            await ctx.tick()

    simulator = Simulator(m)
    simulator.add_clock(1e-6)
    simulator.add_testbench(feed)
    simulator.run()
    for core, unit in units.items():
        expected = core.spec.model(core.spec.job(a, b)).tolist()
        assert results[core][unit.latency :][: a.size] == expected, core.spec.flags


@pytest.mark.parametrize("sim", ["icarus", long("verilator")])
def test_the_bench_passes(sim):
    assert_bench_passes(design("sub", n=12, lanes=4, container=16), sim)
