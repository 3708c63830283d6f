"""Element-wise cores that have constants for each channel.

Element i of a packet is in channel i modulo their count. A job is one packet, so the same holds
for its flattened elements, unless its argument `channels` names each element's channel.
"""

import dataclasses
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from sspu_golden.errors import InputError
from sspu_golden.formats import Array, as_array

from .base import Job, P
from .shapes import Elementwise
from .wire import Exchange, Packet

MAX_CHANNELS = 1 << 16


class PerChannel(Elementwise[P]):
    """An element-wise core whose results also depend on each element's channel."""

    stands_for_plain: bool = False
    """Set by `as_stream`: behind these streams is a pipeline that never sees tlast."""

    @property
    @abstractmethod
    def channels(self) -> int: ...

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.channels > MAX_CHANNELS:
            raise InputError(f"there may be {MAX_CHANNELS:,} channels, not {self.channels:,}")
        if self.channels > 1 and self.channels % self.lanes:
            raise InputError(
                f"lanes must divide the number of channels, and {self.lanes} does not divide "
                f"{self.channels}"
            )

    def as_stream(self) -> Self:
        if self.interface != "plain":
            return super().as_stream()
        return dataclasses.replace(super().as_stream(), stands_for_plain=True)

    @property
    def packet_multiple(self) -> int:
        return self.channels if self.interface == "plain" or self.stands_for_plain else 1

    def make_job(self, operands: Sequence[ArrayLike], *, channels: ArrayLike | None = None) -> Job:
        job = super().make_job(operands)
        shape = job.operands[0].shape
        if channels is not None:
            return Job(job.operands, {"channels": self._checked(channels, shape)})
        if self.channels > 1 and len(shape) > 1 and shape[-1] != self.channels:
            raise InputError(
                f"the last axis must hold the {self.channels} channels, but the shape is {shape}"
            )
        return job

    def _checked(self, given: ArrayLike, shape: tuple[int, ...]) -> Array:
        channels = as_array("channels", given)
        is_whole = channels.dtype.kind in "iu" and channels.shape == shape
        if not (is_whole and ((channels >= 0) & (channels < self.channels)).all()):
            raise InputError(f"channels must give each element one from 0 to {self.channels - 1}")
        return channels.astype(np.int64)

    def channel_of(self, like: Array, channels: Array | None = None) -> Array:
        """Each element's channel, for an operand and a job's `arguments`."""
        if channels is not None:
            return channels.reshape(like.shape)
        if self.channels == 1:
            return np.broadcast_to(np.intp(0), like.shape)
        rounds = -(-like.size // self.channels)
        return np.tile(np.arange(self.channels), rounds)[: like.size].reshape(like.shape)

    def at_places(self, job: Job, places: Array) -> Job:
        if self.channels == 1:
            return job
        return Job(job.operands, {"channels": places % self.channels})

    def picked(self, job: Job, index: slice | Array) -> Job:
        part = super().picked(job, index)
        if "channels" in job.arguments:
            return self.at_places(part, job.arguments["channels"].reshape(-1)[index])
        if isinstance(index, slice):
            places = range(job.operands[0].size)[index]
            in_step = places.step == 1 and not places.start % self.channels
            return part if in_step else self.at_places(part, np.array(places, np.int64))
        return self.at_places(part, np.flatnonzero(index) if index.dtype == bool else index)

    def as_packet(self, job: Job) -> tuple[Job, slice | Array]:
        """A job with each of these elements in its own channel, and where they lie in it.

        Copies of the first element fill the other places.
        """
        size = job.operands[0].size
        places: slice | Array = slice(size)
        if "channels" in job.arguments:
            places = _first_free_places(job.arguments["channels"].reshape(-1), self.channels)
            size = int(places.max()) + 1
        elif not size % self.packet_multiple:
            return job, places
        operands = []
        for given in job.operands:
            filled = given.reshape(-1)[:1].repeat(size + -size % self.packet_multiple)
            filled[places] = given.reshape(-1)
            operands.append(filled)
        return Job(tuple(operands)), places

    def exchange(self, job: Job) -> Exchange[Array]:
        if not job.operands[0].size:
            return (yield from super().exchange(job))
        packet, places = self.as_packet(job)
        results = yield from super().exchange(packet)
        return results.reshape(-1)[places].reshape(job.operands[0].shape)

    def replies(self, job: Job) -> list[Packet]:
        return super().replies(self.as_packet(job)[0] if job.operands[0].size else job)

    def inputs_at(self, job: Job, index: int) -> dict[str, Any]:
        found = super().inputs_at(job, index)
        if self.channels > 1:
            named = job.arguments.get("channels")
            found["in channel"] = index % self.channels if named is None else named.flat[index]
        return found


def _first_free_places(channels: Array, count: int) -> Array:
    """For each element in turn, the first place in a packet that is free and in its channel."""
    order = np.argsort(channels.astype(np.uint16), kind="stable")
    sizes = np.bincount(channels, minlength=count)
    rounds = np.empty_like(order)
    rounds[order] = np.arange(order.size) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return np.asarray(rounds * count + channels)
