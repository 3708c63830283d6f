"""Numbers as people write them, read with no loss."""

import decimal
import math
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import Array

from . import radix
from .contents import Contents, Encoding, quoted
from .elements import to_elements

TEXT = np.dtypes.StringDType()
CHOOSE_MARK = "give --decimal comma or --decimal point"
UNKNOWN = re.compile(r"[xz]+", re.IGNORECASE)
_FULL_WIDTH = {code: chr(code - 0xFEE0) for code in range(0xFF0B, 0xFF1A)}
_SPELLINGS = _FULL_WIDTH | str.maketrans({"−": "-", "–": "-", "∞": "inf", "\ufeff": ""})
_THOUSANDS_OR_DECIMAL = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"([-+]?[1-9]\d{0,2}([., '])\d{3}(?:\2\d{3})*)([.,]\d*)?")


def is_number(cell: str) -> bool:
    try:
        float(cell.translate(_SPELLINGS).replace(",", "."))
    except ValueError:
        return False
    return True


@dataclass(frozen=True)
class Cells:
    """Words of a text file, each of which should be a number."""

    words: Array
    place: Callable[[int], str]
    """Names the line and column of a flat index."""

    def locate(self, index: int) -> str:
        return f"{self.place(index)}: {quoted(self.words.flat[index])}"

    def _decimal_mark(self, likely: str | None) -> str:
        with_comma = np.flatnonzero(np.strings.find(self.words, ",") >= 0)
        for word in map(self.words.item, with_comma):
            if not _THOUSANDS_OR_DECIMAL.fullmatch(word):
                return "," if word.count(",") == 1 and word.find(",") > word.rfind(".") else "."
        if with_comma.size and likely is None:
            raise self._ambiguous(with_comma[0])
        return likely if with_comma.size and likely else "."

    def _ambiguous(self, index: int) -> InputError:
        return InputError(f"{self.locate(index)} may have decimals or thousands; {CHOOSE_MARK}")

    def _cleaned(self, index: int, mark: str, encoding: Encoding) -> str:
        """One word as Python would write it, or the reason why it is no number."""
        word = " ".join(self.words.item(index).translate(_SPELLINGS).split())
        other = "," if mark == "." else "."
        grouped = _GROUPED.fullmatch(word)
        if grouped and grouped[2] != mark and (grouped[3] or mark)[0] == mark:
            if encoding.decimal is None and _THOUSANDS_OR_DECIMAL.fullmatch(word):
                raise self._ambiguous(index)
            return word.replace(grouped[2], "").replace(mark, ".")
        if not word:
            raise InputError(f"{self.place(index)}: a value is missing")
        if not is_number(word):
            hint = "; for hexadecimal codes, give --radix hex" if radix.is_word(word, 16) else ""
            raise InputError(f"{self.locate(index)} is not a number{hint}")
        if other in word:
            raise InputError(
                f"{self.locate(index)} has {other!r}, but the decimal mark is {mark!r}"
            )
        return word.replace(mark, ".")

    def read(self, encoding: Encoding, likely_mark: str | None = None) -> Contents:
        """`likely_mark` settles a file in which every comma is followed by just three digits."""
        if encoding.radix in (2, 16):
            return radix.read_cells(self.words, encoding, self.locate)
        mark = encoding.decimal or self._decimal_mark(likely_mark)
        flat = self.words.reshape(-1)
        cleaned = flat if mark == "." else np.strings.replace(flat, ",", ".")
        unusual = np.strings.find(flat, "," if mark == "." else ".") >= 0
        unknown = np.zeros(flat.size, bool)
        try:
            doubles = None if unusual.any() else _to_doubles(cleaned)
        except ValueError:
            doubles = None
        if doubles is None:
            cleaned = cleaned.copy()
            for index in np.flatnonzero(unusual | _not_floats(cleaned)).tolist():
                unknown[index] = encoding.capture and bool(UNKNOWN.fullmatch(flat[index]))
                cleaned[index] = "0" if unknown[index] else self._cleaned(index, mark, encoding)
            doubles = _to_doubles(cleaned)
        numbers = doubles.reshape(self.words.shape)
        found = to_elements(
            numbers,
            encoding,
            self.locate,
            lambda index: _exactly(cleaned[index]),
            lambda index: _last_digit(cleaned[index]),
        )
        found.unknown = unknown.reshape(numbers.shape)
        return found


def _to_doubles(words: Array) -> Array:
    with np.errstate(over="ignore", under="ignore"):
        return words.astype(np.float64)


def _not_floats(words: Array) -> Array:
    def fails(word: str) -> bool:
        try:
            float(word)
        except ValueError:
            return True
        return False

    return np.fromiter(map(fails, words), bool, words.size)


def _exactly(word: str) -> decimal.Decimal | float:
    try:
        return decimal.Decimal(word)
    except decimal.InvalidOperation:  # The exponent has more digits than even Decimal takes.
        return math.copysign(sys.float_info.max, float(word))


def _last_digit(word: str) -> float:
    number = _exactly(word)
    return float(f"1e{number.as_tuple().exponent}") if isinstance(number, decimal.Decimal) else 0
