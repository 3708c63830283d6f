""".bin files: the bytes of a buffer, as a DMA engine would carry them."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import Array
from sspu_golden.spec.wire import Stream, pack, unpack

from . import npy
from .contents import Contents, Encoding, batches, require_within_limit
from .elements import within_range

_SAVE = "not packed codes; save one array with numpy.save"
_OTHER_FORMATS = {
    re.escape(npy.MAGIC): "is a numpy array, not packed codes; rename it to .npy",
    rb"PK\x03\x04|PK\x05\x06\0{18}": f"is a zip archive, such as PyTorch saves, {_SAVE}",
    rb"\x80\x02\x8a\x0a\x6c\xfc|\x80[\x04\x05]\x95.{4}\0{4}.*\.\Z": f"is a pickle, {_SAVE}",
    rb"\x80[\x02\x03]c(numpy|torch|collections)": f"is a pickle, {_SAVE}",
    rb'.{4}\0{4}\{"[ -~]{8}': f"is a safetensors file, {_SAVE}",
    rb"GGUF.\0\0\0": f"is a GGUF model, {_SAVE}",
    rb".{4}TFL3": f"is a TFLite model, {_SAVE}",
    rb"\x89HDF\r\n": f"is an HDF5 file, {_SAVE}",
    rb"MATLAB \d\.\d MAT": f"is a MATLAB file, {_SAVE}",
    rb"RIFF.{4}WAVE": f"is a WAV file, {_SAVE}",
    rb"\x89PNG\r\n": f"is a picture, {_SAVE}",
    rb"\x7fELF[\x01\x02]": f"is a program, {_SAVE}",
    rb"\x1f\x8b\x08[\0\x08].{4}[\0\x02\x04]|\xfd7zXZ\0|BZh\d1AY|\x28\xb5\x2f\xfd": (
        "is compressed; unpack it first"
    ),
    rb"(?=.{8})(?:[-+.,\da-fA-F \t]++\r?\n){2,}+[-+.,\da-fA-F \t]*+\s*+\Z": (
        "is text, not packed codes; rename it to .txt, or to .mem and give --radix"
    ),
}
"""Other things are called .bin too, and any bytes would pass for codes."""


def read(path: Path, encoding: Encoding) -> Contents:
    size = encoding.stream.lane_bytes
    require_within_limit(path.stat().st_size // size)
    data = path.read_bytes()
    for signature, cause in _OTHER_FORMATS.items():
        if re.match(signature, data, re.DOTALL):
            raise InputError(cause)
    spare = len(data) % size
    if spare and not encoding.capture:
        raise InputError(f"has {len(data)} bytes, which is no whole number of {size}-byte elements")
    fmt, stored = encoding.fmt, np.frombuffer(data, np.uint8, len(data) - spare)
    elements = unpack(fmt, stored, size)
    if not encoding.capture:
        return Contents(elements)
    fillings = pack(fmt, elements, size), Stream((fmt,), container=8 * size).encode(elements)
    not_zero, not_sign = ((stored != filled).reshape(-1, size).any(axis=1) for filled in fillings)

    def locate(index: int) -> str:
        return f"element {index}: {data[index * size : (index + 1) * size].hex(' ')}"

    cause = f"does not fit in {fmt.bits} bits"
    found = within_range(elements, not_zero & not_sign, encoding, locate, cause)
    if spare:
        found.faults = [f"the capture is short: its last element has {spare} of {size} bytes"]
    return found


def render(elements: Array, encoding: Encoding) -> Iterator[bytes]:
    return (encoding.stream.encode(batch).tobytes() for batch in batches(elements, encoding.fmt))
