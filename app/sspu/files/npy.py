"""numpy's .npy files. The header is checked before any data is loaded, and nothing is unpickled."""

import io
import math
import tokenize
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy_format

from sspu_golden.errors import InputError
from sspu_golden.formats import BF16, Array
from sspu_golden.formats.quantize import is_real

from .contents import Contents, Encoding, batches, require_within_limit
from .elements import to_elements, to_numbers

MAGIC = npy_format.MAGIC_PREFIX


def _header(file: BinaryIO) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    start = file.read(len(MAGIC))
    if start != MAGIC:
        cause = "is an .npz archive; save one array with numpy.save"
        raise InputError(cause if start.startswith(b"PK") else "is not a .npy file")
    try:
        if file.read(2)[:1] == b"\1":
            return npy_format.read_array_header_1_0(file)
        return npy_format.read_array_header_2_0(file)
    except (ValueError, SyntaxError, TypeError, tokenize.TokenError) as error:
        raise InputError("has a damaged .npy header") from error


def _element_type(stored: np.dtype[Any], encoding: Encoding) -> np.dtype[Any]:
    if stored.hasobject:
        raise InputError("holds pickled Python objects, which are never loaded; save numbers")
    # numpy saves ml_dtypes' bfloat16 as two bytes of no type.
    dtype = BF16.dtype if stored == np.dtype("V2") and encoding.fmt is BF16 else stored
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
        data = file.read(count * dtype.itemsize)
        if len(data) < count * dtype.itemsize:
            raise InputError(f"is cut short: {len(data) // dtype.itemsize} of {count} elements")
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
