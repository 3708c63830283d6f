"""Carries out the wire protocol's requests on the device's ports."""

from typing import cast

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from sspu_golden.cores.device import protocol
from sspu_golden.cores.device.protocol import ADDRESS, MAX_DATA, WORD, Reply, Request
from sspu_golden.cores.device.registers import ADDRESS_BITS
from sspu_hdl.parts.memory import scratch_memory
from sspu_hdl.parts.streams import Beat, BeatLayout, StreamPort

from ..axi_lite import OKAY, AxiLite
from .frames import FrameReceiver, FrameSender, Heading, Store
from .uart import UartReceiver, UartTransmitter

STALL_BITS = 12
"""A stream that does not move for 2 ** this many cycles has stalled."""


class UartBridge(wiring.Component):
    """rx → frame receiver → payload buffer ↔ the device; payload buffer → frame sender → tx.

    It does one request at a time, and hears nothing meanwhile. A request is carried out only once
    its CRC is known to be right, and one with the last request's number only gets its reply again.

    Parameters:
        divisor: Cycles in a bit on the line.
        beat_bytes: The width of the device's streams.

    Members:
        rx, tx: The serial line.
        axil: To the device's registers.
        o, i: To the device's input stream, and from its output stream.
    """

    rx: Signal
    tx: Signal
    axil: AxiLite
    o: StreamPort[Beat]
    i: StreamPort[Beat]

    def __init__(self, *, divisor: int, beat_bytes: int) -> None:
        self._divisor = divisor
        beats = stream.Signature(BeatLayout(8, beat_bytes))
        device = {"axil": Out(AxiLite.signature_for(ADDRESS_BITS)), "o": Out(beats), "i": In(beats)}
        super().__init__({"rx": In(1), "tx": Out(1), **device})
        self._receiver, self._sender = FrameReceiver(), FrameSender()
        # The request's place in the buffer, the byte that is there, and a byte to put there.
        self._index = Signal(range(MAX_DATA + 1), name="index")
        self._fetched = Signal(8, name="fetched")
        self._has_fetched = Signal(name="has_fetched")
        self._store = cast(Store, Signal(Store, name="store"))
        self._lane = self._index[: exact_log2(beat_bytes)]
        self._stall = Signal(STALL_BITS + 1, name="stall")
        self._address = Signal(8 * ADDRESS.size, name="address")

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.uart_in = uart_in = UartReceiver(self._divisor)
        m.submodules.receiver = receiver = self._receiver
        m.submodules.buffer = buffer = scratch_memory(8, MAX_DATA)
        m.submodules.sender = sender = self._sender
        m.submodules.uart_out = uart_out = UartTransmitter(self._divisor)
        m.d.comb += [uart_in.pin.eq(self.rx), self.tx.eq(uart_out.pin)]
        m.d.comb += [receiver.byte.eq(uart_in.byte), receiver.valid.eq(uart_in.valid)]
        wiring.connect(m, sender.o, uart_out.i)

        writer, reader = buffer.write_port(), buffer.read_port()
        store = Signal.like(self._store)
        m.d.comb += store.eq(Mux(receiver.listening, receiver.store, self._store))
        m.d.comb += [writer.en.eq(store.valid), writer.addr.eq(store.index)]
        m.d.comb += [writer.data.eq(store.byte), self._store.index.eq(self._index)]
        m.d.comb += reader.addr.eq(Mux(sender.busy, sender.index, self._index))
        m.d.comb += [sender.byte.eq(reader.data), self._fetched.eq(reader.data)]
        m.d.sync += [self._has_fetched.eq(1), self._stall.eq(0)]
        axil = self.axil
        m.d.comb += [axil.awaddr.eq(self._address), axil.araddr.eq(self._address)]
        m.d.comb += [axil.wstrb.eq(-1), axil.bready.eq(1), axil.rready.eq(1)]

        with m.FSM():
            self._session(m)
            self._registers(m)
            self._input_stream(m)
            self._output_stream(m)
        return m

    def _advance(self, m: Module) -> None:
        m.d.sync += [self._index.eq(self._index + 1), self._has_fetched.eq(0)]

    def _put(self, m: Module, byte: Value | int) -> None:
        m.d.comb += [self._store.valid.eq(1), self._store.byte.eq(byte)]
        self._advance(m)

    def _reply(self, m: Module, kind: Reply, size: Value | int = 0) -> None:
        m.d.sync += [self._sender.heading.kind.eq(kind), self._sender.heading.size.eq(size)]
        m.next = "reply"

    def _wait_for_stream(self, m: Module) -> None:
        m.d.sync += self._stall.eq(self._stall + 1)
        with m.If(self._stall[-1]):
            self._reply(m, Reply.FAILED)

    def _session(self, m: Module) -> None:
        request, reply = self._receiver.heading, self._sender.heading
        in_session = Signal()
        with m.State("listen"):
            m.d.comb += self._receiver.listening.eq(1)
            m.d.sync += [self._index.eq(0), self.o.payload.keep.eq(0)]
            with m.If(self._receiver.arrived & _is_request(request)):
                m.d.sync += reply.sequence.eq(request.sequence)
                with m.If(request.kind == Request.HELLO):
                    m.d.sync += [in_session.eq(1), self._index.eq(protocol.NONCE_BYTES)]
                    m.next = "greet"
                with m.Elif(~in_session):
                    self._reply(m, Reply.NO_SESSION)
                with m.Elif(request.sequence == reply.sequence):
                    m.d.comb += self._sender.repeat.eq(1)
                    m.next = "replying"
                with m.Elif(request.kind.matches(Request.READ, Request.WRITE)):
                    m.next = "take arguments"
                with m.Elif(request.kind == Request.RECEIVE):
                    m.next = "store beats"
                with m.Else():
                    m.next = "fill beat"
        with m.State("greet"):
            self._put(m, protocol.VERSION)
            self._reply(m, Reply.DONE, protocol.NONCE_BYTES + 1)
        with m.State("reply"):
            m.d.comb += self._sender.send.eq(1)
            m.next = "replying"
        with m.State("replying"), m.If(~self._sender.busy):
            m.next = "listen"

    def _registers(self, m: Module) -> None:
        axil, writes = self.axil, self._receiver.heading.kind == Request.WRITE
        address, word = self._address, axil.wdata
        with m.State("take arguments"), m.If(self._has_fetched):
            m.d.sync += Cat(address, word).eq(Cat(address[8:], word, self._fetched))
            self._advance(m)
            with m.If(self._index == ADDRESS.size + WORD.size - 1):
                m.next = "ask"
        with m.State("ask"):
            m.d.sync += self._index.eq(0)
            with m.If(address[ADDRESS_BITS:].any()):
                self._reply(m, Reply.FAILED)
            with m.Else():
                m.d.sync += [axil.awvalid.eq(writes), axil.wvalid.eq(writes)]
                m.d.sync += axil.arvalid.eq(~writes)
                m.next = "await response"
        with m.State("await response"):
            for channel in ("aw", "w", "ar"):
                with m.If(getattr(axil, f"{channel}ready")):
                    m.d.sync += getattr(axil, f"{channel}valid").eq(0)
            with m.If((axil.bvalid & (axil.bresp != OKAY)) | (axil.rvalid & (axil.rresp != OKAY))):
                self._reply(m, Reply.FAILED)
            with m.Elif(axil.bvalid):
                self._reply(m, Reply.DONE)
            with m.Elif(axil.rvalid):
                m.d.sync += word.eq(axil.rdata)
                m.next = "store word"
        with m.State("store word"):
            self._put(m, word[:8])
            m.d.sync += word.eq(Cat(word[8:], self._fetched))
            with m.If(self._index == WORD.size - 1):
                self._reply(m, Reply.DONE, WORD.size)

    def _input_stream(self, m: Module) -> None:
        request, beat, lane = self._receiver.heading, self.o.payload, self._lane
        with m.State("fill beat"), m.If(self._has_fetched):
            ends = self._index + 1 == request.size
            m.d.sync += [
                beat.data.as_value().word_select(lane, 8).eq(self._fetched),
                beat.keep.eq(Cat(1, beat.keep)),
                beat.last.eq(ends & (request.kind == Request.SEND_LAST)),
            ]
            self._advance(m)
            with m.If(ends | lane.all()):
                m.next = "offer beat"
        with m.State("offer beat"):
            m.d.comb += self.o.valid.eq(1)
            with m.If(~self.o.ready):
                self._wait_for_stream(m)
            with m.Elif(self._index == request.size):
                self._reply(m, Reply.DONE)
            with m.Else():
                m.d.sync += beat.keep.eq(0)
                m.next = "fill beat"

    def _output_stream(self, m: Module) -> None:
        beat, lane = self.i.payload, self._lane
        with m.State("store beats"):
            ends_beat = ~(beat.keep[1:] >> lane)[0]
            with m.If(self.i.valid):
                self._put(m, beat.data.as_value().word_select(lane, 8))
                m.d.comb += self.i.ready.eq(ends_beat)
                with m.If(ends_beat & beat.last):
                    self._reply(m, Reply.DONE, self._index + 1)
                with m.Elif(self._index == MAX_DATA - 1):
                    self._reply(m, Reply.MORE, MAX_DATA)
            with m.Else():
                self._wait_for_stream(m)


def _is_request(heading: Heading) -> Value:
    return Cat(
        (heading.kind == kind) & (heading.size >= sizes[0]) & (heading.size <= sizes[-1])
        for kind, sizes in protocol.PAYLOAD_SIZES.items()
    ).any()
