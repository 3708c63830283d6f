"""The ranges that wide formats must hold: more than the data need, for data yet to come.

With bits to spare, one clipped outlier costs far more than a coarser step for everything else.
"""

from collections.abc import Sequence

import numpy as np

from sspu_golden.formats import Array
from sspu_golden.formats.ranges import span
from sspu_golden.spec import Elementwise, Rowwise, StreamSpec

from .ends import End, Range, extent
from .sample import Sample, Truth

_GRID = 1 << 13
_HALVINGS = 16
_LONGEST_PROBED = 1024
_UNLIMITED = -np.inf, np.inf


def _stretched(ends: Range, headroom: float) -> Range:
    """Outliers come with either sign, so a short side also grows with the long one."""
    low, high = ends
    least = (headroom - 1) * max(-low, high) / 4
    return min(low * headroom, -least) if low else 0, max(high * headroom, least) if high else 0


def _needed(truth: Truth, operands: Sequence[Array], index: int, tolerance: float) -> Range:
    """The range of one operand, less what can be clipped with no effect on any result."""
    values, results = operands[index], truth(*operands)

    def is_harmless(low: float, high: float) -> bool:
        clipped = list(operands)
        clipped[index] = np.where(np.isinf(values), values, values.clip(low, high))
        moved = truth(*clipped)
        return bool(np.allclose(moved, results, rtol=0, atol=tolerance, equal_nan=True))

    ends = list(extent(values))
    for side in (0, 1):
        inner, trial = 0.0, 0.9 * ends[side]
        for attempt in range(_HALVINGS):
            if is_harmless(*((ends[0], trial) if side else (trial, ends[1]))):
                ends[side] = trial
            elif not attempt:
                break
            else:
                inner = trial
            trial = (inner + ends[side]) / 2
    return ends[0], ends[1]


def _curve_inputs(truth: Truth, data: Array, wanted: Range) -> Array:
    """The data of a function of one value, and a grid over the wanted range.

    Beyond the data, the grid stops short of any input that has no value.
    """
    grid, (low, high) = np.linspace(*wanted, _GRID), extent(data)
    no_value, margin = grid[np.isnan(truth(grid))], 8 * (grid[1] - grid[0])
    first = no_value[no_value < low].max(initial=-np.inf) + margin
    last = no_value[no_value > high].min(initial=np.inf) - margin
    return np.r_[grid[(grid >= first) & (grid <= last)], data[np.isfinite(data)]]


def _row_reach(spec: Rowwise, truth: Truth, inputs: Range) -> Range:
    """A result is furthest out where its element stands alone in the shortest row."""
    if spec.shortest_row > _LONGEST_PROBED:
        return _UNLIMITED
    alone, (low, high) = np.eye(spec.shortest_row, dtype=bool), inputs
    pairs = (low, 0), (high, 0), (low, high), (high, low)
    return extent(np.array([extent(truth(np.where(alone, *pair))) for pair in pairs]))


def ranges_with_headroom(
    spec: StreamSpec, truth: Truth, sample: Sample, ends: Sequence[End], headroom: float
) -> list[Range]:
    """For each operand and the result, `headroom` times the range that the data need.

    An input's range stops where the function turns flat, and the result's where none can lie.
    """
    results, result_end = extent(sample.results), ends[-1]
    tolerance = float(result_end.holding(*results).step) / 4
    reach, given = _UNLIMITED, ends[0].given
    if len(sample.operands) == 1 and isinstance(spec, Elementwise) and spec.channels == 1:
        (data,) = sample.operands
        wanted = span(given) if given else _stretched(extent(data), headroom)
        x = _curve_inputs(truth, data, wanted)
        inputs, reach = [_needed(truth, [x], 0, tolerance)], extent(truth(x))
    else:
        needs = (_needed(truth, sample.operands, i, tolerance) for i in range(len(ends) - 1))
        inputs = [_stretched(need, headroom) for need in needs]
        if isinstance(spec, Rowwise):
            reach = _row_reach(spec, truth, span(given) if given else inputs[0])
    low, high = _stretched(results, headroom)
    low, high = max(low, min(reach[0], results[0])), min(high, max(reach[1], results[1]))
    if result_end.scales == "pow2":
        # A limit of 1 is met by the code just short of it, and that saves a whole bit.
        high = min(high, reach[1] * (1 - 2.0 ** (-result_end.bits + (low < 0))))
    return [*inputs, (low, high)]
