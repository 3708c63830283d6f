"""The records and ports that connect the parts of the sum engine.

Past the unpacker no stream can stall. Instead each queue has a flag, `room`, that is the inverse of
a FIFO's "almost full": it falls while there is still space for everything in flight.
"""

from typing import Self

from amaranth import Cat, Module, Signal, Value
from amaranth.hdl import ShapeLike
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from sspu_golden.cores.sum.packets import HEADER_FIELDS
from sspu_hdl.parts.records import RecordLayout, TypedSignature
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

    @classmethod
    def layout(cls) -> RecordLayout[Self]:
        """The shape of a `TileHeader`, which the model's packets define."""
        return RecordLayout(cls, **HEADER_FIELDS)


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

    @classmethod
    def layout(cls, lanes: int) -> RecordLayout[Self]:
        return RecordLayout(
            cls, first=1, last=1, further=lanes - 1, odd=1, first_two_rows=1, flush=1
        )


class RowChunk(data.View):
    """Neighbours of one row, an addend to a lane, and their `position`."""

    data: Elements
    position: Position

    @classmethod
    def layout(cls, bits: int, lanes: int) -> RecordLayout[Self]:
        """The shape of a `RowChunk` of `bits`-bit addends."""
        return RecordLayout(cls, data=ElementsLayout(bits, lanes), position=Position.layout(lanes))


class Totals(data.View):
    """The sums of neighbouring columns, in the lanes that `keep` marks."""

    data: Elements
    keep: Value

    @classmethod
    def layout(cls, bits: int, lanes: int) -> RecordLayout[Self]:
        """The shape of `Totals` of `bits` bits each."""
        return RecordLayout(cls, data=ElementsLayout(bits, lanes), keep=lanes)


class AdderPort(wiring.PureInterface):
    """The use of one of the engine's adders, as its user sees it.

    Parameters:
        bits: The width of a sum.

    Members:
        a, b: The addends. The adder takes a pair in every cycle.
        result: Their sum, a fixed number of cycles later.
    """

    a: Signal
    b: Signal
    result: Signal

    @classmethod
    def signature_for(cls, bits: int) -> TypedSignature:
        return TypedSignature(cls, a=Out(bits), b=Out(bits), result=In(bits))


class ParkingPort(wiring.PureInterface):
    """The use of the reply's memory, until the reply begins, to hold a row of the tile.

    Parameters:
        bits, lanes, depth: The width of an addend, the addends in a chunk, and the chunks in a row.

    Members:
        address: Differs for each chunk of a row.
        store, chunk: Write this chunk there.
        stored: What was there, a cycle later.
    """

    address: Signal
    store: Signal
    chunk: Elements
    stored: Elements

    @classmethod
    def signature_for(cls, bits: int, lanes: int, depth: int) -> TypedSignature:
        chunk = ElementsLayout(bits, lanes)
        return TypedSignature(
            cls, address=Out(range(depth)), store=Out(1), chunk=Out(chunk), stored=In(chunk)
        )
