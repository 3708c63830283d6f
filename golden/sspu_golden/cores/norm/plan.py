"""A norm's plan, its bit-exact model and its true value. d and V are the integers of `exact`.

Once a row:

    total     T = floor(V * 2**total_fraction) + eps       in `total_bits` bits
    zeros     z = the leading zeros of T
    inverse   r = root(z % 2, the bits after T's leading one)   about root_scale / sqrt(1 to 4)

For each element:

    aligned   a = d << z // 2 >> aligned_cut
    normal    u = a * r >> normal_cut                      about d / sqrt(V + eps)
    result    (u * gain >> product_cut) + bias >> bias_fraction, saturated

Either product may be truncated, as `truncation` describes.
"""

from typing import Protocol, Self

import numpy as np
from msgspec.structs import replace

from sspu_golden.formats import Array
from sspu_golden.polynomial import Polynomial, evaluate
from sspu_golden.polynomial.plan import bits_for, wide_product
from sspu_golden.spec import Plan

from .exact import CodeRows, ExactNorm
from .truncation import Field, Truncation

_WIDEST = 4096  # Beyond what the extremes of eps and of the scales need.
_WORD = 62  # Two signed values of this width add up inside an int64.
_WIDE_PRODUCT = 110


def require_widths(*, positive: list[int], others: list[int]) -> None:
    if min(positive) < 1 or min(others) < 0 or max(*positive, *others) > _WIDEST:
        raise ValueError("the widths of the norm's plan are out of range")


class RootPlan(Plan, frozen=True):
    """The steps from a row's V to its inverse root, which every norm takes."""

    total_fraction: int
    """Even, and negative where the low bits of V do not matter."""
    total_bits: int
    """Even."""
    eps: int
    root: Polynomial

    def __post_init__(self) -> None:
        require_widths(positive=[self.total_bits], others=[abs(self.total_fraction)])
        if self.total_bits % 2 or self.total_fraction % 2:
            raise ValueError("the norm's total must have an even width and point")
        if self.eps < 0:
            raise ValueError("the norm's eps is out of range")

    @property
    def mantissa_bits(self) -> int:
        """The bits after the total's leading one that `root` sees."""
        return self.root.input_bits - 1

    def total(self, spread: int) -> int:
        return shifted(spread, -self.total_fraction) + self.eps


class NormalPlan(Protocol):
    """The part of a plan that takes an element from d to u."""

    @property
    def root(self) -> Polynomial: ...
    @property
    def aligned_cut(self) -> int: ...
    @property
    def aligned_bits(self) -> int: ...
    @property
    def normal_cut(self) -> int: ...
    @property
    def normal_bits(self) -> int: ...


class NormPlan(RootPlan, frozen=True):
    """`gains` and `biases` have an entry for each place of a row, or one for all places."""

    KIND = "fixed"

    root_scale: float
    aligned_cut: int
    aligned_bits: int
    normal_cut: int
    normal_bits: int
    normal_truncation: Truncation | None
    gains: tuple[int, ...]
    product_cut: int
    """Negative for a shift to the left."""
    product_truncation: Truncation | None
    biases: tuple[int, ...]
    """Each has the half that rounds the result."""
    bias_fraction: int

    def __post_init__(self) -> None:
        super().__post_init__()
        require_widths(
            positive=[self.aligned_bits, self.normal_bits, self.bias_fraction],
            others=[self.aligned_cut, self.normal_cut, abs(self.product_cut)],
        )
        if not 1 <= self.root_scale < 2.0**60:
            raise ValueError("the norm's root_scale is out of range")

    def blank(self) -> Self:
        """Without the numbers in which layers differ."""
        return replace(self, eps=0, gains=(0,), biases=(0,))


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


def cut_product(a: Array, b: Array, *, bits: int, cut: int) -> Array:
    """`a * b >> cut`, for a product of `bits` bits."""
    in_words = a.dtype == b.dtype == np.int64 and cut < _WORD
    if in_words and _WORD < bits <= min(_WORD + cut, _WIDE_PRODUCT):
        return wide_product(a, b, cut)
    kind = _integers(bits - min(cut, 0))
    product: Array = a.astype(kind, copy=False) * b.astype(kind, copy=False)
    return np.asarray(product >> cut if cut >= 0 else product << -cut)


def _field(values: Array, field: Field) -> Array:
    rest = values >> field.low if field.low else values
    return np.asarray(rest & (1 << field.bits) - 1 if field.bits else rest)


def truncated_product(
    a: Array, b: Array, truncation: Truncation | None, *, bits: int, cut: int
) -> Array:
    """`cut_product`, with only the terms of `truncation`. `b` is a row or a column."""
    if not truncation:
        return cut_product(a, b, bits=bits, cut=cut)
    column, kind = truncation.column, _integers(bits - truncation.column - min(cut, 0) + 1)
    total: Array = np.full(a.shape, truncation.offset, kind)
    for term in (truncation.core, *truncation.edges):
        below = column - term.weight
        if term.is_row and below >= 0:
            # The floor of a row is that of its long factor.
            x = Field(term.a.low + below * (not term.a.bits), term.a.bits)
            y = Field(term.b.low + below * (not term.b.bits), term.b.bits)
            part = _field(a, x) * _field(b, y)
        else:
            x, y = term
            part = cut_product(_field(a, x), _field(b, y), bits=bits - term.weight, cut=below)
        total += part.astype(kind, copy=False)
    return np.asarray(total >> cut - column if cut >= 0 else total << -cut)


def deviations(rows: CodeRows, codes: Array) -> Array:
    """d for each element of a matrix of whole rows."""
    if rows.centred:
        return np.asarray(rows.length * codes - codes.sum(axis=1, keepdims=True))
    return codes - rows.codes.zero


def normals(
    plan: NormalPlan, d: Array, shifts: Array, inverses: Array, truncation: Truncation | None = None
) -> Array:
    """u for each d, from a column each of z // 2 and r."""
    aligned = _shifted(
        d.astype(_integers(plan.aligned_bits), copy=False), plan.aligned_cut - shifts
    )
    bits = plan.aligned_bits + bits_for(*plan.root.result_range)
    return truncated_product(aligned, inverses, truncation, bits=bits, cut=plan.normal_cut)


class RootModel:
    """The steps that are taken once a row. They take matrices of whole rows, and give columns."""

    def __init__(self, rows: CodeRows, plan: RootPlan) -> None:
        self._rows, self._plan = rows, plan
        spread_bits = (rows.length**2 << 2 * rows.codes.bits).bit_length()
        self._total_type = _integers(max(spread_bits, plan.total_bits))
        powers = [1 << bit for bit in range(plan.total_bits)]
        self._powers: Array = np.array(powers, self._total_type)

    def _sums_of_squares(self, codes: Array) -> Array:
        def dot(a: Array, b: Array) -> Array:
            return np.asarray(np.einsum("ij,ij->i", a, b)[:, None].astype(self._total_type))

        bits = self._rows.codes.bits
        if self._rows.length << 2 * bits <= 1 << _WORD:
            return dot(codes, codes)
        half = bits // 2
        high, low = codes >> half, codes & ((1 << half) - 1)
        return np.asarray(
            (dot(high, high) << 2 * half) + (dot(high, low) << half + 1) + dot(low, low)
        )

    def spreads(self, codes: Array) -> Array:
        """V."""
        if not self._rows.centred:
            return self._sums_of_squares(deviations(self._rows, codes))
        sums = codes.sum(axis=1, keepdims=True).astype(self._total_type)
        return np.asarray(self._rows.length * self._sums_of_squares(codes) - sums**2)

    def shifts_and_inverses(self, codes: Array, eps_cuts: Array | int = 0) -> tuple[Array, Array]:
        """z // 2 and r. Each row's eps is the plan's, shifted right by its entry of `eps_cuts`."""
        plan, kept = self._plan, self._plan.mantissa_bits
        eps = np.array([plan.eps], self._total_type) >> eps_cuts
        # Only a row whose every d is zero can have a total of zero, and any r will do for that.
        totals = np.maximum(
            _shifted(self.spreads(codes), np.array([-plan.total_fraction])) + eps, 1
        )
        widths = np.searchsorted(self._powers, totals, side="right")
        mantissas = _shifted(totals, widths - 1 - kept).astype(np.int64) - (1 << kept)
        zeros = plan.total_bits - widths
        return zeros >> 1, evaluate(plan.root, (zeros & 1) << kept | mantissas)


class NormModel:
    """Gives the result codes for a matrix of whole rows, by the steps that `plan` lists."""

    def __init__(self, norm: ExactNorm, plan: NormPlan) -> None:
        self._norm, self._plan, self._roots = norm, plan, RootModel(norm, plan)
        self._gain_bits = bits_for(min(plan.gains), max(plan.gains))
        self._gains: Array = np.array(plan.gains, _integers(self._gain_bits))
        self._biases = np.array(plan.biases, np.int64)

    def __call__(self, rows: Array) -> Array:
        plan, result = self._plan, self._norm.result
        d, (shifts, inverses) = deviations(self._norm, rows), self._roots.shifts_and_inverses(rows)
        u = normals(plan, d, shifts, inverses, plan.normal_truncation)
        bits = plan.normal_bits + self._gain_bits
        products = truncated_product(
            u, self._gains, plan.product_truncation, bits=bits, cut=plan.product_cut
        )
        codes = (products + self._biases) >> plan.bias_fraction
        return np.asarray(np.clip(codes, result.min, result.max), np.int64)
