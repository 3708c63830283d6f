"""Matrix Market files. scipy's reader rounds twice and passes over damage, so this is our own."""

import itertools
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import Array

from . import source
from .contents import Contents, Encoding, Entries, quoted, require_within_limit
from .dialect import Dialect, is_blank, without_comments
from .numerals import TEXT, Cells
from .table import read_rows

_BANNER = (
    ("%%matrixmarket",),
    ("matrix",),
    ("coordinate", "array"),
    ("real", "double", "integer", "unsigned-integer", "pattern"),
    ("general", "symmetric", "skew-symmetric"),
)


def _banner(line: str) -> list[str]:
    words = line.lower().split()
    if len(words) != len(_BANNER) or words[0] not in _BANNER[0]:
        raise InputError(f"line 1: {quoted(line)} is no Matrix Market banner")
    for word, known in zip(words, _BANNER, strict=True):
        if word not in known:
            raise InputError(f"line 1: {quoted(word)} is not read, only {', '.join(known)}")
    return words[2:]


def _indices(words: Array, numbers: Array, size: int, name: str) -> Array:
    cleaned = np.strings.isdecimal(words) & (np.strings.str_len(words) < 19)
    indices = np.where(cleaned, words, "0").astype(np.int64) - 1
    if (wrong := (indices < 0) | (indices >= size)).any():
        at = np.argmax(wrong)
        raise InputError(f"line {numbers[at]}: {quoted(words[at])} is no {name} from 1 to {size}")
    return indices


def _require_distinct(rows: Array, columns: Array, numbers: Array, width: int) -> None:
    keys = rows * width + columns
    order = np.argsort(keys, kind="stable")
    if (again := np.flatnonzero(np.diff(keys[order]) == 0)).size:
        first, second = order[again[0]], order[again[0] + 1]
        lines = sorted([numbers[first], numbers[second]])
        entry = f"({rows[first] + 1}, {columns[first] + 1})"
        raise InputError(f"line {lines[1]}: entry {entry} was already given on line {lines[0]}")


def _negated(words: Array) -> Array:
    unsigned = np.strings.lstrip(words, "+-")
    return np.where(np.strings.startswith(words, "-"), unsigned, np.strings.add("-", unsigned))


def _with_e_exponents(words: Array) -> Array:
    """Fortran writes a double's exponent with D."""
    cleaned = words.copy()
    for index in np.flatnonzero(np.strings.find(np.strings.lower(words), "d") >= 0).tolist():
        cleaned[index] = re.sub(r"(?<=[\d.])[dD](?=[-+]?\d+$)", "e", words[index])
    return cleaned


def has_banner(line: str) -> bool:
    return bool(re.match(r"%+ *matrixmarket +\w+ +(coordinate|array)|%%matrixmarket", line.lower()))


def read(path: Path, encoding: Encoding) -> Contents:
    if encoding.capture:
        raise InputError("a Matrix Market file cannot be a capture")
    blocks = source.blocks(path)
    first = next(blocks, "")
    layout, field, symmetry = _banner(first.lstrip().partition("\n")[0])
    sparse = layout == "coordinate"
    if encoding.codes and not field.endswith("integer"):
        raise InputError(f"holds {field} values, not integer codes; leave out --codes")
    lines = source.numbered_lines(map(without_comments, itertools.chain([first], blocks)))
    number, line = next((line for line in lines if not is_blank(line[1])), (1, ""))
    sizes = [int(word) if word.isdecimal() and len(word) < 99 else -1 for word in line.split()]
    if len(sizes) != 2 + sparse or min(sizes) < 0:
        wanted = "rows, columns and entries" if sparse else "rows and columns"
        raise InputError(f"line {number}: {quoted(line)} does not give the {wanted}")
    height, width = sizes[:2]
    require_within_limit(max(sizes if sparse else [*sizes, height * width]), f"line {number} gives")
    if symmetry != "general" and height != width:
        raise InputError(f"line {number}: a {symmetry} matrix must be square")

    skew = symmetry == "skew-symmetric"
    triangle = height * (height + (-1 if skew else 1)) // 2
    count = sizes[2] if sparse else height * width if symmetry == "general" else triangle
    entries = (line for line in lines if line[1][-1:].isdigit() or not is_blank(line[1]))
    words, numbers = read_rows(itertools.islice(entries, count), Dialect(None))
    for extra, _ in entries:
        raise InputError(
            f"line {extra}: one entry more than the {count} that line {number} calls for"
        )
    if len(words) != count:
        raise InputError(f"has {len(words)} entries where line {number} calls for {count}")
    needed = 2 * sparse + (field != "pattern")
    if count and words.shape[1] != needed:
        raise InputError(f"line {numbers[0]}: an entry has {needed} values, not {words.shape[1]}")
    words = words.reshape(count, needed)

    if sparse:
        rows = _indices(words[:, 0], numbers, height, "row")
        columns = _indices(words[:, 1], numbers, width, "column")
    elif symmetry == "general":
        columns, rows = np.divmod(np.arange(count), max(height, 1))
    else:
        columns, rows = np.triu_indices(height, int(skew))
    values = np.full(count, "1", TEXT) if field == "pattern" else words[:, -1]
    values = _with_e_exponents(values)
    if symmetry != "general":
        off = rows != columns
        rows, columns = np.append(rows, columns[off]), np.append(columns, rows[off])
        values = np.append(values, _negated(values[off]) if skew else values[off])
        numbers = np.append(numbers, numbers[off])
    _require_distinct(rows, columns, numbers, width)

    cells = Cells(values, lambda index: f"line {numbers[index]}")
    if field == "unsigned-integer" and (negative := np.strings.startswith(values, "-")).any():
        raise InputError(f"{cells.locate(int(np.argmax(negative)))} is no unsigned integer")
    found = cells.read(replace(encoding, radix=10))
    found.elements = Entries((height, width), rows, columns, found.elements)
    return found
