"""Elements as bytes: in buffers, and on the lanes of a stream."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from sspu_golden.errors import HardwareError, InputError
from sspu_golden.formats import Array, Fixed, Format, word_dtype

T = TypeVar("T")

Packet = NDArray[np.uint8]
"""The bytes of a stream from one `tlast` to the next. Never empty."""

Exchange = Generator[list[Packet], list[Packet], T]
"""A job on the wire. It yields packets, is sent one reply for each, and returns its result.

The packets of one yield may follow each other with no gap; a later yield may use the replies.
"""


def element_bytes(fmt: Format) -> int:
    return -(-fmt.bits // 8)


def _words_to_bytes(words: Array, size: int) -> Packet:
    """One row of `size` little-endian bytes for each word."""
    little = word_dtype(8 * size, signed=words.dtype.kind == "i").newbyteorder("<")
    flat = np.ascontiguousarray(words, dtype=little).reshape(-1)
    return flat.view(np.uint8).reshape(-1, little.itemsize)[:, :size]


def _bytes_to_words(data: Packet, size: int) -> Array:
    little = word_dtype(8 * size).newbyteorder("<")
    if size == little.itemsize:
        return np.ascontiguousarray(data).view(little)
    padded = np.zeros((data.size // size, little.itemsize), np.uint8)
    padded[:, :size] = data.reshape(-1, size)
    return padded.view(little).reshape(-1)


def pack(fmt: Format, values: Array, size: int | None = None) -> Packet:
    """Elements in C order, `size` bytes each (by default the fewest), spare bits zero."""
    return _words_to_bytes(fmt.to_bits(values), size or element_bytes(fmt)).reshape(-1)


def unpack(fmt: Format, data: Packet, size: int | None = None) -> Array:
    """The elements in `data`, which holds a whole number of them. Spare bits are ignored."""
    return fmt.from_bits(_bytes_to_words(data, size or element_bytes(fmt)))


@dataclass(frozen=True)
class Stream:
    """One AXI4-Stream port: `lanes` lanes, each holding one element of every field in turn."""

    fields: tuple[Format, ...]
    lanes: int = 1
    container: int | None = None
    always_keep: bool = False
    user_bits: int = 0
    id_bits: int = 0

    def __post_init__(self) -> None:
        for fmt in self.fields:
            if self.container is not None and fmt.bits > self.container:
                raise InputError(f"container {self.container} cannot hold {fmt.bits}-bit elements")

    def field_bytes(self, fmt: Format) -> int:
        return self.container // 8 if self.container else element_bytes(fmt)

    def extends_sign(self, fmt: Format) -> bool:
        """Whether an output's spare bits copy its sign. Otherwise they are zero."""
        return self.container is not None and isinstance(fmt, Fixed) and fmt.signed

    @property
    def lane_bytes(self) -> int:
        return sum(map(self.field_bytes, self.fields))

    @property
    def beat_bytes(self) -> int:
        return self.lanes * self.lane_bytes

    @property
    def has_keep(self) -> bool:
        return self.lanes > 1 or self.always_keep

    @property
    def payload(self) -> dict[str, int]:
        """The width of each signal that a beat has, by its AXI name less the t."""
        keep = {"keep": self.beat_bytes} if self.has_keep else {}
        user = {"user": self.user_bits} if self.user_bits else {}
        context = {"id": self.id_bits} if self.id_bits else {}
        return {"data": 8 * self.beat_bytes, **keep, "last": 1, **user, **context}

    def of_field(self, place: int) -> "Stream":
        """The stream that has only the field at this place in each lane."""
        return replace(self, fields=(self.fields[place],))

    def field_starts(self, place: int) -> range:
        """The byte of a beat at which the field at this place begins, in each lane."""
        first = sum(map(self.field_bytes, self.fields[:place]))
        return range(first, self.beat_bytes, self.lane_bytes)

    def encode(self, *arrays: Array) -> Packet:
        """The packet that carries these equally long arrays, one for each field."""
        columns = [
            _words_to_bytes(
                array if self.extends_sign(fmt) else fmt.to_bits(array), self.field_bytes(fmt)
            )
            for fmt, array in zip(self.fields, arrays, strict=True)
        ]
        if len(columns) == 1:
            return columns[0].reshape(-1)
        # Copying an element at a time is many times faster than a byte at a time.
        lanes = np.empty(len(columns[0]), [("", f"V{column.shape[1]}") for column in columns])
        for name, column in zip(lanes.dtype.names or (), columns, strict=True):
            lanes[name] = column.view(lanes.dtype[name])[:, 0]
        return lanes.view(np.uint8)

    def decode(self, reply: Packet, count: int) -> Array:
        """The `count` elements of a reply on a one-field stream, whose spare bits must be right."""
        (fmt,) = self.fields
        size = self.lane_bytes
        if reply.size != count * size:
            raise HardwareError(f"a reply has {reply.size} bytes where {count * size} are due")
        values = unpack(fmt, reply, size)
        if fmt.bits < 8 * size and not np.array_equal(self.encode(values), reply):
            index = int(np.argmax(self.encode(values) != reply)) // size
            raise HardwareError(f"element {index} of a reply has wrong spare bits")
        return values


def carry_out(exchange: Exchange[T], answer: Callable[[list[Packet]], list[Packet]]) -> T:
    """Run a job to its end, with `answer` giving the replies to each batch of packets."""
    try:
        requests = next(exchange)
        while True:
            requests = exchange.send(answer(requests))
    except StopIteration as stop:
        result: T = stop.value
    return result


def replies_to(exchange: Exchange[T], answer: Callable[[Packet], Packet]) -> list[Packet]:
    """Every reply in the course of a job, with `answer` giving each."""
    replies: list[Packet] = []

    def recorded(requests: list[Packet]) -> list[Packet]:
        batch = [answer(request) for request in requests]
        replies.extend(batch)
        return batch

    carry_out(exchange, recorded)
    return replies


def interleave(exchanges: Sequence[Exchange[T]]) -> Exchange[list[T]]:
    """Run independent jobs together, so that their packets follow each other with no gap."""
    results: dict[int, T] = {}
    waiting: dict[int, list[Packet]] = {}

    def resume(index: int, replies: list[Packet] | None) -> None:
        try:
            job = exchanges[index]
            waiting[index] = next(job) if replies is None else job.send(replies)
        except StopIteration as stop:
            results[index] = stop.value

    for index in range(len(exchanges)):
        resume(index, None)
    while waiting:
        sent, waiting = waiting, {}
        replies = iter((yield [packet for batch in sent.values() for packet in batch]))
        for index, batch in sent.items():
            resume(index, [next(replies) for _ in batch])
    return [results[index] for index in range(len(exchanges))]
