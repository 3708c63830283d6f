"""Scenarios that hold each engine to the manual's rate, by the device's own cycle counter."""

from dataclasses import replace
from itertools import product

from numpy.random import Generator

from sspu_golden.cores.device import registers
from sspu_golden.cores.device.codes import Command, Op, State
from sspu_golden.cores.device.spec import DeviceSpec
from sspu_golden.cores.device.task import Task
from sspu_golden.cores.gbmv import Gbmv
from sspu_golden.cores.sum.packets import any_type_framing
from sspu_golden.cores.sum.types import ALL_SUM_TYPES
from sspu_host.driver import Page
from sspu_host.transport import Transport

from ...gbmv.stimulus import make_job
from ...sum.stimulus import cycles_for_two_rows, ordinary_tile
from .lockstep import Lockstep
from .pages import (
    fixed_point_ops,
    fixed_point_page,
    gbmv_pages,
    pick,
    random_task,
    sum_pages,
)

_START_AND_END = 400  # Cycles: the pipelines, the short rows that softmax holds, and the polls.
_TILE_BEATS = 2000
_LEAST_ROW = 15  # With `dim=1`, for every type.
_BAND_GROUPS = 400
_DIAGONAL = 13  # The cycles that a block of `gbmv` spends on one.


def _check_time(
    both: Lockstep, transport: Transport, page: Page, cycles: int, *, streamed: bool = False
) -> None:
    """The job may take `cycles`, and if it is `streamed`, one more for each beat in and out."""
    both.load(0, *page.packets)
    both.describe(page)
    started = transport.read(registers.CYCLES.address())
    both.command(0, Command.START)
    if streamed:
        cycles += (len(page.packets[0]) + both.result_bytes(0)) // both.spec.limits.beat_bytes
    allowed, state, elapsed = cycles + _START_AND_END, None, 0
    while state != State.DONE and elapsed <= allowed:
        state = registers.STATUS.unpack(transport.read(registers.STATUS.address(0)))["state"]
        elapsed = transport.read(registers.CYCLES.address()) - started
    assert elapsed <= allowed, f"{page.task} took over {allowed} cycles for {page.count} elements"
    both.read(registers.RESULT.address(0))  # A refusal would be quick too.
    both.command(0, Command.ABORT)


def a_beat_a_cycle(spec: DeviceSpec, transport: Transport, rng: Generator) -> None:
    """Five-byte results take a quarter longer."""
    both, limits = Lockstep(spec, transport), spec.limits
    tasks = [random_task(op, limits, rng) for op in fixed_point_ops(limits)]
    tasks += [Task(op, limits.max_n, limits.max_n - 1) for op in limits.built(Op.SIGMOID)]
    for task in tasks:
        per_beat = spec.lanes
        if task.op is Op.SOFTMAX:
            per_beat = min(task.length, 1 << limits.max_d, spec.lanes)
            task = replace(task, length=per_beat)
        page = fixed_point_page(task, limits.page_elements, rng)
        beats = -(-page.count // per_beat)
        _check_time(both, transport, page, beats + (beats // 4 if task.result.bits > 32 else 0))


def _two_rows(chunks: int, words: int, dim: int) -> int:
    """Their cycles, for rows of `chunks` elements a lane, with `words` words in an element."""
    if dim:
        return cycles_for_two_rows(words * chunks, dim, _LEAST_ROW + (words - 1) * chunks)
    return words * cycles_for_two_rows(chunks, dim, _LEAST_ROW)


def sum_keeps_its_rate(spec: DeviceSpec, transport: Transport, rng: Generator) -> None:
    """A 64-bit element counts as two, and so does a 64-bit sum."""
    if Op.SUM not in spec.limits.ops:
        return
    both = Lockstep(spec, transport)
    most_beats = (4 * spec.page - any_type_framing(spec.lanes).header_bytes) // (4 * spec.lanes)
    for types, dim in product(ALL_SUM_TYPES, (0, 1)):
        words, chunks = -(-types.element.bits // 32), pick(rng, 1, int(rng.choice([4, 20])))
        if pairs := min(_TILE_BEATS, most_beats // 2) // (2 * chunks * words):
            tile = ordinary_tile(types.element, rng, 2 * pairs, chunks * spec.lanes)
            (page,) = sum_pages(spec, types, tile, dim)
            adding = pairs * _two_rows(chunks, words, dim)
            sending = 2 * pairs * -(-types.total.bits // 32)
            _check_time(both, transport, page, max(adding, sending))


def gbmv_keeps_its_rate(spec: DeviceSpec, transport: Transport, rng: Generator) -> None:
    """A cycle for each beat in and out, and one block."""
    if Op.GBMV not in spec.limits.ops:
        return
    both, side = Lockstep(spec, transport), _BAND_GROUPS * spec.lanes
    for trans, (kl, ku) in product("NT", ((0, 0), (pick(rng, 1, 8), pick(rng, 1, 8)))):
        job = make_job(Gbmv(lanes=spec.lanes), rng, trans=trans, m=side, n=side, kl=kl, ku=ku)
        page = max(gbmv_pages(spec, job), key=lambda page: page.count)
        _check_time(both, transport, page, _DIAGONAL * (kl + ku + 1), streamed=True)
