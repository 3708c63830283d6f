""".bin files: the bytes of a buffer, as a DMA engine would carry them."""

from pathlib import Path

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import Array
from sspu_golden.wire import unpack

from . import npy
from .contents import Contents, Meaning, require_within_limit


def read(path: Path, meaning: Meaning) -> Contents:
    size = meaning.stream.lane_bytes
    require_within_limit(path.stat().st_size // size)
    data = path.read_bytes()
    if data.startswith(npy.MAGIC):
        raise InputError("is a numpy array, not packed codes; rename it to .npy")
    if len(data) % size:
        raise InputError(f"has {len(data)} bytes, which is no whole number of {size}-byte elements")
    return Contents(unpack(meaning.fmt, np.frombuffer(data, np.uint8), size))


def render(elements: Array, meaning: Meaning) -> bytes:
    return meaning.stream.encode(elements).tobytes()
