"""The bit-exact model of the piecewise-polynomial evaluator."""

import math

import numpy as np

from sspu_golden.formats import Array

from .plan import Polynomial, bits_for


def wide_product(a: Array, b: Array, shift: int) -> Array:
    """`a * b >> shift`, exactly, for a product of up to 110 bits and a result that fits int64.

    Doubles give the top bits. What they miss is small, so wrapping integers recover it.
    """
    estimate = (a.astype(np.float64) * b * math.ldexp(1.0, -shift)).astype(np.int64)
    return np.asarray(estimate + ((a * b - (estimate << shift)) >> shift))


def locate(plan: Polynomial, x: Array) -> tuple[Array, Array]:
    """Each input's table row, and its offset in that row's segment."""
    mask = (1 << plan.offset_bits) - 1
    if plan.is_uniform:
        return x >> plan.offset_bits, x & mask
    starts = np.array(plan.zone_starts)
    zone = starts.searchsorted(x, "right") - 1 if plan.spans else x >> plan.zone_spans[0]
    bits, inside = np.array(plan.zones).take(zone), x - starts.take(zone)
    row = np.cumsum([0, *plan.zone_rows]).take(zone) + (inside >> bits)
    return row, (x << (plan.offset_bits - bits)) & mask


def last_total(plan: Polynomial, row: Array, offset: Array) -> Array:
    """The result, with its guard bits."""
    total = plan.columns[0].take(row)
    for step, column, span in zip(plan.steps, plan.columns[1:], plan.total_ranges, strict=False):
        t = offset >> (plan.offset_bits - step.offset_bits)
        t -= 1 << (step.offset_bits - 1)
        if bits_for(*span) + step.offset_bits < 64:
            total *= t
            total >>= step.shift
        else:
            total = wide_product(total, t, step.shift)
        total += column.take(row)
    return total


def evaluate(plan: Polynomial, x: Array) -> Array:
    """The results for int64 inputs from 0 to `2**plan.input_bits - 1`."""
    total = last_total(plan, *locate(plan, x.reshape(-1)))
    total >>= plan.guard_bits
    return total.reshape(x.shape)
