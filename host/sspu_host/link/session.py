"""The device's end of the wire protocol, in software. The UART bridge is the same in hardware."""

import time

from sspu_golden.cores.device import protocol, registers
from sspu_golden.cores.device.codes import State
from sspu_golden.cores.device.limits import Limits
from sspu_golden.cores.device.protocol import ADDRESS, MAX_DATA, WORD, Frame, Reply, Request

from ..transport import Transport

_RUN_SECONDS = 0.02  # Well within a client's first wait.
_REASON_BYTES = 200


class Session:
    """Carries out one client's requests, from its HELLO on. A repeat gets the same reply again."""

    def __init__(self, transport: Transport, limits: Limits) -> None:
        self._transport, self._limits = transport, limits
        self._statuses = {registers.STATUS.address(bank) for bank in range(limits.banks)}
        self._last_reply: Frame | None = None
        # A transport moves whole packets, and a frame holds only part of one.
        self._arriving, self._leaving = bytearray(), bytearray()

    def answer(self, request: Frame) -> Frame:
        last = self._last_reply
        if last and last.sequence == request.sequence and request.kind != Request.HELLO:
            return last
        try:
            payload = self._carry_out(request.kind, request.payload)
            kind = Reply.MORE if request.kind == Request.RECEIVE and self._leaving else Reply.DONE
        except Exception as error:  # A transport may raise anything.
            self._drop_packets()
            kind, payload = Reply.FAILED, str(error).encode(errors="replace")[:_REASON_BYTES]
        self._last_reply = Frame(request.sequence, kind, payload)
        return self._last_reply

    def _carry_out(self, kind: int, payload: bytes) -> bytes:
        match kind:
            case Request.HELLO:
                return payload + bytes([protocol.VERSION])
            case Request.READ:
                return WORD.pack(self._read(*ADDRESS.unpack(payload)))
            case Request.WRITE:
                self._write(*ADDRESS.unpack_from(payload), *WORD.unpack_from(payload, ADDRESS.size))
            case Request.SEND | Request.SEND_LAST:
                self._send(payload, last=kind == Request.SEND_LAST)
            case Request.RECEIVE:
                return self._receive()
        return b""

    def _read(self, address: int) -> int:
        """A simulator's clock runs only when it is asked to, so a poll for a result lets it."""
        word, begun = self._transport.read(address), time.monotonic()
        while (
            address in self._statuses
            and registers.STATUS.unpack(word)["state"] in (State.QUEUED, State.COMPUTING)
            and time.monotonic() - begun < _RUN_SECONDS
        ):
            self._transport.wait()
            word = self._transport.read(address)
        return word

    def _write(self, address: int, value: int) -> None:
        self._transport.write(address, value)
        if address == registers.RESYNC.address() and registers.RESYNC.unpack(value)["input"]:
            self._drop_packets()

    def _send(self, data: bytes, last: bool) -> None:
        # One byte past a page is enough for the device to refuse a packet.
        self._arriving += data[: self._limits.page_bytes + 1 - len(self._arriving)]
        if last:
            packet, self._arriving = bytes(self._arriving), bytearray()
            self._transport.send(packet)

    def _receive(self) -> bytes:
        if not self._leaving:
            self._leaving += self._transport.receive(2 * self._limits.page_bytes)
        payload = bytes(self._leaving[:MAX_DATA])
        del self._leaving[:MAX_DATA]
        return payload

    def _drop_packets(self) -> None:
        self._arriving.clear()
        self._leaving.clear()
        self._transport.cancel()
