"""Codes written in base 16 or 2, and the words that leave their base in doubt."""

import itertools
import re
from collections.abc import Iterable

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import Array, Fixed

from .contents import Contents, Encoding, require_within_limit
from .elements import Locate, within_range

RADIXES = {"hex": 16, "bin": 2, "dec": 10}
_DIGITS = {16: "0-9a-f", 2: "01"}
_NAMES = {16: "hexadecimal", 2: "binary"}
_PREFIXES = {16: "0x", 2: "0b"}
_USUAL_HEX_DIGITS = (8, 16)
"""The lengths of C's and Verilog's integers, which may hold an element of any width."""


def is_word(text: str, radix: int) -> bool:
    pattern = f"({_PREFIXES[radix]})?[{_DIGITS[radix]}xz_]+"
    return bool(re.fullmatch(pattern, text, re.IGNORECASE))


def _widths(encoding: Encoding) -> set[int]:
    """The bits that a word of one element is likely to have."""
    return {encoding.fmt.bits, 8 * encoding.stream.lane_bytes}


def _hex_digits(encoding: Encoding) -> set[int]:
    return {-(-bits // 4) for bits in _widths(encoding)}


def require_decimal(words: Array, encoding: Encoding, locate: Locate) -> None:
    """Refuse words that a program may as well have printed in base 16 or 2."""
    fmt, flat = encoding.fmt, words.reshape(-1)
    if encoding.radix or not flat.size or not np.strings.isalnum(flat).all():
        return
    lengths = np.strings.str_len(flat)
    longest, digits = int(lengths.max()), _hex_digits(encoding)
    exponent = np.strings.find(np.strings.lower(flat), "e") >= 0
    padded = np.strings.startswith(flat, "0") & (lengths > 1)
    doubtful = exponent & (padded | encoding.codes) & (longest <= max(*digits, 8))
    integers = encoding.codes or (isinstance(fmt, Fixed) and fmt.is_whole)
    same_in_any_base = (np.strings.str_len(np.strings.lstrip(flat, "0")) < 2).all()
    if integers and not same_in_any_base and lengths.min() == longest:
        doubtful |= padded & (longest in {*digits, *_widths(encoding), *_USUAL_HEX_DIGITS})
    if doubtful.any():
        codes = "" if encoding.codes or encoding.capture else " with --codes"
        raise InputError(
            f"{locate(int(np.argmax(doubtful)))} may be hexadecimal, binary or decimal; "
            f"give --radix hex, bin or dec{codes}"
        )


def require_hexadecimal(blocks: Iterable[str], encoding: Encoding, locate: Locate) -> None:
    """Refuse words of only 0 and 1 that are too long to be an element in base 16."""
    longest, differs = 0, False
    for block in blocks:
        if re.search(r"[^01xz\s]", block):
            return
        longest = max([longest, *map(len, block.split())])
        differs = differs or bool(re.search("1[01]", block))
    usual = longest in _USUAL_HEX_DIGITS and longest not in _widths(encoding)
    if differs and longest > max(_hex_digits(encoding)) and not usual:
        raise InputError(f"{locate(0)} may be binary or hexadecimal; give --radix bin or hex")


class Words:
    """Collects the bit patterns of a file's words, in the order that they are written."""

    def __init__(self, encoding: Encoding, locate: Locate) -> None:
        self._meaning, self._locate, self._radix = encoding, locate, encoding.radix or 16
        self._digit_bits = self._radix.bit_length() - 1
        self._not_digit = re.compile(f"[^{_DIGITS[self._radix]}]")
        self._four_state = re.compile(f"[{_DIGITS[self._radix]}xz?]+")
        self.count = 0
        self._patterns = [np.empty(0, np.uint64)]
        self._unknown: list[int] = []
        self._outside: list[int] = []

    def add(self, words: list[str]) -> None:
        """The words are in lower case, and have no underscores."""
        if "" in words or self._not_digit.search("".join(words)):
            words = self._without_prefixes(words)
            words = [self._digits(word, index) for index, word in enumerate(words, self.count)]
        values = list(map(int, words, itertools.repeat(self._radix)))
        if max(values, default=0) >> self._meaning.fmt.bits:
            values = [self._fit(word, index) for index, word in enumerate(words, self.count)]
        self._patterns.append(np.array(values, np.uint64))
        self.count += len(values)
        require_within_limit(self.count)

    def contents(self, order: Array | slice = slice(None)) -> Contents:
        """`order` says which word each element is."""
        fmt = self._meaning.fmt
        unknown, outside = np.zeros((2, self.count), bool)
        unknown[self._unknown], outside[self._outside] = True, True

        def locate(index: int) -> str:
            return self._locate(int(np.arange(self.count)[order][index]))

        cause = f"does not fit in {fmt.bits} bits; a word is one element"
        elements = fmt.from_bits(np.concatenate(self._patterns)[order])
        found = within_range(elements, outside[order], self._meaning, locate, cause)
        found.unknown = unknown[order]
        return found

    def _without_prefixes(self, words: list[str]) -> list[str]:
        """To Verilog the x of "0x" is an unknown digit, so only a C program's habit passes."""
        full = -(-(self._meaning.container or self._meaning.fmt.bits) // self._digit_bits)
        simulated = self._meaning.capture and all(len(word) == full for word in words)
        prefix = _PREFIXES[self._radix]
        if simulated or not all(word.startswith(prefix) and word[2:] for word in words):
            return words
        return [word[2:] for word in words]

    def _digits(self, word: str, index: int) -> str:
        if word and not self._not_digit.search(word):
            return word
        if not self._four_state.fullmatch(word):
            hint = "; Intel HEX is not read" if word.startswith(":") else ""
            raise InputError(f"{self._locate(index)} is not a {_NAMES[self._radix]} word{hint}")
        if not self._meaning.capture:
            raise InputError(f"{self._locate(index)} holds X or Z, which no input can")
        self._unknown.append(index)
        return "0"

    def _fit(self, word: str, index: int) -> int:
        """A longer word is taken only as an element whose sign fills it, or fills the container."""
        fmt, value = self._meaning.fmt, int(word, self._radix)
        if not value >> fmt.bits:
            return value
        length, high = value.bit_length(), value >> (fmt.bits - 1)
        lengths = (self._digit_bits * len(word), self._meaning.container)
        filled = length in lengths and not high & (high + 1)
        if not (isinstance(fmt, Fixed) and fmt.signed and filled):
            self._outside.append(index)
        return value & ((1 << fmt.bits) - 1)


def read_cells(cells: Array, encoding: Encoding, locate: Locate) -> Contents:
    words = Words(encoding, locate)
    words.add([cell.lower().replace("_", "") for cell in cells.reshape(-1).tolist()])
    found = words.contents()
    found.elements = found.elements.reshape(cells.shape)
    return found
