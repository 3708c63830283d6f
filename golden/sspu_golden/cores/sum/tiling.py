"""Cutting a tile into requests, at the places where a cut leaves the order of additions alone."""

from dataclasses import dataclass

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import Array
from sspu_golden.spec.wire import Exchange, element_bytes, interleave

from .packets import MAX_SIDE, WORD_BYTES, Framing, any_type_framing
from .types import SumTypes


@dataclass(frozen=True)
class Tiling:
    """Sums tiles of any size with requests and replies of at most `max_bytes`, in whole lanes."""

    framing: Framing
    types: SumTypes
    max_bytes: int

    def __post_init__(self) -> None:
        if self.max_bytes < self.framing.least_bytes(self.types):
            raise InputError(f"packets of {self.max_bytes} bytes are too small for sum")

    @property
    def _payload_bytes(self) -> int:
        return self.max_bytes - self.framing.header_bytes

    @property
    def _element_bytes(self) -> int:
        return element_bytes(self.types.element)

    @property
    def _total_bytes(self) -> int:
        return element_bytes(self.types.total)

    @property
    def _most_sums(self) -> int:
        space = self.max_bytes - self.framing.reply_lane_bytes
        return space // self.framing.sum_bytes(self.types.total)

    def exchange(self, tile: Array, dim: int) -> Exchange[Array]:
        return self._columns(tile) if dim else self._rows(tile)

    def _ask(self, dim: int, tile: Array, seed: Array | None = None) -> Exchange[Array]:
        (reply,) = yield [self.framing.request(self.types, dim, tile, seed)]
        count = tile.shape[1] if dim else len(tile) + (seed is not None)
        sums = self.framing.sums(self.types.total, reply, count)
        return sums.reshape((1, -1) if dim else (-1, 1))

    def _strips(self, tile: Array, size: int) -> list[Array]:
        """Whole rows if they fit. Otherwise strips of 2**k columns, which are whole subtrees."""
        widest = min(MAX_SIDE, self._payload_bytes // size)
        if tile.shape[1] <= widest:
            return [tile]
        width = 1 << (widest.bit_length() - 1)
        return [tile[:, left : left + width] for left in range(0, tile.shape[1], width)]

    def _rows(self, tile: Array) -> Exchange[Array]:
        strips = self._strips(tile, self._element_bytes)
        partials = np.hstack((yield from interleave([self._rows_of(strip) for strip in strips])))
        if len(strips) == 1:
            return partials
        return np.vstack((yield from interleave([self._join(row[None]) for row in partials])))

    def _rows_of(self, strip: Array) -> Exchange[Array]:
        height = min(MAX_SIDE, self._most_sums, self._payload_bytes // strip[0].nbytes)
        requests = [self._ask(0, strip[top : top + height]) for top in range(0, len(strip), height)]
        return np.vstack((yield from interleave(requests)))

    def _join(self, partials: Array) -> Exchange[Array]:
        """Finish the tree over one row's partial sums, which travel as seeds."""
        while partials.size > 1:
            requests = [
                self._ask(0, np.empty((0, seed.size), self.types.element.dtype), seed)
                for seed in self._strips(partials, self._total_bytes)
            ]
            partials = np.hstack((yield from interleave(requests)))
        return partials

    def _columns(self, tile: Array) -> Exchange[Array]:
        seed_and_pair = self._total_bytes + 2 * self._element_bytes
        width = min(
            self.framing.accumulators, self._most_sums, self._payload_bytes // seed_and_pair
        )
        strips = [tile[:, left : left + width] for left in range(0, tile.shape[1], width)]
        return np.hstack((yield from interleave([self._columns_of(strip) for strip in strips])))

    def _columns_of(self, strip: Array) -> Exchange[Array]:
        """Cut between pairs of rows: the sums so far take row 0's place in the next request."""
        after_seed = self._payload_bytes - strip.shape[1] * self._total_bytes
        height = min(MAX_SIDE - 1, after_seed // strip[0].nbytes) // 2 * 2
        sums = yield from self._ask(1, strip[: 1 + height])
        for top in range(1 + height, len(strip), height):
            sums = yield from self._ask(1, strip[top : top + height], sums)
        return sums


def any_type_exchange(
    types: SumTypes, tile: Array, dim: int, *, lanes: int, max_words: int
) -> Exchange[Array]:
    """Sum a checked tile on the device's engine, with no packet longer than `max_words`."""
    return Tiling(any_type_framing(lanes), types, max_words * WORD_BYTES).exchange(tile, dim)
