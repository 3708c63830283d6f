"""The wire protocol's framing: delimiters, COBS and the CRC."""

# The annotations of a `data.Struct` are shapes, which mypy cannot read as types.
# mypy: disable-error-code="valid-type"

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.crc.catalog import CRC32_ISO_HDLC  # type: ignore[import-untyped]
from amaranth.lib.wiring import In, Out

from sspu_golden.cores.device.protocol import (
    CRC_BYTES,
    DELIMITER,
    HEADER_BYTES,
    MAX_BODY,
    MAX_DATA,
    MAX_FRAME,
    MAX_RUN,
)
from sspu_hdl.parts.memory import scratch_memory
from sspu_hdl.parts.streams import StreamPort


class Heading(data.Struct):
    """A frame, apart from its payload, which has `size` bytes."""

    sequence: 8
    kind: 8
    size: range(MAX_DATA + 1)


class Store(data.Struct):
    """A write of `byte` at `index` of the payload buffer, if `valid`."""

    valid: 1
    index: range(MAX_DATA)
    byte: 8


class FrameReceiver(wiring.Component):
    """Decodes frames as their bytes come, and announces those that are sound.

    Members:
        byte, valid: The line's bytes, at least three cycles apart.
        listening: While it is low, `heading` and the buffer are left alone, and frames are lost.
        store: The payload, on its way to the buffer.
        heading, arrived: The frame, with a pulse once it has ended and proved sound.
    """

    byte: Signal
    valid: Signal
    listening: Signal
    store: Store
    heading: Heading
    arrived: Signal

    def __init__(self) -> None:
        inputs = {"byte": In(8), "valid": In(1), "listening": In(1)}
        super().__init__(
            {**inputs, "store": Out(Store), "heading": Out(Heading), "arrived": Out(1)}
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.crc = crc = CRC32_ISO_HDLC(data_width=8).create()
        run_left = Signal(range(MAX_RUN + 1))
        zero_due = Signal()
        spoiled = Signal()
        count = Signal(range(MAX_BODY + 1))
        decoded = Signal(8)
        has_decoded = Signal()

        m.d.sync += [has_decoded.eq(0), self.arrived.eq(0)]
        with m.If(self.valid & (self.byte == DELIMITER)):
            m.d.comb += crc.start.eq(1)
            m.d.sync += Cat(run_left, zero_due, spoiled, count).eq(0)
            whole = (run_left == 0) & (count >= HEADER_BYTES + CRC_BYTES)
            with m.If(whole & ~spoiled & crc.match_detected):
                m.d.sync += self.arrived.eq(1)
                m.d.sync += self.heading.size.eq(count - (HEADER_BYTES + CRC_BYTES))
        with m.Elif(self.valid & (spoiled | ~self.listening)):
            m.d.sync += spoiled.eq(1)
        with m.Elif(self.valid & (run_left == 0)):
            m.d.sync += [run_left.eq(self.byte - 1), zero_due.eq(self.byte <= MAX_RUN)]
            m.d.sync += [decoded.eq(0), has_decoded.eq(zero_due)]
        with m.Elif(self.valid):
            m.d.sync += [run_left.eq(run_left - 1), decoded.eq(self.byte), has_decoded.eq(1)]

        m.d.comb += [crc.data.eq(decoded), crc.valid.eq(has_decoded)]
        m.d.comb += [self.store.index.eq(count - HEADER_BYTES), self.store.byte.eq(decoded)]
        with m.If(has_decoded):
            m.d.sync += count.eq(count + 1)
            with m.If(count == 0):
                m.d.sync += self.heading.sequence.eq(decoded)
            with m.Elif(count == 1):
                m.d.sync += self.heading.kind.eq(decoded)
            with m.Elif(count < HEADER_BYTES + MAX_DATA):
                m.d.comb += self.store.valid.eq(1)
            with m.Elif(count == MAX_BODY):
                m.d.sync += spoiled.eq(1)
        return m


class FrameSender(wiring.Component):
    """Encodes a frame into a memory of its own, and sends it from there as often as it is asked.

    Members:
        send: A pulse makes a frame of `heading` and the buffer, and sends it.
        repeat: A pulse sends the last frame again.
        busy: High from the cycle after either, until the last byte has left `o`.
        index, byte: Reads the payload buffer, which answers in the next cycle.
        o: The line's bytes.
    """

    heading: Heading
    send: Signal
    repeat: Signal
    busy: Signal
    index: Signal
    byte: Signal
    o: StreamPort[Signal]

    def __init__(self) -> None:
        control = {"heading": In(Heading), "send": In(1), "repeat": In(1), "busy": Out(1)}
        buffer = {"index": Out(range(MAX_DATA)), "byte": In(8)}
        super().__init__({**control, **buffer, "o": Out(stream.Signature(8))})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.crc = crc = CRC32_ISO_HDLC(data_width=8).create()
        m.submodules.frame = frame = scratch_memory(8, MAX_FRAME + 1)
        writer, reader = frame.write_port(), frame.read_port()
        count = Signal(range(MAX_BODY + 1))
        code_at = Signal(range(MAX_FRAME + 1))
        at = Signal(range(MAX_FRAME + 2))
        run = Signal(range(MAX_RUN + 1))

        in_crc = (count - HEADER_BYTES - self.heading.size)[: len(count) + 1].as_signed()
        body = Signal(8)
        with m.If(count < HEADER_BYTES):
            m.d.comb += body.eq(Mux(count[0], self.heading.kind, self.heading.sequence))
        with m.Else():
            m.d.comb += body.eq(Mux(in_crc < 0, self.byte, crc.crc.word_select(in_crc[:2], 8)))
        m.d.comb += [self.index.eq(count - HEADER_BYTES), crc.data.eq(body), reader.addr.eq(at)]

        def write(address: Value, byte: Value) -> None:
            m.d.comb += [writer.en.eq(1), writer.addr.eq(address), writer.data.eq(byte)]
            m.d.sync += at.eq(at + 1)

        def end_run() -> None:
            """A run's code goes in the place that was kept for it, and the next place is kept."""
            write(code_at, run + 1)
            m.d.sync += [code_at.eq(at), run.eq(0)]

        with m.FSM() as fsm:
            with m.State("idle"):
                m.d.comb += crc.start.eq(1)
                with m.If(self.send):
                    m.d.sync += [count.eq(0), code_at.eq(0), at.eq(1)]
                    m.next = "fetch"
                with m.Elif(self.repeat):
                    m.next = "open"
            with m.State("fetch"):
                with m.If(run == MAX_RUN):
                    end_run()
                with m.Elif(in_crc == CRC_BYTES):
                    end_run()
                    m.next = "open"
                with m.Else():
                    m.next = "encode"
            with m.State("encode"):
                with m.If(body == DELIMITER):
                    end_run()
                with m.Else():
                    write(at, body)
                    m.d.sync += run.eq(run + 1)
                m.d.comb += crc.valid.eq(in_crc < 0)
                m.d.sync += count.eq(count + 1)
                m.next = "fetch"
            with m.State("open"):
                m.d.comb += [self.o.valid.eq(1), self.o.payload.eq(DELIMITER)]
                m.d.sync += at.eq(0)
                with m.If(self.o.ready):
                    m.next = "read"
            with m.State("read"):
                m.next = "offer"
            with m.State("offer"):
                ends = at == code_at
                m.d.comb += [
                    self.o.valid.eq(1),
                    self.o.payload.eq(Mux(ends, DELIMITER, reader.data)),
                ]
                with m.If(self.o.ready & ends):
                    m.next = "idle"
                with m.Elif(self.o.ready):
                    m.d.sync += at.eq(at + 1)
                    m.next = "read"
        m.d.comb += self.busy.eq(~fsm.ongoing("idle"))
        return m
