"""From an ONNX model to its cores, and the model run with those cores in it."""

import os
from collections.abc import Mapping
from pathlib import Path

from numpy.typing import ArrayLike

from sspu_golden.formats import Array
from sspu_verif import tools

__all__ = ["emulate"]


def require_extra() -> None:
    for package in ("onnx", "onnxruntime"):
        tools.version(package)


def emulate(directory: str | os.PathLike[str], feeds: Mapping[str, ArrayLike]) -> list[Array]:
    """The outputs of the model that `sspu import` wrote into `directory`, for these inputs.

    Each node that got a core is computed by that core's bit-exact model.
    """
    require_extra()
    from .emulation import Emulation

    return Emulation(Path(directory)).run(feeds)
