"""Jobs for each of the device's operations, and the check of their results."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from sspu_golden.cores.alu import MAX_MUL_BITS
from sspu_golden.cores.device.codes import ALU_OPS, PACKET_OPS, Op
from sspu_golden.cores.device.limits import MAX_D, Limits
from sspu_golden.cores.device.plan import compute
from sspu_golden.cores.device.spec import DeviceSpec
from sspu_golden.cores.device.task import Task
from sspu_golden.cores.gbmv import Gbmv
from sspu_golden.cores.sum import SumTypes, any_type_exchange
from sspu_golden.cores.sum.types import ALL_SUM_TYPES
from sspu_golden.formats import Array, Fixed
from sspu_golden.spec import Job
from sspu_golden.spec.wire import Exchange, Packet, carry_out, element_bytes, pack, unpack
from sspu_host.driver import Driver, Page
from sspu_verif.testplan.stimulus import corner_codes, random_codes

from ...gbmv import stimulus as gbmv
from ...softmax import stimulus as softmax
from ...sum import stimulus as sum_stimulus

_LEAST_PATIENCE, _PATIENCE_PER_BYTE = 8192, 16  # In cycles, for a job and those ahead of it.


def pick(rng: Generator, low: int, high: int) -> int:
    return int(rng.integers(low, high, endpoint=True))


def fixed_point_ops(limits: Limits) -> list[Op]:
    return [op for op in limits.ops if op not in PACKET_OPS]


def widths(op: Op, limits: Limits) -> range:
    widest = min(limits.max_n, MAX_MUL_BITS) if op is Op.MUL else limits.max_n
    return range(2 if op in ALU_OPS else 3, widest + 1)


def random_task(op: Op, limits: Limits, rng: Generator, n: int | None = None) -> Task:
    n = n or int(rng.choice(widths(op, limits)))
    k = pick(rng, n, 2 * n) if op is Op.MUL else pick(rng, min(n, 8), limits.max_n)
    length = min(pick(rng, 1, int(rng.choice([3, 8 * limits.lanes]))), 1 << limits.max_d)
    d = pick(rng, max((length - 1).bit_length(), 1), MAX_D)
    b = max(n - pick(rng, 1, 6), 0) if rng.random() < 0.5 else pick(rng, 0, n - 1)
    return Task(op, n, b, k, d, length, bool(rng.integers(2))).checked(limits)


def lively_codes(fmt: Fixed, count: int, rng: Generator) -> Array:
    """Corners, codes of all magnitudes, and codes in the range where activations bend."""
    reach = min(fmt.max, 1 << fmt.fraction + pick(rng, 2, 4))
    kinds = [
        rng.choice(corner_codes(fmt), count),
        random_codes(fmt, count, rng),
        rng.integers(-reach, reach, count, endpoint=True),
    ]
    return np.asarray(np.choose(rng.integers(3, size=count), kinds))


def page_of(task: Task, rng: Generator, *operands: Array) -> Page:
    """These codes, with noise in their spare bits."""
    size = element_bytes(task.operand)
    spare = pack(Fixed(8 * size, signed=False), np.array([(1 << 8 * size) - (1 << task.n)]))
    packets = []
    for codes in operands:
        noise = rng.integers(0, 256, (codes.size, size), np.uint8) & spare
        packets.append((pack(task.operand, codes) | noise.reshape(-1)).tobytes())
    return Page(task, operands[0].size, tuple(packets))


def fixed_point_page(task: Task, count: int, rng: Generator) -> Page:
    if task.op is Op.SOFTMAX:
        rows = -(-count // task.length)
        hostile = softmax.hostile_rows(task.operand, task.k, task.length, rng, -(-rows // 12))
        return page_of(task, rng, rng.permutation(hostile).reshape(-1)[:count])
    operands = (lively_codes(task.operand, count, rng) for _ in range(task.operands))
    return page_of(task, rng, *operands)


def expected(spec: DeviceSpec, page: Page) -> Packet:
    packets = [np.frombuffer(packet, np.uint8) for packet in page.packets]
    return compute(spec.plan, page.task, packets, lanes=spec.lanes)


def results(spec: DeviceSpec, task: Task, codes: Array) -> Array:
    """The model's results for a task with one operand, in its shape."""
    reply = compute(spec.plan, task, [pack(task.operand, codes.ravel())], lanes=spec.lanes)
    return unpack(task.result, reply).reshape(codes.shape)


def _exchange_pages(spec: DeviceSpec, op: Op, exchange: Exchange[Array]) -> list[Page]:
    """A job's requests, with the model's replies standing in where a later one needs them."""
    pages: list[Page] = []

    def answer(requests: list[Packet]) -> list[Packet]:
        batch = [Page.request(op, request) for request in requests]
        pages.extend(batch)
        return [expected(spec, page) for page in batch]

    carry_out(exchange, answer)
    return pages


def gbmv_pages(spec: DeviceSpec, job: Job) -> list[Page]:
    exchange = Gbmv(lanes=spec.lanes).exchange(job, max_words=spec.limits.page_elements)
    return _exchange_pages(spec, Op.GBMV, exchange)


def sum_pages(
    spec: DeviceSpec, types: SumTypes, tile: Array, dim: int, max_words: int | None = None
) -> list[Page]:
    max_words = max_words or spec.limits.page_elements
    exchange = any_type_exchange(types, tile, dim, lanes=spec.lanes, max_words=max_words)
    return _exchange_pages(spec, Op.SUM, exchange)


def random_page(spec: DeviceSpec, rng: Generator, op: Op | None = None) -> Page:
    """A job of a few dozen beats."""
    op = Op(rng.choice(spec.limits.ops)) if op is None else op
    if op is Op.GBMV:
        while not (pages := gbmv_pages(spec, gbmv.random_job(Gbmv(lanes=spec.lanes), rng))):
            continue  # BLAS returns from some calls at once, and those need no packet.
        return pages[0]
    if op is Op.SUM:
        types = ALL_SUM_TYPES[rng.integers(len(ALL_SUM_TYPES))]
        tile = sum_stimulus.ordinary_tile(types.element, rng, pick(rng, 1, 6), pick(rng, 1, 9))
        return sum_pages(spec, types, tile, pick(rng, 0, 1))[0]
    task = random_task(op, spec.limits, rng)
    return fixed_point_page(task, pick(rng, 1, min(40 * spec.lanes, spec.page - 1)), rng)


def _fitted(spec: DeviceSpec, driver: Driver, page: Page) -> list[Page]:
    """A small build takes a job in parts and in shorter rows, and a long request not at all."""
    task = page.task
    if task.op not in PACKET_OPS:
        page = replace(page, task=replace(task, length=min(task.length, 1 << spec.limits.max_d)))
        # Cut only what does not fit: a short last row would become a job of its own.
        return [page] if page.count <= spec.page else driver.cut(page)
    fits = page.count <= spec.page and expected(spec, page).size <= spec.limits.page_bytes
    return [page] if fits else []


def check_pages(spec: DeviceSpec, driver: Driver, pages: Iterable[Page]) -> None:
    """Run jobs with every bank busy, and hold each result to the model."""
    pages = [part for page in pages for part in _fitted(spec, driver, page)]
    dues = [expected(spec, page) for page in pages]
    # The driver's own patience suits any job, and would take a simulator hours to run out.
    sizes = [sum(map(len, page.packets)) + due.size for page, due in zip(pages, dues, strict=True)]
    driver.patience = _LEAST_PATIENCE + _PATIENCE_PER_BYTE * sum(sorted(sizes)[-spec.banks :])
    for page, due, result in zip(pages, dues, driver.run(pages), strict=True):
        actual = np.frombuffer(result, np.uint8)
        if due.size != actual.size:
            raise AssertionError(f"{page.task}: {actual.size} bytes came, not {due.size}")
        if not np.array_equal(due, actual):
            raise AssertionError(_first_mismatch(page, due, actual))


def _first_mismatch(page: Page, due: Packet, actual: Packet) -> str:
    task, size = page.task, element_bytes(page.task.result)
    index = int(np.argmax(due != actual)) // size
    pattern = Fixed(8 * size, signed=False)
    wanted, got = (int(unpack(pattern, packet)[index]) for packet in (due, actual))
    text = f"{task}, element {index} of {due.size // size}: expected {wanted:#x}, got {got:#x}"
    if task.op in PACKET_OPS:
        return text
    inputs = [int(unpack(task.operand, np.frombuffer(p, np.uint8))[index]) for p in page.packets]
    return f"{text}, for input {inputs}"
