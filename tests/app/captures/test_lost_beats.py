"""A capture that shows a deadlock or lost results fails, and one with sound oddities passes."""

import shutil
from pathlib import Path

import pytest

from support import sspu_cli

SAMPLES = Path(__file__).parent / "samples"
GELU8, GELU16 = ["gelu", "--n", 8, "--b", 4], ["gelu", "--n", 16, "--b", 12]


@pytest.mark.parametrize(
    ("name", "fault"),
    [("hangs.vcd", "stops taking input"), ("drops_then_reset.vcd", "loses results before a reset")],
)
def test_a_core_that_hangs_or_drops_beats_fails(name, fault):
    outcome = sspu_cli("compare", *GELU8, "--actual", SAMPLES / name)
    assert outcome.status == 1 and fault in outcome.out, outcome


@pytest.mark.parametrize(("name", "count"), [("ila_gap.csv", 18), ("ila_split.csv", 19)])
def test_an_export_with_a_gap_or_a_split_bus_passes(name, count):
    outcome = sspu_cli("compare", *GELU16, "--actual", SAMPLES / name)
    assert outcome.status == 0 and f"{count} elements" in outcome.out, outcome


def test_the_parts_of_a_bus_can_be_named(tmp_path):
    text = (SAMPLES / "ila_split.csv").read_text()
    text = text.replace("m_axis_tdata[15:8]", "y_1[15:8]").replace("m_axis_tdata[7:0]", "y[7:0]")
    (tmp_path / "ila.csv").write_text(text)
    words = ["compare", *GELU16, "--actual", tmp_path / "ila.csv", "--port"]
    assert sspu_cli(*words, "out_data=y,y_1").status == 0
    assert sspu_cli(*words, "out_data=y_1,y").status == 1
    sspu_cli(*words, "out_data=y,y_2").assert_refused("no signal y_2")
    words[-2] = shutil.copy(SAMPLES / "ila_split.csv", tmp_path)
    assert sspu_cli(*words, "out_data=m_axis_tdata[15:8],m_axis_tdata[7:0]").status == 0


def test_a_character_signal_is_named():
    outcome = sspu_cli("compare", *GELU16, "--actual", SAMPLES / "nvc_character.vcd")
    outcome.assert_refused("the signal ch of type character")


def dump(path, cycles, signals):
    """A VCD of these signals, each a name with its width, from a row of values for each cycle."""
    lines = ["$scope module tb $end", "$var wire 1 ! aclk $end"]
    lines += [f"$var wire {w} s{at} {name} $end" for at, (name, w) in enumerate(signals.items())]
    lines += ["$upscope $end", "$enddefinitions $end"]
    for time, row in enumerate(cycles):
        values = (f"b{value:b} s{at}" for at, value in enumerate(row))
        lines += [f"#{2 * time}", "0!", *values, f"#{2 * time + 1}", "1!"]
    path.write_text("\n".join(lines) + "\n")
    return path


def test_an_unpacked_array_is_a_port_for_each_lane(tmp_path):
    signals = {"x[0] [7:0]": 8, "x[1] [7:0]": 8, "y[0] [7:0]": 8, "y[1] [7:0]": 8}
    core = ["function", "--expr", "x + 1", "--n", 8, "--b", 0, "--lanes", 2, "--latency", 0]
    words = ["compare", *core, "--port", "in_data=x", "--port", "out_data=y", "--actual"]
    assert sspu_cli(*words, dump(tmp_path / "a.vcd", [(1, 5, 2, 6)] * 2, signals)).status == 0
    assert sspu_cli(*words, dump(tmp_path / "b.vcd", [(1, 5, 6, 2)] * 2, signals)).status == 1


STREAMS = {"aresetn": 1, "s_axis_tdata": 8, "s_axis_tvalid": 1, "s_axis_tready": 1}
STREAMS |= {"m_axis_tdata": 8, "m_axis_tvalid": 1, "m_axis_tready": 1}
GIVE, ANSWER, IDLE = (1, 0, 1, 1, 0, 0, 1), (1, 0, 0, 1, 0, 1, 1), (1, 0, 0, 1, 0, 0, 1)
RESET, REFUSE = (0, 0, 0, 0, 0, 0, 1), (1, 0, 1, 0, 0, 0, 1)
BACKED_UP, REFUSE_UNREADY = (1, 0, 1, 0, 0, 1, 0), (1, 0, 1, 0, 0, 0, 0)


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ([REFUSE] * 258, 0),
        ([REFUSE] * 259, 1),
        ([REFUSE_UNREADY] * 300, 1),
        ([REFUSE] * 300 + [RESET, IDLE], 1),
        ([REFUSE] * 300 + [GIVE, ANSWER] + [REFUSE] * 800, 0),
        ([GIVE] + [BACKED_UP] * 900 + [RESET, IDLE], 0),
        ([GIVE] + [IDLE] * 10 + [RESET, IDLE], 0),
        ([GIVE] + [IDLE] * 30 + [RESET, IDLE], 1),
        ([GIVE] + [IDLE] * 20 + [ANSWER, GIVE] + [IDLE] * 30 + [RESET, IDLE], 0),
    ],
)
def test_how_long_a_beat_may_wait(ending, status, tmp_path):
    capture = dump(tmp_path / "run.vcd", [RESET, GIVE, ANSWER, *ending], STREAMS)
    outcome = sspu_cli("compare", *GELU8, "--actual", capture)
    assert outcome.status == status, outcome
