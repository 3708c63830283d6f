"""The device's example programs, on both backends."""

import runpy
import sys

import pytest

from support import EXAMPLES

LINES = {
    "device_arrays.py": [
        "32/26: the least GeLU is -0.169971",
        "softmax: [[0.09, 0.245, 0.665], [0.333, 0.333, 0.333]]",
        "gbmv: [-2.0, -2.0, -2.0, 23.0]",
        "row sums: [3, 12]",
    ],
    "device_vendor_calls.py": [
        "IntAddSat: 0 (3, 32767, -32768)",
        f"SloppySoftmax: 0 {[64] * 8}",
        "SloppySigmoid: -12 20000 elements exceed a page of 15872",
    ],
}


@pytest.mark.parametrize("arguments", [[], ["golden"]])
@pytest.mark.parametrize("program", LINES)
def test_example(program, arguments, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [program, *arguments])
    runpy.run_path(str(EXAMPLES / program))
    printed = capsys.readouterr().out.splitlines()
    assert printed[-len(LINES[program]) :] == LINES[program]
