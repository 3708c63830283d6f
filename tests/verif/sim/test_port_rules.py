"""The benches and proofs hold cores to the rules of their ports, and fail on a breach of each."""

import re

import numpy as np
import pytest

from sspu_golden.errors import HardwareError
from sspu_verif.formal import prove
from sspu_verif.formal.streams import handshake, ready_in_reset
from sspu_verif.sim.benches import run_bench
from sspu_verif.sim.compiled import Simulator
from sspu_verif.sim.replay import replays
from support import assert_bench_passes, design, long
from support.damage import edited, rewired

ADD = ("add", {"n": 8, "lanes": 2, "user_bits": 5})
PLAIN = ("mul", {"n": 4, "lanes": 2, "interface": "plain"})
SOFTMAX = ("softmax", {"n": 6, "b": 2, "d": 3, "length": 6, "lanes": 2, "user_bits": 3})
SUM = ("sum", {"dtype": "int8", "lanes": 2})
NEW_TESTS = "wakes_first|null_lanes"


def made(core):
    return design(core[0], **core[1])


def ready_too_soon(core):
    return edited(core, r"out_of_reset <= aresetn", "out_of_reset <= 1'h1")


def ready_at_power_up(core):
    return edited(core, r"initial out_of_reset = 1'h0", "initial out_of_reset = 1'h1")


def takes_what_it_refuses(core):
    return edited(core, r"aresetn & out_of_reset", "aresetn")


def keeps_lane_0(core):
    lane = (1 << core.spec.input.lane_bytes) - 1
    return rewired(core, s_axis_tkeep=f"s_axis_tkeep | {lane}")


def drops_a_user_bit(core):
    return rewired(core, s_axis_tuser="s_axis_tuser & ~2")


def ignores_the_enable(core):
    return rewired(core, en="1'b1")


@pytest.mark.parametrize(
    "core",
    [
        ADD,
        SOFTMAX,
        SUM,
        long(("gelu", {"n": 16, "b": 12, "lanes": 2})),
        long(("gbmv", {"lanes": 2})),
        long(("gbmv", {"lanes": 8})),
        long(("sum", {"dtype": "fp16", "accumulate": "fp32", "lanes": 8})),
        long(("softmax", {"n": 8, "b": 4, "d": 4, "mask": True, "lanes": 4, "user_bits": 256})),
        long(("layernorm", {"n": 8, "b": 4, "length": 8, "lanes": 2, "user_bits": 2})),
    ],
    ids=lambda core: core[0],
)
def test_a_core_keeps_the_rules(core):
    result = assert_bench_passes(made(core), test=NEW_TESTS)
    assert len(result.cases) == 2


@pytest.mark.parametrize(
    ("core", "fault", "test", "words"),
    [
        (ADD, ready_too_soon, "wakes_first", "after an edge of reset"),
        (ADD, keeps_lane_0, "null_lanes", "tkeep is wrong"),
        (ADD, drops_a_user_bit, "steady", "tuser is"),
        long(ADD, ready_at_power_up, "steady", "at power-up"),
        long(ADD, takes_what_it_refuses, "wakes_first", "nothing asked for|tuser is|bytes where"),
        long(SOFTMAX, keeps_lane_0, "null_lanes", "tkeep is wrong"),
        long(SUM, keeps_lane_0, "null_lanes", "which are not the"),
    ],
)
def test_the_bench_names_a_breach(core, fault, test, words, tmp_path):
    (failed,) = run_bench(fault(made(core)), tmp_path, quick=True, test=test).failures
    assert re.search(words, failed.failure), failed


def test_an_empty_last_beat_ends_a_softmax_row_and_adds_nothing():
    simulator = Simulator(design("softmax", n=16, b=12, d=3, lanes=2))
    data = np.array([0, 0, 0, 0, 0x7FFF, 0x1234], "<u2").view(np.uint8)
    simulator.send(data, np.arange(12) < 8)
    results, keep = simulator.receive_beats()
    assert keep.tolist() == [True] * 8 + [False] * 4
    assert results[:8].view("<u2").tolist() == [0x4000] * 4


def replay_new_tests(core, seed=1):
    tests = replays(core.spec, seed)
    chosen = [test for name, test in tests.items() if re.search(NEW_TESTS, name)]
    assert len(chosen) == 2
    for test in chosen:
        test(Simulator(core))


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("softmax", {"n": 16, "b": 12, "d": 3, "lanes": 2}),
        ("sum", {"dtype": "int8", "accumulate": "int64", "lanes": 4}),
        ("gbmv", {"lanes": 4}),
        long("sum", {"dtype": "int16", "lanes": 16}),
    ],
)
def test_many_patterns_of_null_lanes_on_the_compiled_core(kind, options):
    for seed in range(20):
        replay_new_tests(design(kind, **options), seed)


@pytest.mark.long
@pytest.mark.parametrize("fault", [ready_too_soon, keeps_lane_0])
def test_the_compiled_replay_finds_a_breach(fault):
    with pytest.raises((AssertionError, HardwareError)):
        replay_new_tests(fault(made(ADD)))


@pytest.mark.parametrize(
    ("proof", "core"), [(handshake, ADD), long(handshake, PLAIN), long(ready_in_reset, SUM)]
)
def test_the_rules_are_proved(proof, core, tmp_path):
    check = prove(proof(made(core)), tmp_path / "proof")
    assert check.passed, check


@pytest.mark.long
@pytest.mark.parametrize(
    ("proof", "core", "fault", "rule"),
    [
        (handshake, ADD, ready_too_soon, "not_ready_in_reset"),
        (handshake, ADD, takes_what_it_refuses, "no_beat_but_those_due"),
        (handshake, ADD, keeps_lane_0, "due_beat_is_as_expected"),
        (handshake, ADD, drops_a_user_bit, "due_beat_is_as_expected"),
        (handshake, PLAIN, ignores_the_enable, "due"),
        (ready_in_reset, SUM, ready_too_soon, "not_ready_in_reset"),
    ],
)
def test_a_breach_is_refuted(proof, core, fault, rule, tmp_path):
    check = prove(proof(fault(made(core))), tmp_path / "proof")
    assert "a trace from reset breaks" in check.summary and rule in check.summary, check
