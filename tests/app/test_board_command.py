"""`sspu board`: each board's top level at its pins, its bitstream, and the ways that it fails."""

import json
from dataclasses import replace
from functools import cache

import pytest

import sspu
from sspu_golden.cores.device import protocol
from sspu_hdl.cores.device.board import top_name
from sspu_hdl.design import Design
from sspu_host.link.client import WireTransport
from sspu_host.selftest import selftest
from sspu_verif.cores.device.board import BOARDS, Board, flow, sources
from sspu_verif.synthesis.flow import cached_netlist
from support import sspu_cli
from support.board import Pins, compiled, on_a_terminal

each_board = pytest.mark.parametrize("name", BOARDS)
LEAST = ("--ops", "add", "--max-n", 4)


@cache
def top_level(name):
    board = BOARDS[name]
    design = Design(board.device(), board.module)
    return board, design, sources(board, design)


def assert_passes_selftest(pins, spec):
    outcomes = list(selftest(sspu.Device(WireTransport("the pins", lambda: pins)), spec))
    assert [(each.op, each.exact, each.fault) for each in outcomes] == [
        (op, True, "") for op in spec.ops
    ]


@pytest.fixture
def patient(monkeypatch):
    """A simulated board is far slower than its clock."""
    monkeypatch.setattr(protocol, "FIRST_WAIT_MS", 5000)
    monkeypatch.setattr(protocol, "PATIENCE_MS", 60_000)


def test_each_board_holds_what_it_promises():
    ice, small, large = (board.device() for board in BOARDS.values())
    assert ice.ops == large.ops[:7] and ice.max_n == 8
    assert small.ops == large.ops[:8] and (small.max_n, small.banks) == (16, 2)
    assert small.limits.max_d >= 10 and large.options == sspu.core("device").options
    assert BOARDS["ulx3s-25f"].device(page=256, ops="gelu").options["max_d"] == 8


def test_the_pins_are_the_boards():
    pcf = "set_io clk 35\nset_io -pullup yes uart_rx 6\nset_io -pullup yes uart_tx 9\n"
    assert BOARDS["icebreaker"].constraints == pcf
    for port, site in {"clk": "G2", "uart_rx": "M1", "uart_tx": "L4"}.items():
        assert f'COMP "{port}" SITE "{site}";' in BOARDS["ulx3s-85f"].constraints
    assert [board.hertz % protocol.BAUD for board in BOARDS.values()] == [0] * 3


@pytest.mark.parametrize("name", ["ulx3s-25f", "ulx3s-85f"])
def test_the_esp32s_gpio0_is_pulled_up_on_every_revision(name):
    for port, site in {"wifi_gpio0": "L2", "wifi_gpio0_v316": "F1"}.items():
        assert f'SITE "{site}";\nIOBUF PORT "{port}" PULLMODE=UP ' in BOARDS[name].constraints


@pytest.mark.integration
def test_the_pull_ups_of_unread_pins_survive_placement(tmp_path):
    def pull_ups(board):
        design = Design(board.device(ops="add", max_n=3, page=256), board.module)
        synthesis = board.toolchain.synthesis
        netlist = cached_netlist(flow.sources(board, design), synthesis, top_name(design))
        return (flow._placed(board, netlist, 1) / "placed.txt").read_text().count("PULLMODE UP")

    board = BOARDS["ulx3s-25f"]
    assert pull_ups(board) == pull_ups(replace(board, pulled_up={})) + 2


def test_bad_words_are_refused(tmp_path):
    sspu_cli("board", "arty", "-o", tmp_path).assert_refused("ulx3s-25f")
    sspu_cli("board", "icebreaker", "--max-d", 12, "-o", tmp_path).assert_refused("max_d", "2048")
    (tmp_path / "file").touch()
    sspu_cli("board", "icebreaker", "-o", tmp_path / "file").assert_refused("file")


@pytest.mark.integration
@each_board
@pytest.mark.parametrize("rate", [0.98, 1.02])
def test_the_top_level_passes_selftest_at_its_pins(name, rate, patient):
    board, design, verilog = top_level(name)
    pins = Pins(compiled(verilog, top_name(design)), board.hertz, rate)
    assert_passes_selftest(pins, design.spec)


@pytest.mark.integration
def test_selftest_through_a_pty_and_pyserial(tmp_path):
    board, design, verilog = top_level("icebreaker")
    (tmp_path / "board.json").write_text(design.manifest())
    with on_a_terminal(Pins(compiled(verilog, top_name(design)), board.hertz, 1.02)) as path:
        outcome = sspu_cli("selftest", path, "--core", tmp_path / "board.json")
    assert outcome.status == 0 and outcome.out.count("bit for bit") == 7, outcome


@pytest.mark.integration
@each_board
def test_the_bitstream_builds_and_meets_timing(name, tmp_path):
    outcome = sspu_cli("board", name, "-o", tmp_path, "--json")
    assert outcome.status == 0 and "place and route" in outcome.err, outcome
    report, board = json.loads(outcome.out), BOARDS[name]
    assert report["mhz"] >= report["oscillator_mhz"] == board.hertz / 1e6
    assert all(0 < use["used"] <= use["available"] for use in report["usage"].values())
    bits = tmp_path / f"{board.module}{board.toolchain.bitstream_suffix}"
    preamble = "7eaa997e" if name == "icebreaker" else "ffffbdb3"
    assert report["load"].endswith(str(bits)) and bytes.fromhex(preamble) in bits.read_bytes()[:200]
    assert sspu.load(bits.with_suffix(".json")).verilog() == bits.with_suffix(".v").read_text()


@pytest.mark.integration
def test_a_design_that_does_not_fit_fails_clearly(tmp_path):
    outcome = sspu_cli("board", "icebreaker", *LEAST, "--page", 15_872, "-o", tmp_path)
    assert outcome.status == 1 and not any(tmp_path.iterdir())
    assert "does not fit" in outcome.err and "block RAMs, and the part has 30" in outcome.err


@pytest.mark.integration
def test_a_design_that_misses_timing_fails_clearly(tmp_path, monkeypatch):
    monkeypatch.setattr(Board, "hertz", 200_000_000)
    outcome = sspu_cli("board", "icebreaker", *LEAST, "-o", tmp_path)
    assert outcome.status == 1 and not any(tmp_path.iterdir())
    assert "misses timing" in outcome.err and "oscillator has 200" in outcome.err
