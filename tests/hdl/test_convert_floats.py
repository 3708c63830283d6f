import itertools

import numpy as np
import pytest

from sspu_golden.formats import ALL_FLOATS
from sspu_verif.testplan import checks_for
from support import assert_rtl_matches, design, long
from support.conversions import SCALED_PAIRS, assert_equals_ml_dtypes, many_inputs

QUICK = [("fp32", "bf16"), ("bf16", "fp8_e4m3"), ("fp16", "int8:0.047:-3")]


def cases(pairs):
    return [pair if pair in QUICK else long(*pair) for pair in pairs]


def simulated(operand, result):
    """The inputs and the RTL's results, which equal the model's and reach every cover point."""
    core = design("convert", in_format=operand, out_format=result)
    spec, x = core.spec, many_inputs(core.spec)
    output = assert_rtl_matches(core, x, stalls=True).output
    points = checks_for(spec).cover_points(spec, spec.job(x), output)
    assert not [name for name, flags in points.items() if not np.any(flags)]
    return spec, x, output


@pytest.mark.parametrize(("operand", "result"), cases(itertools.product(ALL_FLOATS, repeat=2)))
def test_between_floats_the_rtl_equals_ml_dtypes(operand, result):
    assert_equals_ml_dtypes(*simulated(operand, result))


@pytest.mark.parametrize(("operand", "result"), cases(SCALED_PAIRS))
def test_beside_a_fixed_format_the_rtl_keeps_the_bound(operand, result):
    spec, x, output = simulated(operand, result)
    assert np.abs(spec.error(spec.job(x), output)).max() < spec.error_bound
