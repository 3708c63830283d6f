"""The model of `rescale` against its definition, and what it refuses."""

import re

import numpy as np
import pytest

import sspu
from sspu_golden.cores.rescale.plan import RescalePlan
from sspu_golden.errors import InputError
from sspu_golden.spec.catalogue import make_spec
from sspu_verif.cores.rescale.stimulus import telling_codes
from support.rescales import expected, random_options

FORMATS = {"in_format": "32/0", "out_format": "8/0"}


def test_random_cores_equal_the_definition_and_keep_their_bound():
    for seed in range(300):
        rng = np.random.default_rng(seed)
        spec = make_spec("rescale", **random_options(rng))
        job = spec.job(telling_codes(spec, 300, rng))
        results = spec.model(job)
        assert results.tolist() == expected(spec, *job.operands), spec
        assert np.abs(spec.error(job, results)).max() < spec.error_bound, spec


@pytest.mark.parametrize(
    ("factor", "multiplier", "shift"),
    [
        (1.0, 1 << 30, 30),
        (0.5 + 2**-32, (1 << 30) + 1, 31),
        (1 - 2**-33, 1 << 30, 30),
        (2**-32, 1 << 30, 62),
        (2**-32 * (1 - 2**-40), 1 << 30, 62),
        (2**-32 * 0.99, 0, 62),
    ],
)
def test_multipliers(factor, multiplier, shift):
    assert RescalePlan.nearest(np.array([factor])) == RescalePlan((multiplier,), (shift,))


@pytest.mark.parametrize(
    ("rounding", "due"), [("double", [-2, -1, -1, 0, 1, 1, 2]), ("single", [-1, -1, 0, 0, 0, 1, 1])]
)
def test_the_roundings_differ_at_ties(rounding, due):
    core = sspu.core("rescale", scale=0.25, rounding=rounding, **FORMATS)
    assert core.model([-6, -3, -2, -1, 1, 2, 5]).tolist() == due


def test_nothing_wraps():
    top = 2**31 - 1
    core = sspu.core("rescale", scale=[2**-26, 1e300, 1e-300], bias=[top, 0, top], **FORMATS)
    assert core.model([[top, top, top], [-top, -1, 0]]).tolist() == [[64, 127, 0], [0, -128, 0]]


def test_true_values_have_the_bias_and_the_clamp():
    options = {"in_format": "16/1", "out_format": "8/2", "clamp": "0,24"}
    spec = make_spec("rescale", scale=[2, 3], bias=[1, -2], **options)
    assert spec.true_values(np.array([1.0, 2, 9, 0])).tolist() == [3, 3, 6, 0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scale": [1, 2, 3], "bias": [1, 2]}, "scale has 3 and bias has 2"),
        ({"scale": [1, np.nan]}, "scale[1] is NaN"),
        ({"bias": [np.inf]}, "is infinite"),
        ({"scale": [1, 0]}, "scale[1] is 0; every factor must be positive"),
        ({"scale": -0.5}, "must be positive"),
        ({"scale": []}, "scale has no values"),
        ({"bias": [0, 0.5]}, "bias[1] is 0.5; a bias is a whole number"),
        ({"bias": 2**31}, "must fit 32 signed bits"),
        ({"clamp": "5,4"}, "the lower first"),
        ({"clamp": (0, 128)}, "from -128 to 127"),
        ({"clamp": "6"}, "LOW,HIGH"),
        ({"clamp": (0, 1.5)}, "clamp"),
        ({"scale": [1, 2, 3], "lanes": 2}, "lanes must divide"),
        ({"in_format": "fp16"}, "in_format"),
        ({"out_format": None}, "needs the option out_format"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=re.escape(message)):
        sspu.core("rescale", **FORMATS | options)


def test_a_stored_plan_must_be_that_of_the_scales():
    with pytest.raises(ValueError, match="not those of its scales"):
        make_spec("rescale", **FORMATS).with_plan(RescalePlan((1 << 30,), (31,)))


def test_a_loadable_core_names_what_it_has_no_room_for():
    member = sspu.core("rescale", scale=[0.01, 0.02], **FORMATS)
    shared = sspu.share([member], loadable=True)
    for scale, cause in ([0.1] * 3, "it has 3 channels"), (1.0, "they must be below 1"):
        with pytest.raises(InputError, match=cause):
            shared.fit(sspu.core("rescale", scale=scale, **FORMATS))
