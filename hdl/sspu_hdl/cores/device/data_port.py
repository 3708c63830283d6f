"""The two streams as registers, for a processor with no DMA."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from sspu_golden.cores.device import registers
from sspu_golden.cores.device.limits import Limits
from sspu_hdl.parts.streams import Beat, BeatLayout, StreamPort

from .register_file import RegisterFile


class DataPort(wiring.Component):
    """Joins the loader and the unloader to the pins, or as DATA_ROUTE says, to the DATA registers.

    A write never has to wait: the loader takes a beat in any cycle of a load, and words that come
    outside a load are dropped.

    Parameters:
        limits: The width of a beat.
        register_file: Has the DATA registers.

    Members:
        from_pins, to_loader: The input stream.
        from_unloader, to_pins: The output stream.
        loading: A bank is lent to the loader.
        resync: Makes the loader forget a packet whose load was aborted.
    """

    from_pins: StreamPort[Beat]
    to_loader: StreamPort[Beat]
    from_unloader: StreamPort[Beat]
    to_pins: StreamPort[Beat]
    loading: Signal
    resync: Signal

    def __init__(self, limits: Limits, register_file: RegisterFile) -> None:
        self._lanes, self._registers = limits.lanes, register_file
        beats = stream.Signature(BeatLayout(8, limits.beat_bytes))
        super().__init__(
            {
                "from_pins": In(beats),
                "to_loader": Out(beats),
                "from_unloader": In(beats),
                "to_pins": Out(beats),
                "loading": In(1),
                "resync": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.d.comb += self.to_pins.payload.eq(self.from_unloader.payload)
        in_lane = Signal(range(self._lanes))
        out_lane = Signal(range(self._lanes))
        with m.If(self._registers.value(registers.DATA_ROUTE).registers):
            self._gather_words(m, in_lane)
            self._offer_words(m, out_lane)
        with m.Else():
            m.d.sync += out_lane.eq(0)
            m.d.comb += self.to_loader.payload.eq(self.from_pins.payload)
            for source, sink in (
                (self.from_pins, self.to_loader),
                (self.from_unloader, self.to_pins),
            ):
                m.d.comb += [sink.valid.eq(source.valid), source.ready.eq(sink.ready)]
        return m

    def _gather_words(self, m: Module, lane: Signal) -> None:
        file = self._registers
        beat = Signal.like(self.to_loader.payload)
        full = Signal()
        end, ends = file.value(registers.DATA_END), file.written(registers.DATA_END)
        # Write-only registers all follow the bus, so this one has a tail's bytes too.
        word = file.value(registers.DATA_IN).word
        keep = Cat(~ends | (end.bytes > byte) for byte in range(4))

        m.d.comb += [self.to_loader.payload.eq(beat), self.to_loader.valid.eq(full)]
        m.d.comb += self.resync.eq(~self.loading)
        with m.If(full | ~self.loading):
            m.d.sync += [full.eq(0), lane.eq(0), beat.keep.eq(0)]
        with m.Elif(file.written(registers.DATA_IN) | ends):
            m.d.sync += [
                beat.data.as_value().word_select(lane, 32).eq(word),
                beat.keep.word_select(lane, 4).eq(keep),
                beat.last.eq(ends),
                full.eq(ends | (lane == self._lanes - 1)),
                lane.eq(lane + 1),
            ]

    def _offer_words(self, m: Module, lane: Signal) -> None:
        file, beat = self._registers, self.from_unloader.payload
        keep = beat.keep.word_select(lane, 4)
        ends_beat = ~(beat.keep[4::4] >> lane)[0] if self._lanes > 1 else 1
        status = file.value(registers.DATA_STATUS)
        taken = file.written(registers.DATA_NEXT) & file.value(registers.DATA_NEXT).taken

        with m.If(self.from_unloader.valid):
            m.d.comb += [
                status.bytes.eq(sum(keep)),
                status.last.eq(beat.last & ends_beat),
                file.value(registers.DATA_OUT).word.eq(beat.data.as_value().word_select(lane, 32)),
            ]
            with m.If(taken):
                m.d.comb += self.from_unloader.ready.eq(ends_beat)
                m.d.sync += lane.eq(Mux(ends_beat, 0, lane + 1))
