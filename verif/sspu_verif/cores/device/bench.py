"""The cocotb tests for the whole device: its test programs, and what no driver would do."""

from collections.abc import Awaitable
from itertools import cycle, pairwise

import cocotb
from cocotb.handle import HierarchyObject
from cocotb.triggers import gather

from sspu_golden.cores.device import registers
from sspu_golden.cores.device.codes import Command, Error, State
from sspu_golden.errors import HardwareError
from sspu_verif.sim.benches.settings import settings

from .stimulus import Program, programs
from .stimulus.pages import pick, random_page
from .testbench import SPEC, DeviceBench

_BEAT = SPEC.limits.beat_bytes
_LAST = SPEC.banks - 1
_JITTERED = ("mixed_jobs", "random_commands", "alu_widths", "softmax_rows")


def _as_test(program: Program) -> object:
    name = program.__name__

    @cocotb.test(name=name)
    async def test(dut: HierarchyObject) -> None:
        bench = await DeviceBench.start(dut, name)
        if name in _JITTERED:
            bench.jitter()
        await bench.drive(lambda transport: program(SPEC, transport, bench.rng))

    return test


# cocotb finds tests among a module's globals.
globals().update({program.__name__: _as_test(program) for program in programs(settings().quick)})


@cocotb.test()
async def control_channels_out_of_step(dut: HierarchyObject) -> None:
    """Reads and writes queue up together, with pauses on all five channels."""
    bench = await DeviceBench.start(dut, "control_channels_out_of_step")
    bench.jitter(control=True)
    size = registers.SIZE.address()
    for _ in range(4):
        values = [pick(bench.rng, 0, 0xFFFFFFFF) for _ in range(3)]
        writes = [bench.write(size, value) for value in values]
        answers = await gather(*writes, *(bench.read(registers.ID.address()) for _ in values))
        assert set(answers[len(writes) :]) == {registers.IDENTITY}
        assert await bench.read(size) == values[-1]
    assert await _is_refused(bench.write(size, 0, size=2)), "a write of two bytes was not refused"
    assert await bench.read(size) == values[-1], "a refused write changed its register"


@cocotb.test()
async def half_a_write_waits_for_the_other(dut: HierarchyObject) -> None:
    """AXI lets a manager offer either the address or the data first, by any number of cycles."""
    bench = await DeviceBench.start(dut, "half_a_write_waits_for_the_other")
    writes, size = bench.axil.write_if, registers.SIZE.address()
    for late in (writes.aw_channel, writes.w_channel):
        value = pick(bench.rng, 1, 0xFFFFFFFF)
        await bench.write(registers.IRQ_ENABLE.address(), 0)  # What the late channel still shows.
        late.pause = True
        writing = cocotb.start_soon(bench.write(size, value))
        await bench.wait(8)
        late.pause = False
        await writing
        assert await bench.read(size) == value, "a write began before both its halves had come"


async def _is_refused(access: Awaitable[object]) -> bool:
    try:
        await access
    except HardwareError:
        return True
    return False


@cocotb.test()
async def accesses_of_a_64_bit_bridge(dut: HierarchyObject) -> None:
    """Such a bridge reads each register's neighbour too, and writes to it with no strobes.

    Neither has any effect.
    """
    bench = await DeviceBench.start(dut, "accesses_of_a_64_bit_bridge")
    mapped = SPEC.limits.address_map
    await bench.command(0, Command.CLAIM)
    for address in (*mapped, registers.COMMAND.address(SPEC.banks)):
        refused = await _is_refused(bench.write_nothing(address, Command.ABORT.value))
        assert not refused, f"a write with no strobes to {address:#x} was refused"
    for address in mapped:
        register = mapped[address ^ 4][0]
        word = await bench.read(address ^ 4)
        assert register.access == "r" or word == 0, f"{register.name} reads as {word:#x}"
    await bench.expect(0, State.HELD)
    await bench.check_a_job()


@cocotb.test()
async def bad_keep(dut: HierarchyObject) -> None:
    bench = await DeviceBench.start(dut, "bad_keep")
    whole, short, holed = [1] * _BEAT, [1] * (_BEAT - 1) + [0], [0] + [1] * (_BEAT - 1)
    faulty = [short + whole, whole + [0] * _BEAT + whole, holed + whole + [0] * _BEAT]
    for byte in range(1, _BEAT):
        faulty += [[int(place == byte) for place in range(_BEAT)]]
        faulty += [whole + [int(place != byte - 1) for place in range(_BEAT)]]
    for bank, keep in zip(cycle(range(_LAST + 1)), faulty):
        await bench.command(bank, Command.CLAIM, Command.LOAD)
        await bench.put(bytes(len(keep)), keep)
        await bench.expect(bank, State.FAILED, Error.BAD_KEEP)
        await bench.command(bank, Command.ABORT)
    await bench.command(_LAST, Command.CLAIM, Command.LOAD)
    await bench.put(bytes(2 * _BEAT), whole + [0] * _BEAT)
    await bench.expect(_LAST, State.LOADED)
    assert await bench.read(registers.LOADED.address(_LAST)) == _BEAT
    await bench.check_a_job()


@cocotb.test()
async def cycles_are_counted_exactly(dut: HierarchyObject) -> None:
    bench = await DeviceBench.start(dut, "cycles_are_counted_exactly")
    counts = []
    for pause in range(1, 7):
        await bench.wait(pause)
        counts.append(await bench.read(registers.CYCLES.address()))
    gaps = [later - sooner for sooner, later in pairwise(counts)]
    assert gaps == list(range(gaps[0], gaps[0] + len(gaps))), f"CYCLES read {counts}"


@cocotb.test()
async def packets_that_wait(dut: HierarchyObject) -> None:
    """A DMA engine may offer packets early, back to back. Each load takes only its own."""
    bench = await DeviceBench.start(dut, "packets_that_wait")
    loads = [(Command.LOAD, 1), (Command.LOAD_PAIR, 2), (Command.LOAD, 1)]
    sizes = [pick(bench.rng, 1, min(6 * _BEAT, SPEC.limits.page_bytes)) for _ in loads]
    for size, (_, packets) in zip(sizes, loads, strict=True):
        for _ in range(packets):
            bench.offer(bytes(size))
    for size, (load, _) in zip(sizes, loads, strict=True):
        await bench.command(0, Command.ABORT, Command.CLAIM, load)
        await bench.wait(24)
        await bench.expect(0, State.LOADED)
        loaded = registers.LOADED.unpack(await bench.read(registers.LOADED.address(0)))
        assert loaded["a"] == size, f"a load took {loaded}, where {size} bytes were its own"
    await bench.check_a_job()


@cocotb.test()
@cocotb.parametrize(source=["finishes", "dies"])
async def abort_mid_packet(dut: HierarchyObject, source: str) -> None:
    """The rest of an aborted packet is dropped; after RESYNC, none is expected."""
    bench = await DeviceBench.start(dut, f"abort_mid_packet {source}")
    await bench.command(0, Command.CLAIM, Command.LOAD)
    bench.source.send_nowait(bytes(90 * _BEAT))
    await bench.wait(5)
    await bench.command(0, Command.ABORT)
    if source == "dies":
        bench.source.assert_reset()
        await bench.write(registers.RESYNC.address(), 1)
    await bench.command(_LAST, Command.CLAIM, Command.LOAD)
    await bench.put(b"seven..")
    await bench.expect(_LAST, State.LOADED)
    assert await bench.read(registers.LOADED.address(_LAST)) == 7
    await bench.check_a_job()


@cocotb.test()
async def reset_mid_job(dut: HierarchyObject) -> None:
    bench = await DeviceBench.start(dut, "reset_mid_job")
    for turn in range(3 if settings().quick else 18):
        page = random_page(SPEC, bench.rng)
        await bench.write(registers.IRQ_ENABLE.address(), 1)
        for address, value in page.task.command_list(page.count):
            await bench.write(address, value)
        await bench.command(
            0, Command.CLAIM, (Command.LOAD, Command.LOAD_PAIR)[page.task.operands - 1]
        )
        # Reset falls in turn on the load, the computation and the unload.
        for packet in page.packets:
            bench.source.send_nowait(packet)
        if turn % 3:
            await bench.source.wait()
            await bench.expect(0, State.LOADED)
            await bench.command(0, Command.START)
            await bench.wait(pick(bench.rng, 1, 60))
        if turn % 3 == 2:
            await bench.until_interrupt()
            await bench.command(0, Command.UNLOAD)
        await bench.wait(pick(bench.rng, 1, 14))
        await bench.reset()
        assert not await bench.interrupting()
        await bench.expect(0, State.FREE)
        assert await bench.read(registers.STREAMS.address()) == 0
        await bench.check_a_job()
