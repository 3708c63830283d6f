"""Column sums: row 0, plus (row 1 + row 2), plus (row 3 + row 4), and so on."""

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from sspu_hdl.parts.memory import scratch_memory
from sspu_hdl.parts.pipeline import Pipeline
from sspu_hdl.parts.queue import next_address
from sspu_hdl.parts.streams import StreamPort

from .arithmetic import Arithmetic
from .interfaces import (
    AdderPort,
    ParkingPort,
    RowChunk,
    Totals,
    always_ready,
    valid_history,
)

READ_LATENCY = 3
"""Block RAM is slow, so its word goes straight to a register that can lie right beside it."""


class ColumnSums(wiring.Component):
    """Sums chunks down the columns, one a cycle, with one adder a lane.

    An odd row is parked, while the adders put the last pair's sum into the running totals. An
    even row is added to the parked one.

    Parameters:
        arithmetic: The engine's types.
        lanes, depth: Elements in a chunk, and column accumulators in each lane.
        adder_latency: Cycles from an adder's addends to its result.

    Members:
        i: The chunks.
        o: The totals, `latency` cycles after each chunk of the flush row.
        adders: One for each lane.
        parking: Holds the odd row.
        clear: Forget a row that was abandoned.
        busy: Chunks are in flight. It is one cycle late.
    """

    i: StreamPort[RowChunk]
    o: StreamPort[Totals]
    adders: list[AdderPort]
    parking: ParkingPort
    clear: Signal
    busy: Signal

    def __init__(
        self, arithmetic: Arithmetic, *, lanes: int, depth: int, adder_latency: int
    ) -> None:
        self._arithmetic, self._depth = arithmetic, depth
        self.latency = READ_LATENCY + adder_latency
        bits = arithmetic.total_bits
        super().__init__(
            {
                "i": In(always_ready(RowChunk.layout(bits, lanes))),
                "o": Out(always_ready(Totals.layout(bits, lanes))),
                "adders": Out(AdderPort.signature_for(bits)).array(lanes),
                "parking": Out(ParkingPort.signature_for(bits, lanes, depth)),
                "clear": In(1),
                "busy": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        p = Pipeline(m)
        p.purpose("takes in a beat of the row")
        p.row, p.position = self.i.payload.data, self.i.payload.position
        live = valid_history(m, self.i.valid, self.latency, "live")
        p.address = address = Signal(range(self._depth), name="address")
        with m.If(self.clear | (self.i.valid & p.position.last)):
            m.d.sync += address.eq(0)
        with m.Elif(self.i.valid):
            m.d.sync += address.eq(next_address(address))

        m.d.comb += [
            self.parking.address.eq(p.address),
            self.parking.store.eq(self.i.valid & p.position.odd & ~p.position.flush),
            self.parking.chunk.eq(p.row),
        ]
        writers = {}
        for name in ("pairs", "totals"):
            memory = scratch_memory(p.row.shape(), self._depth)
            m.submodules[f"{name}_memory"] = memory
            writers[name] = memory.write_port()
            p.lookup(name, memory, p.address)

        p.stage("read")
        p.parked = self.parking.stored
        p.stage("fetched")
        self._add(m, p)

        while p.depth < self.latency:
            p.stage(f"add{p.depth}")
        sums = Cat(adder.result for adder in self.adders)
        # What an odd row leaves among the pairs is overwritten before it is read.
        for name, due in (("pairs", 1), ("totals", p.position.odd)):
            port = writers[name]
            m.d.comb += [port.addr.eq(p.address), port.data.eq(sums)]
            m.d.comb += port.en.eq(live[-1] & due)
        m.d.comb += [self.o.payload.data.eq(sums), self.o.payload.keep.eq(p.position.kept)]
        m.d.comb += self.o.valid.eq(live[-1] & p.position.flush)
        m.d.sync += self.busy.eq(live.any())
        return m

    def _add(self, m: Module, p: Pipeline) -> None:
        """Picks the addends by clearing the others and ORing: a register's reset is free."""

        def clear_unless(name: str, wanted: Value) -> None:
            p.purpose("clears the addends that this row does not use")
            p[name] = p[name].shape()(Mux(wanted, p[name], 0))

        odd, has_stored = p.position.odd, ~p.position.first_two_rows
        clear_unless("totals", odd & has_stored)
        clear_unless("parked", ~odd & has_stored)
        clear_unless("pairs", odd)
        clear_unless("row", ~odd)

        p.stage("choose")
        identity = Mux(p.position.first_two_rows, self._arithmetic.identity, 0)
        for lane, adder in enumerate(self.adders):
            m.d.comb += adder.a.eq(p.totals[lane] | p.parked[lane] | identity)
            m.d.comb += adder.b.eq(p.pairs[lane] | p.row[lane])
