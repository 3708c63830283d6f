"""A fitted plan as real polynomials, with bounds on its truncation error.

A step makes `coefficient + floor(total * T / 2**shift)`, where T is the offset t cut to fewer
bits. Against real arithmetic it passes on the error in `total`, scaled; it loses the cut bits of t,
times that total; and its floor loses from 0 to 1. The last floor and the dropping of the guard bits
are a single floor. All of this belongs inside `ball_arithmetic`.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache

from flint import arb, arb_mat, arb_poly

from ..expression.exact import HALF, ZERO, Ball
from .plan import Polynomial


def real_rows(plan: Polynomial) -> Iterator[tuple[int, int, arb_poly, Ball]]:
    """Each row's first and last input, a polynomial in that, and how far results are from it."""
    t, lsb = arb_poly([0, 1]), 1 << plan.guard_bits
    segments = zip(*(ends.tolist() for ends in plan.segments), strict=True)
    for (first, last), row in zip(segments, zip(*plan.coefficients, strict=True), strict=True):
        size, real, slack = last - first + 1, arb_poly([row[0]]), ZERO
        if not plan.steps:
            real = arb_poly([row[0] // lsb * lsb])
        for place, step in enumerate(plan.steps, 1):
            gain = arb(1 << (step.offset_bits - 1)) / (1 << step.shift)
            cut = 2 * max(arb(1) / (1 << step.offset_bits) - arb(1) / size, ZERO)
            floor = lsb * HALF if place == len(plan.steps) else HALF
            slack = gain * (slack + cut * sum(map(abs, real.coeffs()), ZERO)) + floor
            real = real * t * gain + (row[place] - floor)
        half = size * HALF
        yield (
            first,
            last,
            real(arb_poly([-first / half - 1, 1 / half])) * (arb(1) / lsb),
            slack / lsb,
        )


@cache
def _to_chebyshev(count: int) -> arb_mat:
    """t**k sums, over j, 2**(1 - k) * C(k, (k - j) / 2) * T_j(t), with T_0's share halved."""

    def share(j: int, k: int) -> float:
        return 0 if j > k or (k - j) % 2 else math.comb(k, (k - j) // 2) * (1 + (j > 0)) / (1 << k)

    return arb_mat([[share(j, k) for k in range(count)] for j in range(count)])


def spread(terms: Sequence[Ball], slack: Ball) -> tuple[float, float]:
    """Doubles that a polynomial lies between, give or take `slack`, for t from -1 to 1."""
    middle, *rest = (_to_chebyshev(len(terms)) * arb_mat(len(terms), 1, list(terms))).entries()
    swing = sum(map(abs, rest), slack)
    low, high = float((middle - swing).lower()), float((middle + swing).upper())
    if math.isnan(low) or math.isnan(high):
        return -math.inf, math.inf
    return math.nextafter(low, -math.inf), math.nextafter(high, math.inf)
