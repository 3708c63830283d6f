"""The error budget: rounding real polynomials into a plan, and the bound that results.

With u[k] the weight of the last bit of coefficient k, a result differs from the curve by at most
the sum of these, in each segment:

- approximation: the real polynomial's error, which includes the rounding of doubles;
- coefficients: u[0] / 2, and u[k] / 2**k for each higher power, because what its rounding loses
  is economised into the lower ones;
- products: u[k] / 2 for each that is truncated before the last, centred by a bias in c[k];
- offsets: the bits cut from t, times the largest total that t multiplies;
- the result: 1/2, centred by a bias in c[0]. The last product's truncation is part of this floor.
"""

import math
from dataclasses import dataclass

import numpy as np

from .cost import Resources, product_cost, table_cost
from .cuts import Segmentation
from .pieces import Pieces, economise
from .plan import HornerStep, Polynomial, bits_for


@dataclass(frozen=True)
class Widths:
    """By power of t: the fraction bits of each coefficient, and the bits of t added to it.

    `offsets[k]` bits of t multiply the total whose product is added to coefficient k.
    """

    fractions: tuple[int, ...]
    offsets: tuple[int, ...]

    def shift(self, k: int) -> int:
        return self.fractions[k + 1] + self.offsets[k] - 1 - self.fractions[k]

    def changed(self, index: int, by: int) -> "Widths":
        """With one width changed, counting the fractions first."""
        flat = [*self.fractions, *self.offsets]
        flat[index] += by
        return Widths(tuple(flat[: len(self.fractions)]), tuple(flat[len(self.fractions) :]))

    def __len__(self) -> int:
        return len(self.fractions) + len(self.offsets)

    def fit_offset(self, bits: int) -> bool:
        """Whether a plan whose offset has `bits` bits can have these widths."""
        steps = enumerate(self.offsets)
        return self.fractions[0] >= 0 and all(
            1 <= w <= bits and self.shift(k) >= 0 for k, w in steps
        )


def weight(fraction_bits: int) -> float:
    return math.ldexp(1.0, -fraction_bits)


def quantise(
    input_bits: int, cut: Segmentation, pieces: Pieces, widths: Widths, resources: Resources
) -> Polynomial:
    """Round the coefficients, highest power first, and add up the budget for what comes out."""
    series, error = pieces.series.copy(), pieces.error.copy()
    degree = len(series) - 1
    columns, steps = [], []
    largest = np.zeros_like(error)
    for k in range(degree, -1, -1):
        unit = weight(widths.fractions[k])
        slack = 0.0 if k == degree else unit / 2 if k else 0.5
        rounded = np.rint((series[k] + slack) / unit)
        lost = series[k] + slack - rounded * unit
        error += slack + (economise(series[:k], lost) if k else np.abs(lost))
        if k < degree:
            dropped = 2 * (weight(widths.offsets[k]) - np.ldexp(1.0, -pieces.bits))
            error += largest * np.maximum(dropped, 0)
            total_bits = int(largest.max() / weight(widths.fractions[k + 1])).bit_length() + 1
            _, dsp = product_cost(total_bits, widths.offsets[k], resources)
            steps.append(HornerStep(widths.offsets[k], widths.shift(k), dsp))
        largest += np.abs(rounded) * unit + 2 * slack
        columns.append(rounded.astype(np.int64))
    columns[-1] += pieces.base.astype(np.int64) << widths.fractions[0]

    word = sum(bits_for(int(column.min()), int(column.max())) for column in columns)
    return Polynomial(
        input_bits=input_bits,
        zones=cut.zones,
        coefficients=tuple(tuple(column.tolist()) for column in columns),
        steps=tuple(steps),
        guard_bits=widths.fractions[0],
        block_ram=table_cost(len(error), word, resources)[1],
        error=float(error.max()),
        spans=cut.spans,
    )
