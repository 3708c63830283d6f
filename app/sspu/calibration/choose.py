"""Calibration: the core of a given kind whose formats best suit some data."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sspu_golden.errors import InputError
from sspu_golden.formats import Array, Fixed, Format, as_array, position
from sspu_golden.formats.quantize import MASK_LEVEL, is_real, round_to
from sspu_golden.formats.text import parse_fixed
from sspu_golden.spec import Elementwise, Rowwise, Spec, StreamSpec
from sspu_golden.spec.catalogue import entry, expand_shorthands, make_spec
from sspu_golden.validation import one_of, whole

from ..cores import Core, core
from .ends import SCALES, End
from .headroom import ranges_with_headroom
from .sample import Sample, blocks, sample_of
from .search import Search

MOST_HEADROOM = 256
WIDE_BITS, WIDE_HEADROOM = 12, 2
"""From so many bits up nothing is clipped, and by default ranges are so many times as wide."""
_PARTS, _ONE_IN = 32, 4
"""The data are cut into so many runs of rows, and one in so many is held back."""


@dataclass(frozen=True)
class Errors:
    """How far the model's results lie from the true ones, in real units, on `count` values."""

    rms: float
    worst: float
    count: int


@dataclass(frozen=True)
class Calibration:
    """A core, and the data that its formats were chosen for: a matrix of rows for each operand."""

    core: Core
    data: tuple[Array, ...]
    sample: Sample
    core_for: Callable[[Sample], Core]

    def clipped_shares(self) -> dict[str, float]:
        """The share of each operand's values, and of the true results, that saturate."""
        ends = zip(self.core._spec.ends.items(), self.sample.ends, strict=True)
        return {name: self._clipped_share(fmt, values) for (name, fmt), values in ends}

    def _clipped_share(self, fmt: Format, values: Array) -> float:
        clipped = round_to(fmt, np.where(np.isnan(values), 0, values))[1]
        return float(np.average(clipped.mean(axis=1), weights=self.sample.weights))

    def errors(self) -> Errors:
        """On the data that chose the formats."""
        return self._errors_of(self.core, [range(len(self.data[0]))])

    def unseen_errors(self) -> Errors | None:
        """Formats are chosen again, in the same way, with some data held back to try them on.

        None if the data are too few for that.
        """
        rows, length = self.data[0].shape
        parts = min(_PARTS, rows)
        edges = np.arange(parts + 1) * rows // parts
        # Neither end is held back: in sorted data, that would leave out a whole side of the range.
        held = [range(edges[part], edges[part + 1]) for part in range(1, parts - 1, _ONE_IN)]
        is_held = np.zeros(self.sample.rows.size, bool)
        for run in held:
            is_held |= (self.sample.rows >= run.start) & (self.sample.rows < run.stop)
        seen = self.sample.only(~is_held)
        if rows < _ONE_IN or rows * length < _PARTS or not np.isfinite(seen.results).any():
            return None
        return self._errors_of(self.core_for(seen), held)

    def _errors_of(self, core: Core, runs: Sequence[range]) -> Errors:
        spec, squares, count, worst = core._spec.for_jobs(), 0.0, 0, 0.0
        for block in (block for run in runs for block in blocks(run, self.data[0].shape[1])):
            reals = [matrix[block] for matrix in self.data]
            pairs = zip(spec.operands.values(), reals, strict=True)
            results = core.dequantize(core.model(*(round_to(fmt, x)[0] for fmt, x in pairs)))
            errors = np.abs(results - _truth(spec, *reals))
            errors = errors[np.isfinite(errors)]
            squares, count = squares + float(np.sum(errors**2)), count + errors.size
            worst = max(worst, float(errors.max(initial=0)))
        return Errors(math.sqrt(squares / max(count, 1)), worst, count)


def _truth(spec: StreamSpec, *reals: Array) -> Array:
    with np.errstate(all="ignore"):
        found = spec.true_values(*(np.asarray(values, np.float64) for values in reals))
    assert found is not None, f"{spec.kind} takes formats, so it must have true values"
    return found


def _checked(name: str, values: ArrayLike) -> Array:
    array = as_array(name, values)
    if not is_real(array.dtype) or not array.size:
        raise InputError(f"{name} must hold some real numbers")
    if np.isnan(array).any():
        raise InputError(f"{name}{position(np.isnan(array))} is NaN, which no fixed format holds")
    return np.atleast_1d(array.astype(np.promote_types(np.float32, array.dtype), copy=False))


def _operands(kind: str, names: Sequence[str], values: Any) -> list[Array]:
    arrays = [values] if len(names) == 1 else values
    if isinstance(values, Mapping):
        arrays = [values[name] for name in names] if values.keys() == set(names) else None
    if not isinstance(arrays, list | tuple) or len(arrays) != len(names):
        raise InputError(f"{kind} needs values for each of {', '.join(names)}")
    data = [_checked(name, array) for name, array in zip(names, arrays, strict=True)]
    if len({array.shape for array in data}) > 1:
        raise InputError(f"{' and '.join(names)} differ in shape")
    return data


def _named_formats(spec: type[Spec], options: Mapping[str, Any]) -> Mapping[str, Format]:
    """Where `in_format` names operands, it may leave some to be chosen."""
    if "in_format" not in options:
        return {}
    formats = spec.declared()["in_format"].check(options["in_format"])
    return formats if isinstance(formats, Mapping) else {}


def _row_length(spec: StreamSpec, values: Array) -> int:
    """The elements that are sampled together: a row, a round of the channels, or one."""
    if isinstance(spec, Rowwise):
        return int(spec.rows(values).operands[0].shape[-1])
    channels = spec.channels if isinstance(spec, Elementwise) else 1
    is_flat = values.ndim == 1 or channels == 1
    if values.size % channels if is_flat else values.shape[-1] != channels:
        raise InputError(
            f"the last axis must hold the {channels} channels, but the shape is {values.shape}"
        )
    return channels


def _formats(
    spec: StreamSpec, sample: Sample, ends: Sequence[End], headroom: float | None
) -> Sequence[Fixed]:
    truth = partial(_truth, spec)
    with np.errstate(all="ignore"):
        search = Search(truth, sample, ends)
        if ends[0].bits >= WIDE_BITS:
            ranges = ranges_with_headroom(spec, truth, sample, ends, headroom or WIDE_HEADROOM)
            return search.holding(ranges)
        chosen = zip(ends, search.least_error(), strict=True)
    return [end.widened(fmt, headroom or 1) for end, fmt in chosen]


def calibration(
    kind: str,
    values: Any,
    bits: int,
    options: dict[str, Any],
    *,
    headroom: float | None = None,
    scales: str = "any",
) -> Calibration:
    """All of `values` choose the formats. See `calibrate`."""
    spec, options = entry(kind).spec, dict(options)
    if "out_format" not in spec.declared():
        raise InputError(f"{kind} has no formats to choose")
    bits, name = whole("bits", bits, 2, 32), options.pop("name", None)
    one_of("scales", scales, SCALES)
    in_range = isinstance(headroom, int | float) and 1 <= headroom <= MOST_HEADROOM
    if headroom is not None and not in_range:
        raise InputError(f"headroom must be a number from 1 to {MOST_HEADROOM}, not {headroom!r}")
    given = {key: v for key, v in expand_shorthands(kind, options).items() if v is not None}
    if issubclass(spec, Rowwise):
        options = spec.options_for_data(_checked("values", values)) | given
    else:
        options = given
    named = _named_formats(spec, options)
    fixed_input, fixed_output = "in_format" in options and not named, "out_format" in options
    stand_ins = {} if fixed_input else {"in_format": f"u{bits}/0"}
    stand_ins |= {} if fixed_output else {"out_format": f"{bits}/0"}
    for key, option in spec.declared().items():
        if key in options and option.codes_of in stand_ins:
            raise InputError(f"{key} is in codes of {option.codes_of}, so give that format too")
    probe = make_spec(kind, **options | stand_ins).for_jobs()
    if named:
        mixed = {**probe.operands, **named}
        probe = make_spec(kind, **options | stand_ins | {"in_format": mixed}).for_jobs()

    data = _operands(kind, list(probe.operands), values)
    masked = any(isinstance(fmt, Fixed) and fmt.masked for fmt in probe.operands.values())
    if masked:
        data = [np.where(array <= MASK_LEVEL, -np.inf, array) for array in data]
    length = _row_length(probe, data[0])
    matrices = tuple(array.reshape(-1, length) for array in data)
    sample = sample_of(matrices, partial(_truth, probe))
    if not np.isfinite(sample.results).any():
        raise InputError(f"{kind} has no finite value for any of these inputs")

    def end(fmt: Format, is_fixed: bool, masked: bool = False) -> End:
        given: Fixed = replace(parse_fixed(fmt.text), masked=masked)
        return End(bits, given if is_fixed else None, masked, scales)

    ends = [end(fmt, fixed_input or key in named, masked) for key, fmt in probe.operands.items()]
    ends.append(end(probe.result, fixed_output))

    def core_for(sample: Sample) -> Core:
        *inputs, result = (fmt.text for fmt in _formats(probe, sample, ends, headroom))
        chosen = {"in_format": ",".join(inputs), "out_format": result}
        return core(kind, name=name, **options | {option: chosen[option] for option in stand_ins})

    found = core_for(sample)
    for operand, array in zip(probe.operands, data, strict=True):
        found._spec.for_jobs().check_reals(operand, array)
    return Calibration(found, matrices, sample, core_for)


def calibrate(
    kind: str,
    values: Any,
    bits: int,
    *,
    headroom: float | None = None,
    scales: str = "any",
    **options: Any,
) -> Core:
    """The core whose `bits`-wide formats suit these real values, and others like them.

    From 12 bits up, each range is `headroom` times what the values need, and by default twice.
    Narrower formats are those with the least error, which may clip rare outliers; `headroom` then
    widens them. With `scales="symmetric"` no format has a zero point, and with `"pow2"` each step
    is also a power of two. A core of several operands takes an array for each, in a list or in a
    dict by name. A format among `options` is kept.
    """
    return calibration(kind, values, bits, options, headroom=headroom, scales=scales).core
