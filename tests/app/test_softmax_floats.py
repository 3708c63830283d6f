"""The commands, on a softmax of floats."""

import pytest
from amaranth import Fragment

import sspu
from support import sspu_cli

CORE = ("softmax", "--in-format", "bf16", "--length", 1024)
SCORES = "1.5,2.25,-inf,0\n-1e9,3,3,-0.0\nnan,1,2,3\n-inf,-inf,-inf,-inf\n"
RESULTS = """\
0.298828125,0.6328125,0.0,0.06689453125
0.0,0.48828125,0.48828125,0.0242919921875
nan,nan,nan,nan
0.0,0.0,0.0,0.0
"""


@pytest.fixture
def scores(tmp_path):
    (tmp_path / "x.csv").write_text(SCORES)
    return tmp_path / "x.csv"


def test_run_takes_masked_scores_and_nan(scores, tmp_path):
    outcome = sspu_cli("run", *CORE, scores, "-o", tmp_path / "y.csv")
    assert outcome.status == 0 and "smallest row sum 0.998" in outcome.out, outcome
    assert (tmp_path / "y.csv").read_text() == RESULTS


@pytest.mark.parametrize(
    ("right", "theirs", "status"),
    [
        ("0.6328125", "0.63671875", 0),  # The other neighbour of the true 0.63381.
        ("0.6328125", "0.62890625", 1),
        ("nan,nan,nan,nan", "nan,0,0,1", 1),
        ("0.0,0.0,0.0,0.0", "nan,nan,nan,nan", 1),
    ],
)
def test_within_grades_other_results_in_ulp(scores, tmp_path, right, theirs, status):
    (tmp_path / "y.csv").write_text(RESULTS.replace(right, theirs))
    outcome = sspu_cli("compare", *CORE, scores, "--actual", tmp_path / "y.csv", "--within", 1)
    assert outcome.status == status, outcome


def test_the_data_sheet_says_what_the_buffers_cost(tmp_path):
    assert sspu_cli("generate", *CORE, "--name", "top", "-o", tmp_path).status == 0
    sheet = (tmp_path / "top.md").read_text()
    assert "| The inputs | 1,024 | 18 | 18.0 | 1 |" in sheet
    assert "| The exponentials | 2,048 | 23 | 46.0 | 3 |" in sheet


def test_narrow_lanes_spend_block_ram_to_save_registers():
    engine = sspu.core("softmax", in_format="bf16", length=2048, lanes=4).component()
    Fragment.get(engine, None)
    assert engine.buffers[1].words == 1024


def test_fp8_is_refused_with_the_formats_that_serve(tmp_path):
    outcome = sspu_cli("generate", *CORE, "--out-format", "fp8_e4m3", "-o", tmp_path)
    outcome.assert_refused("fp8_e4m3", "fp16, bf16, fp32")
