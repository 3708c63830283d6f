"""A scoreboard for your own cocotb test."""

from asyncio import CancelledError
from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import cocotb
import numpy as np
from cocotb.handle import HierarchyObject
from cocotb.triggers import ClockCycles, current_gpi_trigger
from cocotb.utils import get_sim_time

from sspu_golden.errors import InputError
from sspu_golden.formats import Array, Format
from sspu_golden.sharing import Shared
from sspu_golden.spec import LaneSpec
from sspu_golden.spec.wire import Stream
from sspu_verif.compare.grading import Grade, grade, merge, require_bound
from sspu_verif.compare.mismatch import describe_mismatches
from sspu_verif.dut.roles import OPERANDS, by_role, parse_pins
from sspu_verif.sim import context_monitor
from sspu_verif.sim.context_monitor import Claim, ContextMonitor
from sspu_verif.sim.monitor import InstancePins, PinValues, StreamMonitor

from .captures.beats import cycles_to_hang
from .captures.layout import PortField, fields, kept_lanes, slot_widths
from .captures.recording import default_pins
from .captures.samples import Samples
from .captures.streams import cycles_inside
from .cores import Core

__all__ = ["Scoreboard"]


@dataclass(frozen=True)
class _Beat:
    """`last` is None if the module has no such pin."""

    fields: list[PortField]
    kept: Array
    last: bool | None
    place: int = 0
    """Of an input beat's first lane, in its packet."""
    tid: str = ""
    """The bits that came with the first operand of a shared core."""
    claim: Claim | None = None
    """What those stood for as the last operand was taken."""


class Scoreboard(StreamMonitor):
    """Watches both streams of the instance `dut`, and drives nothing.

    It fails the test at a result that differs from the model of `core`, or with `within` at one
    that is not less than that many LSB from the true function. It also fails it at a broken
    handshake, and if the test ends with results missing or with none judged. `ports` gives the
    name, or slice, of the pin for each role where those are not ours: `{"out_data": "y[15:0]"}`.
    A data role may name a pin for each lane, as in `"x0,x1,x2"`, or an unpacked array.

    For a shared core, it follows `tid`, the load port and `fault`, and holds each beat to the core
    whose contents it must meet: a member, or one of the cores that `core.fit` gave, in `fitted`.
    """

    def __init__(
        self,
        dut: HierarchyObject,
        core: Core,
        ports: Mapping[str, str] | None = None,
        within: float | None = None,
        fitted: Iterable[Core] = (),
    ) -> None:
        spec = core._spec.member(0) if isinstance(core._spec, Shared) else core._spec
        if not isinstance(spec, LaneSpec):
            raise InputError(
                f"a Scoreboard needs streams of bare elements, which {spec.kind} lacks"
            )
        words = dict(ports or {})
        roles = {r: words.pop(r) for r in context_monitor.ROLES if r in words and r in spec.pins}
        named = {role: parse_pins(name) for role, name in (by_role(spec, words) | roles).items()}
        wanted = default_pins({port.role: port.name for port in spec.ports}, named) | named
        self._spec, self._pins = spec, InstancePins(dut, wanted, named)
        self._contexts = self._follow_contexts(core, fitted)
        self._within = None if within is None else require_bound(within, "within")
        self._sources = self._find_sources()
        self.checked = 0
        """How many results have been found right."""
        self.grade: Grade | None = None
        """With `within`, the worst and the mean error so far."""
        self._sent: deque[_Beat] = deque()
        self._operands: dict[str, deque[_Beat]] = {role: deque() for role in self._sources}
        self._row: list[tuple[_Beat, _Beat]] = []
        self._place = 0  # Of the next input beat.
        # Since the last result: the cycles with one due, and those of them with the sink ready.
        self._due = self._silent = 0
        self._refused = 0  # Cycles for which an input beat has waited with no excuse.
        self._longest_wait: int | None = None
        self._seen: float | None = None
        self._in_reset = False
        super().__init__(self._pins)

    def _follow_contexts(self, core: Core, fitted: Iterable[Core]) -> ContextMonitor | None:
        """A member's instance may hide its `tid`. Then every beat is taken to be that member's."""
        shared, others = core._spec.hardware, [each._spec for each in fitted]
        loadable = [s for s in others if isinstance(s, LaneSpec) and s.membership]
        if len(loadable) < len(others) or any(each.hardware != shared for each in loadable):
            raise InputError("fitted takes the cores that this loadable core's fit gave")
        if not isinstance(shared, Shared) or (core._spec.membership and "in_id" not in self._pins):
            return None
        return ContextMonitor(self._pins, shared, [self._spec, *loadable], self._fail)

    def _find_sources(self) -> dict[str, tuple[Format, ...]]:
        """The formats that each input data pin carries."""
        pins, stream = self._pins, self._spec.input
        sources: dict[str, tuple[Format, ...]] = {"in_data": stream.fields}
        if "a" in pins:
            sources = {role: (fmt,) for role, fmt in zip(OPERANDS, stream.fields, strict=False)}
        pins.require("clock")
        pins.require("in_valid", "start", "a_valid")
        pins.require("out_valid", "done")
        for role, formats in (sources | {"out_data": self._spec.output.fields}).items():
            pins.require(role)
            slot_widths(pins.name(role), pins.width(role), formats, stream)
        return sources

    @property
    def pending(self) -> int:
        """How many beats have gone in whose results have not come out."""
        return len(self._sent)

    async def drain(self, cycles: int = 10_000) -> None:
        """Wait for every result that is due. The test fails if they take more than `cycles`."""
        for _ in range(cycles + 1):
            await ClockCycles(self._pins.clock, 1)
            if not self.pending:
                return
        self._fail(f"the results of {self.pending} beats did not come in {cycles} cycles")

    def _fail(self, what: str) -> None:
        message = f"{self._pins.path} at {get_sim_time('ns'):g} ns: {what}"
        cocotb.log.error(message)  # cocotb drops the text of what is raised as a test ends.
        raise AssertionError(message)

    async def _run(self) -> None:
        try:
            await super()._run()
        except CancelledError:
            # The test is over. If it ended on an edge, that edge's beats have moved too.
            if current_gpi_trigger() is self._edge and self._seen != get_sim_time():
                self._sample()
            if self.pending:
                self._fail(f"the test ended with the results of {self.pending} beats missing")
            self._require_input_taken()
            if self._row:
                self._fail("results came out for a row whose input never ended")
            if not self.checked:
                self._fail("the test ended with no result judged: check the roles of the ports")
            raise

    def _sample(self) -> None:
        self._seen = get_sim_time()
        self._in_reset = False
        super()._sample()
        if self._contexts and not self._in_reset:
            self._contexts.sample()

    def _require_input_taken(self) -> None:
        if self._refused > cycles_to_hang(self._longest_wait or 0):
            self._fail(f"the core had refused an input beat for {self._refused} cycles")

    def _sink_is_ready(self) -> bool:
        return "out_ready" not in self._pins or self._pins.read("out_ready") == "1"

    def _on_reset(self) -> None:
        known = self._longest_wait
        if self._silent > (
            cycles_to_hang(0) if known is None else cycles_inside(self._spec, known)
        ):
            self._fail(f"the core had not answered for {self._silent} cycles before this reset")
        self._require_input_taken()
        self._due = self._silent = self._refused = self._place = 0
        self._row, self._in_reset = [], True
        self._sent.clear()
        if self._contexts:
            self._contexts.reset()
        for queue in self._operands.values():
            queue.clear()

    def _samples(self, role: str) -> Samples:
        bits = self._pins.read(role)
        return Samples.of(len(bits), [bits])

    def _data(self, role: str, formats: tuple[Format, ...]) -> list[PortField]:
        return fields(self._pins.name(role), self._samples(role), formats, self._spec.input)

    def _beat(self, side: str, found: list[PortField], stream: Stream) -> _Beat:
        pins, kept = self._pins, np.ones((1, stream.lanes), bool)
        if (keep := f"{side}_keep") in pins:
            kept, broken = kept_lanes(pins.name(keep), self._samples(keep), stream)
            if broken.any():
                self._fail(f"{pins.name(keep)} is {pins.read(keep)}: X, or part of an element")
        self._settled.add(f"{side}_last")
        last = self._high(f"{side}_last") if f"{side}_last" in pins else None
        return _Beat(found, kept, last)

    def _require_known(self, side: str, beat: _Beat) -> None:
        if any(field.unknown[beat.kept].any() for field in beat.fields):
            self._fail(f"the {side}put's data holds X or Z in a valid beat")

    def _watch_input(self) -> bool:
        """Whether the first operand goes in, as the beat's side-band comes with that."""
        offered, marked = True, False
        for place, (role, formats) in enumerate(self._sources.items()):
            side = role if f"{role}_valid" in self._pins else "in"
            if not self._high("start" if "start" in self._pins else f"{side}_valid"):
                offered &= bool(self._operands[role])
            elif self._high(f"{side}_ready"):
                found = self._data(role, formats)
                if place == 0:
                    beat = self._beat("in", found, self._spec.input)
                    tid = self._pins.read("in_id") if self._contexts else ""
                    self._operands[role].append(replace(beat, tid=tid))
                    marked = True
                else:
                    self._operands[role].append(_Beat(found, np.empty(0, bool), None))
        if not all(self._operands.values()):
            excused = self._awaits_image(-1) or (self.pending and not self._sink_is_ready())
            self._refused += offered and not excused
            return marked
        self._refused = 0
        parts = [queue.popleft() for queue in self._operands.values()]
        found = [field for part in parts for field in part.fields]
        beat = replace(parts[0], fields=found, place=self._place)
        self._require_known("in", beat)
        if self._contexts:
            beat = replace(beat, claim=self._contexts.claim(beat.tid, beat.last))
        self._sent.append(beat)
        self._place = 0 if beat.last else self._place + self._spec.lanes
        return marked

    def _awaits_image(self, index: int) -> bool:
        """Whether this one of the beats inside is for a context that is empty or loading."""
        claim = self._sent[index].claim if self._sent else None
        return claim is not None and not claim.tenant.has_arrived

    def _on_output(self, beat: PinValues | None, taken: bool) -> None:
        due = len(self._row) + self.pending >= self._spec.row_beats or any(
            b.last for b in self._sent
        )
        if beat is None and self.pending and due and not self._awaits_image(0):
            self._due += 1
            self._silent += self._sink_is_ready()
        if taken:
            self._longest_wait = max(self._longest_wait or 0, self._due)
            self._due = self._silent = self._refused = 0
            self._receive()

    def _receive(self) -> None:
        first = self._row[0][0] if self._row else next(iter(self._sent), None)
        # A `tid` with no context has no member.
        member: LaneSpec | None = self._spec
        row_beats = self._spec.row_beats
        if self._contexts and first and first.claim:
            member = self._contexts.member(first.claim)
            row_beats = self._contexts.row_beats(member)
        stream = (member or self._spec).output
        came = self._beat("out", self._data("out_data", stream.fields), stream)
        self._require_known("out", came)
        if not self._sent:
            self._fail("a beat came out that no input accounts for")
        sent = self._sent.popleft()
        if None not in (sent.last, came.last) and sent.last != came.last:
            self._fail(f"{self._pins.name('out_last')} is {came.last} where {sent.last} is due")
        if "out_keep" in self._pins and not np.array_equal(sent.kept, came.kept):
            self._fail(f"{self._pins.name('out_keep')} is not that of the input beat")
        if came.fields[0].outside[sent.kept].any():
            self._fail("a result's spare bits are neither zero nor its sign")
        self._row.append((sent, came))
        if not member and stream.fields[0].to_bits(came.fields[0].elements[sent.kept]).any():
            self._fail("the results for a tid with no context are not zero")
        if sent.last or len(self._row) == row_beats:
            row, self._row = self._row, []
            if member:
                self._judge(member, row)

    def _judge(self, spec: LaneSpec, row: list[tuple[_Beat, _Beat]]) -> None:
        output = np.concatenate([came.fields[0].elements[sent.kept] for sent, came in row])
        if not output.size:
            return
        if output.size < spec.shortest_row:
            cocotb.log.warning("a row of %d elements is only counted, and not judged", output.size)
            return
        operands = []
        # They were read before it was known which member they would meet.
        for place, (read, fmt) in enumerate(
            zip(self._spec.input.fields, spec.input.fields, strict=True)
        ):
            elements = np.concatenate([sent.fields[place].elements[sent.kept] for sent, _ in row])
            operands.append(fmt.from_bits(read.to_bits(elements)))
        places = np.concatenate([sent.place + np.flatnonzero(sent.kept) for sent, _ in row])
        job = spec.at_places(spec.job_of_rows(operands, np.array([output.size])), places)
        output = output.reshape(job.operands[0].shape)
        if self._within is None:
            wrong = describe_mismatches(spec, job, output)
        else:
            found = grade(spec, job, output, self._within, order=False)
            self.grade = merge([self.grade, found]) if self.grade else found
            wrong = None if found.passed else "\n".join(found.lines())
        if wrong:
            self._fail(f"after {self.checked} right results, {wrong}")
        self.checked += output.size
