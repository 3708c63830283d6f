"""A norm's plan, its bit-exact model and its true value. d and V are the integers of `exact`.

Once a row:

    total     T = floor(V * 2**total_fraction) + eps       in `total_bits` bits
    zeros     z = the leading zeros of T
    inverse   r = root(z % 2, the bits after T's leading one)   about root_scale / sqrt(1 to 4)

For each element:

    aligned   a = d << z // 2 >> aligned_cut
    normal    u = a * r >> normal_cut                      about d / sqrt(V + eps)
    result    (u * gain >> product_cut) + bias >> bias_fraction, saturated
"""

import numpy as np

from sspu_golden.formats import Array
from sspu_golden.polynomial import Polynomial, evaluate
from sspu_golden.polynomial.plan import bits_for, wide_product
from sspu_golden.spec import Plan

from .exact import ExactNorm

_WIDEST = 4096  # Beyond what the extremes of eps and of the scales need.
_WORD = 62  # Two signed values of this width add up inside an int64.
_WIDE_PRODUCT = 110


class NormPlan(Plan, frozen=True):
    """`gains` and `biases` have an entry for each place of a row, or one for all places."""

    KIND = "fixed"

    total_fraction: int
    """Even, and negative where eps dwarfs the low bits of V."""
    total_bits: int
    """Even."""
    eps: int
    root: Polynomial
    root_scale: float
    aligned_cut: int
    aligned_bits: int
    normal_cut: int
    normal_bits: int
    gains: tuple[int, ...]
    product_cut: int
    """Negative for a shift to the left."""
    biases: tuple[int, ...]
    """Each has the half that rounds the result."""
    bias_fraction: int

    def __post_init__(self) -> None:
        positive = [self.total_bits, self.aligned_bits, self.normal_bits, self.bias_fraction]
        cuts = [self.aligned_cut, self.normal_cut, abs(self.total_fraction), abs(self.product_cut)]
        if min(positive) < 1 or min(cuts) < 0 or max(*positive, *cuts) > _WIDEST:
            raise ValueError("the widths of the norm's plan are out of range")
        if self.total_bits % 2 or self.total_fraction % 2:
            raise ValueError("the norm's total must have an even width and point")
        if self.eps < 0 or not 1 <= self.root_scale < 2.0**60:
            raise ValueError("the norm's eps or root_scale is out of range")

    @property
    def mantissa_bits(self) -> int:
        """The bits after the total's leading one that `root` sees."""
        return self.root.input_bits - 1

    def total(self, spread: int) -> int:
        return shifted(spread, -self.total_fraction) + self.eps


def shifted(value: int, cut: int) -> int:
    """floor(value / 2**cut), for a cut of either sign."""
    return value >> cut if cut >= 0 else value << -cut


def normalised(rows: Array, *, centred: bool, eps: float, step: float = 1.0) -> Array:
    """The norm of `rows * step` before its weights, in float64, and 0 where the divisor is 0."""
    values = rows.astype(np.float64)
    if centred:
        # For codes all of this is exact, so a row that is all but constant loses nothing.
        values -= values[..., :1].copy()
        values = values * rows.shape[-1] - values.sum(axis=-1, keepdims=True)
        step /= rows.shape[-1]
    values *= step
    divisor = np.sqrt(np.mean(values * values, axis=-1, keepdims=True) + eps)
    return np.asarray(np.divide(values, divisor, out=np.zeros_like(values), where=divisor != 0))


def _integers(bits: int) -> type:
    """Python's own where int64 is too narrow: slow, but seldom needed more than once a row."""
    return np.int64 if bits <= _WORD else object


def _shifted(values: Array, cuts: Array) -> Array:
    return np.asarray(values << np.maximum(-cuts, 0) >> np.maximum(cuts, 0))


def _product(a: Array, b: Array, *, bits: int, cut: int) -> Array:
    """`a * b >> cut`, for a product of `bits` bits."""
    in_words = a.dtype == b.dtype == np.int64 and cut < _WORD
    if in_words and _WORD < bits <= min(_WORD + cut, _WIDE_PRODUCT):
        return wide_product(a, b, cut)
    kind = _integers(bits - min(cut, 0))
    product: Array = a.astype(kind, copy=False) * b.astype(kind, copy=False)
    return np.asarray(product >> cut if cut >= 0 else product << -cut)


class NormModel:
    """Gives the result codes for a matrix of whole rows, by the steps that `plan` lists."""

    def __init__(self, norm: ExactNorm, plan: NormPlan) -> None:
        self._norm, self._plan = norm, plan
        self._gain_bits = bits_for(min(plan.gains), max(plan.gains))
        self._gains: Array = np.array(plan.gains, _integers(self._gain_bits))
        self._biases = np.array(plan.biases, np.int64)
        spread_bits = (norm.length**2 << 2 * norm.codes.bits).bit_length()
        self._total_type = _integers(max(spread_bits, plan.total_bits))
        powers = [1 << bit for bit in range(plan.total_bits)]
        self._powers: Array = np.array(powers, self._total_type)

    def deviations_and_spreads(self, rows: Array) -> tuple[Array, Array]:
        """d for each element, and a column of V."""
        length = self._norm.length
        deviations = rows if self._norm.centred else rows - self._norm.codes.zero
        squares = np.einsum("ij,ij->i", deviations, deviations)[:, None].astype(self._total_type)
        if not self._norm.centred:
            return deviations, squares
        sums = rows.sum(axis=1, keepdims=True)
        return length * rows - sums, length * squares - sums.astype(self._total_type) ** 2

    def zeros_and_indices(self, spreads: Array) -> tuple[Array, Array]:
        """Each total's leading zeros, and the input of `plan.root`."""
        plan, kept = self._plan, self._plan.mantissa_bits
        # Only a row whose every d is zero can have a total of zero, and any r will do for that.
        totals = np.maximum(_shifted(spreads, np.array([-plan.total_fraction])) + plan.eps, 1)
        widths = np.searchsorted(self._powers, totals, side="right")
        mantissas = _shifted(totals, widths - 1 - kept).astype(np.int64) - (1 << kept)
        zeros = plan.total_bits - widths
        return zeros, (zeros & 1) << kept | mantissas

    def __call__(self, rows: Array) -> Array:
        plan, result = self._plan, self._norm.result
        deviations, spreads = self.deviations_and_spreads(rows)
        zeros, indices = self.zeros_and_indices(spreads)
        deviations = deviations.astype(_integers(plan.aligned_bits), copy=False)
        aligned = _shifted(deviations, plan.aligned_cut - (zeros >> 1))

        bits = plan.aligned_bits + bits_for(*plan.root.result_range)
        normals = _product(aligned, evaluate(plan.root, indices), bits=bits, cut=plan.normal_cut)
        bits = plan.normal_bits + self._gain_bits
        products = _product(normals, self._gains, bits=bits, cut=plan.product_cut)
        codes = (products + self._biases) >> plan.bias_fraction
        return np.asarray(np.clip(codes, result.min, result.max), np.int64)
