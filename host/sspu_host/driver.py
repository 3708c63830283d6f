"""Takes pages of work through the device's banks, and leaves it clean whatever fails."""

import operator
import threading
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from sspu_golden.cores.device import registers
from sspu_golden.cores.device.codes import Command, Error, Op, State
from sspu_golden.cores.device.limits import MAX_D, Limits
from sspu_golden.cores.device.registers import Register
from sspu_golden.cores.device.task import WORD, Task
from sspu_golden.errors import HardwareError
from sspu_golden.spec.wire import Packet, element_bytes
from sspu_golden.validation import whole

from .status import Status, step
from .transport import Transport

PATIENCE = 1 << 23
"""Device cycles to wait for a bank. Being no wall time, it suits a simulator and a board alike."""
POLL_CYCLES = 64  # The least that a poll counts for, so that a stopped counter times out too.
LEAST_PACKET = 8  # Holds any one element.


@dataclass(frozen=True)
class Page:
    """One job: a checked task, and a packet of `count` elements for each operand."""

    task: Task
    count: int
    packets: tuple[bytes, ...]

    @classmethod
    def request(cls, op: Op, packet: Packet) -> Self:
        """The job for one request to the gbmv or the sum engine."""
        return cls(Task(op), packet.size // element_bytes(WORD), (packet.tobytes(),))


class Driver:
    """The one owner of a device. Creating it frees every bank. Threads take turns at `run`."""

    def __init__(self, transport: Transport) -> None:
        self.transport, self.patience = transport, PATIENCE
        self._lock = threading.Lock()
        with step(Status.NOT_CONNECTED):
            self.limits = self._identify()
            if transport.uses_data_port and not self.limits.data_port:
                raise HardwareError("this transport needs a device built with --data-port")
            if transport.max_packet is not None:
                whole("max_packet", transport.max_packet, LEAST_PACKET)
            self._held = set(range(self.limits.banks))
            self._recover()

    def cycles(self) -> int:
        with self._lock, step(Status.BANK_STATUS):
            return self._read(registers.CYCLES)["count"]

    def close(self) -> None:
        with self._lock:
            self.transport.close()

    def most_elements(self, task: Task) -> int:
        """How many elements of this task one job may have, in this build and on this transport."""
        return task.page_elements(self.limits, self.transport.max_packet)

    def cut(self, page: Page) -> list[Page]:
        """A fixed-point job of any size, as jobs that fit. Their results join end to end."""
        most, size = self.most_elements(page.task), element_bytes(page.task.operand)
        return [
            Page(
                page.task,
                min(most, page.count - start),
                tuple(packet[start * size : (start + most) * size] for packet in page.packets),
            )
            for start in range(0, page.count, most)
        ]

    def run(self, pages: Iterable[Page]) -> list[bytes]:
        """Each page's result. While one bank computes, the others are emptied and filled."""
        with self._lock:
            with step(Status.NO_BANK):
                self._recover()
            try:
                return self._run(pages)
            except BaseException:
                # If this fails too, the banks stay in `_held` for the next call to free.
                with suppress(Exception):
                    self._recover()
                raise

    def _run(self, pages: Iterable[Page]) -> list[bytes]:
        started: deque[tuple[int, Page]] = deque()
        results = []
        for page in pages:
            while (bank := self._claim(optional=bool(started))) is None:
                results.append(self._collect(*started.popleft()))
            self._load(bank, page)
            self._start(bank, page)
            started.append((bank, page))
        return results + [self._collect(bank, page) for bank, page in started]

    def _claim(self, optional: bool) -> int | None:
        with step(Status.NO_BANK):
            free = self._read(registers.BANKS)["free"]
            bank = next((bank for bank in range(self.limits.banks) if free >> bank & 1), None)
            if bank is not None:
                self._held.add(bank)
                self._command(bank, Command.CLAIM, State.HELD)
            elif not optional:
                raise HardwareError("no bank is free")
            return bank

    def _load(self, bank: int, page: Page) -> None:
        with step(Status.SET_DATA):
            command = Command.LOAD_PAIR if len(page.packets) == 2 else Command.LOAD
            self._command(bank, command, State.LOADING)
            for packet in page.packets:
                self.transport.send(packet)
            _require(bank, self._poll(bank, State.LOADING), State.LOADED)
            arrived = [size for size in self._read(registers.LOADED, bank).values() if size]
            if arrived != (sent := [len(packet) for packet in page.packets]):
                raise HardwareError(f"packets of {sent} bytes arrived as {arrived}")

    def _start(self, bank: int, page: Page) -> None:
        with step(Status.COMMAND_TRANSFER):
            for address, value in page.task.command_list(page.count):
                self.transport.write(address, value)
                if (stored := self.transport.read(address)) != value:
                    raise HardwareError(f"register {address:#x} holds {stored:#x}, not {value:#x}")
        with step(Status.START):
            self._command(bank, Command.START, State.QUEUED, State.COMPUTING, State.DONE)

    def _collect(self, bank: int, page: Page) -> bytes:
        with step(Status.BANK_STATUS):
            status = self._poll(bank, State.QUEUED, State.COMPUTING)
        with step(Status.START if status[0] is State.FAILED else Status.BANK_STATUS):
            _require(bank, status, State.DONE)
        with step(Status.GET_DATA):
            size = page.task.result_bytes(page.count) or self._read(registers.RESULT, bank)["bytes"]
            self._command(bank, Command.UNLOAD, State.UNLOADING, State.FREE)
            result = bytes(self.transport.receive(size))
            if len(result) != size:
                raise HardwareError(f"a result of {size} bytes arrived as {len(result)}")
            _require(bank, self._poll(bank, State.UNLOADING), State.FREE)
        self._held.remove(bank)
        return result

    def _poll(self, bank: int, *passing: State) -> tuple[State, Error]:
        """The bank's status once it has left these states."""
        waited, before = 0, None
        while (status := self._status(bank))[0] in passing:
            if waited > self.patience:
                raise HardwareError(f"bank {bank} timed out in state {status[0].name}")
            if State.COMPUTING in passing:
                if before is None:
                    self.transport.write(registers.IRQ_ENABLE.address(), 1 << bank)
                self.transport.wait()
            now = self._read(registers.CYCLES)["count"]
            waited += 0 if before is None else max((now - before) % (1 << 32), POLL_CYCLES)
            before = now
        return status

    def _recover(self) -> None:
        """Free the banks that a failure left held, and bring both streams to a packet's end."""
        if not self._held:
            return
        for bank in sorted(self._held):
            self.transport.write(registers.COMMAND.address(bank), Command.ABORT.value)
        self.transport.cancel()
        if self.limits.data_port:
            route = registers.DATA_ROUTE.pack(registers=self.transport.uses_data_port)
            self.transport.write(registers.DATA_ROUTE.address(), route)
        self.transport.write(registers.RESYNC.address(), registers.RESYNC.pack(input=1))
        if self._read(registers.STREAMS)["sending"]:
            longest = 2 * self.limits.page_bytes
            self.transport.receive(min(longest, self.transport.max_packet or longest))
        self.transport.cancel()  # A transport that buffers may hold the end of an aborted packet.
        for bank in sorted(self._held):
            _require(bank, self._status(bank), State.FREE)
        self._held.clear()

    def _identify(self) -> Limits:
        if (magic := self._read(registers.ID)["magic"]) != registers.IDENTITY:
            raise HardwareError(f"this is no SSPU device: its ID register holds {magic:#010x}")
        version = self._read(registers.VERSION)["interface"]
        if version != registers.INTERFACE_VERSION:
            raise HardwareError(
                f"the device has interface version {version}, "
                f"and this driver knows {registers.INTERFACE_VERSION}"
            )
        built, build = self._read(registers.OPS)["built"], self._read(registers.BUILD)
        return Limits(
            build["lanes"],
            build["banks"],
            build["max_n"],
            ops=tuple(op for op in Op if built >> op & 1),
            page_elements=self._read(registers.PAGE)["elements"],
            max_d=build["max_d"] or MAX_D,
            data_port=bool(build["data_port"]),
        )

    def _read(self, register: Register, bank: int = 0) -> dict[str, int]:
        return register.unpack(operator.index(self.transport.read(register.address(bank))))

    def _status(self, bank: int) -> tuple[State, Error]:
        fields = self._read(registers.STATUS, bank)
        return State(fields["state"]), Error(fields["error"])

    def _command(self, bank: int, command: Command, *outcomes: State) -> None:
        self.transport.write(registers.COMMAND.address(bank), command.value)
        _require(bank, self._status(bank), *outcomes)


def _require(bank: int, status: tuple[State, Error], *states: State) -> None:
    state, error = status
    if error:
        raise HardwareError(f"bank {bank} reports {error.name}. {error.meaning}")
    if state not in states:
        raise HardwareError(f"bank {bank} is {state.name}, where {states[0].name} is due")
