"""What a model's samples give each layer. A few rows are kept of each tensor, and not all of it."""

from collections.abc import Callable, Sequence

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import Array
from sspu_golden.formats.quantize import MASK_LEVEL

from .channels import for_core
from .execution import Execution, Values
from .layers import Layer
from .samples import Feeds

_ELEMENTS, _LEAST_ROWS = 1 << 17, 256


def _least(ranks: Array, count: int) -> Array:
    return np.argpartition(ranks, count)[:count] if ranks.size > count else np.arange(ranks.size)


def _joined(old: Array, new: Array, padding: float) -> Array:
    if old.shape[1] == new.shape[1]:
        return np.concatenate([old, new])
    width = max(old.shape[1], new.shape[1])
    pads = ((part, ((0, 0), (0, width - part.shape[1]))) for part in (old, new))
    return np.concatenate([np.pad(part, pad, constant_values=padding) for part, pad in pads])


class Observed:
    """Rows of a layer's inputs and of its output: an even draw, and those with extreme values.

    Where the model has a scale for each channel, they are codes, as the layer's core knows them.
    """

    def __init__(self, layer: Layer) -> None:
        self._layer, self._random = layer, np.random.default_rng(0)
        self._matrices: list[Array] = []
        """One for each input, and then the output's."""
        self._tickets = np.empty(0)
        """A random number for each row. The rows with the lowest are the even draw."""
        self.lengths: set[int] = set()
        self.has_masked_rows = False
        """Whether a softmax had a row of nothing but masks, for which the model has a result."""

    @property
    def _draw_size(self) -> int:
        return max(_ELEMENTS // max(self.lengths), _LEAST_ROWS)

    def _extreme_rows(self, matrix: Array) -> list[np.intp]:
        """The rows with the highest value, the lowest value and the lowest peak."""
        counts = np.isfinite(matrix)
        if self._layer.kind == "softmax":
            counts &= matrix > MASK_LEVEL
        peaks = np.where(counts, matrix, -np.inf).max(axis=1)
        lowest = np.where(counts, matrix, np.inf).argmin() // matrix.shape[1]
        return [peaks.argmax(), lowest, np.where(peaks > -np.inf, peaks, np.inf).argmin()]

    def _worth_keeping(self, matrices: Sequence[Array], tickets: Array) -> Array:
        kept = np.zeros(tickets.size, bool)
        kept[_least(tickets, self._draw_size)] = True
        if not kept.all():
            for matrix in matrices:
                kept[self._extreme_rows(matrix)] = True
        return np.flatnonzero(kept)

    def add(self, tensors: Sequence[Array]) -> None:
        """Take in one batch's inputs, and then its output."""
        wide = (t.astype(np.promote_types(t.dtype, np.float32), copy=False) for t in tensors)
        matrices = [self._layer.matrix(tensor) for tensor in np.broadcast_arrays(*wide)]
        if not matrices[0].size:
            return
        matrices = for_core(self._layer.channel_scales, matrices)
        self.lengths.add(matrices[0].shape[1])
        if (undefined := np.isnan(matrices[-1]).any(axis=1)).any():  # In the model itself.
            matrices = [matrix[~undefined] for matrix in matrices]
        if self._layer.kind == "softmax" and (matrices[0].max(axis=1) <= MASK_LEVEL).any():
            self.has_masked_rows = True
        tickets = self._random.random(len(matrices[0]))
        if self._matrices:
            # Only a softmax may have rows of several lengths, and −∞ pads those to no effect.
            paddings = [-np.inf] * (len(matrices) - 1) + [0]
            matrices = list(map(_joined, self._matrices, matrices, paddings))
            tickets = np.concatenate([self._tickets, tickets])
        kept = self._worth_keeping(matrices, tickets)
        self._matrices, self._tickets = [matrix[kept] for matrix in matrices], tickets[kept]

    def inputs(self) -> tuple[Array, ...]:
        """All that was kept of each input, to choose formats from."""
        if not self._tickets.size:
            raise InputError("the samples give it no value")
        return tuple(self._matrices[:-1])

    def even_draw(self) -> list[Array]:
        """Rows of each input and of the output, with no preference for the extreme ones."""
        if not self._tickets.size:
            return []
        drawn = _least(self._tickets, self._draw_size)
        return [matrix[drawn] for matrix in self._matrices]


def observe(
    execution: Execution,
    layers: Sequence[Layer],
    batches: Sequence[Feeds],
    on_progress: Callable[[float], object],
) -> list[Observed]:
    """Run the model as it is. `execution` is cut at these layers."""
    found = [Observed(layer) for layer in layers]

    def watch(index: int, known: Values) -> Array:
        output = execution.exact(index, known)
        found[index].add([*(known[name] for name in layers[index].region.inputs), output])
        return output

    for done, feeds in enumerate(batches):
        on_progress(done / len(batches))
        execution.run(feeds, watch)
    return found
