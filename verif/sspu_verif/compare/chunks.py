"""Work through a large job a chunk at a time, so that no temporary array is as long as it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from sspu_golden.formats import Array, Fixed, Format, word_dtype
from sspu_golden.spec import Elementwise, Job, StreamSpec
from sspu_golden.spec.wire import Exchange, interleave

BEATS = 1 << 16
"""Beats in a chunk."""


def compact_dtype(fmt: Format) -> np.dtype[Any]:
    """The smallest type that holds every element. Models want the format's own."""
    return word_dtype(fmt.bits, signed=fmt.signed) if isinstance(fmt, Fixed) else fmt.dtype


def widened(output: Array, fmt: Format) -> Array:
    """Undo `compact_dtype`."""
    return output.astype(fmt.dtype, copy=False)


@dataclass(frozen=True)
class JobChunk:
    """`span` is the chunk's place among the flattened elements, or None for the whole job."""

    job: Job
    span: slice | None
    result: Format

    def of(self, array: Array) -> Array:
        """This chunk of an array that has an element for each result."""
        return array if self.span is None else array.reshape(-1)[self.span]

    def results(self, output: Array) -> Array:
        return widened(self.of(output), self.result)


def chunks(spec: StreamSpec, job: Job) -> Iterator[JobChunk]:
    """Only an element-wise job is cut, and only between beats and rounds of its channels."""
    step = BEATS * spec.lanes
    if not isinstance(spec, Elementwise) or job.operands[0].size <= step:
        yield JobChunk(job, None, spec.result)
        return
    step -= step % spec.channels
    flat = Job(tuple(operand.reshape(-1) for operand in job.operands), job.arguments)
    for start in range(0, job.operands[0].size, step):
        span = slice(start, start + step)
        yield JobChunk(spec.picked(flat, span), span, spec.result)


def model_in_chunks(spec: StreamSpec, job: Job) -> Array:
    """`spec.model`, though a large job's result has the compact type."""
    parts = list(chunks(spec, job))
    if len(parts) == 1:
        return spec.model(job)
    output = np.empty(job.operands[0].shape, compact_dtype(spec.result))
    for chunk in parts:
        chunk.of(output)[:] = spec.model(chunk.job)
    return output


def exchange_in_chunks(spec: StreamSpec, job: Job) -> Exchange[Array]:
    """`spec.exchange`, though a large job has a packet a chunk, and a result of the compact type.

    The packets follow each other with no gap, so they take the cycles that one would.
    """
    parts = list(chunks(spec, job))
    if len(parts) == 1:
        return (yield from spec.exchange(job))
    output = np.empty(job.operands[0].shape, compact_dtype(spec.result))

    def fill(chunk: JobChunk) -> Exchange[None]:
        chunk.of(output)[:] = yield from spec.exchange(chunk.job)

    yield from interleave([fill(chunk) for chunk in parts])
    return output
