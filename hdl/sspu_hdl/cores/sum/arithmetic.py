"""All that the sum engine knows about types: one pair fixed when built, or any at run time."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from amaranth import Cat, Const, Module, Mux, Signal, Value

from sspu_golden.cores.sum.types import ALL_SUM_TYPES, TYPE_CODES, TYPES, Element, SumTypes
from sspu_golden.formats import BF16, FP16, FP32, Float
from sspu_hdl.parts.float_widener import FloatWidener
from sspu_hdl.parts.pipeline import Datapath, Pipeline

from ..floating import FloatAdder
from .adders import AdderMode, AnyTypeAdder, WrappingAdder
from .interfaces import TileHeader


def _identity(fmt: Element) -> int:
    """The pattern that changes nothing when added. For floats that is -0, not +0."""
    return 1 << (fmt.bits - 1) if isinstance(fmt, Float) else 0


def _log2(count: int) -> int:
    return count.bit_length() - 1


class Arithmetic(ABC):
    """The widths, conversions and adder of one engine.

    A request is a string of units, the smallest parts that an element can be made of.

    Attributes:
        offered: The pairs of types that a header may name.
        unit_bits, lane_units: The bits in a unit, and the units in a lane.
        total_bits: The width of the patterns that sums travel as.
        log2_element_units, log2_total_units: The units in an element and in a seed, as logarithms.
        identity: The pattern that changes nothing when added.
        load_latency: The stages that `load` adds.
    """

    offered: tuple[SumTypes, ...]
    unit_bits: int
    lane_units: int
    total_bits: int
    log2_element_units: Value
    log2_total_units: Value
    identity: Value
    load_latency: int

    @property
    def lane_bits(self) -> int:
        return self.lane_units * self.unit_bits

    @property
    def parts(self) -> int:
        """The beats that a chunk of the widest elements fills."""
        return self.total_bits // self.lane_bits

    @abstractmethod
    def decode(self, m: Module, header: TileHeader) -> None:
        """Follow the header's types, one cycle behind it."""

    @abstractmethod
    def load(self, p: Pipeline, lanes: int) -> list[Value]:
        """Turn the units `p.units`, which are seeds if `p.seed`, into addends."""

    @abstractmethod
    def adder(self) -> Datapath: ...


class OneType(Arithmetic):
    """A unit is an element."""

    def __init__(self, types: SumTypes) -> None:
        self.offered = (types,)
        self._element, self._total = types.element, types.total
        self.unit_bits, self.lane_units, self.total_bits = self._element.bits, 1, self._total.bits
        self.log2_element_units, self.log2_total_units = Const(0), Const(_log2(self.parts))
        self.identity = Const(_identity(self._total), self.total_bits)
        element = types.element
        self._widens = element if isinstance(element, Float) and self.parts > 1 else None
        self.load_latency = FloatWidener(fmt=self._widens).latency if self._widens else 0

    def decode(self, m: Module, header: TileHeader) -> None:
        """There is nothing to choose."""

    def load(self, p: Pipeline, lanes: int) -> list[Value]:
        names = [f"element{lane}" for lane in range(lanes)]
        for lane, name in enumerate(names):
            element = p.units.word_select(lane, self.unit_bits)
            if self._widens:
                p.start(name, FloatWidener(fmt=self._widens), a=element)
            elif not isinstance(self._element, Float) and self._element.signed:
                p[name] = element.as_signed()
            else:
                p[name] = element
        p.wait(*names)
        return [
            Mux(p.seed, p.units.word_select(lane, self.total_bits), p[name])[: self.total_bits]
            for lane, name in enumerate(names)
        ]

    def adder(self) -> Datapath:
        if isinstance(self._total, Float):
            return FloatAdder(fmt=self._total)
        return WrappingAdder(bits=self.total_bits)


class AnyType(Arithmetic):
    """A unit is a byte. Integers are extended to 64 bits, whose low bits wrap as any width does."""

    offered = ALL_SUM_TYPES
    unit_bits, lane_units, total_bits = 8, 4, 64

    def __init__(self) -> None:
        self.log2_element_units = Signal(2, name="log2_element_units", reset_less=True)
        self.log2_total_units = Signal(2, name="log2_total_units", reset_less=True)
        self.identity = Signal(self.total_bits, name="identity", reset_less=True)
        self._mode = Signal(AdderMode, name="mode", reset_less=True)
        self._signed = Signal(name="signed", reset_less=True)
        self._is_fp16 = Signal(name="is_fp16", reset_less=True)
        self.load_latency = 1 + FloatWidener(fmt=FP16).latency

    def decode(self, m: Module, header: TileHeader) -> None:
        def follow(
            setting: Value, field: Value, value: Callable[[Element], int | AdderMode]
        ) -> None:
            with m.Switch(field[: max(TYPE_CODES.values()).bit_length()]):
                for name, fmt in TYPES.items():
                    with m.Case(TYPE_CODES[name]):
                        m.d.sync += setting.eq(value(fmt))

        follow(self.log2_element_units, header.dtype, lambda fmt: _log2(fmt.bits // 8))
        follow(self._signed, header.dtype, lambda fmt: not isinstance(fmt, Float) and fmt.signed)
        follow(self._is_fp16, header.dtype, lambda fmt: fmt == FP16)
        follow(self.log2_total_units, header.accumulate, lambda fmt: _log2(fmt.bits // 8))
        follow(self.identity, header.accumulate, _identity)
        follow(self._mode, header.accumulate, AdderMode.of)

    def load(self, p: Pipeline, lanes: int) -> list[Value]:
        log2_units = Mux(p.seed, self.log2_total_units, self.log2_element_units)
        for lane in range(lanes):
            choices = []
            for bits in (8, 16, 32, 64):
                element = p.units.word_select(lane, bits)
                choices.append(Cat(element, (element[-1] & self._signed).replicate(64 - bits)))
            p[f"element{lane}"] = Cat(*choices).word_select(log2_units, 64)
        p.widen = (self._mode == AdderMode.FP32) & (log2_units == _log2(2))

        p.stage("widen")
        for lane in range(lanes):
            for fmt in (FP16, BF16):
                p.start(f"{fmt.name}_{lane}", FloatWidener(fmt=fmt), a=p[f"element{lane}"][:16])
        p.wait("fp16_0", "bf16_0")
        addends = []
        for lane in range(lanes):
            element = p[f"element{lane}"]
            widened = Mux(self._is_fp16, p[f"fp16_{lane}"], p[f"bf16_{lane}"])
            addends.append(Cat(Mux(p.widen, widened, element[: FP32.bits]), element[FP32.bits :]))
        return addends

    def adder(self) -> Datapath:
        return AnyTypeAdder(mode=self._mode)
