"""The steps that the stand-alone Verilog bench plays, as a file for $readmemh."""

import enum

import numpy as np

from sspu_golden.formats import Array
from sspu_golden.spec import RegisterMapped, Spec
from sspu_golden.spec.ports import LOAD_STREAM
from sspu_golden.spec.wire import Packet, Stream

from ..files.memh import hex_lines

VERSION = 1
_DETAIL_BYTES = 2
_HEADING = """\
// SSPU bench vectors, version {version}, for {name}. A step a line: {fields}.
// Steps: {ops}.
"""
FIRST_LINE = _HEADING.count("\n") + 1


class StepKind(enum.IntEnum):
    """What one step of the Verilog bench does."""

    START = 1
    SEND = 2
    SEND_LAST = 3
    EXPECT = 4
    EXPECT_LAST = 5
    WRITE = 6
    POLL = 7
    STOP = 8
    LOAD = 9
    LOAD_LAST = 10


class Vectors:
    """A job's steps, in order. Each is a `StepKind`, a detail if the ports need one, and data.

    A beat's detail is its count of bytes, and a register access's is the address. In a shared
    core, a beat also has its context.
    """

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        control = isinstance(spec, RegisterMapped)
        has_words = control or "load_data" in spec.pins
        self.data_bytes = max(spec.input.beat_bytes, spec.output.beat_bytes, 4 * has_words)
        self._has_context = "in_id" in spec.pins
        self._has_detail = control or spec.input.has_keep or spec.output.has_keep
        self._rows = [self._word(StepKind.START, 0, VERSION)]
        self.bytes_in = self.beats_out = 0

    @property
    def kinds(self) -> list[StepKind]:
        """Only a loadable core's bench knows the steps that load."""
        return [
            kind for kind in StepKind if kind <= StepKind.STOP or "load_data" in self._spec.pins
        ]

    @property
    def steps(self) -> int:
        return sum(map(len, self._rows)) + 1

    @property
    def step_bits(self) -> int:
        return 8 * (self.data_bytes + _DETAIL_BYTES * self._has_detail + self._has_context) + 4

    def _steps(self, ops: Array, details: Array, data: Array, context: int = 0) -> Array:
        rows = np.zeros((len(ops), self.data_bytes + _DETAIL_BYTES + 2), np.uint8)
        rows[:, : data.shape[1]] = data
        rows[:, -4], rows[:, -3] = details & 0xFF, details >> 8
        rows[:, -2], rows[:, -1] = context, ops
        return rows

    def _word(self, op: StepKind, address: int, value: int) -> Array:
        data = np.frombuffer(value.to_bytes(self.data_bytes, "little"), np.uint8)
        return self._steps(np.array([op]), np.array([address]), data[None])

    def _packet(
        self, packet: Packet, stream: Stream, op: StepKind, last: StepKind, context: int = 0
    ) -> int:
        size = stream.beat_bytes
        beats = np.pad(packet, (0, -packet.size % size)).reshape(-1, size)
        ops, counts = np.full(len(beats), op), np.full(len(beats), size)
        ops[-1], counts[-1] = last, (packet.size - 1) % size + 1
        self._rows.append(self._steps(ops, counts, beats, context))
        return len(beats)

    def send(self, packet: Packet, context: int = 0) -> None:
        self._packet(packet, self._spec.input, StepKind.SEND, StepKind.SEND_LAST, context)
        self.bytes_in += packet.size

    def expect(self, packet: Packet, context: int = 0) -> None:
        self.beats_out += self._packet(
            packet, self._spec.output, StepKind.EXPECT, StepKind.EXPECT_LAST, context
        )

    def load(self, image: bytes) -> None:
        self._packet(np.frombuffer(image, np.uint8), LOAD_STREAM, StepKind.LOAD, StepKind.LOAD_LAST)

    def write(self, address: int, value: int) -> None:
        self._rows.append(self._word(StepKind.WRITE, address, value))

    def poll(self, address: int, value: int) -> None:
        self._rows.append(self._word(StepKind.POLL, address, value))

    def text(self, name: str) -> str:
        rows = np.concatenate([*self._rows, self._word(StepKind.STOP, 0, 0)])
        fields = {"step": (rows[:, -1:], 1)}
        if self._has_context:
            fields["tid"] = rows[:, -2:-1], 2
        if self._has_detail:
            fields["bytes or address"] = rows[:, -4:-2], 2 * _DETAIL_BYTES
        fields["data"] = rows[:, :-4], 2 * self.data_bytes
        columns = [hex_lines(*field).splitlines() for field in fields.values()]
        ops = ", ".join(f"{op.value} {op.name}" for op in self.kinds)
        heading = _HEADING.format(version=VERSION, name=name, fields=", ".join(fields), ops=ops)
        return heading + b"\n".join(map(b"_".join, zip(*columns, strict=True))).decode() + "\n"
