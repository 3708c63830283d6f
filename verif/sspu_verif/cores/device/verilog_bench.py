"""The device's Verilog bench: the driver's own calls, recorded while it drives the model."""

from collections.abc import Iterator

import numpy as np

from sspu_golden.cores.alu import MAX_MUL_BITS
from sspu_golden.cores.device import registers
from sspu_golden.cores.device.codes import PACKET_OPS, Op, State
from sspu_golden.cores.device.spec import DeviceSpec
from sspu_golden.cores.device.task import Task
from sspu_golden.spec.wire import pack
from sspu_host.arrays import ArrayDevice
from sspu_host.driver import Driver, Page
from sspu_host.transport import GoldenTransport
from sspu_verif.testplan.base import Script
from sspu_verif.testplan.stimulus import random_codes

_ROW = 13


class _Recorder(GoldenTransport):
    def __init__(self, spec: DeviceSpec, script: Script) -> None:
        super().__init__(spec)
        self._script = script
        self._statuses = {registers.STATUS.address(bank) for bank in range(spec.banks)}

    def read(self, address: int) -> int:
        value = super().read(address)
        # The hardware may have finished unloading by the time that the bench looks.
        passing = registers.STATUS.unpack(value)["state"] == State.UNLOADING
        if not (address in self._statuses and passing):
            self._script.poll(address, value)
        return value

    def write(self, address: int, value: int) -> None:
        super().write(address, value)
        self._script.write(address, value)

    def send(self, data: bytes) -> None:
        super().send(data)
        self._script.send(np.frombuffer(data, np.uint8))

    def receive(self, size: int) -> bytes:
        data = super().receive(size)
        self._script.expect(np.frombuffer(data, np.uint8))
        return data


def _fixed_point_tasks(spec: DeviceSpec) -> Iterator[Task]:
    """Each operation in a narrow and a wide format, and more if there are banks left to visit."""
    widths = [min(8, spec.max_n), spec.max_n] * -(-spec.banks // 2)
    for op in spec.limits.ops:
        for width in widths if op not in PACKET_OPS else ():
            n = min(width, MAX_MUL_BITS) if op is Op.MUL else width
            k = n + n // 2 if op is Op.MUL else n
            row = min(_ROW, 1 << spec.limits.max_d)
            yield Task(op, n, max(n - 4, 0), k, _ROW.bit_length(), row, True).checked(spec.limits)


def add_session(script: Script, spec: DeviceSpec, rng: np.random.Generator) -> None:
    """Run every operation that the build has."""
    recorder = _Recorder(spec, script)

    def page(task: Task) -> Page:
        count = min(3 * _ROW * spec.lanes, spec.page)
        operands = (random_codes(task.operand, count, rng) for _ in range(task.operands))
        return Page(task, count, tuple(pack(task.operand, codes).tobytes() for codes in operands))

    Driver(recorder).run(map(page, _fixed_point_tasks(spec)))

    def floats(*shape: int) -> np.ndarray:
        return rng.random(shape, np.float32) - np.float32(0.5)

    device = ArrayDevice(recorder)
    for trans in "NT" if Op.GBMV in spec.limits.ops else "":
        device.gbmv(trans, 9, 9, 1, 2, 0.75, floats(4 * 9), 4, floats(9), 1, -1.5, floats(9), 1)
    for dim in (0, 1) if Op.SUM in spec.limits.ops else ():
        for tile in (floats(7, 7), floats(7, 7).astype(np.float16), floats(7, 7).view(np.int32)):
            device.sum(np.empty(7, tile.dtype), tile, dim=dim)
