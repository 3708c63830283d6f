"""cocotbext-axi's bus models around the device, and a Transport over them."""

from collections.abc import Callable
from typing import Any, cast

from cocotb.handle import HierarchyObject, LogicObject
from cocotb.task import bridge, resume
from cocotb.triggers import First, RisingEdge, Timer, with_timeout
from cocotbext.axi import AxiLiteBus, AxiLiteMaster, AxiResp, AxiStreamFrame
from cocotbext.axi.axil_channels import AxiLiteAWTransaction, AxiLiteWTransaction

from sspu_golden.cores.device import registers
from sspu_golden.cores.device.codes import Command, Error, State
from sspu_golden.cores.device.spec import DeviceSpec
from sspu_golden.errors import HardwareError
from sspu_host.driver import Driver
from sspu_host.transport import Transport
from sspu_verif.sim.benches.settings import spec_under_test
from sspu_verif.sim.benches.testbench import Testbench
from sspu_verif.testplan.driver import pauses

from .cover_points import DevicePoints
from .stimulus.pages import check_pages, random_page

SPEC = cast(DeviceSpec, spec_under_test())
_PERIOD_NS = 10
_BUS_PATIENCE = 2000
_BEAT = SPEC.limits.beat_bytes


class DeviceBench(Testbench):
    """Adds the AXI4-Lite manager. Like a DMA engine, it takes output only while it receives."""

    def __init__(self, dut: HierarchyObject, test: str) -> None:
        super().__init__(dut, test)
        bus = AxiLiteBus.from_prefix(dut, "s_axil")
        self.axil = AxiLiteMaster(bus, dut.aclk, dut.aresetn, reset_active_level=False)
        self._irq = cast(LogicObject, dut.irq)
        self.stalls = 0.0
        self._points = DevicePoints(SPEC, self.hits)
        self.sink.pause = True

    def jitter(self, *, control: bool = False) -> None:
        """Pause both streams at random, and with `control` each AXI4-Lite channel too."""
        self.stalls = 0.3
        self.source.set_pause_generator(pauses(self.rng.spawn(1)[0], 0.3))
        writes, reads = self.axil.write_if, self.axil.read_if
        channels = (writes.aw_channel, writes.w_channel, writes.b_channel)
        for channel in (*channels, reads.ar_channel, reads.r_channel) if control else ():
            channel.set_pause_generator(pauses(self.rng.spawn(1)[0], 0.4))

    async def _within(self, cycles: int, action: Any) -> Any:
        return await with_timeout(action, cycles * _PERIOD_NS, "ns")

    async def read(self, address: int) -> int:
        answer = await self._within(_BUS_PATIENCE, self.axil.read(address & ~3, 4))
        _require_okay(address, answer.resp)
        value = int.from_bytes(answer.data, "little")
        self._points.read(address, value)
        return value

    async def write(self, address: int, value: int, size: int = 4) -> None:
        data = value.to_bytes(size, "little")
        answer = await self._within(_BUS_PATIENCE, self.axil.write(address & ~3, data))
        _require_okay(address, answer.resp)
        self._points.write(address, value)

    async def write_nothing(self, address: int, value: int) -> None:
        """A write with no strobes, which the manager's own calls cannot make."""
        writes = self.axil.write_if
        await writes.aw_channel.send(AxiLiteAWTransaction(awaddr=address))
        await writes.w_channel.send(AxiLiteWTransaction(wdata=value, wstrb=0))
        answer = await self._within(_BUS_PATIENCE, writes.b_channel.recv())
        _require_okay(address, AxiResp(int(answer.bresp)))

    def offer(self, data: bytes, keep: list[int] | None = None) -> None:
        spare = -len(data) % _BEAT
        keep = keep or [1] * len(data) + [0] * spare
        self.source.send_nowait(AxiStreamFrame(data + self.rng.bytes(spare), keep))

    async def put(self, data: bytes, keep: list[int] | None = None) -> None:
        self.offer(data, keep)
        await self._within(_BUS_PATIENCE + 8 * len(data), self.source.wait())

    async def take(self, size: int) -> bytes:
        if self.stalls:
            self.sink.set_pause_generator(pauses(self.rng.spawn(1)[0], self.stalls))
        self.sink.pause = False
        packet = await self.receive(_BUS_PATIENCE + 4 * size)
        self.sink.clear_pause_generator()
        self.sink.pause = True
        return packet.tobytes()

    async def nap(self) -> None:
        await First(RisingEdge(self._irq), Timer(64 * _PERIOD_NS, "ns"))

    async def until_interrupt(self) -> None:
        if not await self.interrupting():
            await self._within(20 * _BUS_PATIENCE, RisingEdge(self._irq))

    async def interrupting(self) -> bool:
        await self.wait(2)
        return bool(self._irq.value)

    async def command(self, bank: int, *commands: Command) -> None:
        for command in commands:
            await self.write(registers.COMMAND.address(bank), command.value)

    async def expect(self, bank: int, state: State, error: Error = Error.NONE) -> None:
        await self.wait(8)
        status = registers.STATUS.unpack(await self.read(registers.STATUS.address(bank)))
        assert status == {"state": state, "error": error}, f"{status}, not {state!r}, {error!r}"

    async def drive(self, software: Callable[[Transport], object]) -> None:
        """Run blocking code, such as the driver, against this bench."""
        await bridge(software)(_BenchTransport(self))

    async def check_a_job(self) -> None:
        page = random_page(SPEC, self.rng)
        await self.drive(lambda transport: check_pages(SPEC, Driver(transport), [page]))


def _require_okay(address: int, response: AxiResp) -> None:
    assert response in (AxiResp.OKAY, AxiResp.SLVERR), f"{address:#x} answered {response!r}"
    if response != AxiResp.OKAY:
        raise HardwareError(f"register {address:#x} gave an error response")


class _BenchTransport(Transport):
    def __init__(self, bench: DeviceBench) -> None:
        self._bench = bench

    @property
    def irq(self) -> bool:
        return resume(self._bench.interrupting)()

    def read(self, address: int) -> int:
        return resume(self._bench.read)(address)

    def write(self, address: int, value: int) -> None:
        resume(self._bench.write)(address, value)

    def send(self, data: bytes) -> None:
        resume(self._bench.put)(data)

    def receive(self, size: int) -> bytes:
        return resume(self._bench.take)(size)

    def wait(self) -> None:
        resume(self._bench.nap)()
