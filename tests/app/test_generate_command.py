import hashlib
import json
import re
import shlex
import shutil

import pytest

from sspu_verif import tools
from support import sspu_cli

GELU = "gelu --n 16 --b 12"
ADD = "add --n 12 --lanes 4 --container 16"
USER = "add --n 8 --lanes 2 --user-bits 40"
PLAIN = "add --n 8 --lanes 2 --interface plain"
DEVICE = "device --max-n 8 --ops tanh,mul --banks 3"


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    made = {}

    def original(core):
        if core not in made:
            made[core] = tmp_path_factory.mktemp("core")
            outcome = sspu_cli("generate", *core.split(), "--name", "top", "-o", made[core])
            assert outcome.status == 0, outcome
        return made[core]

    return original


@pytest.fixture
def generate(originals, tmp_path):
    """A copy, free to damage, of the folder for a core named top."""
    return lambda core: shutil.copytree(originals(core), tmp_path / "core")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def icarus(folder, *plusargs, standard="-g2005"):
    tools.run([tools.require("iverilog"), standard, "-o", "top.vvp", "top_tb.v", "top.v"], folder)
    return tools.run([tools.require("vvp"), "top.vvp", *plusargs], folder, check=False)


def assert_passes(done):
    assert done.returncode == 0 and "PASS top" in done.stdout, done.stdout


def assert_fails(done, cause):
    assert done.returncode and f"FAIL top: {cause}" in done.stdout, done.stdout
    assert "PASS" not in done.stdout


def override(folder, port, value):
    """Wrap the core, so that one of its output ports gives `value` in place of `inner`."""
    verilog = (folder / "top.v").read_text()
    ports = json.loads((folder / "top.json").read_text())["ports"]
    declared = ", ".join(f"{p['direction']} [{p['width'] - 1}:0] {n}" for n, p in ports.items())
    pins = ", ".join(f".{name}({'inner' if name == port else name})" for name in ports)
    (folder / "top.v").write_text(
        verilog.replace("module top ", "module whole ")
        + f"module top({declared});\nwire [{ports[port]['width'] - 1}:0] inner;\n"
        + f"whole core({pins});\nassign {port} = {value};\nendmodule\n"
    )


def test_the_command_in_the_header_makes_the_same_files_again(generate, tmp_path):
    folder = generate(ADD)
    command = re.search(r"with: sspu (generate .*)", (folder / "top.v").read_text())[1]
    outcome = sspu_cli(*shlex.split(command), "-o", tmp_path / "again", "--json")
    assert contents(tmp_path / "again") == contents(folder)
    assert sorted(contents(folder)) == [
        *("top.core", "top.json", "top.md", "top.v", "top_tb.v", "top_vectors.hex")
    ]
    found = json.loads(outcome.out)
    assert found["verilog_sha256"] == hashlib.sha256((folder / "top.v").read_bytes()).hexdigest()
    assert len(found["files"]) == 6


def test_no_outside_program_is_needed(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("SSPU_TOOLS", str(tmp_path))
    assert sspu_cli("generate", "add", "--n", 3, "-o", tmp_path).status == 0


def test_one_file_that_cannot_be_written_stops_them_all(generate):
    folder = generate(ADD)
    (folder / "top_tb.v").unlink()
    (folder / "top_tb.v").mkdir()
    before = contents(folder)
    outcome = sspu_cli("generate", "add", "--n", 3, "--name", "top", "-o", folder)
    outcome.assert_refused("top_tb.v", "it is a folder")
    assert contents(folder) == before


def test_the_data_sheet_describes_plain_pins_and_tuser(originals):
    plain, user = ((originals(core) / "top.md").read_text() for core in (PLAIN, USER))
    assert "| `en` | input | 1 |" in plain and "with `en` high" in plain and "axis" not in plain
    assert "`m_axis_tuser` follows `s_axis_tuser`" in user


def test_the_data_sheet_gives_formats_and_a_template_that_fits(generate):
    folder = generate(ADD)
    sheet = (folder / "top.md").read_text()
    assert "| b | signed 12/0 | -2048 to 2047 | 1 | `s_axis_tdata[27:16]` |" in sheet
    assert f"latency is {json.loads((folder / 'top.json').read_text())['latency']} cycles" in sheet
    ports = re.findall(r"\| `(\w+)` \| \w+put \| (\d+) \|", sheet)
    wires = "".join(f"wire [{int(width) - 1}:0] {name};\n" for name, width in ports)
    template = re.search(r"```verilog\n(.*?)```", sheet, re.DOTALL)[1]
    (folder / "user.v").write_text(f"module user;\n{wires}{template}endmodule\n")
    command = [tools.require("iverilog"), "-Wimplicit", "-Wportbind", "-tnull", "user.v", "top.v"]
    assert tools.run(command, folder).stdout == ""


@pytest.mark.parametrize("target", ["lint", "sim"])
def test_fusesoc(generate, target):
    folder = generate(ADD)
    command = ["fusesoc", "--cores-root", ".", "run", "--target", target, "top"]
    home = {f"XDG_{kind}_HOME": str(folder / ".home") for kind in ("CACHE", "CONFIG", "DATA")}
    done = tools.run(command, folder, env=home)
    assert target == "lint" or "PASS top" in done.stdout
    override(folder, "m_axis_tlast", "undeclared" if target == "lint" else "0")
    assert tools.run(command, folder, env=home, check=False).returncode


@pytest.mark.parametrize(
    "core",
    [
        GELU,
        USER,
        PLAIN,
        "softmax --n 8 --b 4 --d 3 --length 6 --lanes 2 --mask --user-bits 3",
        "sum --dtype int32 --lanes 2",
        DEVICE,
        *(
            pytest.param(core, marks=pytest.mark.long)
            for core in ("fmul --dtype fp32", "gbmv --lanes 2", "sum --dtype fp16", "device")
        ),
    ],
)
def test_the_bench_passes(generate, core):
    assert_passes(icarus(generate(core)))


def test_the_bench_passes_as_system_verilog_with_its_vectors_elsewhere(generate):
    folder = generate(ADD)
    (folder / "top_vectors.hex").rename(folder / "moved.hex")
    assert_fails(icarus(folder), "the vectors are missing")
    assert_passes(icarus(folder, "+vectors=moved.hex", standard="-g2012"))


@pytest.mark.long
def test_the_bench_passes_under_verilator(generate):
    folder = generate(ADD)
    tools.run([tools.require("verilator"), "--binary", "top_tb.v", "top.v"], folder)
    assert_passes(tools.run([folder / "obj_dir/Vtop_tb"], folder))


def test_the_bench_allows_for_a_core_that_is_unknown_before_its_reset(generate):
    folder = generate(GELU)
    bare, removed = re.subn(r"  initial .*\n", "", (folder / "top.v").read_text())
    (folder / "top.v").write_text(bare)
    assert removed
    assert_passes(icarus(folder))


def test_the_bench_finds_one_flipped_table_bit(generate):
    folder = generate(GELU)
    verilog = (folder / "top.v").read_text()
    rows = list(re.finditer(r"'d\d+: \w+ <= (\d+)'h([0-9a-f]+);", verilog))
    row = rows[len(rows) // 3]
    flipped = int(row[2], 16) ^ 1 << int(row[1]) // 2
    (folder / "top.v").write_text(f"{verilog[: row.start(2)]}{flipped:x}{verilog[row.end(2) :]}")
    assert_fails(icarus(folder), "wrong m_axis_tdata")


@pytest.mark.parametrize(
    ("core", "port", "value", "cause"),
    [
        (ADD, "m_axis_tdata", "inner | 64'bx << 63", "wrong m_axis_tdata"),
        (ADD, "m_axis_tkeep", "8'hff", "wrong m_axis_tkeep"),
        (ADD, "m_axis_tlast", "0", "wrong m_axis_tlast"),
        (ADD, "m_axis_tvalid", "0", "the core hangs"),
        (ADD, "m_axis_tvalid", "1'bx", "m_axis_tvalid is X"),
        (ADD, "s_axis_tready", "inner || top_tb.cycle > 9", "wrong m_axis_t"),
        (ADD, "s_axis_tready", "inner || !aresetn", "s_axis_tready is not low in reset"),
        (USER, "m_axis_tuser", "inner & ~(40'd1 << 37)", "wrong m_axis_tuser"),
        (PLAIN, "out_data", "inner ^ 16'h100", "wrong out_data"),
        (PLAIN, "out_valid", "inner && en", "out_valid does not keep the latency"),
        (DEVICE, "m_axis_tdata", "inner ^ 1", "wrong m_axis_tdata"),
        (DEVICE, "s_axil_bresp", "2", "a register write was refused"),
    ],
)
def test_the_bench_fails_on_a_damaged_port(generate, core, port, value, cause):
    folder = generate(core)
    override(folder, port, value)
    assert_fails(icarus(folder), cause)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda lines: lines[:-1], "the vectors are missing or incomplete"),
        (lambda lines: [*lines[:2], lines[2][:-1] + "2", *lines[3:]], "the vectors are of another"),
    ],
)
def test_the_bench_fails_on_damaged_vectors(generate, damage, cause):
    vectors = generate(ADD) / "top_vectors.hex"
    vectors.write_text("\n".join(damage(vectors.read_text().splitlines())) + "\n")
    assert_fails(icarus(vectors.parent), cause)


def test_the_device_comes_with_its_header(generate):
    assert "#define" in (generate(DEVICE) / "top.h").read_text()
