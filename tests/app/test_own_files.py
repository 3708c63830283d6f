"""No command loses a file of the user's, and an interrupted one leaves nothing behind."""

import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from sspu.deliverables import as_markdown
from sspu.files.folder import fill
from sspu_golden.errors import InputError
from sspu_verif.cores.device.board import BOARDS
from support import ROOT, sspu_cli

OLD_IMPORT = ROOT / "tests/data/import-v1/folder"
ADD = ["generate", "add", "--name", "top", "-o", "rtl", "--n"]
NORM = ["rmsnorm", "--n", 8, "--b", 4, "--length", 2, "--weight", "w.txt"]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def listing():
    return {str(path): path.is_dir() or path.read_bytes() for path in Path().rglob("*")}


def assert_refused_and_kept(words, *message):
    before = listing()
    sspu_cli(*words).assert_refused(*message)
    assert listing() == before


def append_to(name):
    Path(name).write_text(Path(name).read_text() + "// Mine.\n")


@pytest.mark.parametrize("name", ["top.v", "top.json", "top.md", "top.core", "top_vectors.hex"])
def test_generate_keeps_a_file_that_it_did_not_write(name):
    Path("rtl").mkdir()
    Path("rtl", name).write_text("mine\n")
    assert_refused_and_kept([*ADD, 4], name, "--force")


def test_generate_replaces_its_own_files_until_their_verilog_is_edited():
    assert sspu_cli(*ADD, 4).status == sspu_cli(*ADD, 5).status == 0
    for name in ("rtl/top.v", "rtl/top_tb.v"):
        append_to(name)
        assert_refused_and_kept([*ADD, 5], name, "edited")
        assert sspu_cli(*ADD, 5, "--force").status == 0
        assert "Mine" not in Path(name).read_text()


def test_a_core_of_the_first_release_is_generated_again_in_place():
    shutil.copytree(OLD_IMPORT / "gelu_1", "old")
    assert sspu_cli("generate", "old/gelu_1.json", "-o", "old").status == 0


def test_the_sdk_replaces_only_unedited_files(monkeypatch):
    assert sspu_cli("sdk", "-o", "sdk").status == 0
    names = [path.relative_to("sdk") for path in Path("sdk").glob("*/*")]
    monkeypatch.setattr("sspu_host.sdk.files", lambda: dict.fromkeys(names, "newer\n"))
    assert sspu_cli("sdk", "-o", "sdk").status == 0
    append_to("sdk/c/sspu.c")
    assert_refused_and_kept(["sdk", "-o", "sdk"], "sspu.c")
    assert sspu_cli("sdk", "-o", "sdk", "--force").status == 0


def test_board_refuses_before_it_builds(monkeypatch):
    monkeypatch.delattr("sspu.cli.board.build_bitstream")
    board = BOARDS["ulx3s-25f"]
    Path(f"{board.module}.lpf").write_text("# My pins.\n")
    before = listing()
    outcome = sspu_cli("board", board.name, "--ops", "add", "--max-n", 4, "-o", ".")
    assert outcome.status == 2 and ".lpf was not written" in outcome.err and listing() == before


def test_no_output_replaces_an_options_file():
    Path("w.txt").write_text("1 2\n")
    Path("x.txt").write_text("0.5 1\n")
    Path("w.svg").symlink_to("w.txt")
    assert_refused_and_kept(["run", *NORM, "x.txt", "-o", "w.txt"], "also an input")
    compare = ["compare", *NORM, "x.txt", "--actual", "x.txt", "--plot", "w.svg"]
    assert_refused_and_kept(compare, "also an input")
    Path("top.md").symlink_to("w.txt")
    generate = ["generate", *NORM, "--name", "top", "-o", ".", "--force"]
    assert_refused_and_kept(generate, "also an input")


@pytest.mark.parametrize("has_report", [True, False])
def test_an_earlier_import_goes_and_the_users_files_stay(has_report):
    shutil.copytree(OLD_IMPORT, "out")
    shutil.copytree("out/gelu_1", "out/my_copy")
    Path("out/gelu_1/gelu_1_notes.md").write_text("mine")
    if not has_report:
        Path("out/report.md").unlink()
    append_to("out/softmax_2/softmax_2.v")
    new, before = {"report.md": "new", "emulation.onnx": b"new", "tanh_0/tanh_0.v": ""}, listing()
    with pytest.raises(InputError, match=r"softmax_2\.v was not"):
        fill(Path("out"), new, replace_all=True)
    assert listing() == before
    fill(Path("out"), new, replace_all=True, force=True)
    left = {path.name for path in Path("out").iterdir()}
    assert left == {"report.md", "emulation.onnx", "tanh_0", "gelu_1", "my_copy"}
    assert [path.name for path in Path("out/gelu_1").iterdir()] == ["gelu_1_notes.md"]


def test_an_expression_stays_text_in_the_data_sheet():
    words = ["function", "--expr", "x*x*x", "--n", 4, "--b", 3, "--name", "top", "-o", "."]
    assert sspu_cli("generate", *words).status == 0
    assert r"f(x) = x\*x\*x," in Path("top.md").read_text()
    assert as_markdown("a_b _c_ x<1") == r"a_b \_c\_ x\<1"


_INTERRUPTED = """
import pathlib, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
number, event, word, count = int(sys.argv[1]), sys.argv[2], sys.argv[3], [int(sys.argv[4])]

def interrupt(name, arguments):
    if name == event and word in str(arguments[0]):
        count[0] -= 1
        if not count[0]:
            signal.raise_signal(number)

sys.addaudithook(interrupt)
sys.argv[1:] = ["sdk", "-o", "new/sdk"]
import sspu.__main__
"""


@pytest.mark.parametrize(
    ("number", "moment", "written"),
    [
        (signal.SIGINT, "import click 1", False),
        (signal.SIGINT, "import numpy 5", False),
        (signal.SIGTERM, "open .sspu- 3", False),
        (signal.SIGTERM, "os.rename .sspu- 3", True),
    ],
)
def test_an_interrupted_command_writes_all_or_nothing_and_no_traceback(number, moment, written):
    command = [sys.executable, "-c", _INTERRUPTED, str(int(number)), *moment.split()]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr.strip()) == (128 + number, "")
    left = listing()
    assert not [name for name in left if ".sspu-" in name]
    assert "new/sdk/dotnet/nuget.config" in left if written else not left
