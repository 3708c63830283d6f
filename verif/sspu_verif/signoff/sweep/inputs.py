"""Give each input of a core a number, so that any range of them can be made on demand."""

import math
from collections.abc import Iterator
from typing import cast

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import Array
from sspu_golden.spec import Job, LaneSpec, Rowwise, Spec, StreamSpec
from sspu_verif.testplan import NotApplicable, SweepShape, checks_for

MOST_BITS = 40
"""A sweep of more than 2**40 inputs would outlast its user, even on a cluster."""
SAMPLE_BITS = 64
"""An input's number must fit a machine word."""

_GOLDEN_RATIO = 0x9E3779B97F4A7C15  # As a 64-bit fraction.
_ROOTS = tuple(math.isqrt(prime << 128) % (1 << 64) for prime in (2, 3, 7, 11))


def sweep_shape(spec: Spec) -> SweepShape:
    shape = checks_for(spec).sweep_shape(spec)
    if isinstance(shape, NotApplicable):
        raise InputError(f"{spec.kind} has no finite set of inputs. {shape.reason}")
    return shape


def group_size(spec: Spec) -> int:
    """The elements that make up one input: a full row, or one."""
    return sweep_shape(spec).row_length or 1


def input_bits(spec: Spec) -> int:
    """The core has at most 2**bits inputs, and more than half as many."""
    return (input_count(spec) - 1).bit_length()


def input_count(spec: Spec) -> int:
    return sweep_shape(spec).channels << _operand_bits(spec)


def _operand_bits(spec: Spec) -> int:
    return group_size(spec) * _element_bits(spec.for_jobs())


def count_in_words(spec: Spec) -> str:
    channels = sweep_shape(spec).channels
    each = f"2^{_operand_bits(spec)}"
    return f"{channels} × {each}" if channels > 1 else each


def can_be_sampled(spec: Spec) -> bool:
    """Each operand of an element-wise core fits a word, even if all of them do not."""
    return input_bits(spec) <= SAMPLE_BITS or sweep_shape(spec).row_length is None


def sweepable_bits(spec: Spec, most: int) -> int:
    bits = input_bits(spec)
    if bits > most and not (most == SAMPLE_BITS and can_be_sampled(spec)):
        raise InputError(f"this {spec.kind} has 2^{bits} inputs; a sweep covers at most 2^{most}")
    return bits


def _element_bits(spec: StreamSpec) -> int:
    return sum(fmt.bits for fmt in spec.operands.values())


def _job(spec: StreamSpec, numbers: Array, row: int | None) -> Job:
    width = _element_bits(spec)
    if row:
        numbers = numbers[:, None] >> np.arange(0, row * width, width, dtype=np.uint64)
    operands = []
    for fmt in spec.operands.values():
        width -= fmt.bits
        operands.append(fmt.from_bits(numbers >> np.uint64(width) if width else numbers))
    return spec.job(*operands)


def _wide_job(spec: StreamSpec, numbers: Array) -> Job:
    """A sample of inputs that are too long to number. Each operand has a step of its own."""
    operands = []
    for fmt, step in zip(spec.operands.values(), _ROOTS, strict=False):
        operands.append(fmt.from_bits(numbers * np.uint64(step) >> np.uint64(64 - fmt.bits)))
    return spec.job(*operands)


def numbered_job(spec: StreamSpec, start: int, stop: int, *, scatter: bool = False) -> Job:
    """The inputs with these numbers. With `scatter`, any range is a sample of them all."""
    shape, numbers = sweep_shape(spec), np.arange(start, stop, dtype=np.uint64)
    if shape.channels > 1:
        numbers, channels = np.divmod(numbers, np.uint64(shape.channels))
        if scatter:  # So that a short sample differs from channel to channel.
            numbers += channels * np.uint64(_GOLDEN_RATIO)
    if _operand_bits(spec) > SAMPLE_BITS:
        job = _wide_job(spec, numbers)
    else:
        if scatter:
            # An odd step reaches every number once, and this one spreads them the most evenly.
            numbers *= np.uint64(_GOLDEN_RATIO >> (SAMPLE_BITS - _operand_bits(spec)) | 1)
        job = _job(spec, numbers, shape.row_length)
    return cast(LaneSpec, spec).at_places(job, np.arange(start, stop))


def short_row_jobs(spec: StreamSpec, start: int, stop: int) -> Iterator[Job]:
    """The rows with these numbers, at each length at which tlast can end a row early."""
    for length in range(spec.shortest_row, spec.length) if isinstance(spec, Rowwise) else ():
        if start < (count := 1 << length * _element_bits(spec)):
            yield _job(spec, np.arange(start, min(stop, count), dtype=np.uint64), length)


def delayed(job: Job, places: int) -> Job:
    """The same inputs behind that many spare ones, which moves each to another lane."""
    return Job(tuple(np.concatenate([array[:1].repeat(places), array]) for array in job.operands))
