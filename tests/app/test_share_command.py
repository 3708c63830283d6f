"""`sspu share` and `sspu image`, and the other commands on what they write."""

import json
import re

import numpy as np
import pytest

import sspu
from sspu_verif import tools
from support import sspu_cli

LAYERS = {
    "a": ("tanh", {"in_format": "10/7", "out_format": "8/7"}),
    "b": ("sigmoid", {"in_format": "u10/8", "out_format": "u8/8"}),
    "c": ("silu", {"in_format": "10/7", "out_format": "8/4"}),
    "gentle": ("function", {"expr": "x / 8", "in_format": "10/7", "out_format": "8/7"}),
    "wide": ("tanh", {"in_format": "12/7", "out_format": "8/7"}),
}
MEMBERS = ("a.json", "b.json", "c.json")


@pytest.fixture(autouse=True)
def layers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, (kind, options) in LAYERS.items():
        (tmp_path / f"{name}.json").write_text(sspu.core(kind, name=name, **options).manifest())


def share(*words):
    outcome = sspu_cli("share", *MEMBERS, "--name", "unit", "-o", "out", *words)
    assert outcome.status == 0, outcome
    return sspu.load("out/unit.json")


def run_bench(folder):
    tools.run([tools.require("iverilog"), "-o", "unit.vvp", "unit_tb.v", "unit.v"], folder)
    return tools.run([tools.require("vvp"), "unit.vvp"], folder, check=False).stdout


@pytest.mark.parametrize("words", [(), ("--loadable",)])
def test_the_folder_has_a_bench_that_passes_and_can_fail(words, tmp_path):
    core, out = share(*words), tmp_path / "out"
    assert (out / "unit.v").read_text() == core.verilog()
    assert "| 1 | Sigmoid, unsigned 10/8 to unsigned 8/8" in (out / "unit.md").read_text()
    assert "PASS unit" in run_bench(out)

    assert sspu_cli("generate", "out/unit.json", "-o", "again").status == 0
    for path in out.glob("unit*.[vjmch]*"):
        if path.suffix != ".vvp":
            assert (tmp_path / "again" / path.name).read_bytes() == path.read_bytes()

    bench = (out / "unit_tb.v").read_text()
    (out / "unit_tb.v").write_text(bench.replace("(s_axis_tid)", "(s_axis_tid & 1'b0)"))
    assert "FAIL unit: wrong m_axis_t" in run_bench(out)


@pytest.mark.parametrize(
    ("kind", "formats", "words"),
    [
        ("sub", ("8/2,6/3", "u8/5,6/1"), ("--loadable", "--contexts", 1)),
        ("mul", ("8/2,6/3", "u8/5,6/1"), ()),
        ("convert", ("8/2", "u8/5"), ("--loadable",)),
    ],
)
def test_members_may_have_a_stream_for_each_operand(kind, formats, words, tmp_path):
    for name, fmt in zip("ab", formats, strict=True):
        member = sspu.core(kind, in_format=fmt, out_format="8/3", interface="split", lanes=2)
        (tmp_path / f"{name}.json").write_text(member.manifest())
    assert sspu_cli("share", "a.json", "b.json", "--name", "unit", "-o", "out", *words).status == 0
    out, first = tmp_path / "out", next(iter(member._spec.operands))
    assert "PASS unit" in run_bench(out)
    assert sspu_cli("generate", "out/unit.json", "--ip", "-o", "ip").status == 0
    component = (tmp_path / "ip/unit_ip/component.xml").read_text()
    assert f"s_axis_{first}_tid" in component and "s_axis_b_tid" not in component

    bench, pin = (out / "unit_tb.v").read_text(), f"s_axis_{first}_tid"
    (out / "unit_tb.v").write_text(bench.replace(f"({pin})", f"(~{pin})"))
    assert "FAIL unit" in run_bench(out)


@pytest.mark.parametrize("words", [(), ("--loadable", "--contexts", 1)])
def test_run_compare_and_sweep_take_a_member(words):
    core, x = share(*words), np.arange(1024)
    np.save("x.npy", x)
    ran = sspu_cli("run", "out/unit.json", "x.npy", "--codes", "--member", 1, "-o", "y.npy")
    assert ran.status == 0, ran
    np.testing.assert_array_equal(np.load("y.npy"), core.members[1].model(x))

    compare = ("compare", "out/unit.json", "x.npy", "--codes", "--actual", "y.npy", "--member")
    assert sspu_cli(*compare, 1).status == 0
    np.save("y.npy", core.members[1].model(x[::-1]))
    assert sspu_cli(*compare, 1).status == 1

    swept = sspu_cli("sweep", "out/unit.json", "--member", 2, "--state", "state")
    assert swept.status == 0 and "PASS silu" in swept.out and "all 1,024 inputs" in swept.out
    sspu_cli("run", "out/unit.json", "x.npy").assert_refused("--member 0 to 2")
    sspu_cli("sweep", "out/unit.json", "--member", 3).assert_refused("member must be from 0 to 2")
    sspu_cli("run", "a.json", "x.npy", "--member", 0).assert_refused("--member is for")


@pytest.mark.long
@pytest.mark.parametrize("words", [(), ("--loadable",)])
def test_edited_verilog_is_checked_under_both_readings(words, tmp_path):
    share(*words)
    path = tmp_path / "out/unit.v"
    path.write_text(text := path.read_text() + "// Reviewed.\n")
    sweep = ("sweep", "out/unit.json", "--member", 1, "--state", "state")
    assert (outcome := sspu_cli(*sweep)).status == 0, outcome
    assert "simulation reading" in outcome.out and "synthesis reading" in outcome.out
    path.write_text(re.sub(r"(assign m_axis_tid = )", r"\1~", text))
    assert "tid is not that of its input" in sspu_cli(*sweep).out


def vcd(signals):
    """One value of each signal in each cycle, beside a clock."""
    codes = {name: chr(ord("A") + index) for index, name in enumerate(signals)}
    lines = ["$timescale 1ns $end", "$scope module tb $end", "$var wire 1 ! aclk $end"]
    lines += [f"$var wire {bits} {codes[name]} {name} $end" for name, (bits, _) in signals.items()]
    lines += ["$upscope $end", "$enddefinitions $end"]
    for cycle in range(len(signals["s_axis_tid"][1])):
        lines += [f"#{10 * cycle}", "0!"]
        for name, (bits, values) in signals.items():
            lines.append(f"b{int(values[cycle]) % (1 << bits):b} {codes[name]}")
        lines += [f"#{10 * cycle + 5}", "1!"]
    return "\n".join(lines) + "\n"


def test_compare_judges_a_members_beats_among_the_others(tmp_path):
    core, rng = sspu.share([sspu.load(name) for name in MEMBERS]), np.random.default_rng(1)
    (tmp_path / "unit.json").write_text(core.manifest())
    ids, x = rng.integers(0, 3, 90), rng.integers(0, 512, 90)
    y = np.choose(ids, [member.model(x) for member in core.members])

    def compare(y, ids_out):
        ins = {"tdata": (16, x), "tid": (2, ids), "tvalid": (1, np.ones(90))}
        outs = {"tdata": (8, y), "tid": (2, ids_out), "tvalid": (1, np.ones(90))}
        signals = {f"s_axis_{name}": (bits, [*v, 0]) for name, (bits, v) in ins.items()}
        signals |= {f"m_axis_{name}": (bits, [0, *v]) for name, (bits, v) in outs.items()}
        (tmp_path / "capture.vcd").write_text(vcd(signals))
        return sspu_cli("compare", "unit.json", "--member", 1, "--actual", "capture.vcd")

    outcome = compare(y, ids)
    assert outcome.status == 0 and f"{np.count_nonzero(ids != 1)} beats are other" in outcome.err
    assert compare(y ^ (ids == 1), ids).status == 1
    first = np.arange(90) == np.argmax(ids == 1)
    assert "m_axis_tid is not that of the input" in compare(y, np.where(first, 2, ids)).out
    ids[:] = 0
    compare(y, ids).assert_refused("only other members' beats")


def test_members_that_cannot_share_get_one_line_and_nothing_is_written(tmp_path):
    outcome = sspu_cli("share", "a.json", "wide.json", "-o", "out")
    outcome.assert_refused("a.json and wide.json", "10-bit codes", "12-bit codes")
    sspu_cli("share", "a.json", "--contexts", 2, "-o", "out").assert_refused("--loadable")
    sspu_cli("share", "missing.json", "-o", "out").assert_refused("missing.json")
    assert not (tmp_path / "out").exists()
    sspu_cli("share", *MEMBERS, "--name", "a", "-o", ".").assert_refused("also an input")


def test_an_image_is_the_same_words_in_each_kind_of_file(tmp_path):
    core = share("--loadable")
    due = core.fit(sspu.load("gentle.json")).image(1)
    for name in ("i.bin", "i.hex", "1 st.h"):
        outcome = sspu_cli("image", "out/unit.json", "gentle.json", "--context", 1, "-o", name)
        assert outcome.status == 0, outcome
    assert (tmp_path / "i.bin").read_bytes() == due
    words = [int(line, 16) for line in (tmp_path / "i.hex").read_text().splitlines()]
    assert np.array(words, "<u4").tobytes() == due

    (tmp_path / "main.cpp").write_text(
        '#include <cstdio>\n#include "1 st.h"\nint main() {\n'
        '  for (uint32_t word : sspu_1_st_image) std::printf("%u\\n", word);\n}\n'
    )
    tools.run([*tools.compiler(), "main.cpp", "-o", "main"], tmp_path)
    assert list(map(int, tools.run([tmp_path / "main"], tmp_path).stdout.split())) == words

    outcome = sspu_cli("image", "out/unit.json", "--member", 2, "-o", "m.bin", "--json")
    assert (tmp_path / "m.bin").read_bytes() == core.members[2].image(0)
    assert json.loads(outcome.out)["words"] == len(words)


def test_a_bad_image_command_writes_nothing(tmp_path):
    share("--loadable")
    refusals = {
        ("out/unit.json", "-o", "i.bin"): "--member 0 to 2",
        ("out/unit.json", "wide.json", "-o", "i.bin"): "12-bit codes",
        ("out/unit.json", "a.json", "--member", 0, "-o", "i.bin"): "not both",
        ("out/unit.json", "--member", 0, "--context", 2, "-o", "i.bin"): "context must be",
        ("out/unit.json", "--member", 0, "-o", "i.txt"): ".bin, .hex or .h",
        ("a.json", "-o", "i.bin"): "no loadable core",
    }
    for words, cause in refusals.items():
        sspu_cli("image", *words).assert_refused(cause)
    assert not list(tmp_path.glob("i.*"))


@pytest.mark.long
def test_synth_measures_the_load_port_too():
    def registers(*words):
        share(*words)
        outcome = sspu_cli("synth", "out/unit.json", "--area-only", "--json")
        return json.loads(outcome.out)["area"]["registers"]

    assert registers("--loadable") > registers() + 32
