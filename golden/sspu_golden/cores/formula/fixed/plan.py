"""The plan of a formula in fixed formats: a graph of integer operations, and its bit-exact model.

Each node stands for the part at the same place in the formula's graph. A `step` is the real value
of one unit of a node, as a ratio in text. Only the proof reads steps, and they change no bit.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sspu_golden.cores.alu.ideal import IntegerSpan, magnitude, product_span
from sspu_golden.cores.function import ActivationPlan
from sspu_golden.formats import Array, Fixed
from sspu_golden.polynomial.exhaustive import MAX_EXHAUSTIVE_BITS
from sspu_golden.polynomial.plan import wide_product
from sspu_golden.spec import Plan

MAX_BITS = 128
"""Of any value in a graph."""
MAX_TABLE_BITS = 36
"""Of a table's input, and of its result."""
_LONGEST_SHIFT = 4096


def _held(values: Array, largest: int) -> Array:
    """In a type in which numbers up to this size cannot wrap."""
    return values.astype(np.int64 if largest < 1 << 63 else object, copy=False)


class _Factors(NamedTuple):
    """A product that is left undone, as its top bits are quicker to find than all of a wide one."""

    a: Array
    b: Array
    largest: int

    def shifted(self, places: int) -> Array:
        if self.largest < 1 << 63:
            return np.asarray(self.a * self.b >> places)
        is_narrow = self.a.dtype == self.b.dtype == np.int64 and places <= 60
        if is_narrow and self.largest.bit_length() <= min(60 + places, 110):
            return wide_product(self.a, self.b, places)
        return np.asarray(self.a.astype(object) * self.b >> places)


Values = Array | _Factors


def _require_shifts(*shifts: int) -> None:
    if not all(0 <= shift <= _LONGEST_SHIFT for shift in shifts):
        raise ValueError("a width or a shift is out of range")


def shifted_left(number: int, places: int) -> int:
    return number << places if places >= 0 else number >> -places


class Tap(Plan, frozen=True):
    """How a node is read: `clamp((value + offset) >> cut) * gain`.

    The clamp is to a number of `bits` bits, if there are any.
    """

    node: int
    offset: int = 0
    cut: int = 0
    bits: int | None = None
    signed: bool = True
    gain: int = 1

    def __post_init__(self) -> None:
        _require_shifts(self.cut, 0 if self.bits is None else self.bits - 1)

    def shifted(self, span: IntegerSpan) -> IntegerSpan:
        return span[0] + self.offset >> self.cut, span[1] + self.offset >> self.cut

    def kept(self, span: IntegerSpan) -> IntegerSpan:
        """What is left for the gain, of a node with this span."""
        low, high = self.shifted(span)
        if self.bits is None:
            return low, high
        limits = Fixed(self.bits, signed=self.signed)
        return min(max(low, limits.min), limits.max), min(max(high, limits.min), limits.max)

    def span(self, span: IntegerSpan) -> IntegerSpan:
        return product_span(self.kept(span), (self.gain, self.gain))

    def read(self, values: Values, span: IntegerSpan) -> Array:
        early = 0
        if isinstance(values, _Factors):
            # The offset's low zeros let that much of the cut come first.
            bits = self.offset | 1 << self.cut
            early = (bits & -bits).bit_length() - 1
            values = values.shifted(early)
        if self.offset or self.cut > early:
            largest = max(magnitude(span) + abs(self.offset), 1 << self.cut) >> early
            values = _held(values, largest + 1) + (self.offset >> early) >> self.cut - early
        kept = self.kept(span)
        if kept != self.shifted(span):
            values = values.clip(*kept)
        values = _held(values, (magnitude(kept) or 1) * (abs(self.gain) or 1))
        return values if self.gain == 1 else values * self.gain


class Table(Plan, frozen=True):
    """The widths of a function's unit, and a bound on its error in its own last place."""

    operand_bits: int
    operand_signed: bool
    result_bits: int
    result_signed: bool
    max_error: float

    def __post_init__(self) -> None:
        _require_shifts(self.operand_bits - 1, self.result_bits - 1)
        if not 0.5 < self.max_error <= 1:
            raise ValueError("a table's max_error is out of range")

    @property
    def operand(self) -> Fixed:
        return Fixed(self.operand_bits, signed=self.operand_signed)

    @property
    def result(self) -> Fixed:
        return Fixed(self.result_bits, signed=self.result_signed)


class _Node(Plan, frozen=True, tag_field="kind", tag=str.lower):
    """Its value never leaves `span`."""

    taps: tuple[Tap, ...]
    span: IntegerSpan


class Operand(_Node, frozen=True):
    index: int


class Constant(_Node, frozen=True):
    """A code for each channel, or one for them all."""

    step: str
    codes: tuple[int, ...]


class Sum(_Node, frozen=True):
    step: str


class Min(_Node, frozen=True):
    step: str


class Max(_Node, frozen=True):
    step: str


class Abs(_Node, frozen=True):
    pass


class Product(_Node, frozen=True):
    pass


class Function(_Node, frozen=True):
    """The table's result. `domain` holds the arguments that it follows; it is level beyond."""

    step: str
    table: Table
    domain: tuple[float, float]


class _Normalised(_Node, frozen=True):
    """A value of `width` bits is m * 2**e, with m from 1 to 2, and a table reads the top of m.

    What comes of that is shifted left by `lift`, which may be negative, and right as e says.
    """

    step: str
    table: Table
    width: int
    lift: int

    def __post_init__(self) -> None:
        _require_shifts(self.width - 2, abs(self.lift), self.width - 1 - self.mantissa_bits)

    @property
    def mantissa_bits(self) -> int:
        """Those below the leading one that the table reads."""
        return self.table.operand_bits

    def split(self, sizes: Array) -> tuple[Array, Array]:
        """The mantissa bits and e. Zero counts as 1."""
        sizes = _held(np.maximum(sizes, 1), (1 << self.width) - 1)
        exponents = np.frexp(sizes.astype(np.float64))[1].astype(np.int64) - 1
        if self.width > 53:  # A double may have rounded up to a power of two.
            exponents -= sizes >> exponents == 0
        top = sizes << self.width - 1 - exponents >> self.width - 1 - self.mantissa_bits
        return top.astype(np.int64) - (1 << self.mantissa_bits), exponents

    def scaled(self, a: Array, b: Array, largest: int, places: Array) -> Array:
        """`a * b`, which is at most `largest` in size, lifted and then shifted right."""
        lifted = _Factors(a, b, largest).shifted(max(-self.lift, 0))
        lifted = _held(lifted, max(shifted_left(largest, self.lift) + 1, magnitude(self.span)))
        return np.asarray(lifted << max(self.lift, 0) >> places)


class Quotient(_Normalised, frozen=True):
    """The first tap over the second. The table gives a multiple of 1 / m.

    With `pole`, a divisor of zero gives zero, or at least `2**pole` with the numerator's sign.
    """

    pole: int | None

    def __post_init__(self) -> None:
        super().__post_init__()
        _require_shifts(self.pole or 0)


class Root(_Normalised, frozen=True):
    """Above the mantissa, the table reads whether e is odd. `width` is even."""

    @property
    def mantissa_bits(self) -> int:
        return self.table.operand_bits - 1


Node = Operand | Constant | Sum | Min | Max | Abs | Product | Function | Quotient | Root
Tabled = Function | Quotient | Root


class GraphPlan(Plan, frozen=True, dict=True):
    """`result` reads the last node. `tables` fill those of the nodes that have one, in order."""

    KIND = "graph"

    nodes: tuple[Node, ...]
    result: Tap
    tables: tuple[ActivationPlan, ...]

    def __post_init__(self) -> None:
        if len(self.tables) != sum(isinstance(node, Tabled) for node in self.nodes):
            raise ValueError("it has not one table for each function, quotient and root")

    @cached_property
    def contents(self) -> dict[int, ActivationPlan]:
        """Each table, by the place of its node."""
        places = (place for place, node in enumerate(self.nodes) if isinstance(node, Tabled))
        return dict(zip(places, self.tables, strict=True))

    @cached_property
    def _listed(self) -> dict[int, Array]:
        """Each constant's codes, and every result of each narrow table by its input's bits."""
        found = {}
        for place, node in enumerate(self.nodes):
            if isinstance(node, Constant):
                found[place] = np.array(node.codes, np.int64)
            elif isinstance(node, Tabled) and node.table.operand_bits <= MAX_EXHAUSTIVE_BITS:
                codes = node.table.operand.from_bits(np.arange(1 << node.table.operand_bits))
                found[place] = self.contents[place].results(codes, node.table.result)
        return found

    def _looked_up(self, place: int, node: Tabled, codes: Array) -> Array:
        codes = codes.astype(np.int64, copy=False)
        if place in self._listed:
            return self._listed[place].take(codes)
        return self.contents[place].results(codes, node.table.result)

    def _quotient(self, place: int, node: Quotient, a: Array, b: Array, largest: int) -> Array:
        mantissas, exponents = node.split(np.abs(b))
        reciprocals = self._looked_up(place, node, mantissas)
        largest *= node.table.result.max
        quotient = node.scaled(np.where(b < 0, -a, a), reciprocals, largest, exponents)
        if node.pole is not None and (poles := b == 0).any():
            quotient[poles] = np.sign(a[poles]).astype(quotient.dtype) << node.pole
        return quotient

    def _root(self, place: int, node: Root, a: Array) -> Array:
        mantissas, exponents = node.split(a)
        root = self._looked_up(place, node, mantissas | (exponents & 1) << node.mantissa_bits)
        return node.scaled(root, a != 0, node.table.result.max, node.width - 1 - exponents >> 1)

    def _operation(self, place: int, values: Sequence[Values]) -> Values:
        node = self.nodes[place]
        if isinstance(node, Sum) and node.taps == (Tap(node.taps[0].node),):
            return values[node.taps[0].node]
        taps = [tap.read(values[tap.node], self.nodes[tap.node].span) for tap in node.taps]
        sizes = [magnitude(tap.span(self.nodes[tap.node].span)) for tap in node.taps]
        match node:
            case Sum():
                return sum(taps[1:], _held(taps[0], sum(sizes)))
            case Min():
                return np.asarray(np.minimum(*taps))
            case Max():
                return np.asarray(np.maximum(*taps))
            case Abs():
                return np.asarray(np.abs(taps[0]))
            case Product():
                return _Factors(taps[0], taps[1], sizes[0] * sizes[1])
            case Function():
                return self._looked_up(place, node, taps[0])
            case Quotient():
                return self._quotient(place, node, taps[0], taps[1], sizes[0] or 1)
        assert isinstance(node, Root)
        return self._root(place, node, taps[0])

    def results(self, channels: Array, *operands: Array) -> Array:
        """For flat arrays of channels and of codes."""
        values: list[Values] = []
        for place, node in enumerate(self.nodes):
            if isinstance(node, Operand):
                values.append(operands[node.index])
            elif isinstance(node, Constant) and len(node.codes) == 1:
                values.append(np.broadcast_to(self._listed[place], channels.shape))
            elif isinstance(node, Constant):
                values.append(self._listed[place].take(channels))
            else:
                values.append(self._operation(place, values))
        return self.result.read(values[-1], self.nodes[-1].span)
