"""What passes between the parts of the sum engine.

Past the unpacker nothing stalls. Instead each queue says whether it has `room` for everything
that may already be on its way to it.
"""

from amaranth import Cat, Module, Signal, Value
from amaranth.hdl import ShapeLike
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from sspu_golden.reduction.packets import HEADER_FIELDS

HEADER = data.StructLayout(HEADER_FIELDS)


def flow(payload: ShapeLike) -> stream.Signature:
    return stream.Signature(payload, always_ready=True)


def place(lanes: int, depth: int) -> data.StructLayout:
    """Where a chunk, which is up to `lanes` neighbours of one row, lies in the tile."""
    return data.StructLayout(
        {
            "first": 1,  # in its row
            "last": 1,
            "keep": lanes,  # the lanes that lie within the tile's width
            "address": range(depth),  # the same for these columns in every row
            "odd": 1,  # the row's number is
            "opening": 1,  # row 0 or 1
            "closing": 1,  # the empty row, after the tile, that brings out the column sums
        }
    )


def chunk(bits: int, lanes: int, depth: int) -> data.StructLayout:
    return data.StructLayout({"data": data.ArrayLayout(bits, lanes), "place": place(lanes, depth)})


def adder_port(bits: int) -> wiring.Signature:
    """The use of one of the engine's adders."""
    return wiring.Signature({"a": Out(bits), "b": Out(bits), "result": In(bits)})


def trail(m: Module, valid: Value, stages: int, name: str) -> Signal:
    """A valid flag as it was 1 to `stages` cycles ago, the oldest in the top bit."""
    flags = Signal(stages, name=name)
    m.d.sync += flags.eq(Cat(valid, flags))
    return flags


def queue_depth(in_flight: int) -> int:
    """Entries for all that may be in flight and a working stock, in whole 16-word LUT RAMs."""
    return -(-(in_flight + 6) // 16) * 16
