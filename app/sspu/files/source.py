"""A text file as blocks of whole lines, so that no reader needs it all in memory."""

import gzip
import io
import json
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from sspu_golden.errors import InputError

from . import contents

BLOCK = 1 << 20
MAX_LINES = MAX_LINE_BYTES = 1 << 28
_MAX_PIPED_BYTES = 8 * contents.MAX_ELEMENTS + BLOCK
_BINARY = [chr(code) for code in range(9)]


def _is_compressed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _open(path: Path) -> gzip.GzipFile | io.BufferedReader:
    return gzip.open(path) if _is_compressed(path) else path.open("rb")


def blocks(path: Path) -> Iterator[str]:
    """UTF-8, -16 or -32, with any line ends. Other bytes can only be in headings and comments."""
    with _open(path) as raw:
        encoding = json.detect_encoding(raw.peek(4)[:4])
        text = io.TextIOWrapper(raw, encoding, errors="replace")
        line = 1
        while block := text.read(BLOCK):
            if binary := [at for at in map(block.find, _BINARY) if at >= 0]:
                line += block.count("\n", 0, min(binary))
                raise InputError(f"line {line}: binary data; text, .npy, .bin and .hex are read")
            block += text.readline()
            line += block.count("\n")
            yield block


def _within_limits(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The bytes of a text, until it has too many lines or one that is too long."""
    lines = unended = 0
    for chunk in chunks:
        last_end = max(chunk.rfind(b"\n"), chunk.rfind(b"\r"))
        unended = unended + len(chunk) if last_end < 0 else len(chunk) - last_end - 1
        if unended > MAX_LINE_BYTES:
            raise InputError(
                f"line {lines + 1} is longer than the limit of {MAX_LINE_BYTES:,} bytes; split it"
            )
        line_end = ord("\n" if b"\n" in chunk else "\r")
        lines += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == line_end))
        if lines > MAX_LINES:
            raise InputError(f"has more than the limit of {MAX_LINES:,} lines; split it")
        yield chunk


def require_few_lines(path: Path) -> None:
    """Measure a text that may be large enough to pass a limit, keeping none of it."""
    if _is_compressed(path) or path.stat().st_size > min(MAX_LINES, MAX_LINE_BYTES):
        with _open(path) as raw:
            for _ in _within_limits(iter(partial(raw.read, BLOCK), b"")):
                pass


@contextmanager
def rereadable(path: Path, *, is_text: bool) -> Iterator[Path]:
    """The file itself, or a copy of what a pipe gives: readers look at a file more than once."""
    if not path.is_fifo():
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, path.name)
        with path.open("rb") as pipe, copy.open("wb") as file:
            chunks = iter(partial(pipe.read, BLOCK), b"")
            for chunk in _within_limits(chunks) if is_text else chunks:
                file.write(chunk)
                if not is_text and file.tell() > _MAX_PIPED_BYTES:
                    raise InputError(f"gives more than the limit of {_MAX_PIPED_BYTES:,} bytes")
        yield copy


def numbered_lines(blocks: Iterable[str]) -> Iterator[tuple[int, str]]:
    lines = (line for block in blocks for line in block.removesuffix("\n").split("\n"))
    return enumerate(lines, 1)


def require_few_words(
    path: Path, blocks: Iterable[str], separators: str = "", less: int = 0
) -> None:
    """Count the words of a file that is large enough to pass the limit, keeping none of them."""
    if not _is_compressed(path) and path.stat().st_size <= 2 * contents.MAX_ELEMENTS:
        return
    count = -less
    for block in blocks:
        characters = np.frombuffer(f" {block}".encode(), np.uint8)
        inside = characters > ord(" ")
        for separator in separators:
            inside &= characters != ord(separator)
        count += int(np.count_nonzero(inside[1:] > inside[:-1]))
        contents.require_within_limit(count)
