"""The inputs that a module is meant for."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import Self

import msgspec
import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import Array, Fixed, Float, Format
from sspu_golden.formats.quantize import to_reals
from sspu_golden.spec import Elementwise, Job, LaneSpec, Rowwise, Spec, StreamSpec
from sspu_verif.compare.grading import rank

from .wiring import Wiring


def of_rank(fmt: Format, ranks: Array) -> Array:
    """The elements that have these ranks."""
    if isinstance(fmt, Float):
        return fmt.from_bits(np.abs(ranks) | (ranks < 0) << fmt.bits - 1)
    return ranks.astype(fmt.dtype)


def _all_ranks(fmt: Format) -> range:
    if isinstance(fmt, Fixed):
        return range(fmt.min, fmt.max + 1)
    return range(-fmt.last_ordered, fmt.last_ordered + 1)


def _bounds(fmt: Format, wiring: Wiring) -> tuple[int, int]:
    def value(at: int) -> float:
        return float(to_reals(fmt, of_rank(fmt, np.array([at])))[0])

    ranks = _all_ranks(fmt)
    if wiring.sign_magnitude and isinstance(fmt, Fixed) and fmt.signed:
        ranks = ranks[1:]
    low, high = wiring.range or (-math.inf, math.inf)
    ranks = ranks[bisect_left(ranks, low, key=value) : bisect_right(ranks, high, key=value)]
    if not ranks:
        raise InputError(f"--range {low:g},{high:g} holds no value of {fmt.name}")
    return ranks[0], ranks[-1]


class InputLimits(msgspec.Struct, frozen=True):
    """The inputs that may be sent: each operand's lowest and highest `rank`, and that in words.

    With no `bounds`, any value may be. `row_length` is set if only whole rows may be.
    """

    bounds: tuple[tuple[int, int], ...]
    text: str
    row_length: int | None = None

    @classmethod
    def of(cls, spec: Spec, wiring: Wiring) -> Self | None:
        """None if every input may be sent."""
        if wiring.range and not isinstance(spec, LaneSpec):
            raise InputError(f"--range does not apply to {spec.kind}, which takes packets")
        signed = any(isinstance(fmt, Fixed) and fmt.signed for fmt in spec.input.fields)
        words = ["from {:g} to {:g}".format(*wiring.range)] if wiring.range else []
        if wiring.sign_magnitude and signed:
            words.append("that sign and magnitude can hold")
        length = None
        if isinstance(spec, Rowwise) and wiring.ports and "in_last" not in wiring.ports:
            length = spec.length if spec.shortest_row < spec.length else None
        if not words:
            return cls((), "only whole rows are sent", length) if length else None
        bounds = tuple(_bounds(fmt, wiring) for fmt in spec.input.fields)
        what = "whole rows of inputs" if length else "inputs"
        return cls(bounds, f"only {what} {' '.join(words)} are sent", length)

    def _has_short_rows(self, job: Job) -> bool:
        if self.row_length is None:
            return False
        lengths = job.arguments.get("lengths", job.operands[0].shape[-1])
        return bool(np.any(lengths != self.row_length))

    def _ranked(self, spec: StreamSpec, job: Job) -> Iterator[tuple[Format, Array, int, int]]:
        for fmt, operand, bounds in zip(spec.input.fields, job.operands, self.bounds, strict=True):
            yield fmt, rank(fmt, operand).astype(np.int64), *bounds

    def inside(self, spec: StreamSpec, job: Job) -> Array:
        """An index for the operands, which picks the elements or whole rows that may be sent."""
        shape = job.operands[0].shape
        if self._has_short_rows(job):
            return np.zeros(shape[:-1], bool)
        if not self.bounds:
            return np.ones(shape[:-1], bool)
        flags = [(low <= at) & (at <= high) for _, at, low, high in self._ranked(spec, job)]
        inside = np.logical_and.reduce(flags)
        return np.asarray(inside if isinstance(spec, Elementwise) else inside.all(axis=-1))

    def folded(self, spec: StreamSpec, job: Job) -> Job:
        """A like job, with short rows filled up and each input outside moved to one inside."""
        if self.row_length and self._has_short_rows(job):
            (x,) = job.operands
            job = Job((np.resize(x, (-(-x.size // self.row_length), self.row_length)),))
        if not self.bounds:
            return job
        operands = []
        for given, (fmt, at, low, high) in zip(job.operands, self._ranked(spec, job), strict=True):
            moved = of_rank(fmt, low + (at - low) % (high - low + 1))
            operands.append(np.where((low <= at) & (at <= high), given, moved))
        return Job(tuple(operands), job.arguments)


def only_inside(spec: StreamSpec, job: Job, inside: Array) -> Job:
    """The job for the elements or the rows that `InputLimits.inside` picks."""
    if isinstance(spec, Elementwise):
        return spec.picked(job, inside.reshape(-1))
    return spec.job(*(array[inside] for array in job.operands))
