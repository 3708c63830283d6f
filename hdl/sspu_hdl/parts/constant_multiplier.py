"""Products with a constant, by shifts and adds."""

from typing import NamedTuple

from amaranth import Const, Module, Shape, Value

from sspu_golden.target import Target

from .arithmetic import resized
from .multiplier import Multiplier
from .pipeline import Datapath, Pipeline
from .polynomial import shape_of

_CHAIN_ENDS = 6  # Cells of an adder beyond its operand's bits, with those that end its carry chain.


def signed_digits(constant: int) -> list[tuple[int, int]]:
    """The fewest pairs (place, ±1) whose powers of two add up to `constant`, lowest first."""
    digits, place = [], 0
    while constant:
        if constant & 1:
            digits.append((place, 2 - (constant & 3)))
            constant -= digits[-1][1]
        constant, place = constant >> 1, place + 1
    return digits


def _product_shape(a: Shape, constant: int) -> Shape:
    low = -(1 << (a.width - 1)) if a.signed else 0
    ends = sorted(end * constant for end in (low, low + (1 << a.width) - 1))
    # Zero too gets a sign, so that a signed operand always has a signed product.
    return shape_of((min(ends[0], -a.signed), ends[1]))


class _Multiple(NamedTuple):
    """A share of the product, `sign * value * 2**place`. `value` is the operand times `factor`."""

    place: int
    sign: int
    factor: int
    value: Value


def _merged(lower: _Multiple, upper: _Multiple, a: Shape) -> _Multiple:
    """Unless the lower one is subtracted, its bits below the upper one's place need no adder."""
    gap, alike = upper.place - lower.place, lower.sign == upper.sign
    high, high_factor = upper.value.shift_left(gap), upper.factor << gap
    if alike:
        sign, factor, value = lower.sign, high_factor + lower.factor, high + lower.value
    elif lower.sign > 0:
        sign, factor, value = 1, lower.factor - high_factor, lower.value - high
    else:
        sign, factor, value = 1, high_factor - lower.factor, high - lower.value
    return _Multiple(lower.place, sign, factor, resized(value, _product_shape(a, factor)))


class ConstantMultiplier(Datapath):
    """`a * constant` exactly, as a tree of shifted copies. A power of two has no latency.

    Parameters:
        a: The operand's shape.
        constant: Any integer.
        target: With one, its multiplier block is used where the adders would cost more.
    """

    def __init__(self, a: Shape, constant: int, target: Target | None = None) -> None:
        self._constant, self._target = constant, target
        super().__init__({"a": a}, _product_shape(a, constant))

    def build(self, m: Module, p: Pipeline) -> Value:
        digits, target = signed_digits(self._constant), self._target
        if target and (len(digits) - 1) * (len(p.a) + _CHAIN_ENDS) > target.dsp_cost:
            b = Const(self._constant)
            p.start("product", Multiplier(a=p.a.shape(), b=b.shape(), target=target), a=p.a, b=b)
            p.wait("product")
            return p.product

        a = p.a.shape()
        terms = [_Multiple(place, sign, 1, p.a) for place, sign in digits]
        while len(terms) > 1:
            pairs = [terms[index : index + 2] for index in range(0, len(terms), 2)]
            terms = [_merged(pair[0], pair[1], a) if pair[1:] else pair[0] for pair in pairs]
            for index, term in enumerate(terms):
                p[f"part{2 * index}"] = term.value
            p.purpose("adds shifted copies, to multiply by a constant")
            p.stage(f"sum{p.depth + 1}")
            terms = [term._replace(value=p[f"part{2 * i}"]) for i, term in enumerate(terms)]
        place, sign, _, value = terms[0] if terms else (0, 1, 0, Const(0))
        if sign < 0:
            p.negated = -value
            p.stage("negated")
            value = p.negated
        return resized(value.shift_left(place), Shape.cast(self.result_shape))
