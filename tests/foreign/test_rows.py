"""Modules that take a whole row in a beat."""

import re
from pathlib import Path

import numpy as np
import pytest

from support import long, sspu_cli

MODULES = Path(__file__).with_name("modules")
CORE = "softmax --n 4 --b 0 --length 3 --lanes 3 --out-bits 8"
STYLES = {"row_softmax.v": ("x0,x1,x2", "y0,y1,y2"), "row_arrays.sv": ("x", "y")}
MORE = {"run": ["rows.npy", "--codes"], "sweep": ["--state", "state"], "verify": ["--quick"]}


def words(file, data=None):
    given, result = data or STYLES[file]
    roles = ["clock=clk", "in_valid=v", "out_valid=yv", f"in_data={given}", f"out_data={result}"]
    return [*CORE.split(), "--rtl", MODULES / file, *(f"--port={role}" for role in roles)]


@pytest.mark.parametrize("file", STYLES)
@pytest.mark.parametrize("command", [long("run"), "sweep", long("verify")])
def test_the_worst_error_is_that_of_three_equal_scores(command, file):
    np.save("rows.npy", [[1, 2, 7], [3, 3, 3], [-8, 5, 0]])
    outcome = sspu_cli(command, *words(file), *MORE[command], "--within", 170)
    assert outcome.status == 0 and "only whole rows are sent" in outcome.out, outcome
    worst = float(re.search(r"worst error ([\d.]+)", outcome.out)[1])
    assert round(worst, 2) == 169.67 and "shorter" not in outcome.out


@pytest.mark.long
def test_lanes_in_the_wrong_order_fail():
    given = words("row_softmax.v", ("x0,x1,x2", "y2,y1,y0"))
    assert sspu_cli("sweep", *given, *MORE["sweep"], "--within", 170).status == 1


def test_short_rows_and_short_lists_are_refused():
    np.save("rows.npy", [[1, 2], [3, 3]])
    sspu_cli("run", *words("row_softmax.v"), *MORE["run"]).assert_refused("only whole rows")
    short = words("row_softmax.v", ("x0,x1", "y0,y1,y2"))
    sspu_cli("sweep", *short).assert_refused("lists 2 ports, but --lanes is 3")
