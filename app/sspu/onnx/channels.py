"""A scale and a zero point for each channel. A formula keeps them, by working on bare codes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from sspu_golden.formats import Array


@dataclass(frozen=True)
class ChannelScales:
    """`axis` counts back from the tensor's last. The methods take a channel in each column."""

    axis: int
    scales: tuple[float, ...]
    zeros: tuple[float, ...]

    def codes(self, values: Array) -> Array:
        """They are not rounded yet."""
        return np.asarray(values / np.array(self.scales) + self.zeros)

    def values(self, codes: Array) -> Array:
        return np.asarray((codes - np.array(self.zeros)) * self.scales)


EndScales = tuple[ChannelScales | None, ...]
"""Those of each input of a layer, and then of its output. It is empty if there are none."""


def for_core(ends: EndScales, matrices: Sequence[Array]) -> list[Array]:
    """The model's values at a layer's inputs, and perhaps its output, as its core knows them."""
    pairs = zip_longest(matrices, ends[: len(matrices)])
    return [scales.codes(matrix) if scales else matrix for matrix, scales in pairs]


def for_model(ends: EndScales, results: Array) -> Array:
    """A core's results as the model knows them."""
    return ends[-1].values(results) if ends and ends[-1] else results
