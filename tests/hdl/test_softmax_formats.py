"""The RTL of softmax between any fixed formats, against its model."""

import numpy as np
import pytest
from amaranth import Module, unsigned
from amaranth.sim import Simulator as Interpreter

from sspu_golden import manifest
from sspu_golden.polynomial import evaluate
from sspu_golden.polynomial.cost import bit_costs
from sspu_golden.polynomial.pairs import pair_saving
from sspu_golden.spec.catalogue import make_spec
from sspu_golden.spec.wire import interleave
from sspu_golden.target import ECP5
from sspu_hdl.cores.softmax.fraction import DirectExponential
from sspu_hdl.parts.constant_multiplier import ConstantMultiplier
from sspu_hdl.parts.polynomial import Evaluator
from sspu_hdl.parts.table_pair import evaluator_pair
from sspu_verif.cores.softmax.stimulus import rows_for
from sspu_verif.sim.compiled import Simulator
from sspu_verif.synthesis import synthesize
from sspu_verif.testplan.stimulus import Stimulus
from support import assert_bench_passes, assert_rtl_matches, design, long, sspu_cli
from support.softmax_cases import (
    DIRECT_CASES,
    FORMAT_CASES,
    named,
    random_direct_spec,
    random_options,
)

QUICK = 2
ROOMY = DIRECT_CASES[10]


def assert_stimulus_matches(options):
    core = design("softmax", **options)
    spec, simulator = core.spec, Simulator(core)
    stimulus = Stimulus(spec, np.random.default_rng(1))
    jobs = [*stimulus.corner_jobs(), *stimulus.random_jobs(10), *stimulus.thorough_jobs()]
    simulator.stall(0.2, 0.2)
    outputs = simulator.run(interleave([spec.exchange(job) for job in jobs])).output
    for job, output in zip(jobs, outputs, strict=True):
        np.testing.assert_array_equal(output, spec.model(job), err_msg=repr(spec))
        assert np.abs(spec.error(job, output)).max(initial=0) < spec.max_error


@pytest.mark.parametrize(
    "options", [*FORMAT_CASES[:QUICK], *map(long, FORMAT_CASES[QUICK:])], ids=named
)
def test_the_stimulus_matches_under_stalls(options):
    assert_stimulus_matches(options)


@pytest.mark.long
@pytest.mark.parametrize("seed", range(6))
def test_random_options_match(seed):
    assert_stimulus_matches(random_options(np.random.default_rng(seed)))


@pytest.mark.parametrize(
    "options", [each if each is ROOMY else long(each) for each in DIRECT_CASES[3:]], ids=named
)
def test_direct_plans_match(options):
    assert_stimulus_matches(options)


@pytest.mark.parametrize(
    ("options", "blocks"),
    [
        (DIRECT_CASES[6], (1, 1)),
        (DIRECT_CASES[7] | {"lanes": 1}, (2, 1)),
        (DIRECT_CASES[9], (1, 1)),
    ],
)
def test_small_cores_take_few_blocks(options, blocks):
    assert design("softmax", **options).hard_blocks == blocks


@pytest.mark.long
@pytest.mark.parametrize("target", ["ecp5", "xilinx"])
@pytest.mark.parametrize(("n", "length"), [(7, 16), (12, 10)])
def test_a_pair_of_tables_takes_the_blocks_of_its_estimate(n, length, target):
    core = design("softmax", n=n, b=n - 4, out_bits=n, length=length, target=target)
    area = synthesize(core, target, ()).area
    assert (area["dsp"], area["bram"]) == core.hard_blocks


def test_terms_that_are_all_alike_leave_the_reciprocal_a_memory_of_its_own():
    core = design("softmax", n=8, b=0, length=3, scale=1e-20)
    assert len(set(core.spec.plan.terms.coarse.coefficients[0])) == 1
    assert_rtl_matches(core, np.array([[1, 2, 3], [-128, 0, 127]]))


def test_a_pair_of_tables_wider_than_their_ports_gives_every_row():
    plan = make_spec("softmax", n=13, b=9, length=32).plan
    tables = plan.terms.coarse, plan.reciprocal
    m, units = Module(), evaluator_pair(*tables, ECP5)
    m.submodules += units
    assert pair_saving(*tables, ECP5) and all(len(bit_costs(t.columns, ECP5)) > 18 for t in tables)
    inputs = [np.arange(512) << table.offset_bits for table in tables]
    found = [], []

    async def bench(context):
        for row in range(512 + max(unit.latency for unit in units)):
            for unit, codes, results in zip(units, inputs, found, strict=True):
                context.set(unit.x, int(codes[row % 512]))
                results.append(context.get(unit.result))
            await context.tick()

    latencies = [unit.latency for unit in units]
    interpreter = Interpreter(m)
    interpreter.add_clock(1e-6)
    interpreter.add_testbench(bench)
    interpreter.run()
    for table, codes, results, latency in zip(tables, inputs, found, latencies, strict=True):
        assert results[latency:][:512] == evaluate(table, codes).tolist()


@pytest.mark.long
@pytest.mark.parametrize("seed", range(6))
def test_random_direct_plans_match(seed):
    assert_stimulus_matches(random_direct_spec(np.random.default_rng(seed)).options)


@pytest.mark.parametrize("options", DIRECT_CASES[1:4], ids=named)
def test_two_tables_give_the_models_terms(options):
    spec = make_spec("softmax", **options)
    tables = spec.plan.terms
    unit = DirectExponential(tables, Evaluator(tables.coarse), bits=spec.codes.bits)
    # The first distance of each coarse row gives the largest product.
    distances = np.arange(1 << tables.near_bits, step=1 << tables.fine_bits)
    distances = np.append(
        distances, np.random.default_rng(0).integers(1 << spec.codes.bits, size=200)
    )
    found = []

    async def bench(context):
        for distance in [*distances.tolist(), *[0] * unit.latency]:
            context.set(unit.distance, distance)
            found.append(context.get(unit.result))
            await context.tick()

    interpreter = Interpreter(unit)
    interpreter.add_clock(1e-6)
    interpreter.add_testbench(bench)
    interpreter.run()
    assert found[unit.latency :] == tables.at(distances).tolist()


@pytest.mark.parametrize(
    "options", [*FORMAT_CASES[:QUICK], ROOMY, *map(long, DIRECT_CASES[6:9])], ids=named
)
def test_rows_back_to_back_take_a_beat_a_cycle(options):
    core = design("softmax", **options)
    rows = rows_for(core.spec, core.spec.length, np.random.default_rng(0), 4)
    few, many = (assert_rtl_matches(core, rows[:count]).cycles for count in (24, 48))
    assert many - few == 24 * core.spec.length // core.spec.lanes


def test_a_manifest_keeps_the_options_and_the_plan():
    core = design("softmax", **FORMAT_CASES[1])
    loaded = manifest.loads(core.manifest()).spec
    assert (loaded.options, loaded.plan) == (core.spec.options, core.spec.plan)


@pytest.mark.parametrize(
    "options",
    [
        {"in_format": "uint4:0.7:3", "out_format": "int5:1/31:-15", "length": 6, "mask": True},
        long({"n": 4, "b": 1, "length": 6, "out_bits": 4}),
    ],
    ids=named,
)
def test_the_bench_passes_with_lanes_and_user_bits(options):
    assert_bench_passes(design("softmax", **options, lanes=2, user_bits=5))


@pytest.mark.long
def test_a_sweep_tries_every_row():
    formats = ["--in-format", "uint5:0.3:7", "--out-format", "uint8:1/255"]
    outcome = sspu_cli("sweep", "softmax", *formats, "--length", 4, "--scale", "2/3", "--mask")
    assert outcome.status == 0 and "PASS" in outcome.out, outcome


@pytest.mark.parametrize("factor", [1, 3, 4, 5, 7, 11, 23, 40, 65, 2955, 0x55555])
def test_a_constant_multiplier_is_exact(factor):
    unit = ConstantMultiplier(unsigned(4), factor, ECP5)

    async def bench(context):
        for x in range(16):
            context.set(unit.a, x)
            await context.delay(20e-6)
            assert context.get(unit.result) == x * factor

    interpreter = Interpreter(unit)
    interpreter.add_clock(1e-6, if_exists=True)
    interpreter.add_testbench(bench)
    interpreter.run()
