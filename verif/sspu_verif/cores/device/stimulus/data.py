"""Scenarios that run legal jobs through the driver, and hold their results to the model."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from sspu_golden.cores.device.codes import ACTIVATION_OPS, ALU_OPS, Op
from sspu_golden.cores.device.limits import MAX_D
from sspu_golden.cores.device.spec import DeviceSpec
from sspu_golden.cores.device.task import Task
from sspu_golden.cores.gbmv import Gbmv
from sspu_golden.cores.sum import SumTypes
from sspu_golden.cores.sum.packets import any_type_framing
from sspu_golden.cores.sum.types import ALL_SUM_TYPES
from sspu_golden.formats import Float
from sspu_golden.spec import Job
from sspu_golden.spec.wire import Packet
from sspu_host.driver import Driver, Page
from sspu_host.transport import Transport
from sspu_verif.testplan.stimulus import floats

from ...gbmv import stimulus as gbmv
from ...softmax import stimulus as softmax
from ...sum import stimulus as sum_stimulus
from .pages import (
    check_pages,
    fixed_point_ops,
    fixed_point_page,
    gbmv_pages,
    page_of,
    pick,
    random_page,
    random_task,
    sum_pages,
    widths,
)

_LOW_BIT_ELEMENTS = 9000


def mixed_jobs(spec: DeviceSpec, transport: Transport, rng: Generator) -> None:
    """Each operation, with no two neighbours in the same format."""
    ops = rng.permutation(np.resize(spec.limits.ops, max(len(spec.ops), 2 * spec.banks)))
    check_pages(spec, Driver(transport), (random_page(spec, rng, Op(op)) for op in ops))


def alu_widths(spec: DeviceSpec, transport: Transport, rng: Generator) -> None:
    limits, driver = spec.limits, Driver(transport)
    for op in limits.built(*ALU_OPS):
        tasks = [random_task(op, limits, rng, n) for n in widths(op, limits)]
        if op is Op.MUL:
            tasks += [Task(op, n, k=k) for n in widths(op, limits) for k in (2 * n - 1, 2 * n)]
        check_pages(spec, driver, (fixed_point_page(t, pick(rng, 24, 40), rng) for t in tasks))


def activation_formats(spec: DeviceSpec, transport: Transport, rng: Generator) -> None:
    """Every n and every b, and the formats that show the most bits of the tables."""
    limits, driver = spec.limits, Driver(transport)
    ops, widest = limits.built(*ACTIVATION_OPS), limits.max_n
    if not ops:
        return
    tasks = [random_task(ops[n % len(ops)], limits, rng, n) for n in widths(ops[0], limits)]
    tasks += [Task(ops[b % len(ops)], widest, b) for b in range(widest)]
    check_pages(spec, driver, (fixed_point_page(t, pick(rng, 30, 50), rng) for t in tasks))
    fine = [Task(op, widest, max(widest - whole, 0)) for op in ops for whole in (1, 3, 4, 6)]
    check_pages(spec, driver, (fixed_point_page(task, 250, rng) for task in fine))


def softmax_rows(spec: DeviceSpec, transport: Transport, rng: Generator) -> None:
    limits, driver = spec.limits, Driver(transport)
    if Op.SOFTMAX not in limits.ops:
        return
    widest = limits.max_n
    tasks = [random_task(Op.SOFTMAX, limits, rng, n) for n in widths(Op.SOFTMAX, limits)]
    tasks += [Task(Op.SOFTMAX, widest, b, b + 1, 2, pick(rng, 2, 4)) for b in range(widest)]
    check_pages(spec, driver, (fixed_point_page(t, pick(rng, 30, 70), rng) for t in tasks))

    fine = Task(Op.SOFTMAX, widest, max(widest - 6, 0), widest, MAX_D, 3)
    pages = [fixed_point_page(fine, 1500, rng)]
    for mask in (False, True):
        pages.append(page_of(replace(fine, mask=mask), rng, softmax.extreme_rows(fine.operand, 3)))
    # Codes that differ from the mask's in one bit, in a format that leaves every term large.
    near = Task(Op.SOFTMAX, widest, widest - 1, widest, 1, 2, mask=True)
    lone_bits = near.operand.min + (1 << np.arange(widest))
    pages.append(page_of(near, rng, np.column_stack([lone_bits, lone_bits[::-1]]).ravel()))
    # Rows of equal elements, for a sum in every octave.
    for length in (3 << octave for octave in range(10)):
        pages.append(page_of(replace(fine, length=length), rng, np.zeros(length, int)))
    check_pages(spec, driver, pages)


def softmax_low_bits(spec: DeviceSpec, transport: Transport, rng: Generator) -> None:
    """Only large results show the last bits of the reciprocal, and of the sum of many terms."""
    limits = spec.limits
    if Op.SOFTMAX not in limits.ops:
        return
    n, b = limits.max_n, max(limits.max_n - 6, 0)
    task, pages = Task(Op.SOFTMAX, n, b, n, MAX_D, 2), []
    for length in (2, 3):
        close = rng.integers(0, 1 << min(b + 1, n - 1), _LOW_BIT_ELEMENTS)
        pages.append(page_of(replace(task, length=length), rng, close))
    for _ in range(4):
        lone_peak = task.operand.min + rng.integers(0, 1 << n - 3, 1 << MAX_D)
        lone_peak[0] = task.operand.max >> pick(rng, 1, 4)
        lone_peak[1:8] = lone_peak[0] - rng.integers(0, 1 << min(b, n - 3), 7, endpoint=True)
        pages.append(page_of(replace(task, length=lone_peak.size), rng, lone_peak))
    check_pages(spec, Driver(transport), pages)


def _check_gbmv(
    spec: DeviceSpec, transport: Transport, jobs: Iterable[Job], packets: Iterable[Packet]
) -> None:
    driver = Driver(transport)
    for job in jobs:
        check_pages(spec, driver, gbmv_pages(spec, job))
    check_pages(spec, driver, (Page.request(Op.GBMV, packet) for packet in packets))


def gbmv_packets(spec: DeviceSpec, transport: Transport, rng: Generator) -> None:
    if Op.GBMV in spec.limits.ops:
        core = Gbmv(lanes=spec.lanes)
        jobs = [*gbmv.corner_jobs(core), *(gbmv.random_job(core, rng) for _ in range(12))]
        _check_gbmv(spec, transport, jobs, gbmv.malformed_packets(core, rng))


def gbmv_thoroughly(spec: DeviceSpec, transport: Transport, rng: Generator) -> None:
    """All that the stand-alone core's bench does to fill its memories and try its arithmetic."""
    if Op.GBMV in spec.limits.ops:
        core = Gbmv(lanes=spec.lanes)
        jobs = gbmv.thorough_jobs(core, rng)
        _check_gbmv(spec, transport, jobs, gbmv.thorough_packets(core, rng))


def sum_packets(spec: DeviceSpec, transport: Transport, rng: Generator) -> None:
    """Every pair of types on both dims, whole and cut into seeded packets."""
    if Op.SUM not in spec.limits.ops:
        return
    driver, framing = Driver(transport), any_type_framing(spec.lanes)
    for types in ALL_SUM_TYPES:
        fmt = types.element
        few_words = framing.least_bytes(types) // 4 + 12
        pages = sum_pages(spec, types, sum_stimulus.ordinary_tile(fmt, rng, 2, pick(rng, 5, 40)), 0)
        pages += sum_pages(spec, types, sum_stimulus.hostile_tile(fmt, rng, 3, pick(rng, 1, 9)), 1)
        pages += sum_pages(spec, types, sum_stimulus.ordinary_tile(fmt, rng, 9, 3), 1, few_words)
        if isinstance(fmt, Float):
            pages += sum_pages(spec, types, np.stack(floats.addend_pairs(fmt, rng, 400)), 1)
            pages += sum_pages(spec, types, floats.hostile_values(fmt, rng, 200)[:, None], 0)
            pages += sum_pages(spec, types, -np.zeros((3, 3), fmt.dtype), pick(rng, 0, 1))
        check_pages(spec, driver, pages)
    damaged = sum_stimulus.damaged_requests(framing, SumTypes.named("int16"), rng)
    check_pages(spec, driver, (Page.request(Op.SUM, request) for request in damaged))


def full_pages(spec: DeviceSpec, transport: Transport, rng: Generator) -> None:
    """Every word of every bank, and the far ends of the engines' buffers."""
    limits, driver, pages = spec.limits, Driver(transport), []
    if ops := fixed_point_ops(limits):
        # Sigmoid's results, and else the ALU's operands, fill the most of a bank.
        op = next(op for op in (Op.SIGMOID, Op.ADD, Op.SUB, *ops) if op in ops)
        n = widths(op, limits)[-1]
        task = replace(random_task(op, limits, rng, n), b=n - 1).checked(limits)
        pages += [fixed_point_page(task, limits.page_elements, rng) for _ in range(limits.banks)]
    if Op.SOFTMAX in ops:
        n = limits.max_n
        task = Task(Op.SOFTMAX, n, n - 2, n, MAX_D, 1 << MAX_D)
        pages.append(page_of(task, rng, rng.integers(0, 1 << n - 2, limits.page_elements)))
    if Op.SUM in limits.ops:
        columns = any_type_framing(spec.lanes).accumulators
        for name, shape, dim in (("int64", (3, columns), 1), ("fp16", (1, 9000), 0)):
            types = SumTypes.named(name)
            pages += sum_pages(
                spec, types, sum_stimulus.ordinary_tile(types.element, rng, *shape), dim
            )
    check_pages(spec, driver, pages)
