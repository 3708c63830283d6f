"""The softmax plan for floats, which meets the passes in fixed point.

    aligned     a = floor(x * 2**exponent)          to `distance_fraction` bits, and however large
    distance    u = max(a) - a                      exact; past `shift_bits` whole bits, it is far
    octaves     k + f = u * rate                    1 <= rate < 2; f is cut to the input of `power`
    term        m >> k                              m = power(f), about 2**(1 - f)
    total       s = sum(m >> k) = 2**j * (1 + g)    each term is cut to `term_fraction` bits
    inverse     r = reciprocal(g)                   about 2 / (1 + g)
    result      m * r * 2**-(k + j + 1)             rounded once, to a normal number or a subnormal

`rate * 2**exponent` is `scale * log2(e)`. Those two numbers are all that `scale` decides: the
widths and the tables serve every scale.

An input is coarse if its neighbours are far from it. Then only its equals are near, so it needs no
place in the aligned word.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import count

import msgspec
import numpy as np

from sspu_golden.formats import Array, Float
from sspu_golden.polynomial import EXP2, RECIPROCAL, Curve, Polynomial, evaluate
from sspu_golden.spec import Plan
from sspu_golden.target import ECP5, Target

from .plan import SoftmaxPlan, fitted, require_rising, row_totals, shifted_product, split_totals
from .requirements import LOG2E, SoftmaxOptions, octaves, weight

TABLE_GUARD_BITS, MAX_TABLE_ERROR = 2, 1.85
"""With so many more bits out than in, a table with this error falls steadily from 2 to 1."""
_POWER_ERROR = 1.35
_LEAST_ACCURACY = 6
_LEAST_TOTAL = Fraction(15, 8)  # The largest term alone is all but 2.


@dataclass(frozen=True)
class FloatRequirements(SoftmaxOptions[Float]):
    """For floats. `max_error` is in ulp."""

    @property
    def rate(self) -> Fraction:
        """The octaves in a distance of 1."""
        return Fraction(self.scale) * LOG2E

    @property
    def depth(self) -> int:
        """The octaves from 1.0 down to the result's least subnormal."""
        return self.result.bias - 1 + self.result.mantissa

    def vanishing_shift(self, term_fraction: int) -> int:
        """The least shift that leaves nothing of a term, in the total or in a result."""
        return max(term_fraction + 1, self.depth + 3)


class Scaling(Plan, frozen=True):
    """What `scale` decides. The rate is `factor` with the point after its top bit."""

    factor: int
    exponent: int

    @property
    def rate(self) -> Fraction:
        return self.factor * weight(self.factor.bit_length() - 1 - self.exponent)


def scaling_for(rate: Fraction, bits: int) -> Scaling:
    """The nearest whose factor has `bits` bits."""
    exponent = octaves(rate) - 1
    factor = round(rate * weight(exponent + 1 - bits))
    return Scaling(factor >> 1, exponent + 1) if factor >> bits else Scaling(factor, exponent)


class FloatPlan(SoftmaxPlan[FloatRequirements], frozen=True):
    """Serves one result type. With another `scaling`, it serves any other scale."""

    KIND = "float"

    scaling: Scaling
    factor_bits: int
    distance_fraction: int
    shift_bits: int
    """The width of k, and the whole bits of a distance. With all set, a term shows nowhere."""
    power: Polynomial
    term_fraction: int
    reciprocal: Polynomial

    def __post_init__(self) -> None:
        require_rising(
            (2, self.factor_bits, self.scaling.factor.bit_length(), self.factor_bits, 40),
            (1, self.scaling.factor),
            (-400, self.scaling.exponent, 400),
            (1, self.shift_bits, 8),
            (_LEAST_ACCURACY, self.power.input_bits, self.distance_fraction, 28),
            (_LEAST_ACCURACY, self.reciprocal.input_bits, 28),
            (max(self.mantissa_fraction, self.reciprocal.input_bits), self.term_fraction, 60),
            (0, self.power.error, MAX_TABLE_ERROR),
            (0, self.reciprocal.error, MAX_TABLE_ERROR),
        )

    @property
    def near_bits(self) -> int:
        """The width of a distance that is not far."""
        return self.shift_bits + self.distance_fraction

    @property
    def mantissa_fraction(self) -> int:
        return self.power.input_bits + TABLE_GUARD_BITS

    @property
    def inverse_fraction(self) -> int:
        return self.reciprocal.input_bits + TABLE_GUARD_BITS

    @property
    def rate_surplus(self) -> int:
        """The bits of a distance times the factor that lie below f."""
        return self.distance_fraction + self.factor_bits - 1 - self.power.input_bits

    def product_surplus(self, result: Float) -> int:
        """The bits of m * r that lie below the rounding bit, where the product is under 2."""
        return self.mantissa_fraction + self.inverse_fraction - result.mantissa - 1

    def top_exponent(self, operand: Float) -> int:
        """The greatest exponent field of an input that is not coarse."""
        return operand.bias + operand.mantissa + self.shift_bits - self.scaling.exponent

    def serves(self, requirements: FloatRequirements) -> bool:
        rate_error = abs(self.scaling.rate / requirements.rate - 1)
        return (
            requirements.vanishing_shift(self.term_fraction) < 1 << self.shift_bits
            and self.product_surplus(requirements.result) >= 0
            and _keeps_its_promise(self, requirements, rate_error)
        )

    def model(self, requirements: FloatRequirements, rows: Array) -> Array:
        operand, result = requirements.operand, requirements.result
        inputs = ranks(operand, rows)
        largest = inputs.max(axis=-1, keepdims=True)
        mantissas, shifts = self.terms(operand, inputs, largest)

        kept = self.reciprocal.input_bits
        terms = mantissas << (self.term_fraction - self.mantissa_fraction) >> np.minimum(shifts, 63)
        fractions, exponents = split_totals(
            row_totals(terms, self.term_fraction - kept), kept, kept
        )
        products = mantissas * evaluate(self.reciprocal, fractions) >> self.product_surplus(result)
        patterns = _rounded(result, products, shifts + exponents)
        patterns[largest[:, 0] >= _infinity(operand)] = result.quiet_nan
        return result.from_bits(patterns)

    def terms(self, operand: Float, inputs: Array, largest: Array) -> tuple[Array, Array]:
        """The mantissa and the shift of each of these `ranks`, given its row's largest."""
        (aligned, is_coarse), (top, top_is_coarse) = (
            self._aligned(operand, each) for each in (inputs, largest)
        )
        distances = top - aligned
        is_far = (distances >> self.near_bits != 0) | (inputs == ~_infinity(operand))
        is_far |= (is_coarse | top_is_coarse) & (inputs != largest)
        distances &= (1 << self.near_bits) - 1
        exponents = shifted_product(distances, self.scaling.factor, self.rate_surplus)
        kept, last = self.power.input_bits, (1 << self.shift_bits) - 1
        shifts = np.minimum(exponents >> kept, last)
        shifts[is_far] = last
        return evaluate(self.power, exponents & ((1 << kept) - 1)), shifts

    def _aligned(self, operand: Float, inputs: Array) -> tuple[Array, Array]:
        """A negative value is the ones' complement of its size, so it too is cut downwards."""
        signs = inputs >> 63
        magnitudes = inputs ^ signs
        exponents = np.maximum(magnitudes >> operand.mantissa, 1)
        significands = magnitudes - ((exponents - 1) << operand.mantissa)
        places = self.top_exponent(operand) - exponents
        return (significands << self.near_bits >> np.clip(places, 0, 63)) ^ signs, places < 0


def _infinity(fmt: Float) -> int:
    return fmt.last_finite + 1


def ranks(fmt: Float, values: Array) -> Array:
    """Signed integers in the values' order. The two zeros are alike, and any NaN is above +∞."""
    patterns, sign = fmt.to_bits(values).astype(np.int64), 1 << (fmt.bits - 1)
    is_negative = (patterns > sign) & (patterns <= sign + _infinity(fmt))
    return np.asarray((patterns & (sign - 1)) ^ -is_negative.astype(np.int64))


def _rounded(fmt: Float, products: Array, shifts: Array) -> Array:
    """The patterns nearest to `products * 2**-(shifts + fmt.mantissa + 2)`. Ties go up."""
    room, carries = fmt.bias - 2 - shifts, products >> (fmt.mantissa + 2)
    places = np.minimum(np.maximum(-room, carries), 63)
    exponents = np.maximum(room + carries, 0)
    return np.asarray((exponents << fmt.mantissa) + (((products >> places) + 1) >> 1))


def _logarithm(relative: Fraction) -> Fraction:
    """A bound on what this relative error, of either sign, does to a logarithm."""
    return relative / (1 - relative) if relative < Fraction(1, 2) else Fraction(1 << 32)


def error_budget(
    plan: FloatPlan, requirements: FloatRequirements, rate_error: Fraction | None = None
) -> dict[str, Fraction]:
    """Each cause's bound, in ulp. By default the rate has the worst error of any scale.

    Each cause moves the logarithm of a result, so those moves add up. An error that all terms share
    cancels: if the logarithms of the terms err over a range w, a result's errs by at most w. A
    result is under 2**(mantissa + 1) ulp.

    A wrong rate is a change of temperature. For each unit of relative error, the logarithm moves by
    the gap between the element's distance and the mean one. The mean is at most ln(length), and the
    distance of a normal result is at most that of the least normal number. A subnormal result loses
    size faster than it gains distance.
    """
    result, ln2 = requirements.result, 1 / LOG2E
    if rate_error is None:
        rate_error = weight(plan.factor_bits)
    farthest = max(result.bias - 1, requirements.length_bits) * ln2
    power = Fraction(plan.power.error) * weight(plan.mantissa_fraction)
    lost = (requirements.length - 1) * weight(plan.term_fraction) / _LEAST_TOTAL
    moves = {
        "inputs cut": 2 * ln2 * weight(plan.distance_fraction),
        "rate rounded": farthest * _logarithm(rate_error),
        "exponent cut": ln2 * weight(plan.power.input_bits),
        "mantissa": 2 * _logarithm(power),
        "terms cut": _logarithm(lost),
        "total cut": weight(plan.reciprocal.input_bits + 1),
        "reciprocal": _logarithm(Fraction(plan.reciprocal.error) * weight(plan.inverse_fraction)),
    }
    whole = sum(moves.values(), Fraction(0))
    moves["compounding"] = whole * _logarithm(whole)  # e**w - 1 is at most w / (1 - w).
    causes = {cause: move * (2 << result.mantissa) for cause, move in moves.items()}
    # Only a value that is a whole ulp too high can be rounded up in the next, coarser binade.
    return causes | {"rounding": Fraction(1, 2) if sum(causes.values()) < 1 else Fraction(1)}


def _keeps_its_promise(
    plan: FloatPlan, requirements: FloatRequirements, rate_error: Fraction | None = None
) -> bool:
    return sum(error_budget(plan, requirements, rate_error).values()) < requirements.max_error


def _accuracy(requirements: FloatRequirements) -> int:
    """Before it is rounded, a result may have a relative error of 2 to minus this power."""
    precision, error = requirements.result.mantissa + 1, requirements.max_error
    spared = int(error - 0.5 if error < 2 else error - 1).bit_length()
    return max(precision + 1 - spared, precision // 2, _LEAST_ACCURACY)


@cache
def float_plan(requirements: FloatRequirements, target: Target = ECP5) -> FloatPlan:
    accuracy = _accuracy(requirements)
    kept, term_fraction = accuracy + 2, accuracy + requirements.length_bits + 3
    # The exponent and the total are cut, so an input stands for the middle of its step.
    step, two = 2.0**-kept, 2.0 ** (kept + TABLE_GUARD_BITS + 1)
    power, inverse = Curve(EXP2, -step / 2, -step, two), Curve(RECIPROCAL, 1 + step / 2, step, two)
    plan = FloatPlan(
        scaling=scaling_for(requirements.rate, kept),
        factor_bits=kept,
        distance_fraction=accuracy + 3,
        shift_bits=requirements.vanishing_shift(term_fraction).bit_length(),
        power=fitted("float power", power, kept, _POWER_ERROR, target),
        term_fraction=term_fraction,
        reciprocal=fitted("float reciprocal", inverse, kept, MAX_TABLE_ERROR, target),
    )
    # The factor gets what the rest have left of the budget, in the fewest bits.
    candidates = (
        msgspec.structs.replace(
            plan, scaling=scaling_for(requirements.rate, bits), factor_bits=bits
        )
        for bits in count(kept)
    )
    return next(plan for plan in candidates if _keeps_its_promise(plan, requirements))
