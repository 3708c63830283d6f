import json

import numpy as np
import pytest

import sspu
from sspu import plot
from sspu_golden.cores.alu import AddSub
from sspu_verif.sim.compiled import Simulator
from support import EXAMPLES, design, sspu_cli

GELU = ["gelu", "--n", 16, "--b", 12]
SOFTMAX = ["softmax", "--n", 16, "--b", 9, "--d", 5, "--mask"]
GBMV = ["gbmv", "--lanes", 4]
ADD = ["add", "--n", 32]
PREACTIVATIONS, SCORES = EXAMPLES / "mlp_preactivations.npy", EXAMPLES / "attention_scores.npy"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("1 2 3\n")
    (tmp_path / "b.txt").write_text("10\n20\n2147483647\n")
    return tmp_path


def report(*words, status=0):
    outcome = sspu_cli("run", *words, "--json")
    assert outcome.status == status, outcome
    return json.loads(outcome.out, parse_constant=pytest.fail)


def test_gelu_on_real_data(folder):
    outcome = sspu_cli("run", *GELU, PREACTIVATIONS, "-o", "y.npy", "--plot", "y.PNG")
    core = sspu.core("gelu", n=16, b=12)
    assert (outcome.status, outcome.err) == (0, "")
    for words in ("PASS gelu", " 0 mismatches", "worst error 0.", f"{24576 + core.latency} cycles"):
        assert words in outcome.out
    codes = core.model(sspu.quantize(np.load(PREACTIVATIONS), n=16, b=12))
    assert np.array_equal(np.load("y.npy"), codes / 4096)
    assert (folder / "y.PNG").read_bytes().startswith(b"\x89PNG")


def test_softmax_reports_its_row_sums_and_masks_minus_infinity():
    found = report(*SOFTMAX, SCORES, "-o", "y.npy")
    assert (found["format"], found["version"], found["shape"]) == ("sspu-run", 1, [12, 32, 32])
    assert (found["mismatches"], found["warnings"]) == (0, [])
    assert 0.4 < found["max_error_lsb"] < 1
    assert list(found["figures"].values()) == pytest.approx([1, 1], abs=32 / 2**16)
    assert not np.load("y.npy")[np.isneginf(np.load(SCORES))].any()


def test_shape_gives_rows_to_a_flat_file(folder):
    (folder / "x.hex").write_text("0000\n" * 64)
    sspu_cli("run", *SOFTMAX, "x.hex").assert_refused("length = 32", "--shape")
    assert report(*SOFTMAX, "x.hex", "--shape", "-1,16", "--codes", "-o", "y.csv")["passed"]
    assert (folder / "y.csv").read_text() == (",".join(["4096"] * 16) + "\n") * 4


def test_a_row_and_a_column_are_the_same_list(folder):
    assert report(*ADD, "a.txt", "b.txt", "-o", "y.txt")["passed"]
    assert (folder / "y.txt").read_text() == "11\n22\n2147483647\n"


def test_clipping_is_one_warning_that_names_b():
    outcome = sspu_cli("run", *GELU, SCORES)
    assert outcome.status == 0 and outcome.err.count("\n") == 1
    assert outcome.err.startswith("warning: ") and "sspu calibrate" in outcome.err


def test_floats_by_value_and_by_pattern(folder):
    (folder / "a.txt").write_text("0.1 inf 3e38 -0.0")
    (folder / "b.txt").write_text("0.2 -inf 3e38 -0.0")
    assert report("fadd", "--dtype", "fp32", "a.txt", "b.txt", "-o", "y.hex")["passed"]
    assert (folder / "y.hex").read_text().split() == [
        "3e99999a",
        "7fc00000",
        "7f800000",
        "80000000",
    ]


@pytest.mark.parametrize(("dim", "sums"), [(0, "6.0\n"), (1, "1.0,2.0,3.0\n")])
def test_a_tile_of_one_row_stays_a_tile(folder, dim, sums):
    assert report("sum", "--dtype", "fp32", "--dim", dim, "a.txt", "-o", "y.csv")["passed"]
    assert (folder / "y.csv").read_text() == sums


def test_gbmv_takes_a_dense_or_a_sparse_matrix(folder):
    np.save("a.npy", np.array([[2, 0], [1, 3], [0, 4.0]]))
    entries = "3 2 4\n1 1 2\n2 1 1\n2 2 3\n3 2 4\n"
    (folder / "a.mtx").write_text("%%MatrixMarket matrix coordinate real general\n" + entries)
    (folder / "y.csv").write_text("100.0,200.0\n")
    for matrix in ("a.npy", "a.mtx"):
        settings = ["--trans", "t", "--alpha", 0.5, "--beta", -1]
        assert report(*GBMV, matrix, "a.txt", "y.csv", *settings, "-o", "out.txt")["passed"]
        assert (folder / "out.txt").read_text() == "-98.0\n-191.0\n"


def test_a_sparse_matrix_is_never_made_dense(folder):
    size = 20_000  # Dense, it would pass the limit on elements.
    heading = f"%%MatrixMarket matrix coordinate real general\n{size} {size} {size}\n"
    (folder / "a.mtx").write_text(heading + "".join(f"{i} {i} 2\n" for i in range(1, size + 1)))
    np.save("x.npy", np.arange(size))
    assert report(*GBMV, "a.mtx", "x.npy", "-o", "y.npy")["passed"]
    assert np.array_equal(np.load("y.npy"), 2 * np.arange(size))


def test_a_users_wrong_verilog_fails_and_nothing_is_overwritten(folder):
    (folder / "mine.v").write_text(sspu.core("sub", n=32, name="mine").verilog())
    (folder / "y.txt").write_text("kept")
    outcome = sspu_cli(
        "run", *ADD, "a.txt", "b.txt", "--rtl", "mine.v", "--name", "mine", "-o", "y.txt"
    )
    assert outcome.status == 1
    assert "3 mismatches" in outcome.out
    assert "element 1: input a = 2, b = 20; expected 22, actual -18" in outcome.out
    assert (folder / "y.txt").read_text() == "kept"


def test_verilator_agrees():
    words = ["sub", "--n", 12, "--lanes", 4, "--container", 16, "a.txt", "b.txt"]
    assert report(*words, "--sim", "verilator") == {**report(*words), "sim": "verilator"}


def test_a_model_that_breaks_the_promise_fails_though_the_rtl_agrees(monkeypatch):
    monkeypatch.setattr(AddSub, "error", lambda self, job, output: np.ones(output.shape))
    found = report(*ADD, "a.txt", "b.txt", status=1)
    assert (found["passed"], found["mismatches"], found["max_error_lsb"]) == (False, 0, 1)


def test_a_hang_is_a_failed_check_in_json_too(monkeypatch):
    monkeypatch.setattr(Simulator, "send", lambda self, packet: None)
    assert "hung" in report(*ADD, "a.txt", "b.txt", status=1)["failure"]


def test_running_out_of_memory_gets_one_line(monkeypatch):
    monkeypatch.setattr(Simulator, "send", lambda self, packet: np.empty(1 << 60, np.uint8))
    sspu_cli("run", *ADD, "a.txt", "b.txt").assert_refused("out of memory")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([*ADD, "a.txt"], "takes the operands a, b"),
        ([*ADD, "a.txt", "a.txt", "a.txt"], "it got 3 files"),
        ([*GELU, "missing.npy"], "missing.npy: No such file"),
        ([*GELU, "."], "Is a directory"),
        ([*GELU, "empty.csv"], "empty.csv: holds no numbers"),
        ([*GELU, "a.txt", "--dim", 1], "gelu has no option --dim"),
        ([*GELU, "a.txt", "--shape", "2,2"], "3 elements do not make --shape 2,2"),
        ([*GELU, "a.txt", "--shape", "0,-1"], "--shape takes sizes"),
        ([*GELU, "a.txt", "-o", "y.xlsx"], "must end in one of"),
        ([*GELU, "a.txt", "-o", "a.txt"], "also an input"),
        ([*GELU, "a.txt", "-o", "b.txt", "--plot", "y.gif"], "a plot's name must end in"),
        ([*GELU, "a.txt", "-o", "b.txt", "--plot", "a.txt/y.png"], "is a file, not a folder"),
        (["sum", "--dtype", "fp32", "flat.hex"], "give --shape"),
        (["device", "a.txt"], "sspu.Device"),
    ],
)
def test_refusals_change_no_file(folder, words, cause):
    (folder / "empty.csv").write_text("# nothing\n")
    (folder / "flat.hex").write_text("0 0\n")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    sspu_cli("run", *words).assert_refused(cause)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_only_a_function_of_one_input_is_drawn_against_that_input():
    codes = np.array([[512, -512, 512], [0, 0, 1024]])
    for spec, label, x in [
        (design("gelu", n=16, b=12).spec, "input (signed 16/12)", [-0.125, 0, 0.125, 0.25]),
        (design("softmax", n=16, b=9, d=5, mask=True).spec, "element", [0, 1, 2, 3, 4, 5]),
    ]:
        job = spec.job(codes)
        found = plot.abscissa(spec, job, spec.model(job))
        assert (found[0], found[1].tolist()) == (label, x)


def test_a_thinned_plot_keeps_its_extremes():
    y = np.zeros(1_000_003)
    y[[5, 777_777, -1]] = np.nan, -9, 4
    x, kept = plot.thinned(np.arange(y.size), y)
    assert kept.size <= 40_000
    assert (x[kept.argmin()], x[kept.argmax()]) == (777_777, 1_000_002)


def test_masked_scores_need_the_mask(tmp_path):
    scores, out = tmp_path / "scores.txt", tmp_path / "out.txt"
    scores.write_text("-3 -3.5 -1e9 -1e9")
    words = ["run", "softmax", "--n", 8, "--b", 5, "--length", 4, scores, "-o", out]
    refused = sspu_cli(*words)
    assert refused.status == 2 and "--mask" in refused.err and not out.exists()
    assert sspu_cli(*words, "--mask").status == 0
    assert np.loadtxt(out) == pytest.approx([0.62, 0.38, 0, 0], abs=0.01)


def test_saturated_results_are_counted(tmp_path):
    (tmp_path / "x.txt").write_text("0 1 2.0625 3 7")
    words = ["run", "exp", "--n", 8, "--b", 4, "--out-format", "8/4", tmp_path / "x.txt"]
    assert "2 results saturated (40%)" in sspu_cli(*words).out
    assert json.loads(sspu_cli(*words, "--json").out)["saturated"] == 2
