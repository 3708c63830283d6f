"""A request is a header and a tile, row by row. Its reply is the sums and a status."""

import struct
from collections.abc import Collection
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from sspu_golden.errors import HardwareError
from sspu_golden.formats import Array
from sspu_golden.spec.wire import Packet, element_bytes, pack, unpack

from .order import ordered_sum
from .types import ALL_SUM_TYPES, Element, SumTypes

HEADER_FIELDS = {"rows": 16, "columns": 16, "dim": 8, "seeded": 8, "dtype": 8, "accumulate": 8}
"""Names and widths, from the lowest bit of a request up."""
_HEADER = struct.Struct("<" + "".join({8: "B", 16: "H"}[bits] for bits in HEADER_FIELDS.values()))

MAX_SIDE = (1 << HEADER_FIELDS["rows"]) - 1
"""The most rows or columns in one request."""
DEPTH = 512
"""Column accumulators in each lane."""
WORD_BYTES = 4


class SumStatus(IntEnum):
    """The last word of a reply."""

    OK = 0
    BAD_HEADER = 1
    TOO_SHORT = 2
    TOO_LONG = 3


def _padded(data: Packet, multiple: int) -> Packet:
    spare = -data.size % multiple
    return np.concatenate([data, np.zeros(spare, np.uint8)]) if spare else data


@dataclass(frozen=True)
class Framing:
    """How one engine's packets are laid out.

    A request has `lane_bytes` in each lane. A reply has `reply_lane_bytes`: a narrower sum is
    zero-extended to a lane, a wider one takes two, and the status takes one.
    """

    lanes: int
    lane_bytes: int
    reply_lane_bytes: int
    depth: int = DEPTH

    @property
    def beat_bytes(self) -> int:
        return self.lanes * self.lane_bytes

    @property
    def header_bytes(self) -> int:
        """The header is padded to a whole beat."""
        return max(_HEADER.size, self.beat_bytes)

    @property
    def accumulators(self) -> int:
        """The most columns in one request with dim 1."""
        return self.depth * self.lanes

    def sum_bytes(self, total: Element) -> int:
        return max(element_bytes(total), self.reply_lane_bytes)

    def least_bytes(self, types: SumTypes) -> int:
        """A limit on packets that any tile can be cut to: it holds a seed and a pair."""
        return self.header_bytes + 3 * self.sum_bytes(types.total)

    def header(self, **fields: int) -> Packet:
        packed = _HEADER.pack(*(fields[name] for name in HEADER_FIELDS))
        return _padded(np.frombuffer(packed, np.uint8), self.header_bytes)

    def request(self, types: SumTypes, dim: int, tile: Array, seed: Array | None = None) -> Packet:
        """A `seed` is a row of partial sums, in the total's type, that goes before the tile."""
        seeded = int(seed is not None)
        dtype, accumulate = types.codes
        header = self.header(
            rows=seeded + len(tile),
            columns=tile.shape[1],
            dim=dim,
            seeded=seeded,
            dtype=dtype,
            accumulate=accumulate,
        )
        first_row = [] if seed is None else [pack(types.total, seed)]
        data = np.concatenate([header, *first_row, pack(types.element, tile)])
        return _padded(data, self.lane_bytes)

    def sums(self, total: Element, reply: Packet, count: int) -> Array:
        """The `count` sums in a reply, whose status must be OK."""
        size = self.sum_bytes(total)
        data, trailer = reply[: -self.reply_lane_bytes], reply[-self.reply_lane_bytes :]
        status = int.from_bytes(trailer.tobytes(), "little")
        if status != SumStatus.OK:
            meaning = SumStatus(status).name if status in tuple(SumStatus) else "unknown"
            raise HardwareError(f"sum answered with status {status} ({meaning})")
        if data.size != count * size:
            raise HardwareError(f"a reply has {data.size} bytes of sums, not {count * size}")
        sums = unpack(total, data, size)
        if not np.array_equal(pack(total, sums, size), data):
            raise HardwareError("a sum in a reply has wrong spare bits")
        return sums

    def reply(self, offered: Collection[SumTypes], request: Packet) -> Packet:
        """What an engine with these types answers to any request, well formed or not."""
        if request.size <= self.header_bytes:
            return self._trailer(SumStatus.TOO_SHORT)
        rows, columns, dim, seeded, *codes = _HEADER.unpack(request[: _HEADER.size].tobytes())
        types = next((types for types in offered if types.codes == tuple(codes)), None)
        widest = self.accumulators if dim else MAX_SIDE
        if types is None or dim > 1 or seeded > 1 or rows == 0 or not 0 < columns <= widest:
            return self._trailer(SumStatus.BAD_HEADER)

        data = request[self.header_bytes :]
        seed_bytes = columns * element_bytes(types.total) if seeded else 0
        row_bytes = columns * element_bytes(types.element)
        due = seed_bytes + (rows - seeded) * row_bytes
        if data.size < due:
            # Rows that arrived whole have been answered already.
            if dim or data.size < (seed_bytes or row_bytes):
                return self._trailer(SumStatus.TOO_SHORT)
            status, due = SumStatus.TOO_SHORT, data.size - (data.size - seed_bytes) % row_bytes
        else:
            status = (
                SumStatus.TOO_LONG if data.size > due + -due % self.beat_bytes else SumStatus.OK
            )

        with np.errstate(invalid="ignore"):
            elements = unpack(types.element, data[seed_bytes:due]).astype(types.total.dtype)
        tile = np.concatenate([unpack(types.total, data[:seed_bytes]), elements])
        sums = ordered_sum(types.total, tile.reshape(-1, columns), dim)
        body = pack(types.total, sums, self.sum_bytes(types.total))
        return np.concatenate([body, self._trailer(status)])

    def _trailer(self, status: SumStatus) -> Packet:
        return _padded(np.array([status], np.uint8), self.reply_lane_bytes)


def any_type_framing(lanes: int) -> Framing:
    """The packets of the device's engine, whose header may name any types. A lane is a word."""
    return Framing(lanes, lane_bytes=WORD_BYTES, reply_lane_bytes=WORD_BYTES)


def any_type_reply(request: Packet, *, lanes: int) -> Packet:
    """That engine's reply to one request, well formed or not."""
    return any_type_framing(lanes).reply(ALL_SUM_TYPES, request)
