"""`rescale` gives the bits of LiteRT's reference kernels and of TOSA's reference model."""

import json
import subprocess
import venv

import numpy as np
import pytest

import sspu
from sspu_verif.cores.rescale.stimulus import telling_codes
from support import ROOT

pytestmark = pytest.mark.integration

PACKAGES = ("ai-edge-litert==2.4.1", "tosa-tools==2026.11.0")
BELOW_ONE = 1 - 2**-24


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("requantisers")
    venv.create(folder, with_pip=True)
    install = [folder / "bin/python", "-m", "pip", "install", "-q", "--no-compile", *PACKAGES]
    subprocess.run(install, check=True)
    return folder / "bin/python"


@pytest.fixture
def assert_all_equal(python, tmp_path):
    def check(runner, trials):
        """A trial is a core, its input, and the same case in the runner's terms."""
        cases = json.dumps([(runner, case) for _, _, case in trials], default=np.ndarray.tolist)
        command = [python, "-P", ROOT / "tests/support/requantisers.py", tmp_path / "results.json"]
        subprocess.run(command, input=cases, text=True, check=True)
        results = json.loads((tmp_path / "results.json").read_text())
        for (core, codes, _), due in zip(trials, results, strict=True):
            np.testing.assert_array_equal(core.model(codes).ravel(), due, repr(core))

    return check


def end(dtype, scale, zero=0):
    return dtype, float(np.float32(scale)), zero


def core_for(operand, result, **options):
    in_format, out_format = ("{}:{!r}:{}".format(*each) for each in (operand, result))
    return sspu.core("rescale", in_format=in_format, out_format=out_format, **options)


def hard_factors(rng, least, most):
    """Powers of two, which make ties; their neighbours, the extreme multipliers; and others."""
    powers = 2.0 ** np.arange(least, most)
    others = 2 ** rng.uniform(least, most, 100)
    return np.r_[powers, powers * BELOW_ONE, powers / BELOW_ONE, powers * 0.75, others]


def test_litert_s_quantize_on_every_input(assert_all_equal):
    trials = []
    for scale in (0.5, 0.25, 2**-8, 2**-8 * BELOW_ONE, 0.0037, 0.41, 1.7, 300, 2**-32, 1e-11):
        for operand, result in [
            (end("int16", scale), end("int8", 1, -7)),
            (end("int8", scale, 5), end("uint8", 0.3, 128)),
            (end("int16", scale), end("int16", 0.9)),
        ]:
            limits = np.iinfo(operand[0])
            codes = np.arange(limits.min, limits.max + 1)
            case = {"codes": codes, "operand": operand, "result": result}
            trials.append((core_for(operand, result), codes, case))
    assert_all_equal("quantize", trials)


def test_litert_s_convolution_around_the_edges_of_results(assert_all_equal):
    rng, trials, codes = np.random.default_rng(0), [], np.arange(-128, 128)
    for operand, result, activation, clamp in [
        (end("int8", 1), end("int8", 1), "NONE", None),
        (end("int8", 0.02, -3), end("int8", 0.05, 11), "NONE", None),
        (end("int8", 0.5, 9), end("int8", 0.0625, -100), "RELU6", (-100, -4)),
        # With this input scale, some multipliers round up to 2**31.
        (end("int8", 1 + 2**-23), end("int8", 1, 4), "RELU", (4, 127)),
    ]:
        factors = np.r_[hard_factors(rng, -35, 8), 2.0 ** np.arange(-33, 3) * (1 - 2**-23)]
        scale = np.tile(factors * (result[1] / operand[1] if result[1] != 1 else 1), 4)
        scale = scale.astype(np.float32)
        steps = rng.integers(-130, 130, scale.size) >> rng.choice([0, 7], scale.size)
        edges = (steps + 0.5) / (operand[1] * scale.astype(float) / result[1])
        # Half lie where the first of the two roundings moves the edge.
        edges -= np.sign(edges) * rng.integers(0, 2, scale.size)
        bias = np.clip(edges, 300 - 2**31, 2**31 - 300).astype(np.int64)
        core = core_for(operand, result, scale=scale, bias=bias, clamp=clamp)
        case = {"codes": codes, "operand": operand, "result": result, "activation": activation}
        inputs = codes[:, None].repeat(scale.size, axis=1)
        trials.append((core, inputs, case | {"scale": scale, "bias": bias}))
    assert_all_equal("convolution", trials)


@pytest.mark.parametrize("rounding", ["double", "single"])
def test_tosa(assert_all_equal, rounding):
    rng, trials = np.random.default_rng(0), []
    for operand, result in [
        (end("int32", 1), end("int8", 1, -7)),
        (end("int32", 1), end("int16", 1)),
        (end("int32", 1), end("int32", 1)),
        (end("int16", 1), end("int8", 1, 127)),
        (end("int8", 1, -128), end("int32", 1)),
    ]:
        largest = 2.0 ** np.arange(-31, 20) * (1 - 2**-31)
        scale = np.r_[hard_factors(rng, -33, 20), largest]
        core = core_for(operand, result, scale=scale, rounding=rounding)
        plan, codes = core._spec.plan, telling_codes(core._spec, 400 * scale.size, rng)
        # Beyond this, TOSA's result is unpredictable.
        reach = (1 << np.array(plan.shifts) - 1) - 1
        codes = np.clip(codes.reshape(-1, scale.size), operand[2] - reach, operand[2] + reach)
        case = {"codes": codes, "operand": operand, "result": result, "rounding": rounding}
        trials.append(
            (core, codes, case | {"multipliers": plan.multipliers, "shifts": plan.shifts})
        )
    assert_all_equal("tosa", trials)
