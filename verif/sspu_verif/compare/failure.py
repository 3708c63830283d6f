"""Where hardware first went wrong, so that an engineer knows where to look."""

from collections.abc import Mapping

import msgspec
import numpy as np

from sspu_golden.errors import HardwareError
from sspu_golden.formats import Array, Float, Format
from sspu_golden.spec import Elementwise, Job, LaneSpec, PerChannel, Rowwise, Spec, StreamSpec
from sspu_golden.spec.shapes import row_lengths


class Failure(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`cycle` counts from power-up. It is None if the simulator died, and cannot say."""

    test: str
    cause: str
    cycle: int | None = None
    input: str = ""
    reading: str = ""
    fill: int = 0
    variant: str = ""

    def __str__(self) -> str:
        places = [f'test "{self.test}"']
        if self.reading:
            places.insert(0, f"{self.reading} reading {self.variant}".strip())
        if self.cycle is not None:
            places.append(f"cycle {self.cycle}")
        if self.input:
            places.append(f"input {self.input}")
        return f"{', '.join(places)}: {self.cause}"


class RtlError(HardwareError):
    """A fault in a known cycle. `input` is that whose result was due, in `beat` of its job."""

    def __init__(
        self, cause: str, cycle: int | None = None, beat: int | None = None, input: str = ""
    ) -> None:
        super().__init__(cause)
        self.cycle, self.beat, self.input = cycle, beat, input


def failure_of(test: str, error: HardwareError) -> Failure:
    if isinstance(error, RtlError):
        return Failure(test, str(error), error.cycle, error.input)
    return Failure(test, str(error))


def shown(fmt: Format | None, element: object) -> str:
    """A float comes with its bits, as two NaNs or two zeros may otherwise look the same."""
    if not isinstance(fmt, Float) or np.ndim(element):  # type: ignore[arg-type]
        return str(element)
    return f"{element} (0x{int(fmt.to_bits(np.asarray(element))):0{-(-fmt.bits // 4)}x})"


def _named(spec: StreamSpec, inputs: Mapping[str, object]) -> str:
    return " ".join(f"{name}={shown(spec.operands.get(name), v)}" for name, v in inputs.items())


def input_at(spec: StreamSpec, job: Job, index: int) -> str:
    """The input of the result at this flat index."""
    return _named(spec, spec.inputs_at(job, index))


def beats_of(spec: StreamSpec, job: Job) -> Array | None:
    """The beat that brings each result, if results follow inputs beat for beat."""
    if isinstance(spec, PerChannel) and job.operands[0].size:
        packet, places = spec.as_packet(job)
        return np.arange(packet.operands[0].size)[places] // spec.lanes
    if isinstance(spec, Elementwise):
        return np.arange(job.operands[0].size) // spec.lanes
    if not isinstance(spec, Rowwise):
        return None
    lengths = np.asarray(row_lengths(job), np.int64).reshape(-1)
    beats = -(-lengths // spec.lanes)
    places = np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    return np.asarray(np.repeat(np.cumsum(beats) - beats, lengths) + places // spec.lanes)


def input_of_beat(spec: Spec, beat: bytes) -> str:
    """The operands in a beat of the input stream, lane 0 first."""
    if not isinstance(spec, LaneSpec):
        return ""
    stream, start, named = spec.input, 0, []
    lanes = [beat[at : at + stream.lane_bytes] for at in range(0, len(beat), stream.lane_bytes)]
    for name, fmt in zip(spec.operands, stream.fields, strict=False):
        end = start + stream.field_bytes(fmt)
        words = [int.from_bytes(lane[start:end], "little") % (1 << fmt.bits) for lane in lanes]
        elements = fmt.from_bits(np.array(words, np.uint64))
        named.append(f"{name}={','.join(shown(fmt, element) for element in elements)}")
        start = end
    return " ".join(named)


def wrong_results(spec: StreamSpec, job: Job, output: Array, within: float | None) -> Array:
    """The flat indices of results that differ from the model's, or are not `within`."""
    if within is not None:
        return np.flatnonzero(~(np.abs(spec.error(job, output)) < within))
    wrong = spec.differs(spec.model(job), output)
    if not wrong.any() and spec.error_bound is not None:
        wrong = ~(np.abs(spec.error(job, output)) < spec.error_bound)
    return np.flatnonzero(wrong)
