"""A model's samples: reading them, cutting them into batches, and holding some back."""

import math
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numpy.typing import ArrayLike
from onnx import helper

from sspu_golden.errors import InputError
from sspu_golden.formats import Array, as_array
from sspu_golden.formats.quantize import is_real

from .graph import Graph

Feeds = dict[str, Array]
"""An array for each input of a model."""

_HELD_BACK = 4  # One sample in so many.
_MOST_BATCHES = 32  # Of an open size, from one file. Smaller batches need less memory.


def _declared_shape(graph: Graph, name: str) -> list[int | str] | None:
    declared = graph.inputs[name].type.tensor_type
    if not declared.HasField("shape"):
        return None
    return [d.dim_value if d.dim_value > 0 else d.dim_param or "?" for d in declared.shape.dim]


def _fits(shape: tuple[int, ...], due: Sequence[int | str], several_batches: bool) -> bool:
    if len(shape) != len(due):
        return False
    if several_batches and due and isinstance(due[0], int) and shape[0] > due[0]:
        shape, due = shape[1:], due[1:]
    return all(isinstance(d, str) or d == size for size, d in zip(shape, due, strict=True))


def checked_feeds(
    graph: Graph, feeds: Mapping[str, ArrayLike], *, several_batches: bool = False
) -> Feeds:
    """An array for each input of the model, in that input's type."""
    if feeds.keys() != graph.inputs.keys():
        raise InputError(f"the model's inputs are {list(graph.inputs)}, not {list(feeds)}")
    found = {}
    for name, value in graph.inputs.items():
        array, due = as_array(repr(name), feeds[name]), _declared_shape(graph, name)
        if not value.type.tensor_type.elem_type:
            raise InputError(f"the model's input {name!r} is no tensor")
        if due is not None and not _fits(array.shape, due, several_batches):
            raise InputError(f"input {name!r} has the shape {list(array.shape)}, not {due}")
        dtype = helper.tensor_dtype_to_np_dtype(value.type.tensor_type.elem_type)
        converts = array.dtype.kind == "U" if dtype.kind == "O" else is_real(array.dtype)
        with np.errstate(all="ignore"):
            found[name] = array.astype(dtype) if converts else array
        may_round = "float" in dtype.name
        if found[name].dtype != dtype or not (may_round or (found[name] == array).all()):
            raise InputError(f"input {name!r} holds {array.dtype} values that are not {dtype}")
    return found


def load_samples(graph: Graph, path: Path) -> Feeds:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            stored = dict(archive)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error
    except (BadZipFile, ValueError, EOFError, zlib.error) as error:
        raise InputError(f"{path} is no .npz file of arrays by input name: {error}") from error
    try:
        feeds = checked_feeds(graph, stored, several_batches=True)
        for name, array in feeds.items():
            if not array.size or (array != array).any():
                raise InputError(f"input {name!r} {'holds NaN' if array.size else 'is empty'}")
        _batch_axis(graph, feeds)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return feeds


@dataclass(frozen=True)
class _BatchAxis:
    """The inputs whose first axis counts samples, and the batch size if the model fixes it."""

    names: list[str]
    count: int
    size: int | None


def _batch_axis(graph: Graph, feeds: Feeds) -> _BatchAxis:
    first = {name: (_declared_shape(graph, name) or ["?"])[0] for name in feeds if feeds[name].ndim}
    fixed = {name: size for name, size in first.items() if isinstance(size, int)}
    longer = {name: size for name, size in fixed.items() if len(feeds[name]) > size}
    names = list(longer) or [name for name in first if name not in fixed] or list(fixed)
    if not names:
        return _BatchAxis([], 1, 1)
    count = len(feeds[names[0]])
    if len({(len(feeds[name]), size) for name, size in longer.items()}) > 1:
        raise InputError(f"the inputs {names} do not hold the same number of batches")
    is_open = [name for name in first if name not in fixed]
    names = [name for name in dict.fromkeys(names + is_open) if len(feeds[name]) == count]
    return _BatchAxis(names, count, fixed.get(names[0]))


@dataclass
class Samples:
    """Batches that choose the formats, and batches that are held back to measure the error."""

    choosing: list[Feeds] = field(default_factory=list)
    held_back: list[Feeds] = field(default_factory=list)
    count: int = 0
    held_count: int = 0

    @property
    def measuring(self) -> list[Feeds]:
        return self.held_back or self.choosing


def _batches(feeds: Feeds, axis: _BatchAxis, picked: Array) -> Iterator[Feeds]:
    size = axis.size or math.ceil(axis.count / _MOST_BATCHES)
    for start in range(0, picked.size, size):
        batch = picked[start : start + size]
        if axis.size:  # A last batch that is short repeats its own samples.
            batch = np.resize(batch, size)
        yield feeds | {name: feeds[name][batch] for name in axis.names}


def split(graph: Graph, files: Sequence[Feeds], *, whole_files: bool) -> Samples:
    """Holds back every fourth sample from the second on, or every fourth batch of a fixed size.

    With `whole_files`, an open first axis is not taken for a batch, and is never cut.
    """
    samples, units = Samples(), 0
    for feeds in files:
        axis = _batch_axis(graph, feeds)
        if whole_files and axis.size is None:
            axis = _BatchAxis(axis.names, axis.count, axis.count)
        unit = units + np.arange(axis.count) // (axis.size or 1)
        held, units = unit % _HELD_BACK == 1, int(unit[-1]) + 1
        samples.choosing += _batches(feeds, axis, np.flatnonzero(~held))
        samples.held_back += _batches(feeds, axis, np.flatnonzero(held))
        samples.count += axis.count
        samples.held_count += int(held.sum())
    return samples
