"""What the families' functional cover points share."""

from numpy.typing import ArrayLike

from sspu_golden.formats import Array, Float

Points = dict[str, ArrayLike]
"""Each point with a flag, or an array of flags, for where the job reaches it."""


def float_classes(fmt: Float, values: Array) -> dict[str, Array]:
    bits, sign = fmt.to_bits(values), 1 << (fmt.bits - 1)
    magnitude, infinity = bits & (sign - 1), sign - (1 << fmt.mantissa)
    return {
        "−0": bits == sign,
        "subnormal": (magnitude > 0) & (magnitude < 1 << fmt.mantissa),
        "infinite": magnitude == infinity,
        "NaN": magnitude > infinity,
    }
