"""The widths of a softmax for every n/b input, and the error budget that they come from.

    distance    u = max(x) - x                      exact, cut to `distance_fraction` bits
    exponent    k + f = u * log2(e)                 f is cut to the input of `power`
    term        t = power(f) >> k                   about e**-u, cut to `term_fraction` bits
    total       s = sum(t) = 2**j * (1 + g)         exact; g is cut to the input of `reciprocal`
    scale       r = reciprocal(g) >> j              about 1 / s
    result      round(t * r)                        t and r are cut to `factor_bits` bits

Neither factor exceeds 1, so both are plain fractions, and only the sum needs more bits as rows
grow. The widths depend on the result's precision and on d, never on the input format.
"""

from fractions import Fraction
from functools import cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

import mpmath
import msgspec

from sspu_golden.polynomial import EXP2, RECIPROCAL, Curve, Polynomial, cached_plan, fit
from sspu_golden.spec import Plan
from sspu_golden.target import ECP5, Target

MAX_D = 13
MIN_PRECISION, MAX_PRECISION = 3, 32
MAX_TOTAL_BITS = 63
MAX_LOG2E_BITS = 40
CORRECTION_BITS = 4

with mpmath.workprec(160):
    LOG2E = Fraction(int(mpmath.ldexp(1 / mpmath.log(2), 128)), 1 << 128)


def _unit(fraction_bits: int) -> Fraction:
    return Fraction(1, 1 << fraction_bits)


def require_rising(*rows: tuple[int, ...]) -> None:
    if any(list(widths) != sorted(widths) for widths in rows):
        raise ValueError("the widths of the softmax plan do not fit together")


class FractionPlan(Plan, frozen=True):
    """From the terms on: rows of up to 2**d elements, and results of `precision` bits."""

    precision: int
    d: int
    mantissa_bits: int
    """Fraction bits in the result of a polynomial."""
    reciprocal: Polynomial
    term_fraction: int
    factor_bits: int
    correction_bits: int
    """The leading bits of each factor that make up for the cutting of the other."""

    def __post_init__(self) -> None:
        require_rising(
            (MIN_PRECISION, self.precision, MAX_PRECISION),
            (1, self.d, MAX_D),
            (self.precision + 1, self.factor_bits, self.mantissa_bits),
            (self.factor_bits, self.term_fraction, MAX_TOTAL_BITS - self.d),
            (0, self.correction_bits, self.factor_bits - 1, MAX_PRECISION + 2),
            (self.reciprocal.input_bits, self.term_fraction),
        )

    @property
    def shortfall(self) -> int:
        """What the largest term lacks of 1. A total starts from this, so it is at least 1."""
        raise NotImplementedError


class SoftmaxPlan(FractionPlan, frozen=True):
    """The plain plan, which serves any input format, to at most `precision` bits."""

    KIND = "general"

    distance_fraction: int
    log2e: int
    log2e_fraction: int
    power: Polynomial

    def __post_init__(self) -> None:
        super().__post_init__()
        require_rising(
            (self.mantissa_bits, self.term_fraction),
            (1, self.correction_bits),
            (self.power.input_bits, self.distance_fraction, MAX_PRECISION + 6),
            (1, self.log2e_fraction, MAX_LOG2E_BITS - 1),
        )
        if self.log2e >> self.log2e_fraction != 1:
            raise ValueError("the softmax plan's log2e is not between 1 and 2")

    @property
    def shortfall(self) -> int:
        return 1 << (self.term_fraction - self.mantissa_bits)

    @property
    def far_bits(self) -> int:
        """From a distance of 2 to this power on, the shift leaves nothing of a term."""
        return ((self.term_fraction << self.log2e_fraction) // self.log2e).bit_length()

    def error_budget(self) -> dict[str, Fraction]:
        """Each cause's bound, in LSB of a result with `precision` bits. They add up to under 1.

        If the terms' relative errors span a range w, a result y moves by at most w * y * (1 - y),
        which is at most w / 4. An error in the total or a factor moves it by no more than itself.
        """
        ln2 = 1 / LOG2E
        # A mantissa can be as small as 1/2, which doubles its error relative to it.
        power = 2 * Fraction(self.power.error) * _unit(self.mantissa_bits)
        # A wrong log2(e) is a change of temperature. That moves y by at most y times the row's
        # entropy, which is under 0.43 + ln(length) / 4, for each unit of relative error.
        temperature = abs(self.log2e * _unit(self.log2e_fraction) - LOG2E)
        temperature /= min(LOG2E, self.log2e * _unit(self.log2e_fraction))
        half_step = _unit(self.factor_bits + 1)
        causes = {
            "distance cut": _unit(self.distance_fraction) * (1 + temperature) / 4,
            "log2(e) rounded": temperature * (Fraction(43, 100) + self.d * ln2 / 4),
            "exponent cut": _unit(self.power.input_bits) * ln2 / 4,
            "power": 2 * power / (1 - power) / 4,
            "terms cut": (1 << self.d) * _unit(self.term_fraction),
            "total cut": _unit(self.reciprocal.input_bits + 1),
            "reciprocal": Fraction(self.reciprocal.error) * _unit(self.mantissa_bits),
            "factors cut": 2 * half_step,
            "correction cut": half_step * (2 * _unit(self.correction_bits) + half_step),
            "rounding": _unit(self.precision + 1),
        }
        return {cause: bound * (1 << self.precision) for cause, bound in causes.items()}


class _Shares(NamedTuple):
    """One way to share out the budget. Widths are in bits beyond the result's precision."""

    factor_bits: int
    total_bits: int
    reciprocal_error: float


_SHARES = (_Shares(2, 5, 1.98), _Shares(4, 2, 3.9))
"""Narrow factors, or else a rough reciprocal, which suits a multiplier block with bits to spare."""


@cache
def fitted(
    name: str, curve: Curve, input_bits: int, error: float, target: Target, *, no_bram: bool = False
) -> Polynomial:
    return cached_plan(
        Polynomial,
        f"softmax {name} {input_bits} {curve.scale} {error} {target.name} {no_bram}",
        lambda: fit([curve], input_bits=input_bits, error=error, target=target, no_bram=no_bram),
        sources=[Path(__file__).parent],
    )


def _plan(precision: int, d: int, shares: _Shares, target: Target) -> SoftmaxPlan:
    mantissa_bits, kept = precision + 5, precision + shares.total_bits
    one = 2.0**mantissa_bits
    power = Curve(EXP2, start=0.0, step=-2 / one, scale=one)
    # The total is cut, so an input stands for the middle of its step.
    reciprocal = Curve(RECIPROCAL, start=1 + 2.0 ** -(kept + 1), step=2.0**-kept, scale=one)
    plan = SoftmaxPlan(
        precision=precision,
        d=d,
        distance_fraction=precision + 6,
        log2e=3,
        log2e_fraction=1,
        mantissa_bits=mantissa_bits,
        power=fitted("power", power, mantissa_bits - 1, 1.98, target),
        # Where the four queues all take block RAM, only the first table gets any.
        reciprocal=fitted(
            "reciprocal",
            reciprocal,
            kept,
            shares.reciprocal_error,
            target,
            no_bram=not target.lut_ram,
        ),
        term_fraction=precision + d + 5,
        factor_bits=precision + shares.factor_bits,
        correction_bits=CORRECTION_BITS,
    )
    # The constant gets what the rest have left of the budget, in the fewest bits.
    candidates = (
        msgspec.structs.replace(plan, log2e=round(LOG2E * (1 << bits)), log2e_fraction=bits)
        for bits in count(1)
    )
    return next(plan for plan in candidates if sum(plan.error_budget().values()) < 1)


@cache
def softmax_plan(*, out_bits: int, d: int, target: Target = ECP5) -> SoftmaxPlan:
    precision = max(out_bits, MIN_PRECISION)
    narrow, rough = _SHARES
    fits = precision + rough.factor_bits <= min(target.dsp_bits) - (not target.unsigned_dsp)
    return _plan(precision, d, rough if fits else narrow, target)
