""".hex files, as Verilog's $readmemh reads them and $writememh writes them: an element a word."""

import itertools
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import Array

from . import radix, source
from .contents import Contents, Encoding, batches, quoted, require_within_limit

_COMMENT = re.compile(r"//[^\n]*|/\*.*?(\*/|\Z)", re.DOTALL)
_ADDRESS = re.compile(r"(?<!\S)(@\S*)")
_HEX = re.compile(r"[0-9a-f]+")


def _blocks(path: Path) -> Iterator[str]:
    """The text in lower case, with comments and underscores gone and every line in its place."""
    inside = False

    def blank(comment: re.Match[str]) -> str:
        nonlocal inside
        inside = comment[1] == ""
        return " " + "\n" * comment[0].count("\n")

    for block in source.blocks(path):
        block, inside = f"/* {block}" if inside else block, False
        yield (_COMMENT.sub(blank, block) if "/" in block else block).replace("_", "").lower()
    if inside:
        raise InputError("a /* comment is never closed")


def _find(path: Path, index: int, *, address: bool = False) -> str:
    """The line and text of a word, or of an address. Only messages need this second reading."""
    words = (
        f"line {number}: {quoted(word)}"
        for number, line in source.numbered_lines(_blocks(path))
        for word in line.split()
        if word.startswith("@") == address
    )
    return next(itertools.islice(words, index, None), f"word {index + 1}")


def _order(path: Path, addresses: list[tuple[int, int]], count: int) -> Array:
    """Which word each element is. `addresses` pairs each @ with the count of words before it."""
    marks = [(0, 0), *addresses]
    ends = [first for _, first in addresses] + [count]
    runs = [(at, mark - 1, range(marks[mark][1], ends[mark])) for mark, (at, _) in enumerate(marks)]
    order, filled = [], 0
    for address, mark, words in sorted(run for run in runs if run[2]):
        if address != filled:
            cause = f"leaves address {filled:x} with no word"
            cause = cause if address > filled else f"gives address {address:x} a second word"
            raise InputError(f"{_find(path, mark, address=True)} {cause}")
        order.append(np.arange(words.start, words.stop))
        filled += len(words)
    return np.concatenate(order)


def read(path: Path, encoding: Encoding) -> Contents:
    def without_addresses() -> Iterator[str]:
        return (_ADDRESS.sub("", block) for block in _blocks(path))

    source.require_few_words(path, without_addresses())
    if encoding.radix is None:
        radix.require_hexadecimal(without_addresses(), encoding, partial(_find, path))
    words = radix.Words(encoding, partial(_find, path))
    addresses: list[tuple[int, int]] = []
    for block in _blocks(path):
        for part in _ADDRESS.split(block) if "@" in block else [block]:
            if not part.startswith("@"):
                words.add(part.split())
            elif _HEX.fullmatch(part[1:]):
                addresses.append((int(part[1:], 16), words.count))
                require_within_limit(addresses[-1][0] + 1, f"{quoted(part)} addresses")
            else:
                where = _find(path, len(addresses), address=True)
                raise InputError(f"{where} is not a hexadecimal address")
    if addresses and words.count:
        return words.contents(_order(path, addresses, words.count))
    return words.contents()


def hex_lines(rows: Array, digits: int) -> bytes:
    """A line of `digits` hexadecimal digits for each row of little-endian bytes."""
    nibbles = np.stack([rows & 15, rows >> 4], axis=-1).reshape(len(rows), -1)
    lines = np.full((len(rows), digits + 1), ord("\n"), np.uint8)
    lines[:, :digits] = np.frombuffer(b"0123456789abcdef", np.uint8)[nibbles[:, digits - 1 :: -1]]
    return lines.tobytes()


def render(elements: Array, encoding: Encoding) -> Iterator[bytes]:
    digits = -(-(encoding.container or encoding.fmt.bits) // 4)
    for batch in batches(elements, encoding.fmt):
        yield hex_lines(encoding.stream.encode(batch).reshape(batch.size, -1), digits)
