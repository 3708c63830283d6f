"""The values of one signal, of any width, with their unknown bits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sspu_golden.formats import Array

_AS_VALUE = str.maketrans("xzuw-hl", "0000010")
_AS_UNKNOWN = str.maketrans("01hlxzuw-", "000011111")


def split_unknown(bits: str) -> tuple[int, int]:
    """The value of a string of Verilog's or VHDL's bits, and the mask of those that have none."""
    bits = bits.lower()
    return int(bits.translate(_AS_VALUE), 2), int(bits.translate(_AS_UNKNOWN), 2)


def _bytes(values: Sequence[int], size: int) -> Array:
    if size <= 8:
        return np.array(values, "<u8").view(np.uint8).reshape(-1, 8)[:, :size].copy()
    joined = b"".join(value.to_bytes(size, "little") for value in values)
    return np.frombuffer(joined, np.uint8).reshape(-1, size)


def _shifted(rows: Array, low: int, width: int) -> Array:
    (first, shift), size = divmod(low, 8), -(-width // 8)
    part = rows[:, first : first + size] >> shift
    if shift:
        above = rows[:, first + 1 : first + size + 1]
        part[:, : above.shape[1]] |= above << (8 - shift)
    part[:, -1] &= 0xFF >> (-width % 8)
    return part


@dataclass(frozen=True, eq=False)
class Samples:
    """A row of little-endian bytes for each sample. An unknown bit is 0 in `value`."""

    width: int
    value: Array
    unknown: Array

    @classmethod
    def of(cls, width: int, values: Sequence[Any]) -> "Samples":
        """From integers, and strings of bits for the values that are partly unknown."""
        size = -(-width // 8)
        if str not in set(map(type, values)):
            return cls(width, _bytes(values, size), np.zeros((len(values), size), np.uint8))
        pairs = [split_unknown(value) if isinstance(value, str) else (value, 0) for value in values]
        return cls(width, *(_bytes(column, size) for column in zip(*pairs, strict=True)))

    @classmethod
    def joined(cls, parts: Sequence["Samples"]) -> "Samples":
        value, unknown = [part.value for part in parts], [part.unknown for part in parts]
        return cls(parts[0].width, np.concatenate(value), np.concatenate(unknown))

    @classmethod
    def side_by_side(cls, parts: Sequence["Samples"]) -> "Samples":
        """The bus that these signals make together, with the first in its lowest bits."""

        def packed(rows: Sequence[Array]) -> Array:
            bits = [
                np.unpackbits(row, axis=1, count=part.width, bitorder="little")
                for row, part in zip(rows, parts, strict=True)
            ]
            return np.packbits(np.hstack(bits), axis=1, bitorder="little")

        if len(parts) == 1:
            return parts[0]
        value, unknown = [part.value for part in parts], [part.unknown for part in parts]
        return cls(sum(part.width for part in parts), packed(value), packed(unknown))

    def __len__(self) -> int:
        return len(self.value)

    def __getitem__(self, chosen: Array | slice) -> "Samples":
        return Samples(self.width, self.value[chosen], self.unknown[chosen])

    def bits(self, low: int, width: int) -> "Samples":
        return Samples(width, _shifted(self.value, low, width), _shifted(self.unknown, low, width))

    def differs(self, other: "Samples") -> Array:
        apart = (self.value != other.value) | (self.unknown != other.unknown)
        return np.asarray(apart.any(axis=1))

    def equals(self, other: "Samples") -> bool:
        alike = (self.width, len(self)) == (other.width, len(other))
        return alike and not self.differs(other).any()

    @property
    def is_unknown(self) -> Array:
        return np.asarray(self.unknown.any(axis=1))

    @property
    def is_high(self) -> Array:
        return np.asarray(self.value.any(axis=1))

    @property
    def is_low(self) -> Array:
        return ~self.is_high & ~self.is_unknown

    def words(self) -> Array:
        """The values of a signal of up to 64 bits."""
        padded = np.zeros((len(self), 8), np.uint8)
        padded[:, : self.value.shape[1]] = self.value
        return padded.view("<u8")[:, 0]
