"""Calibration: the core of a given kind whose formats best suit some data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sspu_golden.errors import InputError
from sspu_golden.formats import Array, Fixed, Format, as_array, position
from sspu_golden.formats.quantize import MASK_LEVEL, is_real, round_to
from sspu_golden.formats.text import parse_fixed
from sspu_golden.spec import Rowwise, StreamSpec
from sspu_golden.spec.catalogue import entry, expand_shorthands, make_spec
from sspu_golden.validation import whole

from ..cores import Core, core
from .search import End, Search, sample_of, widened

MOST_HEADROOM = 256


@dataclass(frozen=True)
class Calibration:
    """A core, and the data that its formats were chosen for: one array for each operand."""

    core: Core
    data: tuple[Array, ...]

    @property
    def _spec(self) -> StreamSpec:
        return self.core._spec.for_jobs()

    def clipped_shares(self) -> dict[str, float]:
        """The share of each operand's values, and of the true results, that saturate."""
        ends = zip(
            self._spec.ends.items(), (*self.data, _truth(self._spec, *self.data)), strict=True
        )
        return {name: clipped_share(fmt, values) for (name, fmt), values in ends}

    def errors(self) -> tuple[float, float]:
        """The RMS and the worst distance of the model's results from the true ones."""
        spec = self._spec
        codes = (
            round_to(fmt, x)[0] for fmt, x in zip(spec.operands.values(), self.data, strict=True)
        )
        error = self.core.dequantize(self.core.model(*codes)) - _truth(spec, *self.data)
        error = np.abs(error[np.isfinite(error)])
        return float(np.sqrt(np.mean(error**2))), float(error.max())


def clipped_share(fmt: Format, values: Array) -> float:
    return float(round_to(fmt, values[~np.isnan(values)])[1].sum() / values.size)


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
    if not isinstance(arrays, list | tuple) or len(arrays) != len(names):
        raise InputError(f"{kind} needs values for each of {', '.join(names)}")
    data = [_checked(name, array) for name, array in zip(names, arrays, strict=True)]
    if len({array.shape for array in data}) > 1:
        raise InputError(f"{' and '.join(names)} differ in shape")
    return data


def calibration(
    kind: str, values: Any, bits: int, options: dict[str, Any], *, headroom: float = 1
) -> Calibration:
    spec, options = entry(kind).spec, dict(options)
    if "out_format" not in spec.declared():
        raise InputError(f"{kind} has no formats to choose")
    bits, name = whole("bits", bits, 2, 32), options.pop("name", None)
    if not (isinstance(headroom, int | float) and 1 <= headroom <= MOST_HEADROOM):
        raise InputError(f"headroom must be a number from 1 to {MOST_HEADROOM}, not {headroom!r}")
    given = {key: v for key, v in expand_shorthands(kind, options).items() if v is not None}
    if issubclass(spec, Rowwise):
        options = spec.options_for_data(_checked("values", values)) | given
    else:
        options = given
    fixed_input, fixed_output = "in_format" in options, "out_format" in options
    stand_ins = {} if fixed_input else {"in_format": f"u{bits}/0"}
    stand_ins |= {} if fixed_output else {"out_format": f"{bits}/0"}
    probe = make_spec(kind, **options | stand_ins).for_jobs()

    data = _operands(kind, list(probe.operands), values)
    masked = any(isinstance(fmt, Fixed) and fmt.masked for fmt in probe.operands.values())
    if masked:
        data = [np.where(array <= MASK_LEVEL, -np.inf, array) for array in data]
    length = probe.rows(data[0]).operands[0].shape[-1] if isinstance(probe, Rowwise) else 1
    matrices = [array.reshape(-1, length) for array in data]
    results = _truth(probe, *matrices)
    if not np.isfinite(results).any():
        raise InputError(f"{kind} has no finite value for any of these inputs")

    def end(fmt: Format, is_fixed: bool, masked: bool = False) -> End:
        given: Fixed = replace(parse_fixed(fmt.text), masked=masked)
        return End(bits, given if is_fixed else None, masked)

    ends = [end(fmt, fixed_input, masked) for fmt in probe.operands.values()]
    ends.append(end(probe.result, fixed_output))
    with np.errstate(all="ignore"):
        formats = Search(
            lambda *reals: _truth(probe, *reals), sample_of(matrices, results), ends
        ).run()
    *inputs, result = (widened(fmt, headroom).text for fmt in formats)
    chosen = {"in_format": ",".join(inputs), "out_format": result}
    options |= {option: chosen[option] for option in stand_ins}
    return Calibration(core(kind, name=name, **options), tuple(data))


def calibrate(kind: str, values: Any, bits: int, *, headroom: float = 1, **options: Any) -> Core:
    """The core whose `bits`-wide formats give the least error on these real values.

    The error is taken from real inputs to real results, so rare outliers are clipped where that
    wins. A core of two operands takes a pair of arrays. A format among `options` is kept.
    With `headroom`, each range is then made that many times as wide, for data yet to come.
    """
    return calibration(kind, values, bits, options, headroom=headroom).core
