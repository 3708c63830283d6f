"""numpy's .npy files. The header is checked before any data is loaded, and nothing is unpickled."""

import io
import math
import os
import tokenize
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy_format

from sspu_golden.errors import InputError
from sspu_golden.formats import BF16, FP8_E4M3, FP8_E5M2, Array
from sspu_golden.formats.quantize import is_real

from .contents import Contents, Encoding, batches, require_within_limit
from .elements import to_elements, to_numbers

MAGIC = npy_format.MAGIC_PREFIX
_LONGEST_HEADER = 1 << 16
_UNTYPED = {BF16: np.dtype("V2"), FP8_E4M3: np.dtype("V1")}
"""numpy saves these types of ml_dtypes as bytes of no type."""
_E5M2_HEADER = b"{'descr': '<f1'"
"""numpy saves float8_e5m2 under a name that it cannot read back."""


Header = tuple[tuple[int, ...], bool, np.dtype[Any]]
"""The shape, whether the order is Fortran's, and the type."""


def _bytes_left(file: BinaryIO) -> int:
    return os.fstat(file.fileno()).st_size - file.tell()


def _parsed(length: bytes, text: bytes) -> Header:
    """Version 1 gives its header's length in two bytes, and later ones in four."""
    if len(length) > 2:
        return npy_format.read_array_header_2_0(io.BytesIO(length + text))
    readable = text.replace(_E5M2_HEADER, _E5M2_HEADER.replace(b"<f1", b"|u1"))
    shape, fortran_order, dtype = npy_format.read_array_header_1_0(io.BytesIO(length + readable))
    return shape, fortran_order, dtype if readable == text else FP8_E5M2.dtype


def _header(file: BinaryIO) -> Header:
    start = file.read(len(MAGIC))
    if start != MAGIC:
        cause = "is an .npz archive; save one array with numpy.save"
        raise InputError(cause if start.startswith(b"PK") else "is not a .npy file")
    length = file.read(2 if file.read(2)[:1] == b"\1" else 4)
    if (claimed := int.from_bytes(length, "little")) > min(_bytes_left(file), _LONGEST_HEADER):
        raise InputError(f"has a damaged .npy header, which claims to be {claimed:,} bytes long")
    try:
        return _parsed(length, file.read(claimed))
    except (ValueError, SyntaxError, TypeError, tokenize.TokenError) as error:
        raise InputError("has a damaged .npy header") from error


def _element_type(stored: np.dtype[Any], encoding: Encoding) -> np.dtype[Any]:
    if stored.hasobject:
        raise InputError("holds pickled Python objects, which are never loaded; save numbers")
    is_untyped = (encoding.fmt, stored) in _UNTYPED.items()
    dtype = encoding.fmt.dtype if is_untyped else stored
    if not is_real(dtype):
        raise InputError(f"holds {stored}, not real numbers; save it as float32 or an integer type")
    if encoding.codes and dtype.kind not in "iu":
        raise InputError(f"holds {dtype.name}, not integer codes; leave out --codes")
    return dtype


def read(path: Path, encoding: Encoding) -> Contents:
    with path.open("rb") as file:
        shape, fortran_order, stored = _header(file)
        if min(shape, default=0) < 0:
            raise InputError("has a damaged .npy header")
        dtype, count = _element_type(stored, encoding), math.prod(shape)
        require_within_limit(max(count, max(shape, default=0)))
        if (there := _bytes_left(file) // dtype.itemsize) < count:
            raise InputError(f"is cut short: {there} of {count} elements")
        data = file.read(count * dtype.itemsize)
        if file.read(1):
            raise InputError("has more data after its array; save one array to a file")
    numbers = np.frombuffer(data, dtype).reshape(shape or 1, order="F" if fortran_order else "C")
    numbers = np.ascontiguousarray(numbers, dtype if dtype.isnative else dtype.newbyteorder())

    def locate(index: int) -> str:
        place = [int(i) for i in np.unravel_index(index, numbers.shape)]
        return f"element {place}: {numbers.flat[index]}"

    return to_elements(numbers, encoding, locate)


def render(elements: Array, encoding: Encoding) -> Iterator[bytes]:
    stored = to_numbers(np.empty(0, encoding.fmt.dtype), encoding).dtype
    header = io.BytesIO()
    fields = {"descr": stored.str, "fortran_order": False, "shape": elements.shape}
    npy_format.write_array_header_1_0(header, fields)
    yield header.getvalue()
    for batch in batches(elements, encoding.fmt):
        yield to_numbers(batch, encoding).tobytes()
