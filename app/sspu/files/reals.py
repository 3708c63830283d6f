"""Files of real values, such as a layer's weights, which belong to no number format."""

from pathlib import Path

from sspu_golden.errors import InputError
from sspu_golden.formats import Array, Float

from . import read
from .contents import Encoding, Entries

_DOUBLE = Float("float64", 11, 52)
_ONLY_CODES = (".bin", ".hex", ".mem")


def read_reals(path: Path) -> tuple[Array, list[str]]:
    """The file's values as doubles, and what the user should know of how it was read."""
    if path.suffix.lower() in _ONLY_CODES:
        raise InputError(f"{path}: holds codes with no format; give real values, as .npy or text")
    found = read(path, Encoding(_DOUBLE))
    values = found.elements
    return (values.dense() if isinstance(values, Entries) else values), found.notes
