"""A VexRiscv in a LiteX SoC runs the freestanding C against the device's Verilog."""

import sys

import numpy as np
import pytest

import sspu
from sspu_golden.cores.gbmv import Gbmv
from support import EXAMPLES
from support.netlib import sgbmv
from support.sdk import run


@pytest.mark.integration
def test_the_firmware_gets_the_right_bits(tmp_path):
    *lines, last = run(sys.executable, EXAMPLES / "litex_soc/soc.py", tmp_path).splitlines()
    printed = dict(line.split(": ", 1) for line in lines)
    assert last.startswith("exit 0 ") and printed["tanh"] == "this device has no tanh"

    x = np.arange(300) % 256 - 128
    gelu = sspu.Device("golden", core=sspu.load(tmp_path / "accel.json")).gelu(x, n=8, b=4)
    assert printed["gelu"] == gelu.astype("i1").tobytes().hex()
    assert printed["add"] == np.clip(x + gelu, -128, 127)[:-1].astype("i1").tobytes().hex()

    band = (0x3F800000 | np.arange(480, dtype="u4") * np.uint32(2654435761) >> 9).view("f4")
    y, call = np.zeros(40, "f4"), {"m": 40, "n": 40, "kl": 5, "ku": 6, "alpha": 0.3, "beta": -1.7}
    for trans, name in (("N", "sgbmv"), ("T", "sgbmv transposed")):
        y = sgbmv(Gbmv().job(band, band, y, trans=trans, incx=-2, **call))
        assert printed[name] == y.tobytes().hex()
