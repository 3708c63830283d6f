"""The types that a tile may have, and those that it may be summed in."""

from dataclasses import dataclass

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import FLOATS, FP32, INTEGERS, Float, Integer
from sspu_golden.validation import one_of

Element = Integer | Float

TYPES: dict[str, Element] = {**INTEGERS, **FLOATS}
TYPE_CODES = {
    **{"int8": 0, "uint8": 1, "int16": 2, "uint16": 3, "int32": 4, "uint32": 5},
    **{"int64": 6, "uint64": 7, "fp16": 8, "bf16": 9, "fp32": 10},
}
"""How a packet's header names a type."""


def type_name(dtype: np.dtype[np.generic], operand: str = "tile") -> str:
    """The name of the type that arrays of this numpy type hold."""
    for name, fmt in TYPES.items():
        if fmt.dtype.name == dtype.name:
            return name
    raise InputError(f"{operand} has dtype {dtype.name}; sum takes {', '.join(TYPES)}")


def _totals(element: Element) -> list[Element]:
    if isinstance(element, Float):
        return [element] if element == FP32 else [element, FP32]
    return [t for t in INTEGERS.values() if t.signed == element.signed and t.bits >= element.bits]


@dataclass(frozen=True)
class SumTypes:
    """The type of a tile's elements, and the type in which they are added and returned."""

    element: Element
    total: Element

    @classmethod
    def named(cls, dtype: str, accumulate: str | None = None) -> "SumTypes":
        element = TYPES[one_of("dtype", dtype, TYPES)]
        if accumulate is None:
            return cls(element, element)
        totals = [total.name for total in _totals(element)]
        return cls(element, TYPES[one_of(f"accumulate for {element.name}", accumulate, totals)])

    @property
    def codes(self) -> tuple[int, int]:
        return TYPE_CODES[self.element.name], TYPE_CODES[self.total.name]


ALL_SUM_TYPES = tuple(SumTypes(fmt, total) for fmt in TYPES.values() for total in _totals(fmt))
