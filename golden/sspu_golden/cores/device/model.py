"""The device as software sees it through its ports, with every job taking no time."""

from dataclasses import dataclass, field

import numpy as np

from sspu_golden.errors import HardwareError, InputError
from sspu_golden.spec.wire import Packet, element_bytes

from . import registers
from .codes import Command, Error, Op, State
from .plan import compute
from .spec import DeviceSpec
from .task import Task

_ACCEPTED_IN = {
    Command.CLAIM: State.FREE,
    Command.LOAD: State.HELD,
    Command.LOAD_PAIR: State.HELD,
    Command.START: State.LOADED,
    Command.UNLOAD: State.DONE,
}


@dataclass
class _Bank:
    state: State = State.FREE
    error: Error = Error.NONE
    operands: list[Packet] = field(default_factory=list)
    result: Packet = field(default_factory=lambda: np.empty(0, np.uint8))

    def fail(self, error: Error) -> None:
        self.state, self.error = State.FAILED, error


class DeviceModel:
    """Bit-exact in its registers and packets. It has no clock, so CYCLES stays zero.

    What would be a bus error or a stalled stream in the hardware is a HardwareError here.
    """

    def __init__(self, spec: DeviceSpec) -> None:
        self._limits, self._plan = spec.limits, spec.plan
        self._map = spec.limits.address_map
        self._words = dict.fromkeys(registers.REGISTERS, 0)
        self._words.update(spec.limits.constant_registers())
        self._banks = [_Bank() for _ in range(spec.banks)]
        self._arrived: list[Packet] = []
        self._packets_due = 0
        self._outgoing: Packet | None = None
        self._written_so_far = bytearray()

    @property
    def irq(self) -> bool:
        return bool(self._summary()["attention"] & self._words[registers.IRQ_ENABLE])

    def read(self, address: int) -> int:
        register, index = self._decode(address)
        if "r" not in register.access:
            return 0
        bank = self._banks[index]
        match register:
            case registers.BANKS:
                return register.pack(**self._summary())
            case registers.STREAMS:
                receiving = self._bank_in(State.LOADING) is not None
                return register.pack(receiving=receiving, sending=self._outgoing is not None)
            case registers.STATUS:
                return register.pack(state=bank.state, error=bank.error)
            case registers.LOADED:
                sizes = [packet.size for packet in bank.operands]
                return register.pack(**dict(zip("ab", sizes, strict=False)))
            case registers.RESULT:
                return register.pack(bytes=bank.result.size)
            case registers.DATA_STATUS:
                left = len(self._at_the_port())
                return register.pack(bytes=min(left, 4), last=0 < left <= 4)
            case registers.DATA_OUT:
                return int.from_bytes(self._at_the_port()[:4], "little")
        return self._words[register]

    def write(self, address: int, value: int) -> None:
        register, index = self._decode(address, writing=True)
        fields = register.unpack(value)
        if register is registers.COMMAND:
            self._obey(index, fields["code"])
        elif register in (registers.DATA_IN, registers.DATA_END):
            self._write_data(register.pack(**fields).to_bytes(4, "little"), fields.get("bytes"))
        elif register is registers.DATA_NEXT:
            if fields["taken"] and (left := self._at_the_port()):
                self._outgoing = np.frombuffer(left[4:], np.uint8)
                if not self._outgoing.size:
                    self._unload()
        else:
            self._words[register] = register.pack(**fields)

    def send(self, packet: Packet) -> None:
        self._require_pins()
        self._load(packet)

    def receive(self) -> Packet:
        self._require_pins()
        return self._unload()

    def _require_pins(self) -> None:
        if self._words[registers.DATA_ROUTE]:
            raise HardwareError("the streams are routed to the DATA registers")

    def _at_the_port(self) -> memoryview:
        routed = self._words[registers.DATA_ROUTE]
        return self._outgoing.data if routed and self._outgoing is not None else memoryview(b"")

    def _write_data(self, word: bytes, tail: int | None) -> None:
        if self._words[registers.DATA_ROUTE] and self._bank_in(State.LOADING):
            self._written_so_far += word[:tail]
            if tail is not None:
                self._load(np.array(self._written_so_far, np.uint8))
                self._written_so_far.clear()

    def _load(self, packet: Packet) -> None:
        bank = self._bank_in(State.LOADING)
        if bank is None:
            raise HardwareError("the device takes no packet while no bank is loading")
        self._arrived.append(packet.copy())
        if len(self._arrived) < self._packets_due:
            return
        if any(packet.size > self._limits.page_bytes for packet in self._arrived):
            bank.fail(Error.PACKET_TOO_LONG)
        else:
            bank.state, bank.operands = State.LOADED, self._arrived

    def _unload(self) -> Packet:
        packet, self._outgoing = self._outgoing, None
        if packet is None:
            raise HardwareError("the device has no packet to send")
        for index, bank in enumerate(self._banks):
            if bank.state is State.UNLOADING:
                self._banks[index] = _Bank(error=bank.error)
        return packet

    def _decode(self, address: int, writing: bool = False) -> tuple[registers.Register, int]:
        found = self._map.get(address & ~3)
        if found is None or (writing and "w" not in found[0].access):
            raise HardwareError(f"register {address:#x} gave an error response")
        return found

    def _bank_in(self, state: State) -> _Bank | None:
        return next((bank for bank in self._banks if bank.state is state), None)

    def _summary(self) -> dict[str, int]:
        free = attention = 0
        for index, bank in enumerate(self._banks):
            free |= (bank.state is State.FREE) << index
            attention |= (bank.state is State.DONE or bank.error is not Error.NONE) << index
        return {"free": free, "attention": attention}

    def _obey(self, index: int, code: int) -> None:
        bank = self._banks[index]
        if code == Command.ABORT:
            if bank.state is State.UNLOADING:
                self._outgoing = np.zeros(self._limits.beat_bytes, np.uint8)
            self._banks[index] = _Bank()
            return
        if bank.state is State.FAILED:
            return
        bank.error = self._refusal(bank, code)
        if bank.error:
            return
        if code == Command.CLAIM:
            bank.state = State.HELD
        elif code == Command.START:
            self._start(bank)
        elif code == Command.UNLOAD:
            bank.state, self._outgoing = State.UNLOADING, bank.result
        else:
            bank.state, self._arrived = State.LOADING, []
            self._written_so_far.clear()
            self._packets_due = 2 if code == Command.LOAD_PAIR else 1

    def _refusal(self, bank: _Bank, code: int) -> Error:
        if code not in _ACCEPTED_IN:
            return Error.BAD_COMMAND
        if bank.state is not _ACCEPTED_IN[Command(code)]:
            return Error.OUT_OF_ORDER
        second_load = bank.state is State.HELD and self._bank_in(State.LOADING) is not None
        second_unload = bank.state is State.DONE and self._outgoing is not None
        return Error.STREAM_BUSY if second_load or second_unload else Error.NONE

    def _start(self, bank: _Bank) -> None:
        limits = self._limits
        fields = registers.OPERATION.unpack(self._words[registers.OPERATION])
        fields |= registers.SIZE.unpack(self._words[registers.SIZE])
        op, count, mask = fields.pop("op"), fields.pop("count"), bool(fields.pop("mask"))
        if op not in limits.ops:
            return bank.fail(Error.BAD_OP)
        try:
            task = Task(Op(op), mask=mask, **fields).checked(limits)
        except InputError:
            return bank.fail(Error.BAD_PARAMETER)
        if not 1 <= count <= limits.page_elements:
            return bank.fail(Error.BAD_COUNT)
        due = [count * element_bytes(task.operand)] * task.operands
        if [packet.size for packet in bank.operands] != due:
            return bank.fail(Error.BAD_LENGTH)
        result = compute(self._plan, task, bank.operands, lanes=limits.lanes)
        if task.result_bytes(count) is None and result.size > limits.page_bytes:
            return bank.fail(Error.RESULT_TOO_LONG)
        bank.state, bank.result = State.DONE, result
        return None
