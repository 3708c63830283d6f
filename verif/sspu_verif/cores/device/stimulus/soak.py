"""Scenarios that are too long for cocotb."""

from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
from numpy.random import Generator

from sspu_golden.cores.device.codes import ACTIVATION_OPS, ALU_OPS, Op
from sspu_golden.cores.device.limits import MAX_D
from sspu_golden.cores.device.spec import DeviceSpec
from sspu_golden.cores.device.task import Task
from sspu_golden.cores.gbmv import Gbmv
from sspu_golden.cores.sum import SumTypes
from sspu_golden.cores.sum.packets import any_type_framing
from sspu_golden.cores.sum.types import TYPE_CODES
from sspu_golden.formats import BF16, FP16, FP32
from sspu_host.driver import Driver, Page
from sspu_host.transport import Transport
from sspu_verif.testplan.stimulus.floats import near_ties

from ...gbmv import stimulus as gbmv
from ...softmax.stimulus import tipping_rows
from ...sum.stimulus import long_tiles
from .control import random_commands
from .pages import (
    check_pages,
    fixed_point_ops,
    fixed_point_page,
    gbmv_pages,
    page_of,
    pick,
    random_task,
    results,
    sum_pages,
    widths,
)

_BACKUPS = 8
_STALL_BEATS = 10  # The stall begins within this many beats of a second row's start.
_LONG_JOBS = 16
_TIPPING_PAIRS = 16_000
_LOW_BIT_CODES = 8192


def longest_sums(spec: DeviceSpec, transport: Transport, rng: Generator) -> None:
    """Every bit of both sides of a tile, and every level of a row's tree."""
    if Op.SUM in spec.limits.ops:
        types = SumTypes.named("int8")
        for tile, dim in long_tiles(types.element, rng):
            check_pages(spec, Driver(transport), sum_pages(spec, types, tile, dim))


def every_pair_of_types(spec: DeviceSpec, transport: Transport, rng: Generator) -> None:
    """Only a few are offered, and `sum` must refuse the others."""
    if Op.SUM in spec.limits.ops:
        framing, codes = any_type_framing(spec.lanes), range(max(TYPE_CODES.values()) + 2)
        headers = (
            framing.header(rows=1, columns=1, dim=0, seeded=0, dtype=dtype, accumulate=total)
            for dtype, total in product(codes, codes)
        )
        requests = (np.r_[header, rng.integers(0, 256, 4, np.uint8)] for header in headers)
        check_pages(spec, Driver(transport), (Page.request(Op.SUM, r) for r in requests))


def ties_in_floats(spec: DeviceSpec, transport: Transport, rng: Generator) -> None:
    pages = []
    if Op.SUM in spec.limits.ops:
        for fmt in (FP16, BF16, FP32):
            pages += sum_pages(spec, SumTypes.named(fmt.name), near_ties(fmt, rng), 1)
    if Op.GBMV in spec.limits.ops:
        for job in gbmv.long_jobs(Gbmv(lanes=spec.lanes), rng):
            pages += gbmv_pages(spec, job)
    check_pages(spec, Driver(transport), pages)


def softmax_backs_up(spec: DeviceSpec, transport: Transport, rng: Generator) -> None:
    """Only rows that all but fill its buffers make softmax stall, and so use its skid buffers."""
    limits, pages = spec.limits, []
    if Op.SOFTMAX not in limits.ops:
        return
    n, longest = limits.max_n, 1 << limits.max_d
    lengths = (max(longest - pick(rng, 0, 24) * spec.lanes, 1) for _ in range(_BACKUPS))
    shapes = [(length, limits.page_elements) for length in lengths]
    tails = (beats * spec.lanes + pick(rng, 1, spec.lanes) for beats in range(_STALL_BEATS))
    shapes += [(longest, longest + tail) for tail in tails]
    for length, count in shapes:
        task = random_task(Op.SOFTMAX, limits, rng, n)
        task = replace(task, k=n, d=limits.max_d, length=length)
        reach = 1 << min(task.b + 1, n - 1)
        lowest = pick(rng, task.operand.min, task.operand.max - reach)
        pages.append(page_of(task, rng, lowest + rng.integers(0, reach, count)))
    check_pages(spec, Driver(transport), pages)


def softmax_tips(spec: DeviceSpec, transport: Transport, rng: Generator) -> None:
    """At the widest format, random rows show a product's lowest carries once in 100,000."""
    if not spec.plan.softmax:
        return
    n, pages = spec.limits.max_n, []
    for k in range(1, n + 1):
        task = Task(Op.SOFTMAX, n, max(n - 6, 0), k, MAX_D, 4)
        model = partial(results, spec, task)
        rows = tipping_rows(model, task.operand, _TIPPING_PAIRS if k == n else 32, rng)
        pages.append(page_of(task, rng, rows.ravel()))
    check_pages(spec, Driver(transport), pages)


def activation_low_bits(spec: DeviceSpec, transport: Transport, rng: Generator) -> None:
    """Only the finest formats show them, and those seldom."""
    n, pages = spec.limits.max_n, []
    for op, whole in product(spec.limits.built(*ACTIVATION_OPS), (1, 3)):
        task = Task(op, n, n - whole)
        codes = rng.integers(task.operand.min, task.operand.max, _LOW_BIT_CODES, endpoint=True)
        pages.append(page_of(task, rng, codes))
    check_pages(spec, Driver(transport), pages)


def long_pairs(spec: DeviceSpec, transport: Transport, rng: Generator) -> None:
    """Each bank must hold the high bits of two lengths."""
    limits = spec.limits
    for op in limits.built(*ALU_OPS)[:1]:
        task = random_task(op, limits, rng, widths(op, limits)[-1])
        counts = [spec.page] * spec.banks + [pick(rng, 1, spec.page) for _ in range(spec.banks)]
        check_pages(spec, Driver(transport), (fixed_point_page(task, c, rng) for c in counts))


def long_jobs_of_any_width(spec: DeviceSpec, transport: Transport, rng: Generator) -> None:
    """A job's bytes are its count times its width, and each bit of that product matters."""
    if ops := fixed_point_ops(spec.limits):
        tasks = (random_task(Op(op), spec.limits, rng) for op in rng.choice(ops, _LONG_JOBS))
        pages = [fixed_point_page(task, pick(rng, 1, spec.page), rng) for task in tasks]
        check_pages(spec, Driver(transport), pages)


def many_random_commands(spec: DeviceSpec, transport: Transport, rng: Generator) -> None:
    """Enough for each command to meet each state of the other banks."""
    random_commands(spec, transport, rng, steps=2000)
