"""Runs each operation that a device has, and checks what comes back."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from operator import methodcaller

import numpy as np

from sspu_golden.cores.alu import MAX_MUL_BITS
from sspu_golden.cores.device.codes import ACTIVATION_OPS, ALU_OPS, PACKET_OPS, Op
from sspu_golden.cores.device.limits import Limits
from sspu_golden.cores.device.spec import DeviceSpec
from sspu_golden.cores.softmax import true_softmax
from sspu_golden.errors import HardwareError
from sspu_golden.formats import Array, Fixed
from sspu_golden.spec.catalogue import make_spec

from .arrays import ArrayDevice
from .transport import GoldenTransport

_COUNT = 301  # Odd, so that a last beat is partial; and at 16 bits, more than one frame.


@dataclass(frozen=True)
class OpReport:
    """`fault` describes the first wrong result, or why there was none. It is empty for a pass."""

    op: str
    results: int
    exact: bool
    fault: str


@dataclass(frozen=True)
class _Case:
    """`error` gives the distance in LSB from the true values, where tables decide the last bit."""

    title: str
    run: Callable[[ArrayDevice], Array]
    error: Callable[[Array], Array] | None = None


def selftest(
    device: ArrayDevice, build: DeviceSpec | None = None, whole_pages: bool = False
) -> Iterator[OpReport]:
    """With `build`, every result is held to its model. Otherwise those that depend on tables are
    held to 1 LSB. `whole_pages` makes each fixed-point job fill every bank."""
    limits, rng = device.limits, np.random.default_rng(1)
    if build and build.limits != limits:
        found, due = (" ".join(DeviceSpec(**each.options).flags) for each in (limits, build.limits))
        raise HardwareError(f"this is `{found}`, but the manifest describes `{due}`")
    tableless = DeviceSpec(**replace(limits, ops=ALU_OPS + PACKET_OPS).options)
    model = ArrayDevice(GoldenTransport(build or tableless))
    count = limits.banks * limits.page_elements if whole_pages else _COUNT
    for op in limits.ops:
        exact, results, fault = op in model.limits.ops, 0, ""
        for case in _cases(op, limits, count, rng):
            try:
                got = case.run(device)
            except HardwareError as error:
                yield OpReport(op.label, results, exact, f"{case.title}: {error}")
                return
            results += got.size
            fault = fault or _fault(case, got, case.run(model) if exact else None)
        yield OpReport(op.label, results, exact, fault)


def _fault(case: _Case, got: Array, due: Array | None) -> str:
    if due is not None:
        wrong = np.flatnonzero(got != due)
    else:
        assert case.error is not None
        error = np.abs(case.error(got))
        wrong = np.flatnonzero(~(error < 1))
    if not wrong.size:
        return ""
    at = wrong[0]
    how = f"not {due.flat[at]}" if due is not None else f"{error.flat[at]:.2f} LSB off"
    return (
        f"{case.title}: {wrong.size} of {got.size} are wrong; result {at} is {got.flat[at]}, {how}"
    )


def _codes(fmt: Fixed, count: int, rng: np.random.Generator) -> Array:
    """The ends of the range, and then codes of every magnitude."""
    codes = rng.integers(fmt.min, fmt.max, count, endpoint=True)
    codes[::2] >>= rng.integers(0, fmt.bits, codes[::2].size)
    codes[:4] = fmt.min, fmt.max, -1, 0
    return codes


def _cases(op: Op, limits: Limits, count: int, rng: np.random.Generator) -> Iterator[_Case]:
    if op in PACKET_OPS:
        yield from _gbmv_cases(rng) if op is Op.GBMV else _sum_cases(rng)
        return
    widest = min(limits.max_n, MAX_MUL_BITS) if op is Op.MUL else limits.max_n
    for n in sorted({max(3, widest // 2 - 1), widest}):
        b = max(n - 4, 0)
        settings, x = {"n": n} if op in ALU_OPS else {"n": n, "b": b}, _codes(Fixed(n), count, rng)
        operands, error = [x], None
        if op in ALU_OPS:
            operands.append(rng.permutation(_codes(Fixed(n), count, rng)))
        elif op in ACTIVATION_OPS:
            core = make_spec(op.label, **settings).for_jobs()
            error = partial(core.error, core.job(x))
        else:
            length = min(1 << limits.max_d, count if n == widest else 7)
            operands = [x[: count - count % length].reshape(-1, length)]
            error = partial(np.subtract, true_softmax(*operands, n=n, b=b, mask=False, out_bits=n))
        title = ", ".join(f"{name} = {value}" for name, value in settings.items())
        yield _Case(title, methodcaller(op.label, *operands, **settings), error)


def _gbmv_cases(rng: np.random.Generator) -> Iterator[_Case]:
    size, below, above = 23, 2, 3
    a, x, y = (rng.standard_normal(words, np.float32) for words in (6 * size, size, size))

    def product(trans: str, device: ArrayDevice) -> Array:
        return device.gbmv(trans, size, size, below, above, 0.75, a, 6, x, 1, -1.5, y.copy(), 1)

    for trans in "NT":
        yield _Case(f"trans = {trans}", partial(product, trans))


def _sum_cases(rng: np.random.Generator) -> Iterator[_Case]:
    def total(tile: Array, dim: int, device: ArrayDevice) -> Array:
        return device.sum(np.empty(tile.shape[dim], tile.dtype), tile, dim=dim)

    for dtype in ("float32", "float16", "int32"):
        tile = (100 * rng.standard_normal((5, 11))).astype(dtype)
        for dim in (0, 1):
            yield _Case(f"{dtype}, dim = {dim}", partial(total, tile, dim))
