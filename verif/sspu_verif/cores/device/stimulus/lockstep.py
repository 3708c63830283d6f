"""A device and its model, given the same commands and compared."""

from collections.abc import Callable
from typing import Any

from sspu_golden.cores.device import registers
from sspu_golden.cores.device.codes import Command, Error, State
from sspu_golden.cores.device.spec import DeviceSpec
from sspu_golden.errors import HardwareError
from sspu_host.driver import Page
from sspu_host.transport import GoldenTransport

_PASSING = (State.LOADING, State.QUEUED, State.COMPUTING, State.UNLOADING)
_POLLS = 2000


def _outcome(access: Callable[..., int | None], *arguments: int) -> str:
    try:
        word = access(*arguments)
    except HardwareError:
        return "an error response"
    return "done" if word is None else f"{word:#x}"


class Lockstep:
    """The model takes no time, so a step whose outcome depends on a job's end waits for it."""

    def __init__(self, spec: DeviceSpec, transport: Any) -> None:
        self.spec, self._device, self._model = spec, transport, GoldenTransport(spec)
        self._cut = False

    def status(self, bank: int) -> tuple[State, Error]:
        fields = registers.STATUS.unpack(self._model.read(registers.STATUS.address(bank)))
        return State(fields["state"]), Error(fields["error"])

    def result_bytes(self, bank: int) -> int:
        return self._model.read(registers.RESULT.address(bank))

    @property
    def streams(self) -> dict[str, int]:
        return registers.STREAMS.unpack(self._model.read(registers.STREAMS.address()))

    def read(self, address: int) -> None:
        due, actual = (_outcome(end.read, address) for end in (self._model, self._device))
        assert actual == due, f"reading {address:#x} gave {actual}, not {due}"

    def write(self, address: int, value: int) -> None:
        due, actual = (_outcome(end.write, address, value) for end in (self._model, self._device))
        assert actual == due, f"writing {value:#x} to {address:#x} gave {actual}, not {due}"

    def command(self, bank: int, *codes: int) -> None:
        for code in codes:
            if code == Command.UNLOAD:
                self.settle(bank)
            self._cut |= code == Command.ABORT and self.status(bank)[0] is State.UNLOADING
            self.write(registers.COMMAND.address(bank), int(code))

    def describe(self, page: Page) -> None:
        for address, value in page.task.command_list(page.count):
            self.write(address, value)

    def send(self, packet: bytes) -> None:
        (bank,) = (b for b in range(self.spec.banks) if self.status(b)[0] is State.LOADING)
        self._model.send(packet)
        self._device.send(packet)
        self.settle(bank)

    def load(self, bank: int, *packets: bytes) -> None:
        self.command(bank, Command.CLAIM, Command.LOAD_PAIR if packets[1:] else Command.LOAD)
        for packet in packets:
            self.send(packet)

    def start(self, bank: int, page: Page) -> None:
        self.load(bank, *page.packets)
        self.describe(page)
        self.command(bank, Command.START)

    def receive(self) -> bytes:
        size = 2 * self.spec.limits.page_bytes
        due, actual = self._model.receive(size), self._device.receive(size)
        # How much of an aborted packet gets out is a matter of timing.
        assert self._cut or actual == due, f"received {actual[:32].hex()}, not {due[:32].hex()}"
        self._cut = False
        return bytes(actual)

    def settle(self, bank: int) -> None:
        """Wait for the device's bank to catch up with the model's."""
        due = self.status(bank)[0]
        for polls in range(_POLLS):
            word = self._device.read(registers.STATUS.address(bank))
            state = registers.STATUS.unpack(word)["state"]
            if state == due or state not in _PASSING:
                break
            if polls > 8:
                self._device.wait()
        assert state == due, f"bank {bank} has status {word:#x}, where {due.name} is due"

    def compare(self) -> None:
        """Every register that a command can change, and the interrupt."""
        for bank in range(self.spec.banks):
            self.settle(bank)
            for register in (registers.STATUS, registers.LOADED, registers.RESULT):
                self.read(register.address(bank))
        self.read(registers.BANKS.address())
        self.read(registers.STREAMS.address())
        assert self._device.irq == self._model.irq, f"irq should be {int(self._model.irq)}"
