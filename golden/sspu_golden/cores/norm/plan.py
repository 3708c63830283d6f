"""The widths, tables and rounding points of a norm. d and V are the integers of `exact`.

Once a row:

    total     T = floor(V * 2**total_fraction) + eps       in `total_bits` bits
    zeros     z = the leading zeros of T
    inverse   r = root(z % 2, the bits after T's leading one)   about root_scale / sqrt(1 to 4)

For each element:

    aligned   a = d << z // 2 >> aligned_cut
    normal    u = a * r >> normal_cut                      about d / sqrt(V + eps)
    result    (u * gain >> product_cut) + bias >> bias_fraction, saturated
"""

from sspu_golden.polynomial import Polynomial
from sspu_golden.spec import Plan

_WIDEST = 4096  # Beyond what the extremes of eps and of the scales need.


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
