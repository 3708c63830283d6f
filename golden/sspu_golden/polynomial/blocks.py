"""A curve cut into blocks so short that each one's Taylor series all but equals it.

This is the fitter's only use of ball arithmetic. Longer and shorter segments, and the value at
every input, come from the blocks in doubles.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sspu_golden.formats import Array

from ..errors import InputError
from ..expression.exact import TERMS, Ball, ball_arithmetic
from .curve import Curve, Effort
from .pieces import NOISE, Pieces, horner, size

Bounds = tuple[float, float]

MAX_BLOCKS = 1 << 15
_WIDEST = -(2.0**52), 2.0**52
"""Doubles hold every whole number this far."""
_LARGEST_SWING = 2.0**36
"""Of a block's series, so that its `NOISE` stays far below 1 LSB."""
_VAGUEST = 2.0**-16

_Block = tuple[int, int, float, float, float, float, list[float]]
"""Its first code, bits, least and greatest value, error, whole base and series."""


class NoValueError(InputError):
    def __init__(self, curve: Curve, code: int) -> None:
        self.x = curve.x(code)
        super().__init__(
            f"{curve.function.text} has no value at x = {self.x:.12g}; "
            "give a domain that leaves it out, or a value for it with if and else"
        )


@dataclass(frozen=True)
class Blocks:
    """In input order. A block that lies wholly beyond a limit is a constant at that limit."""

    first: Array
    low: Array
    high: Array
    pieces: Pieces


def _level(first: int, bits: int, value: float) -> _Block:
    base = math.floor(value)
    return first, bits, value, value, 0.0, base, [value - base]


def _split(value: Ball) -> tuple[int, float]:
    base = math.floor(float(value))
    return base, float(value - base)


def _points(curve: Curve, codes: range, limits: Bounds, effort: Effort) -> Iterator[_Block]:
    for code, value in zip(codes, curve.exact(codes, effort), strict=True):
        if value.is_nan():
            raise NoValueError(curve, code)
        if value < limits[0] or value > limits[1]:
            yield _level(code, 0, limits[value > limits[1]])
        elif (error := float(value.rad())) < _VAGUEST:
            base, rest = _split(value)
            yield code, 0, base + rest, base + rest, error + NOISE, base, [rest]
        else:
            raise InputError(
                f"256 bits are too few to compute {curve.function.text} at "
                f"x = {curve.x(code):.12g}; give a domain that leaves it out"
            )


def _block(
    curve: Curve, first: int, bits: int, limits: Bounds, tolerance: float, effort: Effort
) -> _Block | None:
    low, high, terms, remainder = curve.enclose(
        first, first + (1 << bits) - 1, 1 << (bits - 1), effort
    )
    if high < limits[0] or low > limits[1]:
        return _level(first, bits, limits[low > limits[1]])
    if low.is_nan() or not remainder < tolerance:
        return None
    error = float(sum((term.rad() for term in terms), remainder))
    series = [float(term) for term in terms]
    swing = math.fsum(map(abs, series[1:])) if error < tolerance else math.inf
    most = min(_LARGEST_SWING, 4 * (limits[1] - limits[0]))
    if not (swing <= most and limits[0] - most < series[0] < limits[1] + most):
        return None
    base, series[0] = _split(terms[0])
    return first, bits, float(low), float(high), error + NOISE * (1 + swing), base, series


def _walk(
    curve: Curve, input_bits: int, limits: Bounds, tolerance: float, shortest: int, effort: Effort
) -> Iterator[_Block]:
    waiting = [(0, input_bits)]
    while waiting:
        first, bits = waiting.pop()
        if bits < shortest:
            yield from _points(curve, range(first, first + (1 << bits)), limits, effort)
        elif block := _block(curve, first, bits, limits, tolerance, effort):
            yield block
        else:
            waiting += [(first + (1 << (bits - 1)), bits - 1), (first, bits - 1)]


def _gathered(found: Sequence[_Block]) -> Blocks:
    first, bits, low, high, error, base, terms = zip(*found, strict=True)
    series = np.array([row + [0.0] * (TERMS - len(row)) for row in terms]).T.copy()
    pieces = Pieces(np.array(base, np.float64), series, np.array(error), np.array(bits))
    least, most = pieces.ranges
    return Blocks(np.array(first), np.maximum(low, least), np.minimum(high, most), pieces)


def cut_into_blocks(
    curve: Curve, input_bits: int, limits: Bounds | None = None, effort: Effort | None = None
) -> Blocks:
    found = []
    with ball_arithmetic():
        for block in _walk(curve, input_bits, limits or _WIDEST, 2.0**-12, 2, effort or Effort()):
            found.append(block)
            if limits is None and not _WIDEST[0] < block[5] < _WIDEST[1]:
                raise ValueError("no table follows a curve past 2**52")
            if len(found) > MAX_BLOCKS:
                raise InputError(
                    f"the function is too rough: it takes over {MAX_BLOCKS:,} series to follow "
                    f"it as far as x = {curve.x(block[0]):.6g}; try a narrower input or a domain"
                )
    return _gathered(found)


def sample(curve: Curve, input_bits: int, limits: Bounds, effort: Effort) -> tuple[Array, Array]:
    """The value at every input, clamped to `limits`, and a bound on each one's error."""
    with ball_arithmetic():
        blocks = _gathered(list(_walk(curve, input_bits, limits, 2.0**-24, 6, effort)))
    pieces, lengths = blocks.pieces, 1 << blocks.pieces.bits
    offset = np.arange(1 << input_bits) - blocks.first.repeat(lengths)
    t = 2 * offset / lengths.repeat(lengths) - 1
    values = pieces.base.repeat(lengths) + horner(pieces.series.repeat(lengths, axis=1), t)
    error = (pieces.error + NOISE * size(pieces.series)).repeat(lengths)
    return np.clip(values, *limits), error + np.abs(values) * 2.0**-52


class BlockSegments:
    """The segments of curves that lie side by side, each on `2**curve_bits` inputs.

    With `clamps`, logic will hold results within them, so a segment wholly beyond one is level.
    """

    def __init__(
        self, curves: Sequence[Blocks], curve_bits: int, clamps: Bounds = (-math.inf, math.inf)
    ) -> None:
        self.input_bits = curve_bits + (len(curves) - 1).bit_length()
        self._clamps = clamps
        first = np.concatenate([c.first + (n << curve_bits) for n, c in enumerate(curves)])
        blocks = Pieces.join([curve.pieces for curve in curves])

        # From the shortest up: the blocks of each size, and the pairs of the size before.
        self._known: dict[int, tuple[Array, Pieces]] = {}
        for bits in range(int(blocks.bits.min()), self.input_bits + 1):
            own = np.flatnonzero(blocks.bits == bits)
            places, pieces = first[own] >> bits, blocks[own]
            if shorter := self._known.get(bits - 1):
                places = np.r_[places, shorter[0][::2] >> 1]
                pieces = Pieces.join([pieces, shorter[1].doubled()])
            order = np.argsort(places)
            self._known[bits] = places[order], pieces[order]
        self._last = self._known[self.input_bits]

    def level(self, bits: int, places: Array) -> list[Pieces]:
        """These segments at each degree. They are the whole, or halves of the last call's."""
        if bits < self.input_bits:
            pieces = self._last[1][np.searchsorted(self._last[0], places[::2] >> 1)].halves()
            if known := self._known.get(bits):
                rows = np.arange(len(places))
                _, here, there = np.intersect1d(places, known[0], True, return_indices=True)
                rows[here] = len(places) + there
                pieces = Pieces.join([pieces, known[1]])[rows]
            self._last = places, pieces
        else:
            self._last = self._known[bits]
        pieces = self._last[1]
        (least, most), (low, high) = pieces.ranges, self._clamps
        return pieces.levelled(least >= high, high).levelled(most <= low, low).by_degree()
