"""Ready bases for the three shapes of streaming core: element-wise, rows, and framed requests."""

from abc import abstractmethod
from collections.abc import Iterable
from functools import partial
from typing import TypeVar, cast

from numpy.random import Generator

from sspu_golden.formats import Array
from sspu_golden.spec import Elementwise, LaneSpec, StreamSpec
from sspu_golden.spec.wire import Packet
from sspu_hdl.design import Design
from sspu_verif.formal import ControlProof, Proof
from sspu_verif.formal.handshake import handshake
from sspu_verif.formal.rows import rows

from . import port_scenarios, request_scenarios
from .base import NotApplicable, SweepShape
from .cover_points import Points
from .jobs import JobChecks
from .request_scenarios import RateTrial
from .scenarios import Scenario, long_data, rows_at_full_rate, short_packets, stream_scenarios

S = TypeVar("S", bound=StreamSpec)
L = TypeVar("L", bound=LaneSpec)
E = TypeVar("E", bound=Elementwise)

_ONE_LANE = "One lane has no tkeep, so the keep bit inside rises once and no port shows it."


def _port_tests(spec: StreamSpec, null_lanes: Scenario) -> list[Scenario]:
    return [port_scenarios.source_wakes_first, *[null_lanes] * spec.input.has_keep]


class _LaneChecks(JobChecks[L]):
    def describe_lanes(self, spec: L) -> str:
        pins, several = spec.pins, spec.lanes > 1
        mirrored = [
            f" `{pins[f'out_{signal}'].name}` follows `{pins[f'in_{signal}'].name}`."
            for signal in ("last", "keep", "user")
            if f"in_{signal}" in pins
        ]
        spare = "copy the sign" if spec.output.extends_sign(spec.result) else "are zero"
        return (
            f"A beat has {spec.lanes} lane{'s' * several}, of {8 * spec.input.lane_bytes} bits in "
            f"and {8 * spec.output.lane_bytes} bits out{', lane 0 lowest' * several}. "
            f"Spare input bits are ignored, and spare output bits {spare}.{''.join(mirrored)}"
        )


class ElementwiseChecks(_LaneChecks[E]):
    """For a core with one result for each element, a beat every cycle, and a fixed latency."""

    def scenarios(self, spec: E, quick: bool) -> dict[str, Scenario]:
        late = _port_tests(spec, port_scenarios.null_lanes)
        return stream_scenarios(quick, early=[short_packets], late=late)

    def framing_points(self, spec: E, result: Array) -> Points:
        lanes = spec.lanes
        return {"a packet of one beat": result.size <= lanes} | {
            f"a last beat with {kept} of {lanes} lanes": result.size % lanes == kept
            for kept in range(1, lanes)
        }

    def proofs(self, design: Design) -> list[Proof]:
        return [handshake(design)]

    def sweep_shape(self, spec: E) -> SweepShape:
        return SweepShape(placings=spec.lanes)

    def toggle_waivers(self, spec: E) -> dict[str, str]:
        keep = rf"stage\d+__sideband\[0\]|(o__payload|skid_caught)\[{spec.result.bits}\]"
        return {keep: _ONE_LANE} if spec.lanes == 1 else {}


class RowChecks(_LaneChecks[L]):
    """For a core whose results depend on a whole row, which tlast may end early."""

    own_scenarios: tuple[Scenario, ...] = ()
    """The family's further tests."""

    @abstractmethod
    def row_length(self, spec: L) -> int:
        """The elements in a full row."""

    @property
    @abstractmethod
    def row_buffers(self) -> tuple[str, ...]:
        """The names of the engine's `RowBuffer`s, in the order in which a beat meets them."""

    def proofs(self, design: Design) -> list[ControlProof]:
        length = self.row_length(cast(L, design.spec))
        return [rows(design, length=length, buffers=self.row_buffers)]

    def scenarios(self, spec: L, quick: bool) -> dict[str, Scenario]:
        late = [*self.own_scenarios, *_port_tests(spec, port_scenarios.null_lanes)]
        found = stream_scenarios(quick, late=late)
        if not quick:
            found["rows_at_full_rate"] = partial(rows_at_full_rate, length=self.row_length(spec))
        return found

    def sweep_shape(self, spec: L) -> SweepShape:
        return SweepShape(row_length=self.row_length(spec))


class RequestChecks(JobChecks[S]):
    """For a core that takes its settings in packets, and gives any packet exactly one reply."""

    long_scenarios = (
        request_scenarios.keeps_its_rate,
        long_data,
        request_scenarios.thorough_data_with_stalls,
    )

    @abstractmethod
    def rate_trials(self, spec: S, rng: Generator) -> Iterable[RateTrial]:
        """Jobs that hold the core to the speed that the manual gives."""

    @abstractmethod
    def answer(self, spec: S, packet: Packet) -> Packet:
        """The model's reply to any packet at all."""

    @abstractmethod
    def malformed_packets(self, spec: S, rng: Generator) -> Iterable[Packet]:
        """Requests that the core must refuse, and recover from."""

    @abstractmethod
    def thorough_packets(self, spec: S, rng: Generator) -> Iterable[Packet] | NotApplicable:
        """Further packets that no job makes. The quick bench leaves them out."""

    def scenarios(self, spec: S, quick: bool) -> dict[str, Scenario]:
        return stream_scenarios(
            quick,
            late=[
                request_scenarios.malformed_packets,
                *_port_tests(spec, port_scenarios.null_lanes_in_requests),
            ],
            thorough=request_scenarios.thorough_data,
        )

    def sweep_shape(self, spec: S) -> NotApplicable:
        return NotApplicable(
            "This core's jobs are too many to number, so only its benches sample them."
        )

    def describe_lanes(self, spec: S) -> NotApplicable:
        return NotApplicable(
            "Shapes and other settings arrive in the packets, which SSPU's manual lays out. "
            "Each request packet gets one reply packet."
        )
