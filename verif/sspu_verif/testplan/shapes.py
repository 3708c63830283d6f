"""A base class of checks for each shape of streaming core: element-wise, rows, and requests."""

from abc import abstractmethod
from collections.abc import Iterable
from functools import partial
from typing import TypeVar, cast

from numpy.random import Generator

from sspu_golden.formats import Array
from sspu_golden.spec import Elementwise, LaneSpec, RequestReply, Rowwise, StreamSpec
from sspu_golden.spec.ports import joined_operands
from sspu_golden.spec.wire import Packet
from sspu_hdl.design import Design
from sspu_verif.formal import Proof
from sspu_verif.formal.rows import rows
from sspu_verif.formal.streams import handshake

from . import scenarios as tests
from .base import TOO_MANY_TO_SWEEP, NotApplicable, SweepShape
from .cover_points import Points
from .driver import Scenario
from .jobs import JobChecks
from .scenarios import CORNERS_AND_RESETS, PACED, RateTrial, by_name

L = TypeVar("L", bound=LaneSpec)
E = TypeVar("E", bound=Elementwise)
R = TypeVar("R", bound=Rowwise)
S = TypeVar("S", bound=RequestReply)

_ONE_LANE = "One lane has no tkeep, so the keep bit inside rises once and no port shows it."


def _port_tests(spec: StreamSpec, null_lanes: Scenario) -> dict[str, Scenario]:
    """The tests of what other people's sources do: wake first, and leave lanes null."""
    if spec.input.has_keep:
        return by_name(tests.source_wakes_first, null_lanes)
    return by_name(tests.source_wakes_first)


class _LaneChecks(JobChecks[L]):
    def long_scenarios(self, spec: L) -> dict[str, Scenario]:
        return by_name(tests.long_data)

    def describe_lanes(self, spec: L) -> str:
        pins = spec.pins
        lanes, order = ("lanes", ", lane 0 lowest") if spec.lanes > 1 else ("lane", "")
        mirrored = [
            f" `{pins[f'out_{signal}'].name}` follows `{pins[f'in_{signal}'].name}`."
            for signal in ("last", "keep", "user")
            if f"in_{signal}" in pins
        ]
        spare = "copy the sign" if spec.output.extends_sign(spec.result) else "are zero"
        inputs = [f"{8 * spec.input.lane_bytes} bits in"]
        if roles := joined_operands(spec.ports):
            inputs = [f"{pins[r].width // spec.lanes} bits on `{pins[r].name}`" for r in roles]
        return (
            f"A beat has {spec.lanes} {lanes}, of {', '.join(inputs)} "
            f"and {8 * spec.output.lane_bytes} bits out{order}. "
            f"Spare input bits are ignored, and spare output bits {spare}.{''.join(mirrored)}"
        )


class ElementwiseChecks(_LaneChecks[E]):
    """For a core with one result for each element, a beat every cycle, and a fixed latency."""

    def scenarios(self, spec: E, quick: bool) -> dict[str, Scenario]:
        found = dict(PACED)
        if spec.packet_multiple == 1:
            found |= by_name(tests.short_packets)
        if spec.channels > 1:
            found |= by_name(tests.every_channel)
        found |= CORNERS_AND_RESETS
        found |= _port_tests(spec, tests.null_lanes)
        return found if quick else found | by_name(tests.thorough_data)

    def framing_points(self, spec: E, result: Array) -> Points:
        if spec.packet_multiple > 1:
            return {}
        lanes = spec.lanes
        points: Points = {"a packet of one beat": result.size <= lanes}
        for kept in range(1, lanes):
            points[f"a last beat with {kept} of {lanes} lanes"] = result.size % lanes == kept
        return points

    def proofs(self, design: Design) -> list[Proof]:
        return [handshake(design)]

    def sweep_shape(self, spec: E) -> SweepShape:
        if spec.channels > 1:  # Each channel has one lane.
            return SweepShape(channels=spec.channels)
        return SweepShape(placings=spec.lanes)

    def describe_lanes(self, spec: E) -> str:
        if spec.channels == 1:
            return super().describe_lanes(spec)
        start = "of a packet" if "in_last" in spec.pins else "since reset"
        return (
            f"{super().describe_lanes(spec)} "
            f"Element i {start} is in channel i modulo {spec.channels}."
        )

    def toggle_waivers(self, spec: E) -> dict[str, str]:
        keep = rf"stage\d+__sideband\[0\]|(o__payload|skid_caught)\[{spec.result.bits}\]"
        return {keep: _ONE_LANE} if spec.lanes == 1 else {}


class RowChecks(_LaneChecks[R]):
    """For a core whose results depend on a whole row, which tlast may end early."""

    own_scenarios: tuple[Scenario, ...] = ()
    """The family's further tests."""

    def proofs(self, design: Design) -> list[Proof]:
        return [rows(design, length=cast(R, design.spec).length)]

    def scenarios(self, spec: R, quick: bool) -> dict[str, Scenario]:
        found = PACED | CORNERS_AND_RESETS | by_name(*self.own_scenarios)
        found |= _port_tests(spec, tests.null_lanes)
        return found if quick else found | by_name(tests.thorough_data, tests.rows_at_full_rate)

    def sweep_shape(self, spec: R) -> SweepShape:
        return SweepShape(row_length=spec.length)


class RequestChecks(JobChecks[S]):
    """For a core that takes its settings in packets, and gives any packet exactly one reply."""

    @abstractmethod
    def rate_trials(self, spec: S, rng: Generator) -> Iterable[RateTrial]:
        """Jobs that hold the core to the speed that the manual gives."""

    @abstractmethod
    def malformed_packets(self, spec: S, rng: Generator) -> Iterable[Packet]:
        """Requests that the core must refuse, and recover from."""

    @abstractmethod
    def thorough_packets(self, spec: S, rng: Generator) -> Iterable[Packet] | NotApplicable:
        """Further packets that no job makes. The quick bench leaves them out."""

    def scenarios(self, spec: S, quick: bool) -> dict[str, Scenario]:
        malformed = partial(tests.malformed_packets, packets=partial(self.malformed_packets, spec))
        thorough = partial(tests.thorough_requests, packets=partial(self.thorough_packets, spec))
        found = PACED | CORNERS_AND_RESETS | {"malformed_packets": malformed}
        found |= _port_tests(spec, tests.null_lanes_in_requests)
        return found if quick else found | {"thorough_data": thorough}

    def long_scenarios(self, spec: S) -> dict[str, Scenario]:
        rate = partial(tests.keeps_its_rate, trials=partial(self.rate_trials, spec))
        return {"keeps_its_rate": rate, **by_name(tests.long_data, tests.thorough_data_with_stalls)}

    def sweep_shape(self, spec: S) -> NotApplicable:
        return TOO_MANY_TO_SWEEP

    def describe_lanes(self, spec: S) -> NotApplicable:
        return NotApplicable(
            "Shapes and other settings arrive in the packets, which SSPU's manual lays out. "
            "Each request packet gets one reply packet."
        )
