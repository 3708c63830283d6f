"""Row sums: a binary tree over aligned neighbours, first across the lanes and then in time."""

from typing import Self, cast

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from sspu_golden.cores.sum.packets import HEADER_FIELDS
from sspu_hdl.parts.pipeline import Pipeline
from sspu_hdl.parts.queue import RunOnQueue, next_address
from sspu_hdl.parts.records import RecordLayout
from sspu_hdl.parts.streams import StreamPort

from .arithmetic import Arithmetic
from .interfaces import (
    AdderPort,
    RowChunk,
    always_ready,
    valid_history,
)

LEVELS = HEADER_FIELDS["columns"]


class Pair(data.View):
    """Two neighbouring nodes of a row's tree.

    Members:
        left, right: Their sums.
        first, last: They reach the row's start, or its end.
    """

    left: Value
    right: Value
    first: Value
    last: Value

    @classmethod
    def layout(cls, bits: int) -> RecordLayout[Self]:
        """The shape of a `Pair` of `bits`-bit sums."""
        return RecordLayout(cls, left=bits, right=bits, first=1, last=1)


class SerialTree(wiring.Component):
    """Builds the upper levels of each row's tree, a node a cycle, with one adder.

    A sum that leaves the adder waits at its level for its right-hand neighbour, and then both
    go round again. New pairs fill the cycles that are left. A row's first node waits for nothing,
    so an abandoned row does no harm.

    Parameters:
        arithmetic: The engine's types.
        adder_latency: Cycles from the adder's addends to its result.

    Members:
        i: The lowest pairs, from left to right.
        o: The sums that span a whole row.
        adder: The one adder.
        busy: Pairs are in flight. It is one cycle late.
    """

    i: StreamPort[Pair]
    o: StreamPort[Signal]
    adder: AdderPort
    busy: Signal

    def __init__(self, arithmetic: Arithmetic, *, adder_latency: int) -> None:
        self._arithmetic, self._adder_latency = arithmetic, adder_latency
        bits = arithmetic.total_bits
        super().__init__(
            {
                "i": In(stream.Signature(Pair.layout(bits))),
                "o": Out(always_ready(bits)),
                "adder": Out(AdderPort.signature_for(bits)),
                "busy": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        bits = self._arithmetic.total_bits
        waiting_node = data.StructLayout({"value": bits, "first": 1, "occupied": 1})
        waiting: Memory = Memory(shape=waiting_node, depth=LEVELS, init=[])
        m.submodules.waiting = waiting
        writer, reader = waiting.write_port(), waiting.read_port(domain="comb")

        # The sum that left the adder in the cycle before, and what it is to be added to.
        again = Signal()
        returning = cast(Pair, Signal(Pair.layout(bits), reset_less=True, name="returning"))
        level = Signal(exact_log2(LEVELS), reset_less=True)  # Its address in `waiting`.
        partnered = Signal(reset_less=True)

        p = Pipeline(m)
        m.d.comb += self.i.ready.eq(~again)
        new = self.i.payload
        left = Mux(partnered, returning.left, self._arithmetic.identity)
        m.d.comb += self.adder.a.eq(Mux(again, left, new.left))
        m.d.comb += self.adder.b.eq(Mux(again, returning.right, new.right))
        p.purpose("chooses between a new pair and one that comes round again")
        p.first = Mux(again, returning.first & partnered, new.first)
        p.last = Mux(again, returning.last, new.last)
        p.level = Mux(again, next_address(level), 0)
        live = valid_history(m, again | self.i.valid, self._adder_latency, "live")

        while p.depth < self._adder_latency:
            p.stage(f"add{p.depth}")
        whole_row = p.first & p.last
        has_partner = reader.data.occupied & ~p.first
        m.d.comb += [reader.addr.eq(p.level), writer.addr.eq(p.level), writer.en.eq(live[-1])]
        m.d.comb += [writer.data.value.eq(self.adder.result), writer.data.first.eq(p.first)]
        m.d.comb += writer.data.occupied.eq(~has_partner)
        m.d.sync += [returning.left.eq(reader.data.value), returning.first.eq(reader.data.first)]
        m.d.sync += [returning.right.eq(self.adder.result), returning.last.eq(p.last)]
        m.d.sync += [level.eq(p.level), partnered.eq(has_partner)]
        m.d.sync += again.eq(live[-1] & ~whole_row & (has_partner | p.last))

        m.d.comb += [self.o.payload.eq(self.adder.result), self.o.valid.eq(live[-1] & whole_row)]
        m.d.sync += self.busy.eq(again | live.any())
        return m


class RowSums(wiring.Component):
    """Sums chunks along the rows, one a cycle, with one adder a lane.

    Parameters:
        arithmetic: The engine's types.
        lanes: Elements in a chunk.
        adder_latency: Cycles from an adder's addends to its result.
        in_flight: The most chunks that may arrive after `room` falls.

    Members:
        i: The chunks.
        o: A sum for each row.
        adders: One for each lane.
        room: More chunks may be started on their way.
        may_finish: While it is low no new pair starts, and at most `overrun` more sums come out.
        busy: Chunks are in flight. It is one cycle late.
    """

    i: StreamPort[RowChunk]
    o: StreamPort[Signal]
    adders: list[AdderPort]
    room: Signal
    may_finish: Signal
    busy: Signal

    def __init__(
        self, arithmetic: Arithmetic, *, lanes: int, adder_latency: int, in_flight: int
    ) -> None:
        self._arithmetic, self._adder_latency, self._in_flight = (
            arithmetic,
            adder_latency,
            in_flight,
        )
        self._tree_latency = exact_log2(lanes) * adder_latency
        self.overrun = adder_latency + 1
        bits = arithmetic.total_bits
        super().__init__(
            {
                "i": In(always_ready(RowChunk.layout(bits, lanes))),
                "o": Out(always_ready(bits)),
                "adders": Out(AdderPort.signature_for(bits)).array(lanes),
                "room": Out(1),
                "may_finish": In(1),
                "busy": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        p = Pipeline(m)
        p.purpose("hands the beat to the tree of adders")
        p.first, p.last = self.i.payload.position.first, self.i.payload.position.last

        # Each adder takes the two oldest nodes and appends their sum: that makes the tree.
        *tree_adders, serial_adder = self.adders
        nodes = list(self.i.payload.data)
        for adder in tree_adders:
            m.d.comb += [adder.a.eq(nodes.pop(0)), adder.b.eq(nodes.pop(0))]
            nodes.append(adder.result)
        (leaf,) = nodes
        while p.depth < self._tree_latency:
            p.stage(f"add{p.depth}")

        pairs = RunOnQueue(Pair.layout(len(leaf)), in_flight=self._in_flight + self._tree_latency)
        # The last flags cover the cycles in which a pair is in the queue but not yet on offer.
        # After a stall, the pair ahead of it keeps the serial tree busy for longer than that.
        live = valid_history(m, self.i.valid, self._tree_latency + pairs.read_latency, "live")
        arrived = Cat(self.i.valid, live)[self._tree_latency]
        m.submodules.pairs = pairs
        m.d.sync += self.room.eq(pairs.has_room)

        pair = pairs.entry
        held = Signal.like(leaf, reset_less=True)
        held_first = Signal(reset_less=True)
        holding = Signal()
        partnered = holding & ~p.first
        with m.If(arrived):
            m.d.sync += [held.eq(leaf), held_first.eq(p.first), holding.eq(~partnered)]
        m.d.comb += [
            pair.left.eq(Mux(partnered, held, self._arithmetic.identity)),
            pair.right.eq(leaf),
            pair.first.eq(Mux(partnered, held_first, p.first)),
            pair.last.eq(p.last),
            pairs.push.eq(arrived & (partnered | p.last)),
        ]

        serial_tree = SerialTree(self._arithmetic, adder_latency=self._adder_latency)
        m.submodules.serial_tree = serial_tree
        wiring.connect(m, serial_tree.adder, wiring.flipped(serial_adder))
        wiring.connect(m, serial_tree.o, wiring.flipped(self.o))
        m.d.comb += [
            serial_tree.i.payload.eq(pairs.o.payload),
            serial_tree.i.valid.eq(pairs.o.valid & self.may_finish),
        ]
        m.d.comb += pairs.o.ready.eq(serial_tree.i.ready & self.may_finish)

        pairs_pending = Signal()
        m.d.sync += pairs_pending.eq(live.any() | pairs.o.valid)
        m.d.comb += self.busy.eq(pairs_pending | serial_tree.busy)
        return m
