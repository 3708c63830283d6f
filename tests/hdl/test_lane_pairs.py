"""Two lanes that read one block RAM give the bits of one lane, from fewer block RAMs."""

import numpy as np
import pytest
from amaranth import Fragment, Module, Signal
from amaranth.sim import Simulator

from sspu_golden.target import ECP5, ICE40
from sspu_hdl.parts.amaranth_private import places_of
from sspu_hdl.parts.lane_pairs import pair_equal_tables
from sspu_hdl.parts.memory import Rom
from sspu_verif.testplan.stimulus import Stimulus
from support import assert_rtl_matches, design, long

_NOISE = np.random.default_rng(1).integers(0, 1 << 30, 300).tolist()


def readers(words, count, target=ECP5):
    """The ports of so many tables, and their design after pairing."""
    m, ports = Module(), []
    m.d.sync += Signal().eq(1)
    for index in range(count):
        m.submodules[f"table{index}"] = rom = Rom(30, words, block_ram=True)
        ports.append(rom.read_port())
    elaborated = Fragment.get(m, None)
    pair_equal_tables(elaborated, target)
    return ports, elaborated


def kinds(elaborated):
    roms = (rom for rom, _ in places_of(elaborated, Rom))
    return sorted((rom.is_in_block_ram, len(rom.read_ports)) for rom in roms)


def test_busy_rare_repeated_and_constant_bits_reach_each_reader_under_its_own_enable():
    words = [
        (row == 77) | 1 << 1 | (word % (1 << 18)) << 3 | (word & 1) << 25 | (row > 255) << 26
        for row, word in enumerate(_NOISE)
    ]
    ports, elaborated = readers(words, 3)
    assert kinds(elaborated) == [(False, 1), (False, 1), (True, 1), (True, 2)]

    async def read(ctx):
        held = [0, 0, 0]
        for step in range(3 * len(words)):
            for lane, port in enumerate(ports):
                row, enabled = (step // 3 + 100 * lane) % len(words), step % 3 == lane or not step
                ctx.set(port.addr, row if enabled else 5)
                ctx.set(port.en, enabled)
                held[lane] = words[row] if enabled else held[lane]
            await ctx.tick()
            assert [ctx.get(port.data[:30]) for port in ports] == held

    simulator = Simulator(elaborated)
    simulator.add_clock(1e-6)
    simulator.add_testbench(read)
    simulator.run()


@pytest.mark.long
def test_a_softmax_s_lanes_share_their_table_of_powers():
    options = {"n": 8, "b": 4, "length": 16}
    two, four = (design("softmax", **options, lanes=lanes) for lanes in (2, 4))
    assert "for_two_lanes" in four.rtlil and "for_two_lanes" not in two.rtlil
    assert_rtl_matches(four, np.random.default_rng(1).integers(-128, 128, (200, 16)), stalls=True)


@pytest.mark.parametrize(("bits", "target"), [(30, ECP5), (8, ICE40)])
def test_tables_stay_apart_where_a_pair_saves_nothing(bits, target):
    _, elaborated = readers([word % (1 << bits) for word in _NOISE], 2, target)
    assert kinds(elaborated) == [(True, 1), (True, 1)]


@pytest.mark.parametrize(
    ("kind", "options", "block_rams"),
    [
        ("gelu", {"in_format": "bf16", "lanes": 2}, 3),
        long("gelu", {"n": 16, "b": 12, "max_error": 0.5, "lanes": 2}, 3),
    ],
)
def test_paired_lanes_equal_the_model_for_every_input(kind, options, block_rams):
    core = design(kind, **options)
    assert core.hard_blocks.block_rams == block_rams
    (job,) = Stimulus(core.spec, np.random.default_rng(0)).thorough_jobs()
    (codes,) = job.operands
    assert_rtl_matches(core, np.concatenate([codes, codes[::-1]]), stalls=True)
