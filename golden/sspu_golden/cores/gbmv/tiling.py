"""Cuts a product of any size into packets that fit, without changing a bit of the result.

A wide band is cut into strips of diagonals, and a long strip into runs of columns. Each matrix
entry is sent once. The host only moves data: partial results go back to the core as they came.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import Array
from sspu_golden.spec.wire import Exchange

from .band import BandMatrix, empty_band
from .call import Product
from .packets import HEADER_WORDS, GbmvPlan, GbmvRequest, encode, padded, read_reply

BATCH = 16
"""Independent packets that are encoded, and sent, together."""
_UNUSED_X = np.zeros(1, np.float32)


def _cut(whole: range, size: int) -> list[range]:
    return [whole[start : start + size] for start in range(0, len(whole), size)]


def _of(vector: Array, part: range) -> Array:
    return vector[part.start : part.stop]


@dataclass(frozen=True)
class Tiler:
    """Drives a core with this many lanes and this plan, in packets of at most `max_words`."""

    lanes: int
    plan: GbmvPlan
    max_words: int | None = None

    def __post_init__(self) -> None:
        if self._columns_that_fit(1, rows=1) < 1:
            raise InputError(f"packets of {self.max_words} words are too small for gbmv")

    def multiply(self, product: Product) -> Exchange[Array]:
        return self._transposed(product) if product.transposed else self._untransposed(product)

    def _columns_that_fit(self, width: int, rows: int) -> int:
        """How many columns of a strip a packet takes, if the whole matrix has this many rows."""
        capacity = self.plan.vector_beats * self.lanes
        count = capacity if rows <= capacity else capacity - (width - 1)
        if self.max_words is not None:
            fixed = padded(HEADER_WORDS, self.lanes) + padded(width - 1, self.lanes)
            count = min(count, (self.max_words - fixed) // (width + 3))
        return count - count % self.lanes

    def _strips(self, product: Product) -> list[range]:
        """Equal shares of the diagonals that count, from the top one down."""
        if product.alpha == 0:
            return []
        offsets, rows = product.band.offsets, product.band.m
        widest = next(
            w for w in range(self.plan.max_lda, 0, -1) if self._columns_that_fit(w, rows) > 0
        )
        count = -(-len(offsets) // widest)
        return _cut(offsets, -(-len(offsets) // count))

    def _tiles(self, band: BandMatrix, strip: range) -> Iterator[tuple[range, range, BandMatrix]]:
        for columns in _cut(band.columns_of(strip), self._columns_that_fit(len(strip), band.m)):
            rows = band.rows_of(strip, columns)
            yield rows, columns, band.tile(strip, rows, columns)

    def _run(self, work: Iterable[tuple[GbmvRequest, Array]]) -> Exchange[None]:
        """Send requests that do not depend on each other, and put each reply in its place."""
        remaining = iter(work)
        while batch := list(islice(remaining, BATCH)):
            replies = yield [encode(request, self.lanes) for request, _ in batch]
            for (request, place), reply in zip(batch, replies, strict=True):
                place[:] = read_reply(reply, request.outputs)

    def _untransposed(self, product: Product) -> Exchange[Array]:
        """Each row meets its terms by ascending column, so the lowest strip goes first."""
        y = product.y.copy()
        scaled = 0  # Rows before this one have had beta applied.

        def scale(rows: range) -> Iterator[tuple[GbmvRequest, Array]]:
            for part in _cut(rows, self._columns_that_fit(1, 1)):
                alone = replace(product, band=empty_band(len(part), 1), x=_UNUSED_X, y=_of(y, part))
                yield GbmvRequest(alone), alone.y

        for strip in reversed(self._strips(product)):
            for rows, columns, band in self._tiles(product.band, strip):
                yield from self._run(scale(range(scaled, rows.start)))
                tile = replace(product, band=band, x=_of(product.x, columns), y=_of(y, rows))
                partial = tile.y[: max(0, scaled - rows.start)]
                yield from self._run([(GbmvRequest(tile, partial), tile.y)])
                scaled = max(scaled, rows.stop)
        yield from self._run(scale(range(scaled, len(y))))
        return y

    def _transposed(self, product: Product) -> Exchange[Array]:
        """Sums pass raw from strip to strip, and the packet that ends a column applies alpha."""
        y = product.y.copy()
        strips = self._strips(product)
        sums = np.zeros(len(y) if len(strips) > 1 else 0, np.float32)

        def tiles(strip: range, raw: bool) -> Iterator[tuple[GbmvRequest, Array]]:
            for rows, columns, band in self._tiles(product.band, strip):
                tile = replace(product, band=band, x=_of(product.x, rows), y=_of(y, columns))
                partial = _of(sums, columns)
                request = GbmvRequest(tile, partial[:0] if strip == strips[0] else partial, raw)
                yield request, partial if raw else tile.y

        def finish(columns: range) -> Iterator[tuple[GbmvRequest, Array]]:
            for part in _cut(columns, self._columns_that_fit(1, 1)):
                alone = replace(product, band=empty_band(1, len(part)), x=_UNUSED_X, y=_of(y, part))
                yield GbmvRequest(alone, _of(sums, part)), alone.y

        for strip in strips:
            yield from self._run(tiles(strip, raw=strip != strips[-1]))
        finished = product.band.columns_of(strips[-1]).stop if strips else 0
        yield from self._run(finish(range(finished, len(y))))
        return y
