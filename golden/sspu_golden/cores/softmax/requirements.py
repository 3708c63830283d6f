"""What a softmax must do, and the most that each of its roundings moves a result.

Bring in the causes one after another, each gradually. A clamped result moves only while it is in
the output's range, so each cause is bounded by its effect there, and the bounds add up.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Generic, TypeVar

import mpmath

from sspu_golden.formats import Fixed, Float
from sspu_golden.spec.format_options import is_n_b

with mpmath.workprec(160):
    LOG2E = Fraction(int(mpmath.ldexp(1 / mpmath.log(2), 128)), 1 << 128)

F = TypeVar("F", Fixed, Float)

LARGEST_STEP = 2048
"""From here up, every term but the largest is far below the finest step of any result."""


def fraction_format(bits: int) -> Fixed:
    return Fixed(bits, bits, signed=False)


def weight(bits: int) -> Fraction:
    """The value of the last of this many fraction bits."""
    return Fraction(2) ** -bits


def octaves(number: Fraction) -> int:
    """The least p with `number <= 2**p`."""
    near = number.numerator.bit_length() - number.denominator.bit_length()
    return near + (number > weight(-near))


@dataclass(frozen=True)
class SoftmaxOptions(Generic[F]):
    """The options that a plan must serve, in fixed formats or in floats."""

    operand: F
    result: F
    length: int
    scale: str | float
    max_error: float

    @property
    def length_bits(self) -> int:
        """Enough to number the elements of a row."""
        return max((self.length - 1).bit_length(), 1)


@dataclass(frozen=True)
class Requirements(SoftmaxOptions[Fixed]):
    """For fixed formats. Each method bounds one cause of error, in LSB."""

    @property
    def gives_fractions(self) -> bool:
        """Whether inputs are signed n/b codes, and results are unsigned and all fraction."""
        operand, result = replace(self.operand, masked=False), self.result
        return is_n_b(operand) and result == fraction_format(result.bits)

    @property
    def fraction_bits(self) -> int:
        """Enough to count the result codes below 1.0."""
        return octaves(self.gain)

    @property
    def holds_carry(self) -> bool:
        """Whether a result may need one more bit than those."""
        return self.top.bit_length() > self.fraction_bits

    @property
    def spans_zero_to_one(self) -> bool:
        """Whether results reach 1.0 or the code below it, in bits that zero's code leaves free."""
        bits = self.fraction_bits + self.holds_carry
        return self.fraction_bits > 0 and (self.top + 1) % (1 << bits) == 0

    @property
    def top(self) -> int:
        """The result codes above that of zero."""
        return self.result.max - self.result.zero

    @cached_property
    def step(self) -> Fraction:
        """What a distance of one input code takes from the exponent of e."""
        return min(self.operand.step * Fraction(self.scale), Fraction(LARGEST_STEP))

    @cached_property
    def gain(self) -> Fraction:
        """Result codes in 1.0. With half a code or less, every result rounds to zero alike."""
        return max(1 / self.result.step, Fraction(1, 2))

    @cached_property
    def gain_mantissa(self) -> Fraction:
        """Over a half, and at most 1."""
        return self.gain * weight(self.fraction_bits)

    @cached_property
    def peak(self) -> Fraction:
        """The largest result, and so the effect of a relative error in the total or a factor."""
        return min(self.gain, Fraction(max(self.top, 1)))

    @cached_property
    def spread(self) -> Fraction:
        """If the terms' logarithms err over a range w, y moves by at most w * y * (1 - y)."""
        y = min(self.peak / self.gain, Fraction(1, 2))
        return self.gain * y * (1 - y)

    def near_bits(self, shift: int) -> int:
        """The bits of a distance, beyond which the true term is under 2**-shift."""
        return min(max(octaves(shift / (self.step * LOG2E)), 1), self.operand.bits)

    def step_rounded(self, step: Fraction) -> Fraction:
        """A wrong step is a change of temperature.

        For each unit of relative error, y moves by y times the gap between its own distance, at
        most ln(1 / y), and the mean one, at most ln(length). It also moves by no more than y times
        the row's entropy, which is under 0.43 + ln(length) / 4.
        """
        ln_length = (self.length - 1).bit_length() / LOG2E
        gap = max(ln_length, octaves(self.gain / self.peak) / LOG2E, Fraction(1))
        slope = min(self.peak * gap, self.gain * (Fraction(43, 100) + ln_length / 4))
        return abs(step - self.step) * min(
            slope / min(step, self.step), self.spread * (1 << self.operand.bits)
        )

    def distance_cut(self, cut: int, step: Fraction) -> Fraction:
        return self.spread * ((1 << cut) - 1) * step

    def exponent_cut(self, fraction_bits: int) -> Fraction:
        return self.spread * weight(fraction_bits) / LOG2E

    def mantissa_error(self, error: float, bits: int) -> Fraction:
        relative = Fraction(error) * weight(bits - 1)
        return self.spread * 2 * relative / (1 - relative)

    def terms_cut(self, fraction_bits: int) -> Fraction:
        """The largest term is exactly 1, so the total is at least that."""
        return self.peak * (self.length - 1) * weight(fraction_bits)

    def total_cut(self, fraction_bits: int) -> Fraction:
        return self.peak * weight(fraction_bits + 1)

    def inverse_error(self, error: float, bits: int) -> Fraction:
        """The inverse lies between half the gain's mantissa and the whole of it."""
        absolute, one = Fraction(error) * weight(bits), weight(-octaves(self.gain))
        return absolute * min(one, self.peak / (self.gain / one / 2 - absolute))

    def gain_rounded(self, gain: Fraction) -> Fraction:
        return self.peak * abs(gain - self.gain) / min(gain, self.gain)


def overshoot(scale: float, bits: int, input_bits: int, slope: Fraction) -> float:
    """A bound on how far a falling curve's first value lies above the largest word of `bits` bits.

    The curve is at most `scale / (1 + slope * x)`, and the first x is half an input step.
    """
    first = Fraction(scale) * (1 << bits) / (1 + slope * weight(input_bits + 1))
    return float(first - ((1 << bits) - 1))


class Allowance:
    """The error still to be spent. What one cause leaves of its share goes to those after it."""

    def __init__(self, total: Fraction) -> None:
        self.left = total

    def first(self, share: float, choices: Iterable[int], cost: Callable[[int], Fraction]) -> int:
        choice = next(each for each in choices if cost(each) <= self.left * Fraction(share))
        self.left -= cost(choice)
        return choice
