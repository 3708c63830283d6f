"""IEEE 754 add and multiply: rounded to nearest even, with subnormals and one NaN."""

import numpy as np

from .formats import FLOATS, Array, Float
from .options import DTYPE, LANES, lane_count, one_of
from .spec import Elementwise, Job, Plan

OPERATIONS = {"fadd": np.add, "fmul": np.multiply}


def canonical(fmt: Float, values: Array) -> Array:
    """`values` with every NaN replaced by the positive quiet one."""
    patterns = fmt.to_bits(values)
    infinity = ((1 << fmt.exponent) - 1) << fmt.mantissa
    is_nan = patterns & ((1 << (fmt.bits - 1)) - 1) > infinity
    return np.where(is_nan, patterns.dtype.type(fmt.quiet_nan), patterns).view(fmt.dtype)


def ulp_error(fmt: Float, output: Array, exact: Array) -> Array:
    """`output` less the float64 `exact`, in units of the last place that `fmt` has at `exact`.

    Infinity counts as the number after the largest, and so does any `exact` beyond that. Two
    NaNs agree; a NaN on one side only is an infinite error.
    """
    beyond = 2.0 ** (fmt.bias + 1)
    with np.errstate(all="ignore"):
        actual = np.clip(output.astype(np.float64), -beyond, beyond)
        wanted = np.clip(np.asarray(exact, np.float64), -beyond, beyond)
        binade = (wanted.view(np.uint64) & np.uint64(0x7FF << 52)).view(np.float64)
        ulp = np.clip(binade, 2.0 ** (1 - fmt.bias), beyond / 2) * 2.0**-fmt.mantissa
        error = np.asarray((actual - wanted) / ulp)
    undefined = np.isnan(error)
    if undefined.any():
        error[undefined] = np.inf
        error[np.isnan(actual) & np.isnan(wanted)] = 0
    return error


class FloatArithmetic(Elementwise[Plan]):
    """The exact sum or product, rounded once."""

    FAMILY = "floating"
    OPTIONS = (DTYPE, LANES)
    ERROR_BOUND = float(np.nextafter(0.5, 1))
    """A tie is exactly half a unit away."""

    result: Float

    def __init__(self, kind: str, *, dtype: str = "fp32", lanes: int = 1) -> None:
        self.kind = one_of("kind", kind, OPERATIONS)
        self.dtype, self.lanes = one_of("dtype", dtype, FLOATS), lane_count(lanes)
        fmt = FLOATS[self.dtype]
        self.connect({"a": fmt, "b": fmt}, fmt)

    @property
    def summary(self) -> str:
        operation = "addition" if self.kind == "fadd" else "multiplication"
        return f"IEEE 754 {self.dtype} {operation}, rounded to nearest even, with subnormals."

    def make_plan(self) -> Plan:
        return Plan()

    def model(self, job: Job) -> Array:
        # The short formats compute in fp32 and round again. That equals rounding once, because
        # fp32 has more than twice their precision.
        with np.errstate(all="ignore"):
            return canonical(self.result, np.asarray(OPERATIONS[self.kind](*job.operands)))

    def error(self, job: Job, output: Array) -> Array:
        # Doubles hold every product exactly, and every sum to within 2**-29 of a unit.
        with np.errstate(all="ignore"):
            exact = OPERATIONS[self.kind](*(x.astype(np.float64) for x in job.operands))
        return ulp_error(self.result, output, exact)
