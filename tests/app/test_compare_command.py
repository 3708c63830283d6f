import json

import numpy as np
import pytest

import sspu
from support import sspu_cli

GELU = ["gelu", "--n", 16, "--b", 12]
X = np.random.default_rng(1).integers(-8000, 30000, 200)


@pytest.fixture(scope="module")
def expected():
    return sspu.core("gelu", n=16, b=12).model(X).tolist()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X.astype("<i2").tofile("x.bin")
    return tmp_path


@pytest.fixture
def compare(folder):
    """Compare a capture of these words, and give the text and the JSON report."""

    def compare(words, *options, name="y.hex", core=(*GELU, "x.bin")):
        if name.endswith(".hex"):
            words = [word if isinstance(word, str) else f"{word & 0xFFFF:04x}" for word in words]
        (folder / name).write_text("".join(f"{word}\n" for word in words))
        command = ["compare", *core, "--actual", name, *options]
        text, found = sspu_cli(*command), sspu_cli(*command, "--json")
        fields = json.loads(found.out, parse_constant=pytest.fail)
        assert text.status == found.status == (not fields["passed"])
        return text.err + text.out, fields

    return compare


def test_a_right_capture_passes_in_any_spelling(compare, expected):
    assert compare(expected)[1]["passed"]
    assert compare(expected, "--codes", name="y.txt")[1]["passed"]
    assert compare([f"{code / 4096:.5f}" for code in expected], name="y.csv")[1]["passed"]
    text, found = compare([code & 0xFFFF for code in expected], "--codes", name="y.txt")
    assert found["passed"] and "two's complement" in text


def test_a_mismatch_shows_input_expected_and_actual(compare, expected):
    wrong = [code + 2 * (index == 7) for index, code in enumerate(expected)]
    text, found = compare(wrong)
    assert f"element 7: input x = {X[7]} (" in text
    assert f"expected {expected[7]} (" in text and f"actual {wrong[7]} (" in text
    first = {"inputs": {"x": X[7]}, "expected": expected[7], "actual": wrong[7]}
    assert found["first_mismatches"] == [{"index": 7, "position": [7], **first}]
    assert (found["shift"], found["max_difference_lsb"]) == (None, 2)
    assert [compare(wrong, "--tolerance", t)[1]["passed"] for t in (1.9, 2)] == [False, True]


@pytest.mark.parametrize("count", [0, 150, 201])
def test_a_capture_of_another_length_fails_whatever_the_tolerance(compare, expected, count):
    text, found = compare([*expected, 0][:count], "--tolerance", 1e9)
    assert (found["passed"], found["captured"], found["mismatches"]) == (False, count, 0)
    assert f"is {'short' if count < 200 else 'too long'}: {count} elements where 200" in text


@pytest.mark.parametrize(("name", "word"), [("y.hex", "00x0"), ("y.txt", "x")])
def test_x_fails_whatever_the_tolerance(compare, expected, name, word):
    words = [word, *expected[1:5], word, *expected[6:]]
    text, found = compare(words, "--codes", "--tolerance", 1e9, name=name)
    assert (found["passed"], found["unknown"], found["captured"]) == (False, 2, 200)
    assert "holds X or Z in 2 elements" in text and "actual X" in text


@pytest.mark.parametrize(
    ("capture", "start", "by"),
    [
        (lambda y: ["xxxx"] * 5 + y[:-5], 0, 5),
        (lambda y: [0, *y], 0, 1),
        (lambda y: y[3:], 0, -3),
        (lambda y: y[:90] + y[91:], 90, -1),
        (lambda y: y[:90] + y[88:], 90, 2),
    ],
)
def test_a_shift_is_called_out(compare, expected, capture, start, by):
    text, found = compare(capture(expected))
    assert found["shift"] == {"start": start, "by": by}
    assert f"shifted {'late' if by > 0 else 'early'} by {abs(by)}" in text


def test_what_is_no_shift_is_not_called_one(compare, expected):
    assert compare(expected[::-1])[1]["shift"] is None
    np.zeros(50, "<i2").tofile("x.bin")
    assert compare([0] * 10 + [1, 1] + [0] * 38)[1]["shift"] is None


def test_a_value_beyond_the_range_does_not_saturate_into_a_pass(compare, folder):
    (folder / "a.txt").write_text("100\n")
    text, found = compare([200], name="y.txt", core=["add", "--n", 8, "a.txt", "a.txt"])
    assert not found["passed"] and "expected 127, actual out of range" in text


@pytest.mark.parametrize("name", ["y.bin", "y.hex", "y.txt"])
@pytest.mark.parametrize(
    ("words", "wrong"), [([2, 0x0FFC], []), ([2, 0xFFFC], []), ([0x5002, 0x0FFC], [0])]
)
def test_spare_bits_must_be_zero_or_the_sign(folder, name, words, wrong):
    (folder / "a.txt").write_text("1\n-2\n")
    np.array(words, "<u2").tofile("y.bin")
    np.savetxt("y.hex", words, "%04x")
    np.savetxt("y.txt", words, "%d")
    core = ["add", "--n", 12, "--container", 16, "a.txt", "a.txt", "--codes"]
    outcome = sspu_cli("compare", *core, "--actual", name, "--tolerance", 1e9, "--json")
    shown = json.loads(outcome.out)["first_mismatches"][:1]
    assert outcome.status == bool(wrong)
    assert [(m["index"], m["actual"]) for m in shown] == [(i, "out of range") for i in wrong]


def test_floats_compare_by_bits_or_in_units_of_the_last_place(compare, folder):
    (folder / "a.txt").write_text("1 -0.0 nan")
    core = ["fadd", "--dtype", "fp16", "a.txt", "a.txt"]
    text, found = compare([0x3FFF, 0x0000, 0x7E01], core=core)
    assert found["mismatches"] == 3 and "expected -0 (0x8000), actual 0 (0x0000)" in text
    assert compare([0x3FFF, 0x0000, 0x7E01], "--tolerance", 1, core=core)[1]["passed"]
    assert not compare([0x4000, 0x8000, 0x7C00], "--tolerance", 1e9, core=core)[1]["passed"]


def test_long_integers_one_apart_differ(compare, folder):
    (folder / "tile.csv").write_text(f"{2**63},1\n")
    core = ["sum", "--dtype", "uint64", "tile.csv"]
    assert compare([2**63 + 1], name="y.txt", core=core)[1]["passed"]
    text, found = compare([2**63], "--tolerance", 0.5, name="y.txt", core=core)
    assert found["max_difference_lsb"] == 1 and f"expected {2**63 + 1}, actual {2**63}" in text


@pytest.mark.parametrize(
    "core",
    [
        ["softmax", "--n", 16, "--b", 9, "--d", 5, "--mask", "a.txt"],
        ["gbmv", "a.txt", "x.txt"],
        ["sum", "--dtype", "bf16", "a.txt"],
    ],
    ids=lambda core: core[0],
)
def test_every_family_can_show_a_mismatch(compare, folder, core):
    (folder / "a.txt").write_text("1 2\n3 4\n")
    (folder / "x.txt").write_text("1 2\n")
    text, found = compare([1, 1], core=core)
    assert found["mismatches"] == 2 and "element 1" in text and "input " in text


def test_a_manifest_gives_the_core(compare, expected, folder):
    (folder / "mine.json").write_text(sspu.core("gelu", n=16, b=12).manifest())
    assert compare(expected, core=["mine.json", "x.bin"])[1]["passed"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--actual", "missing.hex"], "missing.hex: No such file"),
        (["--actual", "x.bin", "--tolerance", -1], "--tolerance"),
        (["--actual", "x.bin", "--tolerance", "nan"], "--tolerance"),
        ([], "--actual"),
    ],
)
def test_refusals(words, cause):
    sspu_cli("compare", *GELU, "x.bin", *words).assert_refused(cause)
