"""The activation RTL, held to the model."""

import numpy as np
import pytest
from amaranth.sim import Simulator

from sspu_golden.cores.function import ACTIVATIONS, FUNCTIONS
from sspu_golden.spec.catalogue import make_spec
from sspu_hdl.cores.function.unit import ActivationEngine, function_unit
from sspu_verif.testplan.stimulus import Stimulus
from support import assert_bench_passes, assert_rtl_matches, design, long
from support.datapaths import assert_unit_matches
from support.function_cases import REFUSED, random_core

INT8 = {"in_format": "int8:0.047:-3", "out_format": "int8:0.024:-120"}
SAMPLES = {
    "a fold, a clamp and uneven segments": ("tanh", {"n": 32, "b": 26}),
    "unequal zones, in lanes": ("log", {"n": 20, "b": 14, "lanes": 2, "container": 32}),
}
LONG_SAMPLES = {
    "a one-bit result": ("tanh", {"n": 3, "b": 0}),
    "a 33-bit result": ("sigmoid", {"n": 32, "b": 31}),
    "no block RAM": ("silu", {"n": 16, "b": 12, "no_bram": True}),
    "no DSP": ("gelu", {"n": 20, "b": 14, "no_dsp": True}),
    "int8": ("gelu", INT8),
    "wide to int8": ("gelu", {"in_format": "32/16", "out_format": "int8:1/32:-120"}),
    "nearest codes": ("gelu", {"n": 16, "b": 12, "max_error": 0.5}),
    "a pole": ("reciprocal", {"n": 32, "b": 16, "out_format": "32/16"}),
    "a steep start": ("rsqrt", {"in_format": "u16/8", "out_format": "u16/12"}),
}
LAYOUTS = {
    "the narrowest": ("tanh(x)", "2/0", None, {}),
    "nearly all tail": ("x * sigmoid(x)", "32/0", None, {}),
    "ramps that fall, shift and clamp": ("abs(x - 3) - 20", "20/8", "10/4", {}),
    "a ramp far wider than its result": ("max(x, 0)", "24/8", "u6/3", {}),
    "a ramp with a gain": ("max(x, 0)", "12/4", "u16/10", {}),
    "an even fold about a zero point": (
        "exp(-x * x)",
        "uint8:0.05:120",
        "u12/11",
        {},
    ),
    "a fold with a ramp": ("x * sigmoid(x)", "8/4", None, {}),
    "round-ups": ("exp(x)", "12/10", None, {"max_error": 0.5}),
    "coarse results": ("tanh(x)", "12/9", "12/11", {"max_error": 20}),
    "both clamps": ("x ** 3", "18/15", "12/8", {}),
    "a window off centre": ("sigmoid(x - 37)", "u20/10", "u8/8", {}),
}


def all_stimulus(spec):
    stimulus = Stimulus(spec, np.random.default_rng(1))
    jobs = [*stimulus.corner_jobs(), *stimulus.thorough_jobs(), *stimulus.random_jobs(5)]
    return np.concatenate([job.operands[0] for job in jobs])


@pytest.mark.parametrize("kind", ["gelu", *(long(kind) for kind in FUNCTIONS if kind != "gelu")])
@pytest.mark.parametrize(("n", "b"), [long(8, 4), (16, 12)])
def test_every_input_at_one_beat_a_cycle(kind, n, b):
    core = design(kind, n=n, b=b, out_format=FUNCTIONS[kind].output(n, b))
    run = assert_rtl_matches(core, np.arange(-(1 << (n - 1)), 1 << (n - 1)))
    assert run.cycles == (1 << n) + core.latency


@pytest.mark.parametrize("case", [*SAMPLES, *map(long, LONG_SAMPLES)])
def test_every_row_under_stalls(case):
    kind, options = (SAMPLES | LONG_SAMPLES)[case]
    core = design(kind, **options)
    assert_rtl_matches(core, all_stimulus(core.spec), stalls=True)


def layout_spec(case):
    expr, in_format, out_format, options = LAYOUTS[case]
    return make_spec(
        "function", expr=expr, in_format=in_format, out_format=out_format or in_format, **options
    )


def assert_unit_equals_its_model(spec):
    rng = np.random.default_rng(2)
    corners, edges = (job.operands[0] for job in Stimulus(spec, rng).corner_jobs())
    powers = 1 << np.arange(spec.operand.bits)  # A ramp that saturates is cut short at one.
    beside = np.r_[powers - 1, powers, -powers - 1, -powers].clip(
        spec.operand.min, spec.operand.max
    )
    x = np.r_[corners, edges[:150], np.unique(beside), rng.choice(all_stimulus(spec), 100)]
    assert_unit_matches(function_unit(spec), spec, [x])


@pytest.mark.parametrize("case", LAYOUTS)
def test_each_layout_equals_its_model(case):
    assert_unit_equals_its_model(layout_spec(case))


def test_the_layouts_hold_every_structure():
    specs = [layout_spec(case) for case in LAYOUTS]
    layouts = [spec.plan.layout for spec in specs]
    ramps = [line for layout in layouts for line in (layout.below, layout.above) if line]
    assert {line.gain < 0 for line in ramps if line.shift} == {False, True}
    assert any(line.gain > 1 for line in ramps)
    assert any(layout.mirror and layout.origin for layout in layouts)
    assert any(layout.mirror and layout.mirror.line.gain for layout in layouts)
    assert any(layout.clamp_low and layout.clamp_high for layout in layouts)
    assert any(spec.plan.round_ups for spec in specs)
    assert any(spec.plan.shift for spec in specs)


@pytest.mark.long
@pytest.mark.parametrize("seed", [seed for seed in range(60) if seed not in REFUSED])
def test_random_expressions(seed):
    assert_unit_equals_its_model(random_core(seed))


@pytest.mark.long
@pytest.mark.parametrize("seed", range(32))
def test_random_configurations(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(3, 33))
    b = max(n - 1 - int(rng.integers(0, 9)), 0)
    no_dsp, no_bram = (bool(flag) for flag in rng.integers(0, 2, 2))
    core = design(list(ACTIVATIONS)[seed % 4], n=n, b=b, no_dsp=no_dsp, no_bram=no_bram)
    assert_rtl_matches(core, all_stimulus(core.spec), stalls=True)


@pytest.mark.long
def test_a_folded_core_passes_its_bench_in_four_states():
    assert_bench_passes(design("tanh", n=32, b=26))


def test_the_engine_works_inside_another_amaranth_design():
    engine, codes, seen = ActivationEngine("gelu", n=8, b=4), list(range(-128, 128, 5)), []

    async def bench(ctx):
        ctx.set(engine.o.ready, 1)
        for index in range(len(codes) + engine.latency):
            ctx.set(engine.i.valid, index < len(codes))
            ctx.set(engine.i.payload.data[0].x, codes[index % len(codes)])
            if ctx.get(engine.o.valid):
                seen.append(ctx.get(engine.o.payload.data[0]))
            await ctx.tick()

    simulator = Simulator(engine)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run()
    assert seen == engine.spec.model(engine.spec.job(codes)).tolist()
