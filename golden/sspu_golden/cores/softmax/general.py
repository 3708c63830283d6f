"""The softmax plan for every n/b input, and the error budget that its widths come from.

    distance    u = max(x) - x                      exact, cut to `distance_fraction` bits
    exponent    k + f = u * log2(e)                 f is cut to the input of `power`
    term        t = power(f) >> k                   about e**-u, cut to `term_fraction` bits

The rest is in `fraction`. The widths depend on the result's precision and on d, never on the
input format, so the device can take its formats at run time.
"""

from fractions import Fraction
from functools import cache
from itertools import count
from typing import NamedTuple

import msgspec
import numpy as np

from sspu_golden.formats import Array
from sspu_golden.polynomial import EXP2, RECIPROCAL, Curve, Polynomial, evaluate
from sspu_golden.target import ECP5, Target

from .fraction import CORRECTION_BITS, MAX_D, MAX_PRECISION, MIN_PRECISION, FractionPlan
from .plan import fitted, require_rising, shifted_product
from .requirements import LOG2E, Requirements, weight

MAX_LOG2E_BITS = 40
_FAR = 63  # e**-63 is below the last bit of any plan's terms.


class GeneralPlan(FractionPlan, frozen=True):
    """Serves any n/b input format, to at most `precision` bits."""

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

    @staticmethod
    def can_serve(requirements: Requirements) -> bool:
        """Whether some plan of this kind does."""
        is_default = requirements.scale == requirements.max_error == 1
        return requirements.gives_fractions and requirements.length_bits <= MAX_D and is_default

    def serves(self, requirements: Requirements) -> bool:
        return (
            self.can_serve(requirements)
            and self.d >= requirements.length_bits
            and self.precision >= requirements.result.bits
        )

    def terms_at(self, distances: Array, b: int) -> Array:
        near = np.minimum(distances, _FAR << b)
        gained = self.distance_fraction - b
        aligned = near << gained if gained >= 0 else near >> -gained
        kept = self.power.input_bits
        surplus = self.distance_fraction + self.log2e_fraction - kept
        exponents = shifted_product(aligned, self.log2e, surplus)

        # The largest input takes the largest mantissa, whatever ripple the polynomial has.
        largest = (1 << self.mantissa_bits) - 1
        powers = evaluate(self.power, exponents & ((1 << kept) - 1))
        mantissas = np.where(distances == 0, largest, np.minimum(powers, largest))
        whole = np.minimum(exponents >> kept, self.term_fraction)
        return np.asarray(mantissas << (self.term_fraction - self.mantissa_bits) >> whole)

    def error_budget(self) -> dict[str, Fraction]:
        """Each cause's bound, in LSB of a result with `precision` bits. They add up to under 1.

        If the terms' relative errors span a range w, a result y moves by at most w * y * (1 - y),
        which is at most w / 4. An error in the total or a factor moves it by no more than itself.
        """
        ln2 = 1 / LOG2E
        # A mantissa can be as small as 1/2, which doubles its error relative to it.
        power = 2 * Fraction(self.power.error) * weight(self.mantissa_bits)
        # A wrong log2(e) is a change of temperature. That moves y by at most y times the row's
        # entropy, which is under 0.43 + ln(length) / 4, for each unit of relative error.
        temperature = abs(self.log2e * weight(self.log2e_fraction) - LOG2E)
        temperature /= min(LOG2E, self.log2e * weight(self.log2e_fraction))
        half_step = weight(self.factor_bits + 1)
        causes = {
            "distance cut": weight(self.distance_fraction) * (1 + temperature) / 4,
            "log2(e) rounded": temperature * (Fraction(43, 100) + self.d * ln2 / 4),
            "exponent cut": weight(self.power.input_bits) * ln2 / 4,
            "power": 2 * power / (1 - power) / 4,
            "terms cut": (1 << self.d) * weight(self.term_fraction),
            "total cut": weight(self.reciprocal.input_bits + 1),
            "reciprocal": Fraction(self.reciprocal.error) * weight(self.mantissa_bits),
            "factors cut": 2 * half_step,
            "correction cut": half_step * (2 * weight(self.correction_bits) + half_step),
            "rounding": weight(self.precision + 1),
        }
        return {cause: bound * (1 << self.precision) for cause, bound in causes.items()}


class _Shares(NamedTuple):
    """One way to share out the budget. Widths are in bits beyond the result's precision."""

    factor_bits: int
    total_bits: int
    reciprocal_error: float


_SHARES = (_Shares(2, 5, 1.98), _Shares(4, 2, 3.9))
"""Narrow factors, or else a rough reciprocal, which suits a multiplier block with bits to spare."""


def _plan(precision: int, d: int, shares: _Shares, target: Target) -> GeneralPlan:
    mantissa_bits, kept = precision + 5, precision + shares.total_bits
    one = 2.0**mantissa_bits
    power = Curve(EXP2, start=0.0, step=-2 / one, scale=one)
    # The total is cut, so an input stands for the middle of its step.
    reciprocal = Curve(RECIPROCAL, start=1 + 2.0 ** -(kept + 1), step=2.0**-kept, scale=one)
    plan = GeneralPlan(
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
def softmax_plan(*, out_bits: int, d: int, target: Target = ECP5) -> GeneralPlan:
    precision = max(out_bits, MIN_PRECISION)
    narrow, rough = _SHARES
    fits = precision + rough.factor_bits <= min(target.dsp_bits) - (not target.unsigned_dsp)
    return _plan(precision, d, rough if fits else narrow, target)
