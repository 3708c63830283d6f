"""`rescale` through its manifest and through `calibrate`."""

import numpy as np
import pytest

import sspu
from sspu_golden.errors import InputError

SCALE, BIAS = np.array([0.004, 0.0011, 0.007]), np.array([-9000, 35, 4000])


def test_a_manifest_gives_the_same_core(tmp_path):
    formats = {"in_format": "32/0", "out_format": "int8:0.5:-3"}
    core = sspu.core("rescale", scale=SCALE, bias=BIAS, clamp=(-3, 90), **formats)
    (tmp_path / "core.json").write_text(core.manifest())
    assert sspu.load(tmp_path / "core.json")._spec == core._spec


def test_calibrate_chooses_a_result_that_holds_every_channel():
    codes = np.random.default_rng(0).integers(-20_000, 20_000, (500, 3))
    core = sspu.calibrate("rescale", codes, 12, in_format="32/0", scale=SCALE, bias=BIAS)
    result = core._spec.result
    assert np.abs(result.values(core.model(codes)) - (codes + BIAS) * SCALE).max() < 0.2


@pytest.mark.parametrize("option", [{"bias": BIAS}, {"clamp": (0, 9)}])
def test_calibrate_does_not_change_what_codes_mean(option):
    with pytest.raises(InputError, match="so give that format too"):
        sspu.calibrate("rescale", np.ones((4, 3)), 8, **option)
