"""The plan of a function between fixed formats, and its bit-exact model."""

from functools import cached_property
from typing import Any

import numpy as np

from sspu_golden.formats import Array, Fixed
from sspu_golden.polynomial import Polynomial, evaluate
from sspu_golden.polynomial.plan import Range, bits_for
from sspu_golden.spec import Plan

MAX_GAIN_BITS, MAX_OFFSET_BITS = 24, 60
"""These keep a line's value within an int64."""
ROUND_UPS = "round_ups"
ROUND_UP_ADDRESS_BITS = 4
"""Round-up bits lie 16 to a word, as tools are slow to read a table of very many rows."""


class LinearMap(Plan, frozen=True):
    """`(gain * x + offset) >> shift`, of the input code x. A gain is 0 or ± a power of two."""

    offset: int
    gain: int = 0
    shift: int = 0

    def __post_init__(self) -> None:
        gain_fits = self.gain.bit_count() <= 1 and self.gain.bit_length() <= MAX_GAIN_BITS
        if not (
            gain_fits and self.offset.bit_length() <= MAX_OFFSET_BITS and 0 <= self.shift <= 32
        ):
            raise ValueError("a line's gain, offset or shift is out of range")

    def at(self, x: Any) -> Any:
        return (self.gain * x + self.offset) >> self.shift


class Mirror(Plan, frozen=True):
    """From the origin up, the result is `line` plus `sign` times the result as far below it."""

    line: LinearMap
    sign: int

    def __post_init__(self) -> None:
        if self.sign not in (1, -1) or self.line.shift:
            raise ValueError("a mirror's sign or line is out of range")


class Layout(Plan, frozen=True):
    """Which inputs the polynomial serves, and what logic does for the rest.

    The polynomial takes x - `origin`, where that is one of the `2**bits` codes from 0 up. The
    lines `below` and `above` serve the tails, clamped to the output's range.

    With a `mirror`, it takes |x - `origin`| and gives the result for the lower of those two
    inputs. Beyond its reach that result is the constant `below`.

    The clamps say where other results may pass the output's range, and are held to it.
    """

    origin: int
    bits: int
    below: LinearMap | None = None
    above: LinearMap | None = None
    mirror: Mirror | None = None
    clamp_low: bool = False
    clamp_high: bool = False

    @property
    def served(self) -> tuple[int, int]:
        """The first and the last input that the polynomial serves."""
        last = self.origin + (1 << self.bits) - 1
        return 2 * self.origin - last if self.mirror else self.origin, last

    def tails(self, operand: Fixed) -> list[tuple[int, int, LinearMap]]:
        """The first and the last input of each tail that there is, and its line."""
        (first, last), above = self.served, self.above
        if self.mirror and self.below:
            line = self.mirror.line
            above = LinearMap(line.offset + self.mirror.sign * self.below.offset, line.gain)
        both = (operand.min, first - 1, self.below), (last + 1, operand.max, above)
        return [(low, high, line) for low, high, line in both if line and low <= high]

    def check(self, operand: Fixed) -> None:
        first, last = self.served
        if first < operand.min or last > operand.max:
            raise ValueError(f"its polynomial takes more than {operand.bits}-bit inputs")
        if len(self.tails(operand)) != (first > operand.min) + (last < operand.max):
            raise ValueError("it lacks a tail")
        if self.mirror and not (self.below and self.below == LinearMap(self.below.offset)):
            raise ValueError("its fold lacks a constant tail")


class ActivationPlan(Plan, frozen=True, dict=True):
    """A polynomial in a layout. A coarse one leaves out the lowest `shift` bits, which are zero.

    `round_ups`, if there are any, have a bit for each input of the polynomial, which is added to
    its result to make the nearest code. They are bytes in hexadecimal, lowest bit first.
    """

    KIND = "polynomial"

    layout: Layout
    polynomial: Polynomial
    shift: int = 0
    round_ups: str = ""
    round_ups_in_ram: bool = False

    def __post_init__(self) -> None:
        if self.layout.bits != self.polynomial.input_bits:
            raise ValueError("its layout does not suit its polynomial")
        if not 0 <= self.shift <= 32 or bits_for(*self.value_range) > MAX_OFFSET_BITS:
            raise ValueError("its results are shifted too far")
        if self.round_ups and len(self.round_up_bits) != 1 << self.layout.bits:
            raise ValueError("its round_ups do not suit its polynomial")

    @property
    def value_range(self) -> Range:
        """What the polynomial's result cannot leave, once it is shifted and rounded."""
        low, high = self.polynomial.result_range
        return low << self.shift, (high << self.shift) + bool(self.round_ups)

    @cached_property
    def round_up_bits(self) -> Array:
        return np.unpackbits(np.frombuffer(bytes.fromhex(self.round_ups), "u1"), bitorder="little")

    def _served(self, index: Array) -> Array:
        value = evaluate(self.polynomial, index) << self.shift
        return value + self.round_up_bits.take(index) if self.round_ups else value

    def results(self, x: Array, result: Fixed) -> Array:
        """For a flat array of input codes."""
        layout, index = self.layout, x - self.layout.origin
        index = np.abs(index) if layout.mirror else index
        beyond = index.view(np.uint64) >= 1 << layout.bits
        y: Any
        if beyond.any():
            below, above = (line.at(x) if line else 0 for line in (layout.below, layout.above))
            y = (
                below
                if layout.mirror
                else np.where(index < 0, below, above).clip(result.min, result.max)
            )
            within = np.flatnonzero(~beyond)
            y[within] = self._served(index.take(within))
        else:
            y = self._served(index)
        if mirror := layout.mirror:
            y = np.where(x < layout.origin, y, mirror.line.at(x) + mirror.sign * y)
        y = np.maximum(y, result.min) if layout.clamp_low else y
        return np.minimum(y, result.max) if layout.clamp_high else y


def round_up_columns(plan: ActivationPlan) -> dict[str, list[int]]:
    """The contents of the table `ROUND_UPS`."""
    size = 1 << min(ROUND_UP_ADDRESS_BITS, plan.layout.bits)
    words = plan.round_up_bits.reshape(-1, size) << np.arange(size)
    return {ROUND_UPS: words.sum(axis=1).tolist()}
