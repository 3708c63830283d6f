"""Beats and images for a shared core, and the judgement of what it makes of them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, cast

import numpy as np

from sspu_golden.formats import Array
from sspu_golden.sharing import ContextSpan, Shared, image
from sspu_golden.spec import Job, LaneSpec
from sspu_golden.spec.wire import unpack
from sspu_verif.compare.mismatch import describe_mismatches
from sspu_verif.testplan.contexts import VOID, WORD_BYTES, ContextDriver, ContextRules, Tenant
from sspu_verif.testplan.driver import SparsePacket
from sspu_verif.testplan.jobs import job_checks

_RUNS = (1, 1, 1, 2, 3, 17)  # Beats for one context in a row, where each beat chooses its own.
_CYCLES_TO_FAULT = 4
_POLL = 16


class Beats(NamedTuple):
    """Each array has a row for each beat. `data` has bytes, and `kept` a flag for each lane."""

    data: Array
    kept: Array
    ids: Array

    def cut(self, start: int, stop: int) -> "Beats":
        return Beats(*(array[start:stop] for array in self))


def _joined(pieces: Iterable[Beats]) -> Beats:
    return Beats(*map(np.concatenate, zip(*pieces, strict=True)))


@lru_cache(maxsize=1 << image.CONTEXT_BITS)
def _body(spec: Shared, member: int) -> bytes:
    return spec.image(spec.members[member], 0)[WORD_BYTES:]


class Traffic:
    """Queues beats and images. `settle` then holds every result, `tid` and `fault` to the rules.

    Beats get the data that suit the member which was last loaded for them. Which member they meet
    depends on the timing, and they are judged by that one's model.
    """

    def __init__(self, bench: ContextDriver) -> None:
        self.bench, self.spec, self.rng = bench, cast(Shared, bench.spec), bench.rng
        self._known: dict[bytes, LaneSpec] = {}
        self._forget()

    def _forget(self) -> None:
        self._rules = ContextRules(self.spec, self._known)
        self._packets: list[Beats] = []
        self._images: list[bytes] = []
        self._beats_judged, self._fault_is_due = 0, False
        self.members = {} if self.spec.loadable else {i: i for i in range(self.spec.contexts)}
        """The member for which each context was last given a good image."""

    async def reset(self, longer_by: int = 0) -> None:
        bench = self.bench
        await (bench.reset_core_for_longer(longer_by) if longer_by else bench.reset())
        self._forget()

    def image(self, context: int, member: int) -> bytes:
        header = image.header(self.spec.hardware_id, context)
        return header.to_bytes(WORD_BYTES, "little") + _body(self.spec, member)

    def load(self, context: int, member: int | None = None) -> None:
        """By default, the member after the one that is there, so that results tell them apart."""
        count = len(self.spec.members)
        if member is None:
            member = (self.members.get(context, int(self.rng.integers(count))) + 1) % count
        self.members[context] = member
        self._known[_body(self.spec, member)] = self.spec.members[member]
        self.load_words(self.image(context, member))

    def load_words(self, data: bytes) -> None:
        self._images.append(data)
        self.bench.load(data)

    def member_for(self, context: int) -> LaneSpec:
        return self.spec.members[self.members.get(context, 0)]

    def beats(self, context: int, job: Job) -> Iterator[Beats]:
        """The packets of a job for the context's member."""
        wire = self.spec.input
        for packet in next(self.member_for(context).exchange(job), []):
            data = self.bench.dirtied(packet).reshape(-1, wire.beat_bytes)
            kept = np.arange(len(data) * wire.lanes) < packet.size // wire.lane_bytes
            yield Beats(data, kept.reshape(-1, wire.lanes), np.full(len(data), context))

    def random_job(self, context: int) -> Job:
        member = self.member_for(context)
        return job_checks(member).random_job(member, self.rng)

    def full_beats(self, context: int, count: int) -> Beats:
        """So many beats with no null lane."""
        pieces: list[Beats] = []
        while sum(len(piece.ids) for piece in pieces) < count:
            pieces += self.beats(context, self.random_job(context))
        beats = _joined(pieces).cut(0, count)
        return beats._replace(kept=np.ones_like(beats.kept))

    def send(self, packet: Beats) -> None:
        self._packets.append(packet)
        keep = packet.kept.reshape(-1).repeat(self.spec.input.lane_bytes)
        self.bench.ids = packet.ids
        self.bench.send_beats(SparsePacket(packet.data.reshape(-1), keep))

    def _turns(self, context: int, packet: Beats, others: Array) -> Iterator[tuple[Beats, bool]]:
        """Stretches after which another context may follow, and whether only tlast can end each.

        Beats whose `tid` must be ignored get one of `others`.
        """
        span, row_beats, start = self.spec.span, self.member_for(context).row_beats, 0
        while start < len(packet.ids):
            run = _RUNS[self.rng.integers(len(_RUNS))]
            size = {ContextSpan.BEAT: run, ContextSpan.ROW: row_beats}.get(span, len(packet.ids))
            turn = packet.cut(start, start + size)
            start += size
            if span == ContextSpan.BEAT:
                yield turn, False
            elif context >= self.spec.contexts:  # No member says how long its rows are.
                yield turn, True
            else:
                turn.ids[1:] = self.rng.choice(others, len(turn.ids) - 1)
                yield turn, span == ContextSpan.PACKET or len(turn.ids) < size

    def mix(self, jobs: Mapping[int, Iterable[Job]]) -> int:
        """Send each context's jobs, shuffled together. Gives the number of beats."""
        spec, others = self.spec, np.arange(1 << self.spec.id_bits)
        if spec.loadable and len({member.row_beats for member in spec.members}) > 1:
            # A row that meets another member ends elsewhere, and then such a `tid` counts.
            others = np.array([context for context in jobs if context < spec.contexts])
        turns = [
            turn
            for context, own in jobs.items()
            for job in own
            for packet in self.beats(context, job)
            for turn in self._turns(context, packet, others)
        ]
        packet: list[Beats] = []
        for index in self.rng.permutation(len(turns)):
            turn, needs_last = turns[index]
            if packet and turn.ids[0] >= spec.contexts and spec.span != ContextSpan.BEAT:
                self.send(_joined(packet))
                packet = []
            packet.append(turn)
            if needs_last or self.rng.random() < 0.1:
                self.send(_joined(packet))
                packet = []
        if packet:
            self.send(_joined(packet))
        return sum(len(turn.ids) for turn, _ in turns)

    def mix_random(self, contexts: Sequence[int], jobs: int = 1) -> int:
        return self.mix({c: [self.random_job(c) for _ in range(jobs)] for c in contexts})

    async def settle(self) -> Array:
        """Wait for all that is queued, and judge it. Gives the beats taken before each image."""
        bench, wire = self.bench, self.spec.output
        lengths = [len(packet.ids) for packet in self._packets]
        words = sum(map(len, self._images)) // WORD_BYTES
        patience = bench.patience_for(sum(lengths) + words)
        replies = [await bench.receive_beats(patience) for _ in lengths]
        for _ in range(0, patience, _POLL):
            if not bench.images_unsent:
                break
            await bench.wait(_POLL)
        assert not bench.images_unsent, "the load port hung, with no beat left to wait for"
        await bench.wait(_CYCLES_TO_FAULT)

        starts = bench.take_image_starts() - self._beats_judged
        ids = [tid for packet in self._packets for tid in packet.ids.tolist()]
        tenants = self._tenants(ids, starts)
        found = [reply.data.size // wire.beat_bytes for reply in replies]
        assert found == lengths, f"packets of {lengths[:20]} beats drew {found[:20]}"
        if replies:
            data, keep = map(np.concatenate, zip(*replies, strict=True))
            sent = _joined(self._packets)
            assert np.array_equal(keep, sent.kept.repeat(wire.lane_bytes)), "tkeep is wrong"
            results = Beats(data.reshape(len(ids), -1), sent.kept, bench.take_ids())
            self._judge(sent, results, lengths, tenants)
        self._packets, self._images = [], []
        self._beats_judged += len(ids)
        if self._fault_is_due:
            assert bench.context_fault, "fault is low after a tid with no context, or a bad image"
        else:
            assert not bench.context_fault, "fault is high, although every tid and image was good"
        return starts

    def _tenants(self, ids: list[int], starts: Array) -> list[Tenant]:
        """What each beat's `tid` stood for as the beat was taken."""
        rules, tenants = self._rules, list[Tenant]()
        for start, data in zip(starts, self._images, strict=True):
            tenants += map(rules.tenant, ids[len(tenants) : start])
            rules.begin_image(data)
            self._fault_is_due |= not rules.end_image(data)
        return tenants + [rules.tenant(tid) for tid in ids[len(tenants) :]]

    def _judge(self, sent: Beats, came: Beats, lengths: list[int], tenants: list[Tenant]) -> None:
        ends, due_ids = np.cumsum(lengths).repeat(lengths), sent.ids.copy()
        members: dict[int, LaneSpec] = {}
        turns, first = defaultdict[int, list[range]](list), 0
        while first < len(tenants):
            tenant = tenants[first]
            end = min(first + self._rules.most_beats(tenant), int(ends[first]))
            due_ids[first:end] = sent.ids[first]
            if tenant is VOID:
                self._fault_is_due = True
                lanes = came.data[first:end].reshape(*came.kept[first:end].shape, -1)
                assert not lanes[came.kept[first:end]].any(), (
                    f"tid {sent.ids[first]} has no context, but its results are not zero"
                )
            else:
                assert tenant.member, f"a beat for the empty context {sent.ids[first]} came out"
                members[id(tenant.member)] = tenant.member
                turns[id(tenant.member)].append(range(first, end))
            first = end
        for beat in np.flatnonzero(came.ids != due_ids)[:1]:
            raise AssertionError(f"beat {beat} has tid {came.ids[beat]}, not {due_ids[beat]}")
        places = np.arange(len(ends)) - ends + np.repeat(lengths, lengths)
        for key, member in members.items():
            if wrong := _mismatches(member, turns[key], sent, came, places):
                number = self.spec.members.index(member)
                raise AssertionError(f"of the beats that must meet member {number}, {wrong}")


def _mismatches(
    member: LaneSpec, rows: list[range], sent: Beats, came: Beats, places: Array
) -> str | None:
    """`places` has each beat's number in its packet."""
    before = np.append(0, sent.kept.sum(axis=1).cumsum()).tolist()
    rows = [row for row in rows if before[row.stop] - before[row.start] >= member.shortest_row]
    if not rows:
        return None
    lengths = np.array([before[row.stop] - before[row.start] for row in rows])
    beats = [beat for row in rows for beat in row]
    kept, wire = sent.kept[beats].reshape(-1), member.input
    lanes, operands, start = sent.data[beats].reshape(kept.size, -1)[kept], [], 0
    for fmt in wire.fields:
        size = wire.field_bytes(fmt)
        operands.append(unpack(fmt, lanes[:, start : start + size].reshape(-1), size))
        start += size
    elements = (places[beats, None] * wire.lanes + np.arange(wire.lanes)).reshape(-1)[kept]
    job = member.at_places(member.job_of_rows(operands, lengths), elements)
    reply = came.data[beats].reshape(kept.size, -1)[kept].reshape(-1)
    results = member.output.decode(reply, len(lanes))
    return describe_mismatches(member, job, results.reshape(job.operands[0].shape))
