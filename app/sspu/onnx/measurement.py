"""What the cores do to a model: how far its outputs move, and each core's part in that."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import ml_dtypes
import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import Array, Fixed
from sspu_golden.formats.quantize import MASK_LEVEL, round_to, to_reals

from ..cores import Core
from .execution import Execution, Values, core_output
from .graph import Graph
from .layers import Layer
from .observation import Observed
from .runtime import Value
from .samples import Feeds

_HARM_WORK = 5 * 10**8
"""Elements through the layers, over all runs, after which harm is measured on no more batches."""
_MASK_GAP = 16


def _numbers(value: Value) -> Iterator[Array]:
    """The numbers in an output, which may be a sequence or a map."""
    if isinstance(value, list):
        for item in value:
            yield from _numbers(item)
    elif isinstance(value, dict):
        yield from _numbers(np.array(list(value.values())))
    elif value is not None and value.dtype.kind not in "OU":
        yield value.astype(np.float64).ravel()


def _masks(values: Array) -> Array:
    """Which of an output's values are masks, far below all the others, which they would drown."""
    low = values <= MASK_LEVEL
    if low.any() and not low.all():
        return low & (values < -_MASK_GAP * np.abs(values[~low]).max())
    return np.zeros_like(low)


@dataclass
class Movement:
    """How far one output moved, over the `count` values that are finite in the model itself.

    A mask such as −1e9 does not count towards the output's size.
    """

    count: int = 0
    not_finite: int = 0
    largest: float = 0
    _change: float = 0
    _size: float = 0

    @property
    def relative_rms(self) -> float:
        """The RMS change over the output's own RMS. It is infinite where a number became none."""
        if not self._change:
            return 0
        is_bounded = 0 < self._size < math.inf
        return math.sqrt(self._change / self._size) if is_bounded else math.inf

    def add(self, before: Value, after: Value) -> None:
        old, new = (np.concatenate([[], *_numbers(value)]) for value in (before, after))
        if new.shape != old.shape:
            new = np.full_like(old, np.nan)
        finite = np.isfinite(old)
        if not finite.all():
            self.not_finite += int((~finite).sum())
            old, new = old[finite], new[finite]
        with np.errstate(over="ignore"):
            change = np.abs(new - old)
            change[np.isnan(change)] = np.inf
            if (masks := _masks(old)).any():  # Nor does its own rounding count as a change.
                change[masks & (change < np.abs(old) / _MASK_GAP)] = 0
                old = np.where(masks, 0, old)
            self._change += float(np.square(change).sum())
            self._size += float(np.square(old).sum())
        self.count += old.size
        self.largest = max(self.largest, float(change.max(initial=0)))


class Measurement:
    """Runs a model with cores for some of its layers. `cores` go by the layers' indices."""

    def __init__(
        self, graph: Graph, execution: Execution, layers: Sequence[Layer], cores: Mapping[int, Core]
    ) -> None:
        self._graph, self._execution, self._layers, self._cores = graph, execution, layers, cores

    def _on_cores(self, index: int, known: Values) -> Array:
        if index not in self._cores:
            return self._execution.exact(index, known)
        layer = self._layers[index]
        tensors = [known[name] for name in layer.region.inputs]
        output = core_output(self._cores[index], layer.rows, layer.channel_scales, tensors)
        return output.astype(self._graph.dtype(layer.region.output))

    def _compare(
        self, moved: list[Movement], before: list[Value], run: Callable[[], list[Value]]
    ) -> None:
        try:
            after = run()
        except InputError:  # The cores gave a later node what it cannot take, such as NaN.
            after = [None] * len(before)
        for movement, old, new in zip(moved, before, after, strict=True):
            movement.add(old, new)

    def _movements(self) -> list[Movement]:
        return [Movement() for _ in self._graph.outputs]

    def movement(
        self, batches: Sequence[Feeds], on_progress: Callable[[float], object]
    ) -> dict[str, Movement]:
        """Of each output that holds numbers, with all the cores in the model."""
        execution, moved = self._execution, self._movements()
        for done, feeds in enumerate(batches):
            on_progress(done / len(batches))
            before = execution.run(feeds, execution.exact)
            self._compare(moved, before, partial(execution.run, feeds, self._on_cores))
        named = zip(self._graph.outputs, moved, strict=True)
        return {name: found for name, found in named if found.count or found.not_finite}

    def _with_one_core(self, index: int, known: Values) -> list[Value]:
        output = {self._layers[index].region.output: self._on_cores(index, known)}
        return self._execution.run({**known, **output}, self._execution.exact, index + 1)

    def harm(
        self, batches: Sequence[Feeds], on_progress: Callable[[float], object]
    ) -> dict[int, float]:
        """For each core, the most that any output moves when it is the only core in the model.

        That takes a run for each core, so a large model gets only the first few batches.
        """
        execution, work = self._execution, 0
        moved = {index: self._movements() for index in self._cores}

        def branch(before: list[Value], done: int, index: int, known: Values) -> Array:
            nonlocal work
            on_progress((done + index / len(self._layers)) / len(batches))
            if index in moved:
                self._compare(moved[index], before, partial(self._with_one_core, index, known))
            output = execution.exact(index, known)
            work += output.size * len(moved)
            return output

        for done, feeds in enumerate(batches):
            execution.run(feeds, partial(branch, execution.run(feeds, execution.exact), done))
            if work > _HARM_WORK:
                break
        return {index: max(m.relative_rms for m in found) for index, found in moved.items()}


def clipped_shares(core: Core, observed: Observed) -> dict[str, float] | None:
    """For each operand and the result, the share of values that saturate and so cost over 1 LSB.

    An input beyond its format loses nothing where the function is flat, as a ReLU is below zero.
    """
    if not (drawn := observed.even_draw()):
        return None
    (*inputs, output), spec = drawn, core._spec.for_jobs()
    if isinstance(spec.result, Fixed):
        lsb = np.full(output.shape, float(spec.result.step))
    else:
        info = ml_dtypes.finfo(spec.result.dtype)
        lsb = np.maximum(np.abs(output), float(info.tiny)) * float(info.eps)
    held, saturated = [], []
    for fmt, values in zip(spec.ends.values(), drawn, strict=True):
        codes, flags = round_to(fmt, values)
        held.append(np.where(flags, to_reals(fmt, codes), values).astype(np.float64))
        saturated.append(flags)
    rows = np.any(saturated[:-1], axis=(0, 2))
    costly = np.zeros(len(output), bool)
    with np.errstate(all="ignore"):
        if rows.any():
            results = np.asarray(spec.true_values(*(values[rows] for values in held[:-1])))
            costly[rows] = (np.abs(results - output[rows]) > lsb[rows]).any(axis=1)
        lost = [flags & costly[:, None] for flags in saturated[: len(inputs)]]
        lost.append(np.abs(held[-1] - output) > lsb)
    return {name: float(flags.mean()) for name, flags in zip(spec.ends, lost, strict=True)}
