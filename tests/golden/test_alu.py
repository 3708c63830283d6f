import itertools

import numpy as np
import pytest

import sspu
from sspu_golden.formats import Fixed
from sspu_verif.testplan.stimulus import corner_codes
from support import design

DEFINITIONS = {"add": int.__add__, "sub": int.__sub__, "mul": int.__mul__}


def widths(kind):
    if kind == "mul":
        return [{"n": n, "k": k} for n in range(2, 17) for k in range(n, 2 * n + 1)]
    return [{"n": n} for n in range(2, 33)]


@pytest.mark.parametrize("kind", DEFINITIONS)
def test_the_model_is_the_clamped_exact_result_at_every_width(kind):
    for options in widths(kind):
        top = 2 ** (options.get("k", options["n"]) - 1)
        corners = corner_codes(Fixed(options["n"])).tolist()
        a, b = zip(*itertools.product(corners, corners[:3] + corners[2::5]), strict=True)
        exact = map(DEFINITIONS[kind], a, b)
        expected = [min(max(value, -top), top - 1) for value in exact]
        assert sspu.core(kind, **options).model(a, b).tolist() == expected, options


def test_narrow_input_arrays_do_not_wrap():
    a = np.array([-128, 127], np.int8)
    assert sspu.core("mul", n=8).model(a, a).tolist() == [16384, 16129]
    assert sspu.core("add", n=8).model(a, a).tolist() == [-128, 127]


def test_the_model_leaves_a_large_job_as_it_was():
    spec, ones = design("add", n=16).spec, np.ones(40_000, np.int16)
    job = spec.job(ones, ones)
    assert spec.model(job).tolist() == spec.model(job).tolist() == [2] * ones.size
    assert not any(operand.flags.writeable for operand in job.operands)
