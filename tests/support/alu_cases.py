"""Seeded formats for the ALU, and its results by definition, in fractions."""

from fractions import Fraction

import numpy as np

from sspu_golden.formats import Float
from sspu_golden.spec.catalogue import make_spec
from sspu_verif.testplan.stimulus import Stimulus

EXTREMES = [
    ("add", "32/-32,32/64", "32/0"),
    ("sub", "32/64,u32/-32", "32/-32"),
    ("sub", "32/-32,32/-30", "32/64"),
    ("add", "8/1,32/64", "8/0"),
    ("add", "8/64", "8/-32"),
    ("mul", "u32/32", "u32/32"),
    ("mul", "32/-32", "2/64"),
    ("mul", "int32:1e100:5", "int32:1e-100"),
    ("mul", "uint32:3e-6:7,int32:0.1:-2147483648", "uint32:1000:9"),
    ("sub", "int32:3e50,int32:6e50", "int8:1e-50:3"),
    ("sub", "int32:1.0000000001,int32:1", "int16:1e-9"),
    ("add", "int8:1e100,int8:1e-100", "int8:1.7e-100"),
    ("add", "uint8:0.3:7,int8:1e-100", "uint8:0.7:255"),
    ("convert", "int32:3e-6", "int8:0.047:-3"),
    ("convert", "uint8:1/256", "int8:1/128:-127"),
]


def random_format(rng, *, binary, near=None):
    """`near` is the exponent that the step should have, roughly."""
    bits, unsigned = int(rng.choice([2, 3, 5, 8, 8, 12, 16, 24, 31, 32])), "u" * rng.integers(2)
    exponent = int(rng.integers(-64, 33) if near is None else near + rng.integers(-bits, 4))
    if rng.random() < 0.4:
        return f"{unsigned}{bits}/{np.clip(-exponent, -32, 64)}"
    low = 0 if unsigned else -(1 << bits - 1)
    zero = rng.choice([0, low, low + (1 << bits) - 1, rng.integers(low, low + (1 << bits))])
    return f"{unsigned}int{bits}:{2.0**exponent * (1 if binary else rng.uniform(1, 2))!r}:{zero}"


def random_spec(seed):
    rng = np.random.default_rng(seed)
    kind = ("add", "sub", "mul", "convert")[seed % 4]
    like = {"binary": bool(rng.integers(2)), "near": None if rng.random() < 0.3 else 0}
    inputs = [random_format(rng, **like) for _ in range(1 if kind == "convert" else 2)]
    return make_spec(kind, in_format=",".join(inputs), out_format=random_format(rng, **like))


def random_float_spec(seed):
    rng = np.random.default_rng(seed)
    near = [None, 0, -20, -125, 120, 10, -300, 300][seed // 6 % 8]
    ends = [("fp16", "bf16", "fp32")[seed % 3], random_format(rng, binary=True, near=near)]
    return make_spec("convert", in_format=ends[seed % 2], out_format=ends[1 - seed % 2])


def corner_operands(spec, most=None):
    jobs = Stimulus(spec, np.random.default_rng(0)).corner_jobs()
    columns = zip(*(job.operands for job in jobs), strict=True)
    operands = [np.concatenate([array.reshape(-1) for array in column]) for column in columns]
    chosen = np.random.default_rng(0).permutation(len(operands[0]))[:most]
    return [array[chosen] for array in operands]


def true_steps(spec, *elements):
    """The clamped result of finite elements, in steps from the zero point of a fixed result."""
    a, *b = (
        Fraction(float(x)) if isinstance(fmt, Float) else fmt.step * (int(x) - fmt.zero)
        for fmt, x in zip(spec.operands.values(), elements, strict=True)
    )
    operation = {"add": a.__add__, "sub": a.__sub__, "mul": a.__mul__, "convert": a.__pos__}
    out = spec.result
    return min(max(operation[spec.kind](*b) / out.step, out.min - out.zero), out.max - out.zero)
