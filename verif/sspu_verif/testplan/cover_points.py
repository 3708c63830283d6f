"""What the families' functional cover points share."""

from numpy.typing import ArrayLike

from sspu_golden.formats import Array, Float

Points = dict[str, ArrayLike]
"""Each point with a flag, or an array of flags, for where the job reaches it."""


def float_classes(fmt: Float, values: Array) -> dict[str, Array]:
    bits, sign = fmt.to_bits(values), 1 << (fmt.bits - 1)
    magnitude = bits & (sign - 1)
    return {
        "−0": bits == sign,
        "subnormal": (magnitude > 0) & (magnitude < 1 << fmt.mantissa),
        **({"infinite": magnitude == fmt.last_ordered} if fmt.has_infinity else {}),
        "NaN": magnitude > fmt.last_ordered,
    }


def operand_classes(fmt: Float, x: Array) -> Points:
    return {f"x is {kind}": flags for kind, flags in float_classes(fmt, x).items()}


def result_classes(fmt: Float, results: Array, possible: Array) -> Points:
    """For each class that some of the `possible` results have."""
    occurs = float_classes(fmt, possible)
    classes = float_classes(fmt, results).items()
    return {f"the result is {kind}": flags for kind, flags in classes if occurs[kind].any()}
