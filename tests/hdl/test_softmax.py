"""The fixed-format softmax RTL against its model."""

import numpy as np
import pytest

import sspu
from sspu_golden import manifest
from sspu_golden.cores.softmax import softmax_plan
from sspu_golden.spec.wire import interleave
from sspu_hdl.design import Design
from sspu_verif.cores.softmax.stimulus import hostile_rows
from sspu_verif.sim.compiled import Simulator
from sspu_verif.testplan.stimulus import Stimulus
from support import EXAMPLES, assert_bench_passes, assert_rtl_matches, design
from support.softmax_cases import KNOWN_ANSWERS, named

SMALLEST = {"n": 3, "b": 1, "d": 2, "out_bits": 3}
LARGEST = {"n": 32, "b": 17, "d": 13}
PAIRS = {"n": 8, "b": 4, "d": 1}
TYPICAL = {"n": 16, "b": 10, "d": 6}
ATTENTION = {"n": 16, "b": 9, "d": 5, "mask": True}
TOKENS = {"n": 24, "b": 19, "d": 8, "length": 197, "out_bits": 12}
WIDE = {"n": 10, "b": 4, "d": 4, "length": 12, "out_bits": 8, "mask": True, "lanes": 4}
CORES = [PAIRS, TYPICAL, ATTENTION, TOKENS, WIDE]
MORE_CORES = [
    SMALLEST,
    LARGEST,
    {"n": 16, "b": 12, "d": 6},
    {"n": 8, "b": 4, "d": 6},
    {"n": 8, "b": 4, "d": 5, "length": 30, "lanes": 2, "mask": True},
    {"n": 3, "b": 0, "d": 1, "length": 1},
    {"n": 3, "b": 2, "d": 1, "lanes": 2, "out_bits": 32, "mask": True},
    {"n": 32, "b": 0, "d": 3, "out_bits": 1, "container": 64},
    {"n": 32, "b": 31, "d": 13, "lanes": 2, "length": 8190},
    {"n": 6, "b": 2, "d": 4, "lanes": 16, "container": 8},
    {"n": 24, "b": 18, "d": 8, "lanes": 8, "length": 200, "mask": True},
]


each_core = pytest.mark.parametrize(
    "options",
    [*CORES, *(pytest.param(options, marks=pytest.mark.long) for options in MORE_CORES)],
    ids=named,
)


def assert_jobs_match(simulator, spec, jobs):
    outputs = simulator.run(interleave([spec.exchange(job) for job in jobs])).output
    for job, output in zip(jobs, outputs, strict=True):
        np.testing.assert_array_equal(output, spec.model(job))
        assert np.abs(spec.error(job, output)).max(initial=0) < 1


def rows_for(spec, length, count):
    rng = np.random.default_rng(length)
    return hostile_rows(spec.codes, spec.result.bits, length, rng, -(-count // 12))[:count]


@each_core
def test_mixed_rows_match_under_any_stalls(options):
    core = design("softmax", **options)
    stimulus = Stimulus(core.spec, np.random.default_rng(1))
    simulator = Simulator(core)
    assert_jobs_match(simulator, core.spec, list(stimulus.thorough_jobs()))
    full = core.spec.job(rows_for(core.spec, core.spec.length, 4))
    for source, sink in [(0, 0), (0.3, 0.3), (0, 0.9), (0.9, 0)]:
        simulator.stall(source, sink)
        jobs = [full, *stimulus.corner_jobs(), *stimulus.random_jobs(10)]
        assert_jobs_match(simulator, core.spec, jobs)


@each_core
def test_reset_at_any_moment_drops_the_rows_in_flight(options):
    core = design("softmax", **options)
    spec, simulator = core.spec, Simulator(core)
    dropped = next(spec.exchange(spec.job(rows_for(spec, spec.length, 6))))
    after = [spec.job(rows_for(spec, min(spec.length, 5), 12))]
    beats = spec.length // spec.lanes
    for moment in [*range(1, 70), *range(70, 3 * beats + 80, beats // 4 + 3)]:
        simulator.stall(0, 0.5 * (moment % 2), moment)
        for packet in dropped:
            simulator.send(packet)
        simulator.tick(moment)
        simulator.reset()
        assert_jobs_match(simulator, spec, after)


def sustained_rate(core, length):
    """Beats a cycle, from the cycles that further rows add."""
    beats = -(-length // core.spec.lanes)
    count = max(3, 2000 // beats)
    few, many = (
        assert_rtl_matches(core, rows_for(core.spec, length, rows)).cycles
        for rows in (count, 2 * count)
    )
    return count * beats / (many - few)


@each_core
def test_rows_back_to_back_sustain_the_rate(options):
    core = design("softmax", **options)
    for length in {1, 2, 3, 7, 20, core.spec.length - 1, core.spec.length}:
        if 1 <= length <= core.spec.length:
            assert sustained_rate(core, length) >= (1 if length < 2048 else 0.98)


@pytest.mark.long
@pytest.mark.parametrize("d", range(1, 14))
def test_the_rate_holds_at_every_d(d, record_property):
    # The widest result has the deepest pipelines, and so the longest pause at a full buffer.
    rate = sustained_rate(design("softmax", n=32, b=27, d=d), 1 << d)
    record_property("beats a cycle", rate)
    assert rate >= 0.98


@pytest.mark.parametrize(("options", "rows", "allowed"), KNOWN_ANSWERS.values(), ids=KNOWN_ANSWERS)
def test_known_answers(options, rows, allowed):
    output = assert_rtl_matches(design("softmax", **options), rows).output
    for code, (low, high) in zip(output.flat, allowed, strict=True):
        assert low <= code <= high


def test_one_packet_holds_many_rows_of_197():
    core = design("softmax", **TOKENS)
    rows = rows_for(core.spec, 197, 48)
    assert len(next(core.spec.exchange(core.spec.job(rows)))) == 1
    assert_rtl_matches(core, rows, stalls=True)


def test_attention_scores_are_within_one_lsb_and_zero_where_masked():
    scores = np.load(EXAMPLES / "attention_scores.npy")
    codes = sspu.quantize(scores, n=16, b=9, mask=True)
    core = design("softmax", **ATTENTION)
    output = assert_rtl_matches(core, codes).output
    assert np.abs(core.spec.error(core.spec.job(codes), output)).max() < 1
    assert np.isinf(scores).sum() == 5952
    assert not output[np.isinf(scores)].any()


def test_results_do_not_depend_on_lanes():
    wide, narrow = design("softmax", **WIDE), design("softmax", **WIDE | {"lanes": 1})
    for length in (12, 7):
        rows = rows_for(wide.spec, length, 240)
        output = assert_rtl_matches(wide, rows).output
        np.testing.assert_array_equal(output, narrow.spec.model(narrow.spec.job(rows)))


@pytest.mark.long
def test_a_general_plan_gives_its_own_bits_from_a_table_of_terms():
    spec = design("softmax", **PAIRS).spec.with_plan(softmax_plan(out_bits=8, d=1))
    pairs = np.column_stack([np.full(256, 127), np.arange(-128, 128)])
    assert_jobs_match(Simulator(Design(spec)), spec, [spec.job(pairs)])


def test_a_manifest_keeps_the_plan():
    core = design("softmax", **WIDE)
    loaded = manifest.loads(core.manifest()).spec
    assert (loaded.options, loaded.plan) == (core.spec.options, core.spec.plan)


@pytest.mark.parametrize("options", [SMALLEST, WIDE], ids=named)
def test_the_bench_passes_on_the_verilog(options):
    assert_bench_passes(design("softmax", **options))


@pytest.mark.long
def test_the_bench_passes_under_verilator():
    assert_bench_passes(design("softmax", **TYPICAL), sim="verilator")
