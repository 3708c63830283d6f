"""A transport over the wire protocol."""

import os
import time
from collections.abc import Callable, Iterator

from sspu_golden.cores.device import protocol
from sspu_golden.cores.device.protocol import ADDRESS, WORD, Frame, FrameReader, Reply, Request
from sspu_golden.errors import HardwareError

from ..transport import Transport
from .lines import ByteLine, line_opener


class WireTransport(Transport):
    """Reaches a board or `sspu serve`. It has one request under way, and repeats it if need be.

    After a request that got no answer, the next starts a new session, on a new line if need be.
    """

    def __init__(self, address: str, open_line: Callable[[], ByteLine] | None = None) -> None:
        self.address, self._open_line = address, open_line or line_opener(address)
        self._line: ByteLine | None = None
        self._reader, self._sequence, self._in_session = FrameReader(), 0, False

    def read(self, address: int) -> int:
        return int(WORD.unpack(self._ask(Request.READ, ADDRESS.pack(address)).payload)[0])

    def write(self, address: int, value: int) -> None:
        self._ask(Request.WRITE, ADDRESS.pack(address) + WORD.pack(value))

    def send(self, data: bytes) -> None:
        for start in range(0, len(data), protocol.MAX_DATA):
            end = start + protocol.MAX_DATA
            self._ask(Request.SEND if end < len(data) else Request.SEND_LAST, data[start:end])

    def receive(self, size: int) -> bytes:
        packet = bytearray()
        for _ in range(0, size, protocol.MAX_DATA):
            reply = self._ask(Request.RECEIVE)
            packet += reply.payload
            if reply.kind == Reply.DONE:
                return bytes(packet)
        raise HardwareError(f"the packet goes on past {size} bytes")

    def close(self) -> None:
        line, self._line, self._in_session = self._line, None, False
        if line:
            line.close()

    def _ask(self, kind: Request, payload: bytes = b"") -> Frame:
        try:
            line = self._line = self._line or self._open_line()
            if not self._in_session:
                self._greet(line)
            # Until the reply comes, nobody knows what the other end has seen.
            self._in_session = False
            reply = next(self._replies(line, kind, payload, protocol.PATIENCE_MS))
        except OSError as error:
            self.close()
            raise HardwareError(f"{self.address}: {error.strerror or error}") from error
        self._in_session = reply.kind != Reply.NO_SESSION
        if reply.kind in (Reply.DONE, Reply.MORE):
            return reply
        if not self._in_session:
            raise HardwareError(f"{self.address} has restarted")
        reason = reply.payload.decode(errors="replace")
        raise HardwareError(reason or f"the device refused a {kind.name}")

    def _greet(self, line: ByteLine) -> None:
        """The line keeps its order, so no older reply can follow the one that has this nonce."""
        nonce, begun = os.urandom(protocol.NONCE_BYTES), time.monotonic()
        for reply in self._replies(line, Request.HELLO, nonce, protocol.HELLO_PATIENCE_MS):
            if reply.kind == Reply.BUSY and _ms_since(begun) >= protocol.BUSY_PATIENCE_MS:
                raise HardwareError(f"{self.address} is busy: another client has the device")
            if reply.kind == Reply.DONE and reply.payload.startswith(nonce):
                version = int.from_bytes(reply.payload[len(nonce) :][:1], "little")
                if version != protocol.VERSION:
                    raise HardwareError(
                        f"{self.address} speaks version {version} of the wire protocol, "
                        f"and this driver knows {protocol.VERSION}"
                    )
                return

    def _replies(
        self, line: ByteLine, kind: Request, payload: bytes, patience: int
    ) -> Iterator[Frame]:
        """Each reply to a new request, which is sent again after each wait."""
        self._sequence = (self._sequence + 1) % 256
        request = Frame(self._sequence, kind, payload).encode()
        begun, wait = time.monotonic(), float(protocol.FIRST_WAIT_MS)
        while _ms_since(begun) < patience:
            line.write(request)
            sent = time.monotonic()
            while _ms_since(sent) < wait:
                for frame in self._reader.feed(line.read(protocol.FIRST_WAIT_MS / 2000)):
                    if frame.sequence == self._sequence and frame.kind >= Reply.DONE:
                        yield frame
            wait = min(1.5 * wait, protocol.LONGEST_WAIT_MS)
        raise HardwareError(f"{self.address} did not answer a {kind.name} in {patience / 1000:g} s")


def _ms_since(moment: float) -> float:
    return 1000 * (time.monotonic() - moment)
