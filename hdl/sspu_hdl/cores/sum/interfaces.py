"""The records and ports that connect the parts of the sum engine.

Past the unpacker no stream can stall. Instead each queue has a flag, `room`, that is the inverse of
a FIFO's "almost full": it falls while there is still space for everything in flight.
"""

from typing import Protocol

from amaranth import Cat, Module, Signal, Value
from amaranth.hdl import ShapeLike, ValueLike
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from sspu_golden.cores.sum.packets import HEADER_FIELDS
from sspu_hdl.parts.streams import Elements, ElementsLayout


def always_ready(payload: ShapeLike) -> stream.Signature:
    """A stream that cannot stall."""
    return stream.Signature(payload, always_ready=True)


def valid_history(m: Module, valid: Value, stages: int, name: str) -> Signal:
    """A valid flag as it was 1 to `stages` cycles ago, the oldest in the top bit."""
    flags = Signal(stages, name=name)
    m.d.sync += flags.eq(Cat(valid, flags))
    return flags


class TileHeader(data.View):
    """The start of a request.

    Members:
        rows, columns: The tile's size. A seed counts as a row.
        dim: 0 for the sum of each row, and 1 for that of each column.
        seeded: Row 0 is a seed: earlier sums, in the type of the totals.
        dtype, accumulate: The codes of the elements' type and of the totals'.
    """

    rows: Value
    columns: Value
    dim: Value
    seeded: Value
    dtype: Value
    accumulate: Value


class TileHeaderLayout(data.StructLayout):
    """The shape of a `TileHeader`, which the model's packets define."""

    def __init__(self) -> None:
        super().__init__(HEADER_FIELDS)

    def __call__(self, target: ValueLike) -> TileHeader:
        return TileHeader(self, target)


class Position(data.View):
    """Where a chunk lies in the tile.

    Members:
        first, last: It begins its row, or ends it.
        further: Which lanes after the first lie within the tile's width.
        odd: Its row's number is odd.
        first_two_rows: It is in row 0 or 1, so nothing is stored yet to add to it.
        flush: It is in the empty row, after the tile, that brings out the column sums.
    """

    first: Value
    last: Value
    further: Value
    odd: Value
    first_two_rows: Value
    flush: Value

    @property
    def kept(self) -> Value:
        """The lanes that lie within the tile's width."""
        return Cat(1, self.further)


class PositionLayout(data.StructLayout):
    """The shape of a `Position`, for `lanes` lanes."""

    def __init__(self, lanes: int) -> None:
        super().__init__(
            {
                "first": 1,
                "last": 1,
                "further": lanes - 1,
                "odd": 1,
                "first_two_rows": 1,
                "flush": 1,
            }
        )

    def __call__(self, target: ValueLike) -> Position:
        return Position(self, target)


class RowChunk(data.View):
    """Neighbours of one row, an addend to a lane, and their `position`."""

    data: Elements
    position: Position


class RowChunkLayout(data.StructLayout):
    """The shape of a `RowChunk` of `bits`-bit addends."""

    def __init__(self, bits: int, lanes: int) -> None:
        super().__init__({"data": ElementsLayout(bits, lanes), "position": PositionLayout(lanes)})

    def __call__(self, target: ValueLike) -> RowChunk:
        return RowChunk(self, target)


class Totals(data.View):
    """The sums of neighbouring columns, in the lanes that `keep` marks."""

    data: Elements
    keep: Value


class TotalsLayout(data.StructLayout):
    """The shape of `Totals` of `bits` bits each."""

    def __init__(self, bits: int, lanes: int) -> None:
        super().__init__({"data": ElementsLayout(bits, lanes), "keep": lanes})

    def __call__(self, target: ValueLike) -> Totals:
        return Totals(self, target)


class AdderSignature(wiring.Signature):
    """The use of one of the engine's adders, as its user sees it.

    Parameters:
        bits: The width of a sum.

    Members:
        a, b: The addends. The adder takes a pair in every cycle.
        result: Their sum, a fixed number of cycles later.
    """

    def __init__(self, bits: int) -> None:
        super().__init__({"a": Out(bits), "b": Out(bits), "result": In(bits)})


class AdderPort(Protocol):
    """The type of a member that has an `AdderSignature`."""

    a: Signal
    b: Signal
    result: Signal

    @property
    def signature(self) -> AdderSignature: ...


class ParkingSignature(wiring.Signature):
    """The use of the reply's memory, until the reply begins, to hold a row of the tile.

    Parameters:
        bits, lanes, depth: The width of an addend, the addends in a chunk, and the chunks in a row.

    Members:
        address: Differs for each chunk of a row.
        store, chunk: Write this chunk there.
        stored: What was there, a cycle later.
    """

    def __init__(self, bits: int, lanes: int, depth: int) -> None:
        chunk = ElementsLayout(bits, lanes)
        super().__init__(
            {
                "address": Out(range(depth)),
                "store": Out(1),
                "chunk": Out(chunk),
                "stored": In(chunk),
            }
        )


class ParkingPort(Protocol):
    """The type of a member that has a `ParkingSignature`."""

    address: Signal
    store: Signal
    chunk: Elements
    stored: Elements

    @property
    def signature(self) -> ParkingSignature: ...
