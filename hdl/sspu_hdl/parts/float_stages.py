"""The stages that float units share: alignment, normalisation and rounding.

A pipeline advances each shifter one power of two at a time, with registers where it likes.
"""

from amaranth import Cat, Const, Mux, Value

from sspu_golden.formats import Float

from .float_fields import packed
from .pipeline import Pipeline


def leading_zeros(value: Value) -> Value:
    """The zeros above the highest one, found by halves. Meaningless if there is no one."""
    if len(value) == 1:
        return Const(0, 0)
    half = 1 << ((len(value) - 1).bit_length() - 1)
    upper, lower = value[-half:], value[:-half]
    return Cat(Mux(upper.any(), leading_zeros(upper), leading_zeros(lower)), ~upper.any())


def saturated_distance(distance: Value, bits: int) -> Value:
    return distance[:bits] | distance[bits:].any().replicate(bits)


def sticky_shift_right(p: Pipeline, bits: range, width: int) -> None:
    """Shift `p.shifted` by these bits of `p.distance`; what falls off is ORed into `p.sticky`.

    Bits go from high to low, and only what can still reach the low `width` bits is kept.
    """
    for bit in reversed(bits):
        step, chosen = 1 << bit, p.distance[bit]
        p.sticky = p.sticky | (chosen & p.shifted[:step].any())
        p.shifted = Mux(chosen, p.shifted[step:], p.shifted)[: width + step - 1]


class Normaliser:
    """Shifts the value `name` left until its top bit is set, but by at most the value `limit`.

    The distance is found from its high bit down. While it has matched the limit's bits so far,
    the next step is allowed only where the limit has a one. So there is no comparator.

    Parameters:
        limit: Without one, a value of zero moves as far as all the steps can take it.
        sign: Names a bit. While that is set, it is leading ones that are shifted out.
        prefix: Begins the names of its own values, where one pipeline has several normalisers.
        keep: Only this many top bits are wanted. What can no longer reach them goes to `p.sticky`.
    """

    def __init__(
        self,
        p: Pipeline,
        name: str,
        limit: str | None = None,
        *,
        sign: str | None = None,
        prefix: str = "",
        keep: int = 0,
    ) -> None:
        self._p, self._name, self._limit, self._sign, self._keep = p, name, limit, sign, keep
        self.steps = (len(p[name]) - max(keep, 1)).bit_length()
        self._left = f"{prefix}left"
        if limit:
            p.at_limit = ~p[limit][self.steps :].any()

    def decide(self, bit: int) -> None:
        p, left = self._p, f"{self._left}{bit}"
        top = p[self._name][-(1 << bit) :]
        spare = top == (p[self._sign].replicate(len(top)) if self._sign else 0)
        if not self._limit:
            p[left] = spare
            return
        allowed = p[self._limit][bit]
        p[left] = spare & (allowed | ~p.at_limit)
        p.at_limit = p.at_limit & (p[left] | ~allowed)

    def shift(self, bit: int) -> None:
        p, step, left = self._p, 1 << bit, self._p[f"{self._left}{bit}"]
        p.purpose("shifts out leading bits that say nothing")
        value = p[self._name]
        lost = len(value) - (self._keep + step - 1) if self._keep else 0
        if lost:
            p.sticky = p.sticky | (~left & value[:lost].any())
        p[self._name] = Mux(left, Cat(Const(0, step), value[:-step])[lost:], value[lost:])

    def step(self, bit: int) -> None:
        self.decide(bit)
        self.shift(bit)

    @property
    def distance(self) -> Value:
        return Cat(*(self._p[f"{self._left}{bit}"] for bit in range(self.steps)))


def normalise(p: Pipeline, normaliser: Normaliser) -> None:
    """Take every step, in this stage and two more."""
    for bit in range(normaliser.steps - 1, 3, -1):
        normaliser.step(bit)

    p.stage("normalise_middle")
    normaliser.step(3)
    normaliser.decide(2)

    p.stage("normalise_fine")
    normaliser.shift(2)
    normaliser.step(1)
    normaliser.step(0)


def round_and_pack(p: Pipeline, fmt: Float, value: Value) -> Value:
    """The bit pattern nearest to a normalised value, ties to even, in the next stage.

    It reads `p.sign`, `p.sticky`, `p.special`, `p.nan` and `p.exponent`. That is one less than a
    normal number's, and the hidden bit makes it up; so it is 0 for a subnormal or a zero.
    A carry out of the mantissa steps it too, as far as infinity; so `fmt` must not saturate.
    """
    guard = len(value) - fmt.mantissa - 2
    mantissa, hidden_bit = value[guard + 1 : -1], value[-1]
    round_up = value[guard] & (p.sticky | value[:guard].any() | mantissa[0])
    steps = Cat(round_up, Const(0, fmt.mantissa - 1), hidden_bit)
    p.purpose("rounds to the nearest, and packs the float")
    p.magnitude = (Cat(mantissa, p.exponent[: fmt.exponent]) + steps)[:-1]
    p.pattern = packed(fmt, sign=p.sign, magnitude=p.magnitude, special=p.special, nan=p.nan)

    p.stage("output")
    return p.pattern
