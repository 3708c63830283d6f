"""From the files that a user names to a core's job."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sspu_golden.errors import InputError
from sspu_golden.formats import Array, Format
from sspu_golden.formats.quantize import to_reals
from sspu_golden.spec import Job, StreamSpec

from .. import files
from ..files.contents import Contents, Encoding, Entries, require_within_limit


def parse_shape(text: str) -> tuple[int, ...]:
    sizes = re.split(r"\s*[,x×]\s*", text.lower().strip("()[], "))
    if not all(re.fullmatch(r"-1|[1-9][0-9]{0,17}", s) for s in sizes) or sizes.count("-1") > 1:
        raise InputError(f"--shape takes sizes such as 12,32 or -1,197, not {text!r}")
    if len(sizes) > 32:
        raise InputError(f"--shape takes at most 32 sizes, not {len(sizes)}")
    return tuple(map(int, sizes))


@dataclass(frozen=True)
class Reading:
    """The options that say how to read data files."""

    codes: bool = False
    shape: tuple[int, ...] | None = None
    decimal: str | None = None
    radix: int | None = None
    columns: tuple[str, ...] = ()
    """One for every file, or one for each in turn. A capture is the last file."""
    actual_codes: bool = False
    has_capture: bool = False

    def of(self, fmt: Format) -> Encoding:
        """For a lone file that is no core's operand."""
        self.require_column_count(1)
        column = self.columns[0] if self.columns else None
        return Encoding(fmt, self.codes, decimal=self.decimal, radix=self.radix, column=column)

    def encoding(self, spec: StreamSpec, fmt: Format, *, capture: bool = False) -> Encoding:
        codes = self.codes or (capture and self.actual_codes)
        return Encoding(fmt, codes, spec.input.container, self.decimal, capture)

    def _input_radix(self, path: Path) -> int | None:
        """Beside a capture, --radix is the capture's, and also that of inputs which hold codes."""
        if not self.has_capture:
            return self.radix
        suffix = files.suffix_of(path)
        shares = not self.actual_codes and suffix != ".hex" and (self.codes or suffix == ".mem")
        return self.radix if shares else None

    def read(self, spec: StreamSpec, fmt: Format, path: Path, place: int | None) -> Contents:
        """The input file at this `place` among them, or with None the capture."""
        radix = self.radix if place is None else self._input_radix(path)
        several = len(self.columns) > 1
        column = (
            self.columns[place if several and place is not None else -1] if self.columns else None
        )
        encoding = self.encoding(spec, fmt, capture=place is None)
        found = files.read(path, replace(encoding, radix=radix, column=column))
        if several:
            require_column(column, [(path, found)])
        return found

    def require_column_count(self, file_count: int) -> None:
        if len(self.columns) not in (0, 1, file_count):
            given = len(self.columns)
            raise InputError(
                f"give --column once, or once for each of {file_count} files, not {given} times"
            )


def require_column(column: str | None, found: Sequence[tuple[Path, Contents]]) -> None:
    """At least one of these files must have had the column."""
    if column is not None and not any(file.is_column for _, file in found):
        names = [f"{path} has {', '.join(f.names[:20]) or 'no column names'}" for path, f in found]
        raise InputError(f"--column {column}: no such column; {'; '.join(names)}")


def reshaped(path: Path, array: Array, shape: tuple[int, ...]) -> Array:
    given = math.prod(size for size in shape if size > 0)
    if array.size % given if -1 in shape else array.size != given:
        sizes = ",".join(map(str, shape))
        raise InputError(f"{path}: its {array.size} elements do not make --shape {sizes}")
    return array.reshape(shape)


def shaped(spec: StreamSpec, name: str, path: Path, found: Contents, reading: Reading) -> Any:
    """The elements of an operand, in the shape that the user means."""
    array, is_matrix, in_lines = found.elements, name in spec.MATRICES, found.in_lines
    if not math.prod(array.shape):
        raise InputError(f"{path}: holds no numbers")
    if isinstance(array, Entries):
        if name in spec.SPARSE and reading.shape in (None, array.shape):
            return array.sparse()
        require_within_limit(math.prod(array.shape), f"{path}: with its zeros, it holds")
        if found.reals is not None:
            found.reals = replace(array, values=found.reals).dense()
        array, in_lines = array.dense(), True
    if reading.shape and (is_matrix or not spec.MATRICES):
        return reshaped(path, array, reading.shape)
    if is_matrix and array.ndim == 1:
        raise InputError(f"{path}: is a flat list, but {name} has rows; give --shape ROWS,COLUMNS")
    return array.reshape(-1) if in_lines and not is_matrix and 1 in array.shape else array


@dataclass(frozen=True)
class Inputs:
    """The job that the input files make."""

    job: Job
    notes: list[str]
    """What the user should know of how the files were read."""
    reals: tuple[Array, ...] | None
    """Each operand's values before they were rounded. None if the files hold only codes."""
    has_column: bool = False


def _reals(spec: StreamSpec, job: Job, found: Sequence[Contents]) -> tuple[Array, ...] | None:
    if spec.SPARSE or len(found) != len(job.operands) or all(f.reals is None for f in found):
        return None
    return tuple(
        to_reals(fmt, operand) if file.reals is None else file.reals.reshape(operand.shape)
        for fmt, operand, file in zip(spec.operands.values(), job.operands, found, strict=True)
    )


def read_inputs(
    spec: StreamSpec, paths: Sequence[Path], reading: Reading, arguments: Mapping[str, Any]
) -> Inputs:
    if len(paths) > len(spec.operands):
        names = ", ".join(spec.operands)
        raise InputError(f"{spec.kind} takes a file for each of {names}; it got {len(paths)} files")
    reading.require_column_count(len(paths) + reading.has_capture)
    found: list[Contents] = []
    arrays = []
    for (name, fmt), path in zip(spec.operands.items(), paths, strict=False):
        found.append(reading.read(spec, fmt, path, len(found)))
        if (reals := found[-1].reals) is not None:
            spec.check_reals(f"{path}: {name}", reals)
        arrays.append(shaped(spec, name, path, found[-1], reading))
    if reading.columns and not reading.has_capture:
        require_column(reading.columns[0], list(zip(paths, found, strict=True)))
    try:
        job = spec.job_from_files(arrays, **arguments)
    except InputError as error:
        flat = [len(array.shape) == 1 for array in arrays]
        if spec.MATRICES or len(arrays) < len(spec.operands) or sum(flat) != 1 or reading.shape:
            raise
        raise InputError(f"{error}; or give {paths[flat.index(True)]} rows with --shape") from error
    notes = [note for file in found for note in file.notes]
    return Inputs(job, notes, _reals(spec, job, found), any(file.is_column for file in found))
