"""Scenarios that give the device legal and illegal commands, in step with its model."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import permutations, product

import numpy as np
from numpy.random import Generator

from sspu_golden.cores.device import registers
from sspu_golden.cores.device.codes import Command, Error, Op, State
from sspu_golden.cores.device.limits import MAX_D, Limits
from sspu_golden.cores.device.spec import DeviceSpec
from sspu_golden.cores.device.task import Task
from sspu_golden.cores.sum import SumTypes
from sspu_golden.cores.sum.packets import any_type_framing
from sspu_golden.errors import InputError
from sspu_golden.spec.wire import element_bytes
from sspu_host.driver import Page
from sspu_host.transport import Transport

from .lockstep import Lockstep
from .pages import fixed_point_ops, pick, random_page, widths


def _attempt(both: Lockstep, bank: int, page: Page) -> Error:
    """Take a job as far as it goes, and free its bank."""
    both.start(bank, page)
    both.settle(bank)
    both.read(registers.STATUS.address(bank))
    state, error = both.status(bank)
    if state is State.DONE:
        both.read(registers.RESULT.address(bank))
        both.command(bank, Command.UNLOAD)
        both.receive()
        both.settle(bank)
    else:
        both.command(bank, Command.ABORT)
    return error


def register_map(spec: DeviceSpec, transport: Transport, rng: Generator) -> None:
    """Every register, every bit that can be written, and the addresses beside them."""
    both, mapped = Lockstep(spec, transport), spec.limits.address_map
    cycles = registers.CYCLES.address()
    before = transport.read(cycles)
    strays = {registers.OPERATION.address() ^ 1 << bit for bit in range(registers.ADDRESS_BITS)}
    strays |= {register.address() for register in registers.DATA_REGISTERS}
    addresses = sorted({*mapped, *strays, registers.STATUS.address(spec.banks)} - {cycles})
    noise = pick(rng, 0, 0xFFFFFFFF)
    for address in addresses:
        # What a write-only register answers depends on the port rules, so the bench checks that.
        if address & ~3 not in mapped or "r" in mapped[address & ~3][0].access:
            both.read(address)
        both.write(address, noise)
        if address in mapped and mapped[address][0].access == "rw":
            both.read(address)
            both.write(address, noise ^ 0xFFFFFFFF)
            both.read(address)
    both.compare()
    elapsed = transport.read(cycles) - before
    assert 0 < before < 100 < elapsed < 1 << 16, f"CYCLES went from {before} up by {elapsed}"


def bad_jobs(spec: DeviceSpec, transport: Transport, rng: Generator) -> None:
    """Each way that a job can differ from what was loaded for it."""
    both, page = Lockstep(spec, transport), random_page(spec, rng)
    first = page.packets[0]
    for wrong, error in (
        (replace(page, count=0), Error.BAD_COUNT),
        (replace(page, count=spec.limits.page_elements + 1), Error.BAD_COUNT),
        (replace(page, count=page.count + 1), Error.BAD_LENGTH),
        (replace(page, packets=(*page.packets[:-1], first + b"\0")), Error.BAD_LENGTH),
        (replace(page, packets=(first,) * (3 - len(page.packets))), Error.BAD_LENGTH),
        (page, Error.NONE),
    ):
        assert _attempt(both, pick(rng, 0, spec.banks - 1), wrong) is error
    both.compare()


def _with_unused_settings(task: Task, limits: Limits, rng: Generator) -> Task:
    fields = registers.OPERATION.fields | registers.SIZE.fields
    noisy = task
    for name in sorted(fields.keys() - {"op", "count"}):
        trial = replace(noisy, **{name: pick(rng, 0, (1 << fields[name].bits) - 1)})  # type: ignore[arg-type]
        with suppress(InputError):
            noisy = trial if trial.checked(limits) == task else noisy
    return noisy


def unused_settings(spec: DeviceSpec, transport: Transport, rng: Generator) -> None:
    """An operation ignores the settings that it lacks."""
    both = Lockstep(spec, transport)
    for op in 3 * spec.limits.ops:
        page = random_page(spec, rng, op)
        noisy = _with_unused_settings(page.task, spec.limits, rng)
        _attempt(both, pick(rng, 0, spec.banks - 1), replace(page, task=noisy))


def _edge_tasks(op: Op, limits: Limits) -> Iterator[Task]:
    """Each setting of a legal task in turn at its limits, and just beyond them."""
    ns = widths(op, limits)
    n = ns[-1]
    legal = Task(op, n, 1, n, 3, 2)
    edges = {"n": {0, ns[0] - 1, ns[0], n, n + 1, 63}}
    if op is Op.MUL:
        edges["k"] = {0, n - 1, n, 2 * n, 2 * n + 1, 63}
        yield from (Task(op, ns[0] + step, k=ns[0]) for step in (-1, 0))
        yield Task(op, n + 1, k=n + 1)
    elif op not in (Op.ADD, Op.SUB):
        edges["b"] = {0, n - 1, n, 33, 63}
    if op is Op.SOFTMAX:
        edges |= {"k": {0, 1, n + 1, 63}, "d": {0, 1, MAX_D, MAX_D + 1, 15}, "length": {0, 1 << 15}}
        for d in range(MAX_D + 2):
            yield from (replace(legal, d=d, length=(1 << d) + extra) for extra in (0, 1))
    for name, values in edges.items():
        yield from (replace(legal, **{name: value}) for value in sorted(values))  # type: ignore[arg-type]


def parameter_limits(spec: DeviceSpec, transport: Transport, rng: Generator) -> None:
    both = Lockstep(spec, transport)
    for op in fixed_point_ops(spec.limits):
        for task in _edge_tasks(op, spec.limits):
            size = 2 * min(max(element_bytes(task.operand), 1), 4)
            packets = tuple(rng.bytes(size) for _ in range(task.operands))
            _attempt(both, pick(rng, 0, spec.banks - 1), Page(task, 2, packets))
    for code in set(range(16)) - set(spec.limits.ops):
        both.load(0, b"1234")
        both.write(registers.OPERATION.address(), registers.OPERATION.pack(op=code, n=8))
        both.command(0, Command.START)
        both.compare()
        assert both.status(0) == (State.FAILED, Error.BAD_OP)
        both.command(0, Command.ABORT)


def page_limits(spec: DeviceSpec, transport: Transport, rng: Generator) -> None:
    """A packet and a reply that are just too long, beside a bank that must keep its result."""
    both, limits, page = Lockstep(spec, transport), spec.limits, random_page(spec, rng)
    bank, *neighbours = rng.permutation(spec.banks)[:2].tolist()
    for neighbour in neighbours:
        both.start(neighbour, page)
    overlong = replace(page, packets=(rng.bytes(limits.page_bytes + 1), b"b"))
    assert _attempt(both, bank, overlong) is Error.PACKET_TOO_LONG
    if Op.SUM in limits.ops:
        # A reply has two words for each of these rows, and then its status.
        tile = np.ones((-(-limits.page_bytes // 8), 1), np.int8)
        request = any_type_framing(spec.lanes).request(SumTypes.named("int8", "int64"), 0, tile)
        assert _attempt(both, bank, Page.request(Op.SUM, request)) is Error.RESULT_TOO_LONG
    assert _attempt(both, bank, page) is Error.NONE
    for neighbour in neighbours:
        both.command(neighbour, Command.UNLOAD)
        both.receive()
    both.compare()


def every_command_in_every_state(spec: DeviceSpec, transport: Transport, rng: Generator) -> None:
    both = Lockstep(spec, transport)
    for bank in range(spec.banks):
        both.write(registers.IRQ_ENABLE.address(), 1 << bank)
        page = random_page(spec, rng)
        route = [Command.CLAIM, Command.LOAD_PAIR if page.packets[1:] else Command.LOAD]
        for progress in range(7):
            for code in (*Command, int(rng.choice([0, *range(max(Command) + 1, 16)]))):
                both.describe(replace(page, count=0) if progress == 6 else page)
                both.command(bank, *route[:progress])
                for packet in page.packets if progress > 2 else ():
                    both.send(packet)
                both.command(bank, *[Command.START, Command.UNLOAD][: max(progress - 3, 0)], code)
                both.compare()
                both.command(bank, Command.ABORT)
                if both.streams["sending"]:
                    both.receive()


def failed_banks_keep_their_error(spec: DeviceSpec, transport: Transport, rng: Generator) -> None:
    """Through every refused command. Each bit of the code is set in one of these two errors."""
    both, page = Lockstep(spec, transport), random_page(spec, rng)
    # A count of more than a page would be another error.
    wrong_count = page.count + 1 if page.count < spec.limits.page_elements else page.count - 1
    for bank, error in product(range(spec.banks), (Error.BAD_OP, Error.BAD_LENGTH)):
        both.load(bank, *page.packets)
        both.describe(replace(page, count=wrong_count))
        if error is Error.BAD_OP:
            both.write(registers.OPERATION.address(), registers.OPERATION.pack(op=max(Op) + 1))
        both.command(bank, Command.START)
        both.settle(bank)
        for code in sorted({0, *Command} - {Command.ABORT}):
            both.command(bank, code)
            both.read(registers.STATUS.address(bank))
        assert both.status(bank) == (State.FAILED, error)
        both.command(bank, Command.ABORT)


def busy_streams(spec: DeviceSpec, transport: Transport, rng: Generator) -> None:
    """Each bank is refused each stream while each other bank has it, and then gets it."""
    both = Lockstep(spec, transport)

    def refused(bank: int, command: Command, state: State) -> None:
        both.command(bank, command)
        both.compare()
        assert both.status(bank) == (state, Error.STREAM_BUSY)

    for pair in permutations(range(spec.banks), 2):
        first, second = pair
        both.command(second, Command.CLAIM)
        both.command(first, Command.CLAIM, Command.LOAD)
        for command in (Command.LOAD, Command.LOAD_PAIR):
            refused(second, command, State.HELD)
        both.send(b"a packet")
        for bank in pair:
            page = random_page(spec, rng)
            both.command(bank, Command.ABORT)
            both.start(bank, page)
        both.command(first, Command.UNLOAD)
        refused(second, Command.UNLOAD, State.DONE)
        both.receive()
        both.settle(first)
        both.command(second, Command.UNLOAD)
        both.receive()
        both.compare()


def random_commands(
    spec: DeviceSpec, transport: Transport, rng: Generator, steps: int = 80
) -> None:
    """Jobs advance on all banks at once, among commands that are out of order or make no sense."""
    both = Lockstep(spec, transport)
    pages = [random_page(spec, rng) for _ in range(spec.banks)]
    unsent: list[bytes] = []
    for _ in range(steps):
        bank, chance = pick(rng, 0, spec.banks - 1), rng.random()
        state = both.status(bank)[0]
        if chance < 0.2:
            both.command(bank, pick(rng, 0, 7))
        elif chance < 0.25:
            register = (registers.IRQ_ENABLE, registers.OPERATION, registers.SIZE)[pick(rng, 0, 2)]
            both.write(register.address(), pick(rng, 0, 0xFFFFFFFF))
        elif state is State.LOADING:
            both.send(unsent.pop(0) if unsent else rng.bytes(pick(rng, 1, 40)))
        elif state is State.UNLOADING or (chance > 0.8 and both.streams["sending"]):
            both.receive()
        elif state is State.HELD:
            pages[bank] = random_page(spec, rng)
            unsent = unsent if both.streams["receiving"] else list(pages[bank].packets)
            both.command(bank, Command.LOAD_PAIR if pages[bank].packets[1:] else Command.LOAD)
        elif state is State.LOADED:
            both.describe(pages[bank])
            both.command(bank, Command.START)
        else:
            following = {State.FREE: Command.CLAIM, State.DONE: Command.UNLOAD}
            both.command(bank, following.get(state, Command.ABORT))
        if rng.random() < 0.25:
            both.compare()
    both.compare()
