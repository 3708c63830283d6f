"""The true result of arithmetic between fixed formats, in exact numbers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Self

import numpy as np
from numpy.typing import DTypeLike

from sspu_golden.formats import Array, Fixed

IntegerSpan = tuple[int, int]
"""The least and the greatest of some integers."""

HALF = Fraction(1, 2)


def span_about_zero(fmt: Fixed) -> IntegerSpan:
    return fmt.min - fmt.zero, fmt.max - fmt.zero


def product_span(a: IntegerSpan, b: IntegerSpan) -> IntegerSpan:
    products = [x * y for x in a for y in b]
    return min(products), max(products)


def magnitude(span: IntegerSpan) -> int:
    return max(-span[0], span[1])


def integers_for(largest: int) -> DTypeLike:
    """The type of array in which sums up to this size cannot wrap."""
    return np.int64 if largest < 1 << 62 else object


def is_power_of_two(number: Fraction | int) -> bool:
    return (number.numerator * number.denominator).bit_count() == 1


def _power_from(number: Fraction | int) -> Fraction:
    """The least power of two that is not below a positive number."""
    power = Fraction(2) ** (number.numerator.bit_length() - number.denominator.bit_length())
    return power if power >= number else 2 * power


@dataclass(frozen=True)
class Ideal:
    """A sum of one or two integer terms, each times its ratio, and clamped to `limits`.

    A term is an operand less its zero point, or the product of two such. The sum counts the
    result's steps from its zero point. Every span holds zero.
    """

    ratios: tuple[Fraction, ...]
    spans: tuple[IntegerSpan, ...]
    limits: IntegerSpan

    @property
    def is_binary(self) -> bool:
        return all(map(is_power_of_two, self.ratios))

    @property
    def sizes(self) -> list[Fraction]:
        """The most that each term adds or takes away."""
        return [abs(r) * magnitude(span) for r, span in zip(self.ratios, self.spans, strict=True)]

    @property
    def extremes(self) -> tuple[Fraction, Fraction]:
        """Of the sum before it is clamped."""
        ends = [(r * low, r * high) for r, (low, high) in zip(self.ratios, self.spans, strict=True)]
        return sum(map(min, ends), Fraction()), sum(map(max, ends), Fraction())

    @property
    def saturating(self) -> int:
        """A sum of this size is past a limit, with a step to spare."""
        return magnitude(self.limits) + 1

    def reach(self, term: int) -> int:
        """A term of more than this size saturates the result, whatever the other is."""
        others = sum(self.sizes) - self.sizes[term]
        ratio, largest = abs(self.ratios[term]), magnitude(self.spans[term])
        return min(largest, math.ceil((self.saturating + others) / ratio)) if ratio else largest

    def moderated(self) -> Self:
        """The same results from ratios that are neither huge nor tiny, which bounds all widths."""
        if sum(self.sizes) < HALF:
            return replace(self, ratios=(Fraction(),) * len(self.ratios))
        sizes = [*map(abs, self.ratios), Fraction()][:2]
        major = int(sizes[1] > sizes[0])
        coarse, fine = sizes[major], sizes[1 - major]
        count = magnitude(self.spans[1 - major]) if fine else 1
        if fine and self.is_binary:
            # A term that stays short of the next tie only breaks ties, and its sign does that.
            fine = max(fine, min(coarse, HALF) / _power_from(count + 1))
        enough = _power_from(self.saturating)
        if coarse >= self.saturating + fine * count:
            # One step of the coarse term saturates, so the fine one only matters by itself.
            fine = min(fine, enough)
            coarse = _power_from(self.saturating + fine * count)
        elif fine and (unit := fine / (coarse / fine).denominator) > enough:
            # Every sum is a multiple of `unit`: the terms cancel exactly, or saturate.
            coarse, fine = coarse * enough / unit, fine * enough / unit
        sizes[major], sizes[1 - major] = coarse, fine
        signed = (size if r > 0 else -size for size, r in zip(sizes, self.ratios, strict=False))
        return replace(self, ratios=tuple(signed))

    def approximate(self, terms: Sequence[Array]) -> tuple[Array, Array]:
        """The sum before it is clamped, in doubles, and the most that each can be off."""
        with np.errstate(over="ignore"):
            pairs = zip(self.ratios, terms, strict=True)
            parts = np.array([float(ratio) * term.astype(np.float64) for ratio, term in pairs])
        return parts.sum(axis=0), np.abs(parts).sum(axis=0) * 2.0**-50

    def error(self, terms: Sequence[Array], steps: Array) -> Array:
        """`steps` less the true result, to 2**-16, and on the right side of each half step."""
        divisor = math.lcm(*(ratio.denominator for ratio in self.ratios))
        if max(sum(self.sizes), self.saturating) * divisor < 1 << 51:
            return self._scaled_error(terms, steps, divisor, np.int64) / divisor
        total, doubt = self.approximate(terms)
        error = steps - np.clip(total, *self.limits)
        with np.errstate(invalid="ignore"):
            clamped = (total - doubt > self.limits[1]) | (total + doubt < self.limits[0])
        from_half = np.abs(error - np.rint(2 * error) / 2)
        close = np.flatnonzero(~clamped & ((from_half <= doubt) | (doubt > 2.0**-16)))
        scaled = self._scaled_error([term[close] for term in terms], steps[close], divisor, object)
        error[close] = [_quotient(numerator, divisor) for numerator in scaled]
        return np.asarray(error)

    def _scaled_error(
        self, terms: Sequence[Array], steps: Array, scale: int, dtype: DTypeLike
    ) -> Array:
        pairs = zip(self.ratios, terms, strict=True)
        total = sum(int(ratio * scale) * term.astype(dtype) for ratio, term in pairs)
        low, high = (np.array(limit * scale, dtype) for limit in self.limits)
        return np.asarray(steps.astype(dtype) * scale - np.clip(total, low, high))


def _quotient(numerator: int, divisor: int) -> float:
    """As a double, which is a multiple of a half only if the true quotient is."""
    quotient = numerator / divisor
    excess = 2 * numerator - int(2 * quotient) * divisor if (2 * quotient).is_integer() else 0
    return math.nextafter(quotient, math.inf if excess > 0 else -math.inf) if excess else quotient
