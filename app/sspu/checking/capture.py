"""From what `sspu compare` is given to a job and its captured output."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sspu_golden.errors import InputError
from sspu_golden.spec import Job, StreamSpec
from sspu_verif.dut.roles import Pin, by_role, parse_pins

from .. import files
from ..captures import ila
from ..captures.beats import RecordedBeats
from ..captures.recording import Recording, RoleSignals
from ..captures.streams import both_streams, output_stream
from ..captures.waveform import Waveform
from ..files import source
from ..files.contents import Contents
from .operands import Inputs, Reading, read_inputs, require_column

_VCD_STARTS = ("$date", "$version", "$timescale", "$scope", "$comment", "$var")


@dataclass(frozen=True)
class Probing:
    """The options that say which signals of a recording to read, and how."""

    pins: Mapping[str, Sequence[Pin]]
    latency: int | None = None


def _recording(path: Path, reading: Reading) -> Recording | None:
    """None for a data file of results."""
    suffix = path.suffix.lower()
    path.open("rb").close()  # pywellen would not say why a file cannot be opened.
    start = "" if suffix == ".fst" or files.is_binary(path) else next(source.blocks(path), "")
    if re.search(files.ILA_MARK, start[:4096], re.IGNORECASE | re.MULTILINE):
        return ila.IlaExport(path, reading.radix)
    if suffix in (".vcd", ".fst") or start.lstrip().startswith(_VCD_STARTS):
        return Waveform(path)
    return None


def _recorded(
    spec: StreamSpec,
    recording: Recording,
    job: Job | None,
    probing: Probing,
    column: str | None,
) -> tuple[Job, Contents]:
    ours, pins = {port.role: port.name for port in spec.ports}, by_role(spec, probing.pins)
    if column:
        pins.setdefault("out_data", parse_pins(column))
    probes = RoleSignals(recording, ours, pins)
    beats = RecordedBeats(probes, probing.latency, every_cycle=bool(column))
    if job is None:
        job, found = both_streams(spec, beats)
    else:
        found = output_stream(spec, beats, job)
    if "out_ready" in ours and "out_valid" in probes and "out_ready" not in probes:
        beats.notes.append("has no signal for out_ready, so every valid beat counts as taken")
    found.notes, found.faults = recording.notes + beats.notes, beats.faults + found.faults
    return job, found


def read_capture(
    spec: StreamSpec,
    inputs: Sequence[Path],
    actual: Path,
    reading: Reading,
    probing: Probing,
    arguments: Mapping[str, Any],
) -> tuple[Inputs, Contents]:
    reading = replace(reading, has_capture=True)
    reading.require_column_count(len(inputs) + 1)
    given = read_inputs(spec, inputs, reading, arguments) if inputs else None
    with source.rereadable(actual, is_text=not files.is_binary(actual)) as stored:
        with files.naming(actual):
            if not files.is_binary(actual) and files.suffix_of(actual) not in (".vcd", ".fst"):
                source.require_few_lines(stored)
            if recording := _recording(stored, reading):
                shared = given and given.has_column and len(reading.columns) == 1
                column = reading.columns[-1] if reading.columns and not shared else None
                job, found = _recorded(
                    spec, recording, given.job if given else None, probing, column
                )
                found.notes = [f"{actual}: {note}" for note in dict.fromkeys(found.notes)]
                return given or Inputs(job, [], None), found
            if probing.pins or probing.latency is not None:
                raise InputError("is no waveform or ILA export, which --port and --latency are for")
            if given is None:
                raise InputError("holds only results; give an INPUT file for each operand")
        found = reading.read(spec, spec.result, stored, None)
    if reading.columns and not given.has_column:
        require_column(reading.columns[-1], [(actual, found)])
    return given, found
