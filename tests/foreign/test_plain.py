"""Our own cores with plain pins, or with tuser, go through the same simulators as the rest."""

import numpy as np
import pytest

import sspu
from sspu_golden.errors import HardwareError
from sspu_verif.sim.compiled import Simulator
from support import assert_rtl_matches, design, long, sspu_cli
from support.damage import rewired

PLAIN = design("add", n=8, lanes=2, interface="plain")
WORDS = PLAIN.spec.flags
A, B = np.random.default_rng(1).integers(-128, 128, (2, 301))


def test_a_plain_core_takes_a_beat_a_cycle_and_bears_stalls():
    core = sspu.core("add", n=8, lanes=2, interface="plain")
    result = core.simulate(A, B)
    assert result.output.tolist() == np.clip(A + B, -128, 127).tolist()
    assert result.cycles == 151 + core.latency
    assert assert_rtl_matches(PLAIN, A, B, stalls=True).cycles > 200


@pytest.mark.parametrize(
    "words",
    [
        "verify --quick --test pace=both",
        long("verify"),
        long("sweep --state state"),
        long("run a.npy b.npy --codes --sim verilator"),
        long("verify --quick --sim verilator"),
        long("signoff --faults 8"),
    ],
)
def test_each_command_takes_a_plain_core(words):
    command, *more = words.split()
    outcome = sspu_cli(command, *WORDS, *more)
    assert outcome.status == 0, outcome


@pytest.mark.long
@pytest.mark.parametrize("command", ["run a.npy b.npy --codes", "verify --quick"])
@pytest.mark.parametrize(
    "fault", [{"en": "1'b1"}, {"rst": "rst & en"}, {"rst": "rst & ~en"}], ids=["en", "rst", "both"]
)
def test_a_plain_copy_that_mistreats_a_pin_fails(command, fault, tmp_path):
    (tmp_path / "mine.v").write_text(rewired(PLAIN, **fault).verilog)
    command, *more = command.split()
    assert sspu_cli(command, *WORDS, "--rtl", "mine.v", *more).status == 1


@pytest.mark.parametrize("bits", [long(1), long(33), 256])
def test_each_beats_tuser_must_come_back(bits):
    core = design("add", n=8, user_bits=bits)
    assert_rtl_matches(core, A, B, stalls=True)
    top_bit_lost = rewired(core, s_axis_tuser=f"s_axis_tuser & ~({bits}'d1 << {bits - 1})")
    with pytest.raises(HardwareError, match="tuser"):
        assert_rtl_matches(top_bit_lost, A, B)


def test_null_lanes_pass_through_the_harness():
    simulator = Simulator(PLAIN)
    keep = np.repeat([0, 1, 0, 0, 1, 0], 2).astype(bool)
    simulator.send(np.arange(12, dtype=np.uint8), keep)
    simulator.send(bytes([1, 2]))
    data, kept = simulator.receive_beats()
    assert kept.tolist() == keep[::2].tolist() and data[kept].tolist() == [5, 17]
    assert simulator.receive()[0].tolist() == [3]
