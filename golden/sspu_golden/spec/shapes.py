"""The four shapes of core: element-wise, row-wise, request and reply, and register-mapped.

A shape declares the core's ports, and says how a job's arrays become packets.
"""

import dataclasses
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from sspu_golden.errors import InputError
from sspu_golden.formats import Array, Format, as_array

from .base import Job, P, Spec, StreamSpec
from .options import Interface, UserBits
from .ports import Port, control_ports, pipeline_ports, split_ports
from .registers import MappedRegister
from .wire import Exchange, Packet, Stream, replies_to

_BLOCK = 1 << 14
"""Elements at a time: few enough for a model's temporary arrays to stay in the cache."""
_SHOWN = 16
"""A report shows the whole row beside a wrong result, up to this length."""


class LaneSpec(StreamSpec[P]):
    """A core with one beat out for each beat in. A lane holds one element of each operand."""

    user_bits: UserBits = None

    if TYPE_CHECKING:

        @property
        def container(self) -> int | None:
            """An option, or None for a core that lacks it."""

    @cached_property
    def input(self) -> Stream:
        return self._stream(*self.operands.values())

    @cached_property
    def output(self) -> Stream:
        return self._stream(self.result)

    def _stream(self, *fields: Format) -> Stream:
        id_bits = self.hardware.input.id_bits if self.membership else 0
        user_bits = self.user_bits or 0
        return Stream(fields, self.lanes, self.container, user_bits=user_bits, id_bits=id_bits)

    @property
    @abstractmethod
    def row_beats(self) -> int:
        """The most beats whose results depend on each other."""

    @property
    def shortest_row(self) -> int:
        """The fewest elements of a row that has promised results. Null lanes do not count."""
        return 1

    @abstractmethod
    def job_of_rows(self, operands: Sequence[Array], lengths: Array) -> Job:
        """The job for flat operands that went in as rows of these lengths, none of them 0."""

    def at_places(self, job: Job, places: Array) -> Job:
        """The same job, if its elements had these places in their packets. Null lanes count."""
        return job

    @property
    def packet_multiple(self) -> int:
        """A packet must fill a multiple of so many lanes, or the next is out of step."""
        return 1


class Elementwise(LaneSpec[P]):
    """A core with one result for each element of its equally shaped operands."""

    interface: Interface = "axis"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.interface == "plain" and self.user_bits:
            raise InputError("user_bits adds tuser to streams, which interface plain does not have")
        if self.interface == "split" and len(set(map(str.lower, self.operands))) < len(
            self.operands
        ):
            raise InputError(
                "interface split names a bus after each operand, and Vivado and VHDL ignore case: "
                f"rename one of {', '.join(self.operands)}"
            )

    @property
    def ports(self) -> list[Port]:
        if self.interface == "plain":
            return pipeline_ports(self.input, self.output)
        if self.interface == "split":
            return split_ports(list(self.operands), self.input, self.output) + self.context_ports
        return self.stream_ports

    def as_stream(self) -> Self:
        if self.interface == "axis":
            return self
        return dataclasses.replace(self, interface="axis", stored_plan=self.plan)

    @property
    def row_beats(self) -> int:
        return 1

    @property
    def channels(self) -> int:
        """Equal operands give equal results if they are a multiple of this many elements apart."""
        return 1

    def job_of_rows(self, operands: Sequence[Array], lengths: Array) -> Job:
        return self.job(*operands)

    def picked(self, job: Job, index: slice | Array) -> Job:
        """The job for some of the flattened elements, each of which keeps its result."""
        return Job(tuple(operand.reshape(-1)[index] for operand in job.operands), job.arguments)

    def make_job(self, operands: Sequence[ArrayLike]) -> Job:
        named = zip(self.operands.items(), operands, strict=True)
        arrays = tuple(fmt.check(name, values) for (name, fmt), values in named)
        if len({array.shape for array in arrays}) > 1:
            shapes = " and ".join(str(array.shape) for array in arrays)
            raise InputError(f"{' and '.join(self.operands)} differ in shape: {shapes}")
        return Job(arrays)

    def exchange(self, job: Job) -> Exchange[Array]:
        first = job.operands[0]
        if not first.size:
            return np.empty(first.shape, self.result.dtype)
        (reply,) = yield [self.input.encode(*job.operands)]
        return self.output.decode(reply, first.size).reshape(first.shape)

    def inputs_at(self, job: Job, index: int) -> dict[str, Any]:
        return {name: a.flat[index] for name, a in zip(self.operands, job.operands, strict=True)}


def by_blocks(compute: Callable[..., Array], dtype: DTypeLike, *arrays: Array) -> Array:
    """Apply an element-wise function to equally shaped arrays, a block of elements at a time."""
    flat = [array.reshape(-1) for array in arrays]
    result: Array = np.empty(flat[0].size, dtype)
    for start in range(0, result.size, _BLOCK):
        block = slice(start, start + _BLOCK)
        result[block] = compute(*(array[block] for array in flat))
    return result.reshape(arrays[0].shape)


class Rowwise(LaneSpec[P]):
    """A core whose results depend on a whole row of its one operand, `x`.

    Rows lie along the last axis. If they may be shorter than `length`, a flat operand can hold
    rows of several `lengths`.
    """

    if TYPE_CHECKING:

        @property
        def length(self) -> int:
            """An option: a row ends after this many elements, or at tlast."""

    def settle(self) -> None:
        if self.length % self.lanes:
            raise InputError(
                f"lanes must divide length, and {self.lanes} does not divide {self.length}"
            )

    @classmethod
    def options_for_data(cls, values: Array) -> dict[str, Any]:
        """Defaults for the options, other than formats, that these real inputs decide."""
        return {"length": values.shape[-1]}

    @property
    def row_beats(self) -> int:
        return self.length // self.lanes

    def make_job(self, operands: Sequence[ArrayLike], *, lengths: ArrayLike | None = None) -> Job:
        return self.rows(self.operands["x"].check("x", operands[0]), lengths)

    def rows(self, x: Array, lengths: ArrayLike | None = None) -> Job:
        """The job for elements or real values, whose rows must have lengths that suit the core."""
        if not x.ndim:
            raise InputError("x must have rows on its last axis, not be a single number")
        arguments = {} if lengths is None else {"lengths": _checked_lengths(lengths, x)}
        for length in np.unique(x.shape[-1] if lengths is None else arguments["lengths"]):
            if not self.shortest_row <= max(length, 1) <= self.length:
                raise InputError(
                    f"the row length is {length}, but this core has length = {self.length}"
                )
        return Job((x,), arguments)

    def job_of_rows(self, operands: Sequence[Array], lengths: Array) -> Job:
        (x,) = operands
        if (lengths == lengths[0]).all():
            return self.job(x.reshape(lengths.size, -1))
        return self.job(x, lengths=lengths)

    def job_from_files(self, arrays: Sequence[Any], **arguments: Any) -> Job:
        """If every row is full, a flat list can only be such rows, one after another."""

        def cut(x: Array) -> Array:
            is_rows = x.ndim == 1 and x.size > self.length and not x.size % self.length
            return x.reshape(-1, self.length) if is_rows and self.shortest_row > 1 else x

        return self.job(*map(cut, arrays), **arguments)

    def _packets(self, stream: Stream, job: Job, elements: Array) -> list[Packet]:
        """Full rows share a packet, and a short row ends one."""
        lengths = row_lengths(job)
        ends = np.cumsum(lengths)[:-1][lengths[:-1] < self.length]
        return np.split(stream.encode(elements), ends * stream.lane_bytes) if lengths.size else []

    def exchange(self, job: Job) -> Exchange[Array]:
        (x,) = job.operands
        if not x.size:
            return np.empty(x.shape, self.result.dtype)
        packets = self._packets(self.input, job, x)
        replies = yield packets
        results = [
            self.output.decode(reply, packet.size // self.input.lane_bytes)
            for packet, reply in zip(packets, replies, strict=True)
        ]
        return np.concatenate(results).reshape(x.shape)

    def replies(self, job: Job) -> list[Packet]:
        return self._packets(self.output, job, self.model(job))

    def inputs_at(self, job: Job, index: int) -> dict[str, Any]:
        x, lengths = job.operands[0].reshape(-1), row_lengths(job)
        ends = np.cumsum(lengths)
        number = int(np.searchsorted(ends, index, side="right"))
        start = int(ends[number] - lengths[number])
        row, shown = x[start : ends[number]], {"x": x[index], "place": index - start}
        if row.size <= _SHOWN:
            return shown | {"row": row.tolist()}
        return shown | {"row minimum": row.min(), "row maximum": row.max(), "row length": row.size}


def _checked_lengths(given: ArrayLike, x: Array) -> Array:
    lengths = as_array("lengths", given)
    if lengths.ndim != 1 or (
        lengths.size and (lengths.dtype.kind not in "iu" or lengths.min() < 1)
    ):
        raise InputError("lengths must be a list of positive integers")
    total = sum(lengths.tolist())
    if x.shape != (total,):
        raise InputError(
            f"lengths add up to {total}, so x must have shape ({total},), not {x.shape}"
        )
    return lengths.astype(np.int64)


def row_lengths(job: Job) -> Array:
    (x,) = job.operands
    if "lengths" in job.arguments:
        return np.asarray(job.arguments["lengths"])
    return np.full(x.size // max(x.shape[-1], 1), x.shape[-1])


def _blocks_of_rows(lengths: Array) -> Iterator[tuple[slice | Array, int]]:
    """The flat indices of some equally long rows at a time, with their length."""
    starts = np.cumsum(lengths) - lengths
    for length in np.unique(lengths).tolist():
        alike, step = starts[lengths == length], max(2 * _BLOCK // length, 1)
        for first in range(0, alike.size, step):
            block = alike[first : first + step]
            if alike.size == lengths.size:  # A slice is much quicker.
                yield slice(block[0], block[-1] + length), length
            else:
                yield (block[:, None] + np.arange(length)).reshape(-1), length


def by_rows(compute: Callable[[Array], Array], dtype: DTypeLike, job: Job) -> Array:
    """Apply a function of matrices to the rows of a job, a block of rows at a time."""
    x = job.operands[0].reshape(-1)
    results: Array = np.empty(x.size, dtype)
    for block, length in _blocks_of_rows(row_lengths(job)):
        results[block] = compute(x[block].reshape(-1, length)).reshape(-1)
    return results.reshape(job.operands[0].shape)


class RequestReply(StreamSpec[P]):
    """A core that takes its settings in packets, and gives any packet exactly one reply."""

    @abstractmethod
    def answer(self, request: Packet) -> Packet:
        """The reply to one packet, well formed or not."""

    def replies(self, job: Job) -> list[Packet]:
        return replies_to(self.exchange(job), self.answer)


class RegisterMapped(Spec[P]):
    """A core that a program commands through AXI4-Lite registers, beside its two streams."""

    @property
    @abstractmethod
    def address_bits(self) -> int: ...

    @property
    @abstractmethod
    def registers(self) -> list[MappedRegister]:
        """In the order of their addresses."""

    @property
    def stream_ports(self) -> list[Port]:
        return super().stream_ports + control_ports(self.address_bits)
