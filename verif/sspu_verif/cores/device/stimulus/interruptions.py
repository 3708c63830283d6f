"""Commands that arrive in the middle of a job. The model takes no time, so it never sees one."""

from numpy.random import Generator

from sspu_golden.cores.device import registers
from sspu_golden.cores.device.codes import Command, Error, State
from sspu_golden.cores.device.spec import DeviceSpec
from sspu_host.driver import Driver, Page
from sspu_host.transport import Transport

from .lockstep import Lockstep
from .pages import (
    check_pages,
    expected,
    fixed_point_ops,
    fixed_point_page,
    pick,
    random_page,
    random_task,
    widths,
)

_BUSY_BEATS = 900  # Such a job outlasts some forty accesses to the registers.
_UNSENT_BEATS = 12  # More than wait inside the device while the sink is closed.
_ABORTS = 30  # For each operation.
_LONGEST_JOB = 30  # A short job takes about as long as this many reads of a register.


def _page(spec: DeviceSpec, rng: Generator, count: int) -> Page | None:
    """None if the build has no such job."""
    ops = fixed_point_ops(spec.limits)
    if not ops or count > spec.page:
        return None
    task = random_task(ops[0], spec.limits, rng, widths(ops[0], spec.limits)[-1])
    return fixed_point_page(task, count, rng)


def _assert_shown(transport: Transport, bank: int, state: State, error: Error) -> None:
    banks = registers.BANKS.unpack(transport.read(registers.BANKS.address()))
    status = registers.STATUS.unpack(transport.read(registers.STATUS.address(bank)))
    shown = status | {name: flags >> bank & 1 for name, flags in banks.items()}
    due = {"state": state, "error": error, "free": 0, "attention": error != Error.NONE}
    assert shown == due, f"bank {bank} shows {shown}, not {due}"


def busy_banks(spec: DeviceSpec, transport: Transport, rng: Generator) -> None:
    """A bank that computes, or waits to, refuses all but ABORT."""
    if not (page := _page(spec, rng, _BUSY_BEATS * spec.lanes)):
        return
    both = Lockstep(spec, transport)
    both.describe(page)
    for first in range(spec.banks):
        states = {(first + 1) % spec.banks: State.QUEUED, first: State.COMPUTING}
        for bank in states:
            both.load(bank, *page.packets)
        for bank in reversed(states):
            both.command(bank, Command.START)
        for bank, state in states.items():
            _assert_shown(transport, bank, state, Error.NONE)
            for code in sorted(set(Command) - {Command.ABORT}):
                transport.write(registers.COMMAND.address(bank), code.value)
                _assert_shown(transport, bank, state, Error.OUT_OF_ORDER)
        for bank in states:
            both.command(bank, Command.UNLOAD)
            both.receive()
        both.compare()


def abort_while_computing(spec: DeviceSpec, transport: Transport, rng: Generator) -> None:
    """Whatever an engine held, its next job is right."""
    both = Lockstep(spec, transport)
    for op in _ABORTS * spec.limits.ops:
        doomed, bank = random_page(spec, rng, op), pick(rng, 0, spec.banks - 1)
        both.start(bank, doomed)
        for _ in range(pick(rng, 0, _LONGEST_JOB)):
            transport.read(registers.STATUS.address(bank))
        both.command(bank, Command.ABORT)
        check_pages(spec, Driver(transport), [random_page(spec, rng, op)])


def abort_while_unloading(spec: DeviceSpec, transport: Transport, rng: Generator) -> None:
    """The packet is the start of the result, and then a beat of zeros."""
    if not (page := _page(spec, rng, _UNSENT_BEATS * spec.limits.beat_bytes)):
        return
    due, beat = expected(spec, page).tobytes(), spec.limits.beat_bytes
    both = Lockstep(spec, transport)
    both.describe(page)
    for bank in range(spec.banks):
        both.load(bank, *page.packets)
        both.command(bank, Command.START, Command.UNLOAD)
        for _ in range(4):  # The first beats get under way.
            transport.read(registers.STATUS.address(bank))
        both.command(bank, Command.ABORT)
        cut = both.receive()
        assert len(cut) < len(due), "an aborted packet was sent whole"
        assert cut == due[: len(cut) - beat] + bytes(beat), f"it ends with {cut[-2 * beat :].hex()}"
