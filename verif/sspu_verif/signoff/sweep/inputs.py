"""Give each input of a core a number, so that any range of them can be made on demand."""

from typing import Any

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.spec import Job, Spec, StreamSpec

MOST_BITS = 40
"""A sweep of more than 2**40 inputs would outlast its user, even on a cluster."""
SAMPLE_BITS = 64
"""An input's number must fit a machine word."""

_SCATTER = 0x9E3779B97F4A7C15  # Odd, so its multiples reach every number once, evenly spread.


def group_size(spec: Spec[Any]) -> int:
    """Elements that make up one input: a row for softmax, and otherwise one."""
    return int(spec.options.get("length") or 1)


def input_bits(spec: Spec[Any]) -> int | None:
    """The core has 2**bits inputs. None if it takes shapes at run time, and so has no end."""
    if not isinstance(spec, StreamSpec) or spec.ARGUMENTS:
        return None
    return group_size(spec) * sum(fmt.bits for fmt in spec.operands.values())


def sweepable_bits(spec: Spec[Any], most: int) -> int:
    bits = input_bits(spec)
    if bits is None:
        raise InputError(f"{spec.kind} takes jobs of any shape, so it has no finite set of inputs")
    if bits > most:
        raise InputError(f"this {spec.kind} has 2^{bits} inputs; a sweep covers at most 2^{most}")
    return bits


def numbered_job(spec: StreamSpec[Any], start: int, stop: int, *, scatter: bool = False) -> Job:
    """The inputs with these numbers. With `scatter`, any range is a sample of them all."""
    numbers = np.arange(start, stop, dtype=np.uint64)
    if scatter:
        numbers *= np.uint64(_SCATTER)
    width = sum(fmt.bits for fmt in spec.operands.values())
    if (size := group_size(spec)) > 1:
        numbers = numbers[:, None] >> np.arange(0, size * width, width, dtype=np.uint64)
    operands = []
    for fmt in spec.operands.values():
        width -= fmt.bits
        operands.append(fmt.from_bits(numbers >> np.uint64(width) if width else numbers))
    return spec.job(*operands)
