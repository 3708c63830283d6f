"""Roles, scopes and ILA exports, on recordings that are small enough to write out."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sspu
from sspu.captures.samples import Samples
from sspu_golden.spec.catalogue import make_spec
from support import sspu_cli

ADD = ["add", "--n", 8]
OWN = "Sample in Buffer,Sample in Window,TRIGGER"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("1\n-20\n100\n")
    return tmp_path


def ila(columns, *words, radixes="UNSIGNED", core=ADD):
    """Compare an export whose columns are these lists, or strings of bits."""
    lines = [",".join([OWN, *columns])]
    if radixes:
        lines.append(",".join(["Radix - UNSIGNED,UNSIGNED,UNSIGNED", *[radixes] * len(columns)]))
    rows = enumerate(zip(*columns.values(), strict=True))
    lines += [",".join(map(str, [at, at, 0, *row])) for at, row in rows]
    with open("ila.csv", "w") as file:  # noqa: PTH123
        file.write("\r\n".join(lines) + "\r\n")
    return sspu_cli("compare", *core, *words, "--actual", "ila.csv")


def ports(**roles):
    return [word for pair in roles.items() for word in ("--port", "=".join(pair))]


@pytest.mark.parametrize(
    ("radix", "words", "flags"),
    [
        ("HEX", ["02", "d8", "7f"], []),
        ("SIGNED", [2, -40, 127], []),
        ("UNSIGNED", [2, 216, 127], []),
        ("BINARY", ["00000010", "11011000", "01111111"], []),
        ("OCTAL", ["002", "330", "177"], []),
        (None, ["02", "d8", "7f"], []),
        (None, [2, -40, 127], ["--radix", "dec"]),
    ],
)
def test_every_radix(radix, words, flags):
    columns = {"i/m_axis_TDATA[7:0]": words, "i/m_axis_TVALID": "111"}
    outcome = ila(columns, "a.txt", "a.txt", *flags, radixes=radix)
    assert outcome.status == 0 and "no signal for out_ready" in outcome.err


def test_what_an_export_leaves_in_doubt_is_refused():
    columns = {"m_axis_tdata[7:0]": [2, 216, 127], "m_axis_tvalid": "111"}
    ila(columns, "a.txt", "a.txt", radixes=None).assert_refused("--radix")
    ila(columns, "a.txt", "a.txt", radixes="ASCII").assert_refused("ASCII")
    ila(columns, "a.txt", "a.txt", radixes="HEX").assert_refused("line 5: '127' is no value")
    ila(columns).assert_refused("no signal s_axis_tdata", "INPUT")
    ila(columns, "ila.csv", "a.txt").assert_refused("only --actual")
    del columns["m_axis_tvalid"]
    ila(columns, "a.txt", "a.txt").assert_refused("--port out_valid=NAME")
    assert ila(columns, "a.txt", "a.txt", "--column", "m_axis_tdata").status == 0


def test_two_candidates_are_refused_only_if_they_differ():
    one = {"u0/m_axis_tdata[7:0]": [2, 216, 127, 0], "u0/m_axis_tvalid": "1110"}
    same = {name.replace("u0", "u1"): values for name, values in one.items()}
    other = {"u1/m_axis_tdata[7:0]": [0, 2, 216, 126], "u1/m_axis_tvalid": "0111"}
    assert ila(one | same, "a.txt", "a.txt").status == 0
    ila(one | other, "a.txt", "a.txt").assert_refused("u0/m_axis_tdata", "u1/m_axis_tdata")
    for scope, status in (("u0", 0), ("u1", 1)):
        outcome = ila(one | other, "a.txt", "a.txt", *ports(out_data=f"{scope}/m_axis_tdata"))
        assert outcome.status == status and "short" not in outcome.out


STYLES = {
    "valid only, and a slice": (
        {"a[7:0]": [1, 9, 3, 9], "v": "1010", "y[11:0]": [0, 2 << 3, 0, 6 << 3 | 5], "w": "0101"},
        ports(a="a", b="a", in_valid="v", out_data="y[10:3]", out_valid="w"),
    ),
    "an enable and a latency": (
        {"a[7:0]": [1, 9, 3, 9, 9], "en": "10101", "y[7:0]": [0, 0, 2, 0, 6]},
        [*ports(a="a", b="a", enable="en", out_data="y"), "--latency", 1],
    ),
    "start and done": (
        {
            "a[7:0]": [1, 1, 1, 3, 3, 3],
            "go": "100100",
            "y[7:0]": [0, 2, 2, 2, 0, 6],
            "ok": "011101",
        },
        ports(a="a", b="a", start="go", out_data="y", done="ok"),
    ),
    "a handshake for each operand": (
        {"a[7:0]": [1, 2, 0, 0], "av": "1100", "b[7:0]": [0, 1, 4, 0], "bv": "0110"}
        | {"y[7:0]": [0, 0, 2, 6], "w": "0011"},
        ports(a="a", a_valid="av", b="b", b_valid="bv", out_data="y", out_valid="w"),
    ),
    "beats in reset": (
        {"r": "1000", "a[7:0]": [7, 1, 3, 0], "v": "1110", "y[7:0]": [9, 0, 2, 6], "w": "1011"},
        ports(reset="r", a="a", b="a", in_valid="v", out_data="y", out_valid="w"),
    ),
}


@pytest.mark.parametrize(("columns", "words"), STYLES.values(), ids=STYLES)
def test_other_styles_of_port(columns, words):
    outcome = ila(columns, *words)
    assert outcome.status == 0 and ": 2 elements" in outcome.out, outcome
    assert ila(columns, *words, core=["sub", "--n", 8]).status == 1


def test_the_replies_of_a_core_with_headers(folder):
    (folder / "tile.csv").write_text("1.0,2\n3,4\n")
    spec = make_spec("sum", dtype="fp32", lanes=1)
    (reply,) = spec.replies(spec.job(np.float32([[1, 2], [3, 4]]), dim=1))
    words = reply.view("<u4").tolist()
    core = ["sum", "--dtype", "fp32", "--lanes", 1, "--dim", 1, "tile.csv"]
    for sent, status in ((words, 0), ([*words[:-1], words[-1] + 1], 1), (words[:-1], 1)):
        columns = {"m_axis_tdata[31:0]": sent, "m_axis_tvalid": "1" * len(sent)}
        columns["m_axis_tlast"] = "0" * (len(sent) - 1) + "1"
        assert ila(columns, core=core).status == status


def test_rows_end_at_their_length_or_at_tlast():
    core = sspu.core("softmax", n=8, b=4, d=1)
    codes = np.array([5, 40, 7, 1, 90])
    results = core.model(codes, lengths=[2, 1, 2])
    columns = {"s_axis_tdata[7:0]": codes, "m_axis_tdata[7:0]": results}
    columns |= {"s_axis_tvalid": "11111", "m_axis_tvalid": "11111", "s_axis_tlast": "00100"}
    flags = ["softmax", "--n", 8, "--b", 4, "--d", 1]
    assert ila(columns, core=flags).status == 0
    assert ila(columns | {"s_axis_tlast": "00001"}, core=flags).status == 1


@given(st.integers(1, 150), st.data())
def test_any_bits_of_a_signal(width, data):
    value = data.draw(st.integers(0, 2**width - 1))
    low = data.draw(st.integers(0, width - 1))
    size = data.draw(st.integers(1, min(64, width - low)))
    part = Samples.of(width, [value, f"{value:0{width}b}".replace("1", "z")]).bits(low, size)
    expected = value >> low & (2**size - 1)
    assert (part.words().tolist(), part.is_unknown.tolist()) == (
        [expected, 0],
        [False, expected > 0],
    )


def test_an_export_that_a_spreadsheet_saved_again(folder):
    rows = ["Run 3", "m_axis_tvalid;SAMPLE IN BUFFER;m_axis_tdata[7:0]", "HEX;UNSIGNED;SIGNED"]
    rows += ["1;0;2", ";;", "1;1;-40", "1;2;127"]
    (folder / "b.csv").write_text("\n".join(rows), "utf-16")
    assert sspu_cli("compare", *ADD, "a.txt", "a.txt", "--actual", "b.csv").status == 0


def test_a_last_beat_with_no_lanes_must_come_out_too():
    columns = {"s_axis_tdata[31:0]": [0x04030201, 0], "s_axis_tkeep[3:0]": [15, 0]}
    columns |= {"m_axis_tdata[15:0]": [0x0703, 0], "m_axis_tkeep[1:0]": [3, 0]}
    for sent, came in (("11", "11"), ("11", "10"), ("10", "11")):
        valid = {"s_axis_tvalid": sent, "m_axis_tvalid": came}
        assert ila(columns | valid, "--lanes", 2).status == (sent != came)


def test_a_norm_s_short_row_is_only_counted():
    whole = sspu.core("rmsnorm", n=8, b=4, length=2).model([[5, 40]])[0].tolist()
    flags = ["rmsnorm", "--n", 8, "--b", 4, "--length", 2]
    columns = {"s_axis_tdata[7:0]": [9, 5, 40], "s_axis_tvalid": "111", "s_axis_tlast": "101"}
    for results, valid, status in (
        ([77, *whole], "111", 0),
        ([77, 1, 2], "111", 1),
        ([77, *whole], "011", 1),
    ):
        outcome = ila(columns | {"m_axis_tdata[7:0]": results, "m_axis_tvalid": valid}, core=flags)
        assert outcome.status == status and "only counted" in outcome.err


def test_our_plain_pins_are_found_by_their_names():
    columns = {"u/rst": "10000", "u/en": "11011", "u/in_valid": "11110", "u/out_valid": "10111"}
    columns |= {"u/in_data[15:0]": [9, 0x0201, 9, 0x0403, 9], "u/out_data[7:0]": [9, 9, 3, 3, 7]}
    outcome = ila(columns, "--interface", "plain")
    assert (outcome.status, outcome.err) == (0, "") and ": 2 elements" in outcome.out
