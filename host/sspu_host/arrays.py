"""The device's operations on numpy arrays of any size."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from sspu_golden.cores.device.codes import Op
from sspu_golden.cores.device.limits import MAX_D
from sspu_golden.cores.device.task import Task
from sspu_golden.cores.gbmv import Gbmv, updated
from sspu_golden.cores.sum import Sum, any_type_exchange, type_name
from sspu_golden.errors import InputError
from sspu_golden.formats import Array, as_array
from sspu_golden.spec.wire import Exchange, Packet, carry_out, pack, unpack
from sspu_golden.validation import whole

from .driver import Driver, Page
from .transport import Transport


class ArrayDevice:
    """Fixed-point operands and results are integer codes. A failure changes no array."""

    def __init__(self, transport: Transport) -> None:
        self._driver = Driver(transport)
        self.limits = self._driver.limits

    def close(self) -> None:
        """Let go of the board or the server, for another client to use."""
        self._driver.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *cause: object) -> None:
        self.close()

    @property
    def transport(self) -> Transport:
        return self._driver.transport

    @property
    def options(self) -> dict[str, Any]:
        """The build's options, as its registers report them."""
        return self.limits.options

    @property
    def cycles(self) -> int:
        """The device's cycle counter, which wraps at 2^32."""
        return self._driver.cycles()

    def sigmoid(self, codes: ArrayLike, *, n: int, b: int) -> Array:
        """Unsigned codes of b+2 bits, all fraction."""
        return self._elementwise(Task(Op.SIGMOID, n, b), codes=codes)

    def tanh(self, codes: ArrayLike, *, n: int, b: int) -> Array:
        """Signed codes of b+1 bits, with b fraction bits."""
        return self._elementwise(Task(Op.TANH, n, b), codes=codes)

    def silu(self, codes: ArrayLike, *, n: int, b: int) -> Array:
        """Codes in the input's format."""
        return self._elementwise(Task(Op.SILU, n, b), codes=codes)

    def gelu(self, codes: ArrayLike, *, n: int, b: int) -> Array:
        """Codes in the input's format."""
        return self._elementwise(Task(Op.GELU, n, b), codes=codes)

    def add(self, a: ArrayLike, b: ArrayLike, *, n: int) -> Array:
        """a + b, saturated to n bits."""
        return self._elementwise(Task(Op.ADD, n), a=a, b=b)

    def sub(self, a: ArrayLike, b: ArrayLike, *, n: int) -> Array:
        """a - b, saturated to n bits."""
        return self._elementwise(Task(Op.SUB, n), a=a, b=b)

    def mul(self, a: ArrayLike, b: ArrayLike, *, n: int, k: int | None = None) -> Array:
        """a times b, saturated to k bits (default 2n)."""
        k = 2 * whole("n", n) if k is None else k
        return self._elementwise(Task(Op.MUL, n, k=k), a=a, b=b)

    def softmax(
        self,
        codes: ArrayLike,
        *,
        n: int,
        b: int,
        d: int = MAX_D,
        length: int | None = None,
        out_bits: int | None = None,
        mask: bool = False,
    ) -> Array:
        """Unsigned codes of `out_bits` bits (default n), all fraction.

        The last axis is one row, or is cut into rows of `length`, of which the last may be short.
        A row may have up to 2^d elements; d changes no result.
        """
        k = n if out_bits is None else out_bits
        task = Task(Op.SOFTMAX, n, b, k, d, 1, mask).checked(self.limits)
        x = task.operand.check("codes", codes)
        if not x.ndim:
            raise InputError("codes must have rows on its last axis, not be a single number")
        row = max(x.shape[-1], 1) if length is None else whole("length", length, 1)
        if (needed := (row - 1).bit_length()) > task.d:
            beyond = f", and the largest d is {MAX_D}" if needed > MAX_D else ""
            raise InputError(
                f"the row length is {row}, but d = {task.d} holds {1 << task.d} elements; "
                f"it needs d = {needed}{beyond}"
            )
        rest = x.shape[-1] % row
        parts = zip(np.split(x, [x.shape[-1] - rest], axis=-1), (row, rest), strict=True)
        results = [
            self._paged(replace(task, length=size if part.size else 1).checked(self.limits), part)
            for part, size in parts
        ]
        return np.concatenate(results, axis=-1)

    def gbmv(
        self,
        trans: str,
        m: int,
        n: int,
        kl: int,
        ku: int,
        alpha: float,
        a: ArrayLike,
        lda: int,
        x: ArrayLike,
        incx: int,
        beta: float,
        y: Array,
        incy: int,
    ) -> Array:
        """y ← alpha · op(A) · x + beta · y in place, as BLAS's SGBMV. Returns y."""
        task = Task(Op.GBMV).checked(self.limits)
        core = Gbmv(lanes=self.limits.lanes)
        shape = {"trans": trans, "m": m, "n": n, "kl": kl, "ku": ku, "lda": lda}
        job = core.job(a, x, y, **shape, alpha=alpha, beta=beta, incx=incx, incy=incy)
        _require_writable("y", y)
        result = self._exchange(
            task, core.exchange(job, max_words=self._driver.most_elements(task))
        )
        words = updated(job)  # Those between them may belong to another thread.
        y[words] = result[words]
        return y

    def sum(
        self,
        out: Array,
        src: ArrayLike,
        tmp: object = None,
        dim: int = 0,
        *,
        accumulate: str | None = None,
    ) -> Array:
        """Sum an M × N tile into `out`, as PyPTO does. Returns out; `tmp` is left alone.

        dim=0 sums each row into M × 1, and dim=1 each column into 1 × N: the opposite of numpy.
        """
        task = Task(Op.SUM).checked(self.limits)
        tile = as_array("src", src)
        core = Sum("sum", dtype=type_name(tile.dtype, "src"), accumulate=accumulate)
        if tile.ndim != 2 or not tile.size:
            raise InputError(
                f"src must have 2 dimensions and not be empty; its shape is {tile.shape}"
            )
        job = core.job(tile, dim=dim)
        _require_writable("out", out)
        core.result.check("out", out)
        shape = (1, tile.shape[1]) if dim else (tile.shape[0], 1)
        if out.shape not in (shape, (max(shape),)):
            raise InputError(f"out must have shape {shape} for dim={dim}, not {out.shape}")
        limits = {"lanes": self.limits.lanes, "max_words": self._driver.most_elements(task)}
        exchange = any_type_exchange(core.types, job.operands[0], int(dim), **limits)
        out[...] = self._exchange(task, exchange).reshape(out.shape)
        return out

    def _elementwise(self, task: Task, **operands: ArrayLike) -> Array:
        task = task.checked(self.limits)
        arrays = [task.operand.check(name, codes) for name, codes in operands.items()]
        if arrays[0].shape != arrays[-1].shape:
            raise InputError(f"a and b differ in shape: {arrays[0].shape} and {arrays[1].shape}")
        return self._paged(task, *arrays)

    def _paged(self, task: Task, *operands: Array) -> Array:
        flat, size = [array.reshape(-1) for array in operands], self._driver.most_elements(task)

        def pages() -> Iterator[Page]:
            for start in range(0, flat[0].size, size):
                parts = [array[start : start + size] for array in flat]
                packets = tuple(pack(task.operand, part).tobytes() for part in parts)
                yield Page(task, parts[0].size, packets)

        results = np.frombuffer(b"".join(self._driver.run(pages())), np.uint8)
        return unpack(task.result, results).reshape(operands[0].shape)

    def _exchange(self, task: Task, exchange: Exchange[Array]) -> Array:
        def answer(requests: list[Packet]) -> list[Packet]:
            replies = self._driver.run(Page.request(task.op, packet) for packet in requests)
            return [np.frombuffer(reply, np.uint8) for reply in replies]

        return carry_out(exchange, answer)


def _require_writable(name: str, array: object) -> None:
    if not isinstance(array, np.ndarray) or not array.flags.writeable:
        raise InputError(f"{name} is written in place, so it must be a writable numpy array")
