"""The calls of the vendor's SSPU library: packed bytes in, packed bytes out, a status back."""

import numbers
import re
import textwrap
import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from sspu_golden.cores.device.codes import Op
from sspu_golden.cores.device.limits import MAX_D, PAGE_ELEMENTS
from sspu_golden.cores.device.task import RowTooLong, Task
from sspu_golden.errors import InputError
from sspu_golden.spec.wire import element_bytes
from sspu_golden.validation import whole

from .driver import Driver, Page
from .status import DeviceError, Status, step
from .transport import Transport

Buffer = Any
"""Anything with Python's buffer protocol: bytes, bytearray, memoryview, a numpy array."""

# For each softmax mode: the least n, b, d and n - b, and by how much n - b may exceed d.
SOFTMAX_MODES = ((3, 0, 2, 2, 1), (7, 4, 1, 3, 2))


class VendorDevice:
    """Every call is thread-safe, and returns 0 or a negative status without raising.

    A failed call leaves `outBuffer` unchanged and no bank held.
    """

    def __init__(self, open_transport: Callable[[], Transport]) -> None:
        self._open_transport = open_transport
        self._driver: Driver | None = None
        self._connecting = threading.Lock()
        self._outcome = threading.local()

    @property
    def last_error(self) -> str:
        """Why this thread's last call failed; empty if it did not."""
        return getattr(self._outcome, "error", "")

    def Connect(self) -> int:
        """Reach the device and free its banks. Once that has worked, it does nothing more."""
        try:
            with self._connecting:
                if self._driver is None:
                    with step(Status.NOT_CONNECTED):
                        transport = self._open_transport()
                    self._driver = Driver(transport)
        except DeviceError as error:
            return self._end(error.status, str(error))
        return self._end(Status.DONE)

    def close(self) -> None:
        """Let go of the board or the server, for another client to use, until `Connect`."""
        with self._connecting:
            driver, self._driver = self._driver, None
            if driver:
                driver.close()

    def SloppySigmoid(self, inBuffer: Buffer, outBuffer: Buffer, param_n: int, param_b: int) -> int:
        return self._call(lambda: Task(Op.SIGMOID, param_n, param_b), outBuffer, inBuffer=inBuffer)

    def SloppyTanh(self, inBuffer: Buffer, outBuffer: Buffer, param_n: int, param_b: int) -> int:
        return self._call(lambda: Task(Op.TANH, param_n, param_b), outBuffer, inBuffer=inBuffer)

    def SloppySiLU(self, inBuffer: Buffer, outBuffer: Buffer, param_n: int, param_b: int) -> int:
        return self._call(lambda: Task(Op.SILU, param_n, param_b), outBuffer, inBuffer=inBuffer)

    def SloppyGeLU(self, inBuffer: Buffer, outBuffer: Buffer, param_n: int, param_b: int) -> int:
        return self._call(lambda: Task(Op.GELU, param_n, param_b), outBuffer, inBuffer=inBuffer)

    def SloppySoftmax(
        self,
        inBuffer: Buffer,
        outBuffer: Buffer,
        param_n: int,
        param_b: int,
        param_d: int,
        param_mode: int = 0,
    ) -> int:
        if isinstance(param_d, numbers.Integral) and param_d > MAX_D:
            return self._end(Status.BAD_SIZE, f"d must be at most {MAX_D}, not {param_d}")
        settings = (param_n, param_b, param_d, param_mode)
        return self._call(lambda: _softmax_task(*settings), outBuffer, inBuffer=inBuffer)

    def IntAddSat(self, aBuffer: Buffer, bBuffer: Buffer, outBuffer: Buffer, param_n: int) -> int:
        return self._call(
            lambda: Task(Op.ADD, param_n), outBuffer, aBuffer=aBuffer, bBuffer=bBuffer
        )

    def IntSubSat(self, aBuffer: Buffer, bBuffer: Buffer, outBuffer: Buffer, param_n: int) -> int:
        return self._call(
            lambda: Task(Op.SUB, param_n), outBuffer, aBuffer=aBuffer, bBuffer=bBuffer
        )

    def IntMulSat(
        self, aBuffer: Buffer, bBuffer: Buffer, outBuffer: Buffer, param_n: int, param_k: int
    ) -> int:
        task = Task(Op.MUL, param_n, k=param_k)
        return self._call(lambda: task, outBuffer, aBuffer=aBuffer, bBuffer=bBuffer)

    def _end(self, status: int, error: str = "") -> int:
        self._outcome.error = textwrap.shorten(error[:1000], 300)
        return int(status)

    def _call(self, make_task: Callable[[], Task], out: Buffer, **inputs: Buffer) -> int:
        driver = self._driver
        if driver is None:
            return self._end(Status.NOT_CONNECTED, "not connected; call Connect first")
        try:
            # A row that is too long is −12, so it is judged only after every cause of −11.
            page = _page(make_task().checked(replace(driver.limits, max_d=MAX_D)), inputs)
            target = _target(out, page.count * element_bytes(page.task.result))
        except InputError as error:
            return self._end(Status.BAD_ARGUMENT, str(error))

        if page.count > (most := PAGE_ELEMENTS):
            return self._end(Status.BAD_SIZE, f"{page.count} elements exceed a page of {most}")
        if page.task.op is Op.SOFTMAX and page.count % (group := page.task.length):
            return self._end(Status.BAD_SIZE, f"{page.count} elements are not groups of {group}")
        try:
            page.task.checked(driver.limits)
            if pages := driver.cut(page):
                target[:] = b"".join(driver.run(pages))
        except RowTooLong as error:
            return self._end(Status.BAD_SIZE, str(error))
        except DeviceError as error:
            return self._end(error.status, str(error))
        return self._end(Status.DONE)


def _softmax_task(n: int, b: int, d: int, mode: int) -> Task:
    least_n, least_b, least_d, least_whole, beyond_d = SOFTMAX_MODES[whole("mode", mode, 0, 1)]
    n = whole(f"in mode {mode}, n", n, least_n, 32)
    b = whole(f"in mode {mode}, b", b, least_b)
    d = whole(f"in mode {mode}, d", d, least_d, MAX_D)
    whole(f"in mode {mode} with d = {d}, n - b", n - b, least_whole, d + beyond_d)
    return Task(Op.SOFTMAX, n, b, k=n, d=d, length=1 << d)


def _view(name: str, buffer: Buffer) -> memoryview:
    try:
        view = memoryview(buffer)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{name} must be a buffer of bytes, not {type(buffer).__name__}"
        ) from error
    if "O" in re.sub(":[^:]*:", "", view.format):
        raise InputError(f"{name} must be a buffer of bytes, not of Python objects")
    return view


def _page(task: Task, inputs: dict[str, Buffer]) -> Page:
    views = {name: _view(name, buffer) for name, buffer in inputs.items()}
    size = element_bytes(task.operand)
    for name, view in views.items():
        if view.nbytes % size:
            raise InputError(f"{name} has {view.nbytes} bytes, which are not {size}-byte elements")
    first, *others = (view.nbytes for view in views.values())
    if others and others != [first]:
        raise InputError(f"{' and '.join(views)} differ in length: {first} and {others[0]} bytes")
    return Page(task, first // size, tuple(view.tobytes() for view in views.values()))


def _target(buffer: Buffer, size: int) -> memoryview:
    view = _view("outBuffer", buffer)
    if view.nbytes < size:
        raise InputError(f"outBuffer has {view.nbytes} bytes, and the result needs {size}")
    if not size:
        return view
    if view.readonly or not view.c_contiguous:
        raise InputError("outBuffer must be writable and contiguous, as a bytearray is")
    return np.frombuffer(view, np.uint8, size).data
