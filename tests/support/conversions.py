"""Formats, inputs and the reference for conversions with floats."""

import ml_dtypes
import numpy as np

from sspu_verif.testplan import checks_for

SCALED_PAIRS = [
    ("fp16", "int8:0.047:-3"),
    ("bf16", "uint16:3e-40:9"),
    ("fp32", "int32:3e-6"),
    ("fp32", "int4:1e100"),
    ("fp16", "int12:1e-100"),
    ("fp16", "int8:3e-10"),
    ("fp8_e4m3", "uint8:1.7:128"),
    ("fp8_e5m2", "int16:0.3"),
    ("fp8_e4m3", "12/2"),
    ("int8:0.047:-3", "bf16"),
    ("uint32:3e-6:5", "fp32"),
    ("int16:2.9", "fp16"),
    ("int16:1e-9", "fp16"),
    ("int8:1e100", "bf16"),
    ("int8:1e-100", "fp32"),
    ("int12:0.3", "fp8_e4m3"),
    ("int16:7", "fp8_e5m2"),
    ("16/5", "fp8_e4m3"),
]


def many_inputs(spec):
    """Every input of up to 16 bits, and otherwise those that the test plan aims."""
    if spec.operand.bits <= 16:
        return spec.operand.from_bits(np.arange(1 << spec.operand.bits))
    checks = checks_for(spec)
    jobs = *checks.corner_jobs(spec), *checks.thorough_jobs(spec, np.random.default_rng(0))
    return np.concatenate([job.operands[0] for job in jobs])


def assert_equals_ml_dtypes(spec, x, output):
    fmt = spec.result
    with np.errstate(all="ignore"):
        exact = x.astype(np.float32)
        if fmt.bits == 8:
            largest = float(ml_dtypes.finfo(fmt.dtype).max)
            exact = exact.clip(-largest, largest)
        due = np.where(np.isnan(exact), np.float32("nan"), exact).astype(fmt.dtype)
    np.testing.assert_array_equal(fmt.to_bits(output), fmt.to_bits(due))
