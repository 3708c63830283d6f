"""Data files, each read and written as its extension says."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from sspu_golden.errors import InputError
from sspu_golden.formats import Array, Float

from . import market, memh, npy, packed, source, table
from .contents import Contents, Encoding, Entries

_DOUBLE = Float("float64", 11, 52)
_ONLY_CODES = (".bin", ".hex", ".mem")


def read_reals(path: Path) -> tuple[Array, list[str]]:
    """Values of no number format, such as weights, as doubles; and notes on how they were read."""
    if path.suffix.lower() in _ONLY_CODES:
        raise InputError(f"{path}: holds codes with no format; give real values, as .npy or text")
    found = read(path, Encoding(_DOUBLE))
    values = found.elements
    return (values.dense() if isinstance(values, Entries) else values), found.notes


__all__: list[str] = []

Writer = Callable[[Array, Encoding], Iterable[bytes]]

ReadFile = Callable[[Path, Encoding], Contents]

ILA_MARK = r"(^|[,;\t]) *\"?Sample in Buffer\"? *([,;\t]|$)"
"""The name of a column in every export of Vivado's logic analyser."""
_START = 1 << 12
MEMORY_SUFFIXES = (".hex", ".mem")
_BINARY_READERS: dict[str, ReadFile] = {".npy": npy.read, ".npz": npy.read, ".bin": packed.read}
_NOT_READ = {
    ILA_MARK: "is an ILA export, which only --actual takes",
    r"^\s*memory_initialization_|^\s*coefdata\s*=": (
        "is a Xilinx COE file, which is not read; save its words as .mem, and give --radix"
    ),
    r"^\s*(data_radix\s*=|content\s+begin)": (
        "is a MIF file, which is not read; save its words as .mem, and give --radix"
    ),
}
_RENDERERS: dict[str, Writer] = {
    ".npy": npy.render,
    **{suffix: partial(table.render, separator=mark) for suffix, mark in table.SEPARATORS.items()},
    ".bin": packed.render,
    ".hex": memh.render,
    ".mem": memh.render,
}


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_binary(path: Path) -> bool:
    return path.suffix.lower() in _BINARY_READERS


def _reader(path: Path, encoding: Encoding) -> ReadFile:
    """Text that says what it is counts for more than its name."""
    if is_binary(path):
        return _BINARY_READERS[path.suffix.lower()]
    source.require_few_lines(path)
    start = next(source.blocks(path), "")[:_START]
    if suffix_of(path) == ".mtx" or market.has_banner(start.lstrip()):
        return market.read
    for signature, cause in _NOT_READ.items():
        if re.search(signature, start, re.IGNORECASE | re.MULTILINE):
            raise InputError(cause)
    return memh.read if suffix_of(path) in MEMORY_SUFFIXES and encoding.radix != 10 else table.read


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Whatever goes wrong in reading is an InputError that starts with the file's name."""
    try:
        yield
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def read(path: Path, encoding: Encoding) -> Contents:
    """Any other extension is text. Every error and note starts with the file's name."""
    if suffix_of(path) in MEMORY_SUFFIXES:
        encoding = replace(encoding, codes=True)
    with naming(path), source.rereadable(path, is_text=not is_binary(path)) as stored:
        reader = _reader(stored, encoding)
        if reader is table.read and encoding.radix in (2, 16):
            encoding = replace(encoding, codes=True)
        found = reader(stored, encoding)
    found.notes = [f"{path}: {note}" for note in found.notes]
    return found


def writer(path: Path) -> Writer:
    """What gives the bytes of this file. Ask before the work, since the name may be refused."""
    if path.suffix.lower() not in _RENDERERS:
        raise InputError(f"{path}: the name must end in one of {', '.join(_RENDERERS)}")
    return _RENDERERS[path.suffix.lower()]
