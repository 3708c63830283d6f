import numpy as np
import pytest

from sspu_golden.cores.gbmv import Gbmv, GbmvPlan
from sspu_golden.cores.gbmv.packets import HEADER
from sspu_hdl.design import Design
from sspu_verif.cores.gbmv import stimulus
from sspu_verif.sim.compiled import Simulator
from support import assert_bench_passes, design, long
from support.gbmv_cases import KNOWN, assert_equals_netlib, assert_same_bits, known_job, varied_jobs

LANES = [1, 4, long(2), long(8), long(16)]


def start(lanes):
    core = design("gbmv", lanes=lanes)
    return core.spec, Simulator(core), np.random.default_rng(lanes)


def check(spec, simulator, job):
    run = simulator.run(spec.exchange(job))
    assert_equals_netlib(job, run.output)
    assert_same_bits(run.output, spec.model(job), job.arguments)
    return run


def check_packets(spec, simulator, packets):
    for packet in packets:
        simulator.send(packet)
    for packet, reply in zip(packets, simulator.receive(len(packets)), strict=True):
        assert reply.tobytes() == spec.answer(packet).tobytes(), packet[: HEADER.itemsize]
    simulator.tick(200)
    assert not simulator.anything_waiting


@pytest.mark.parametrize("name", KNOWN)
def test_known_results(name):
    spec, simulator, _ = start(4)
    job, expected = known_job(spec, name)
    assert_same_bits(simulator.run(spec.exchange(job)).output, expected)


@pytest.mark.parametrize("lanes", LANES)
def test_rtl_equals_netlib(lanes):
    spec, simulator, rng = start(lanes)
    for job in [*stimulus.corner_jobs(spec), *stimulus.thorough_jobs(spec, rng)]:
        check(spec, simulator, job)
    for job in varied_jobs(spec, 200, seed=lanes):
        check(spec, simulator, job)


@pytest.mark.parametrize("lanes", LANES)
def test_stalls_change_no_bit(lanes):
    spec, simulator, _ = start(lanes)
    for seed, (source, sink) in enumerate([(0.3, 0.3), (0.8, 0), (0, 0.8)]):
        simulator.stall(source, sink, seed + 1)
        for job in varied_jobs(spec, 25, seed=100 + seed):
            check(spec, simulator, job)


@pytest.mark.parametrize("trans", ["N", long("T")])
def test_a_tridiagonal_with_a_million_rows(trans):
    spec, simulator, rng = start(1)
    job = stimulus.make_job(spec, rng, trans=trans, m=10**6, n=10**6, kl=1, ku=1)
    assert check(spec, simulator, job).cycles < 7 * 10**6


@pytest.mark.parametrize("trans", "NT")
@pytest.mark.parametrize(("lanes", "m", "n"), [(1, 620, 560), (4, 210, 330)])
def test_a_band_too_wide_for_the_buffers(trans, lanes, m, n):
    spec, simulator, rng = start(lanes)
    job = stimulus.make_job(spec, rng, trans=trans, m=m, n=n, kl=110, ku=70, incx=-2, incy=3)
    check(spec, simulator, job)


@pytest.mark.parametrize("trans", "NT")
@pytest.mark.parametrize("lanes", [1, 4, long(2), long(8)])
@pytest.mark.parametrize(("n", "k"), [(512, 8), (1024, 16), (2048, 32), (4096, 1)])
def test_cycles_stay_close_to_the_time_that_the_operands_take_to_arrive(trans, lanes, n, k):
    spec, simulator, rng = start(lanes)
    job = stimulus.make_job(spec, rng, trans=trans, m=n, n=n, kl=k, ku=k)
    words = n * (2 * k + 1) - k * (k + 1) + 2 * n
    assert check(spec, simulator, job).cycles <= (1.5 if k == 1 else 1.3) * words / lanes + 300


@pytest.mark.parametrize("lanes", LANES)
def test_packets_made_by_hand(lanes):
    spec, simulator, rng = start(lanes)
    check_packets(spec, simulator, list(stimulus.thorough_packets(spec, rng)))


@pytest.mark.parametrize("trans", "NT")
def test_the_farthest_offsets_do_not_wrap_into_the_vectors(trans):
    spec, simulator, rng = start(1)
    job = stimulus.make_job(spec, rng, trans=trans, m=512, n=512, kl=2, ku=2)
    (packet,) = next(spec.exchange(job))
    offsets = (-513, -512, -510, 510, 511, 512)
    check_packets(
        spec, simulator, [stimulus.with_header(packet, kl=4 - ku, ku=ku) for ku in offsets]
    )


@pytest.mark.parametrize("lanes", LANES)
def test_a_malformed_packet_is_refused_and_spoils_nothing(lanes):
    spec, simulator, rng = start(lanes)
    good = stimulus.free_form_packet(spec, rng)
    bad = list(stimulus.malformed_packets(spec, rng))
    check_packets(spec, simulator, [packet for each in bad for packet in (each, good)])
    simulator.stall()
    check_packets(spec, simulator, [*bad, good])


@pytest.mark.parametrize("trans", "NT")
@pytest.mark.parametrize("lanes", [4, long(2)])
def test_every_cut_and_every_flipped_header_bit_draws_the_right_reply(trans, lanes):
    spec, simulator, rng = start(lanes)
    (good,) = next(spec.exchange(stimulus.make_job(spec, rng, trans=trans, m=40, n=39, kl=1, ku=1)))
    damaged = [good[:size] for size in range(4, good.size, 4)]
    damaged += stimulus.flipped_headers(good)
    check_packets(spec, simulator, [packet for each in damaged for packet in (each, good)])


@pytest.mark.parametrize("trans", "NT")
def test_reset_in_any_cycle_leaves_a_working_core(trans):
    spec, simulator, rng = start(1)
    doomed, job = (stimulus.make_job(spec, rng, trans=trans, m=9, n=9, kl=1, ku=1) for _ in "12")
    for cycles in range(1, check(spec, simulator, doomed).cycles + 3):
        simulator.send(*next(spec.exchange(doomed)))
        simulator.tick(cycles)
        simulator.reset()
        check(spec, simulator, job)


@pytest.mark.long
@pytest.mark.parametrize(
    "plan", [GbmvPlan(128, 1), GbmvPlan(128, 64), GbmvPlan(1024, 127)], ids=str
)
def test_other_memory_sizes(plan):
    spec = Gbmv(lanes=2)
    spec = spec.with_plan(plan)
    simulator, rng = Simulator(Design(spec)), np.random.default_rng(7)
    for trans in "NT":
        size = 2 * plan.vector_beats + 50
        check(
            spec, simulator, stimulus.make_job(spec, rng, trans=trans, m=size, n=size, kl=63, ku=63)
        )
    for job in varied_jobs(spec, 60, seed=8):
        check(spec, simulator, job)


@pytest.mark.parametrize("test", ["pace=both|null_lanes", long(None)])
def test_bench_passes_on_icarus(test):
    assert_bench_passes(design("gbmv", lanes=2), test=test)


@pytest.mark.long
@pytest.mark.parametrize("sim", ["icarus", "verilator"])
def test_whole_bench_passes(sim):
    assert_bench_passes(design("gbmv", lanes=4), sim, quick=False)
