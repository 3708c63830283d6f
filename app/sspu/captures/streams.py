"""A recording's beats as a core's input and output."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from sspu_golden.errors import HardwareError, InputError
from sspu_golden.formats import Array, Format
from sspu_golden.sharing import ContextSpan, Shared
from sspu_golden.spec import Elementwise, Job, LaneSpec, StreamSpec
from sspu_golden.spec.wire import Packet, Stream, carry_out
from sspu_verif.dut.roles import OPERANDS

from ..files.contents import Contents
from .beats import RecordedBeats
from .layout import PortField, fields, kept_lanes


@dataclass(frozen=True)
class _Side:
    """The beats of one stream. `last` is None if it was not recorded.

    A beat's side-band comes with its first operand, in the cycle that `marked` gives.
    """

    cycles: Array
    marked: Array
    fields: list[PortField]
    kept: Array
    last: Array | None


def _side(
    beats: RecordedBeats, side: str, cycles: Array, found: list[PortField], stream: Stream
) -> _Side:
    probes, kept = beats.probes, np.ones((cycles.size, stream.lanes), bool)
    if (keep := probes.get(f"{side}_keep")) is not None:
        name = probes.name(f"{side}_keep")
        kept, broken = kept_lanes(name, keep[cycles], stream)
        beats.fault(cycles[broken], f"{name} is X, or keeps part of an element,")
    last = probes.flag(f"{side}_last")
    if last is not None:
        beats.fault(cycles[last.is_unknown[cycles]], f"{probes.name(f'{side}_last')} is X or Z")
    return _Side(cycles, cycles, found, kept, None if last is None else last.is_high[cycles])


def _data(
    beats: RecordedBeats, role: str, cycles: Array, stream: Stream, *formats: Format
) -> list[PortField]:
    data = beats.probes.get(role)
    if data is None:
        raise beats.probes.missing(role)
    return fields(beats.probes.name(role), data[cycles], formats, stream)


def _output(spec: StreamSpec, beats: RecordedBeats) -> _Side:
    found = _data(beats, "out_data", beats.outputs, spec.output, *spec.output.fields)
    return _side(beats, "out", beats.outputs, found, spec.output)


def _input(spec: LaneSpec, beats: RecordedBeats) -> _Side:
    stream = spec.input
    if "a" not in beats.probes:
        if "in_data" not in beats.probes:
            raise InputError(f"{beats.probes.missing('in_data')}. Or give the INPUT file")
        found = _data(beats, "in_data", beats.inputs(), stream, *stream.fields)
        return _side(beats, "in", beats.inputs(), found, stream)
    roles = OPERANDS[: len(stream.fields)]
    taken = [beats.inputs(role) for role in roles]
    # Operands pair up in order, and a reset drops one that still waits for another.
    epochs = [beats.resets[cycles] for cycles in taken]
    for place, own in enumerate(epochs):
        counts = [np.searchsorted(e, own, "right") - np.searchsorted(e, own) for e in epochs]
        partners = np.min(counts, axis=0)
        taken[place] = taken[place][np.arange(own.size) - np.searchsorted(own, own) < partners]
    found = [
        _data(beats, role, cycles, stream, fmt)[0]
        for role, cycles, fmt in zip(roles, taken, stream.fields, strict=True)
    ]
    return replace(_side(beats, "in", taken[0], found, stream), cycles=np.max(taken, axis=0))


def _contents(output: _Side, chosen: Array) -> Contents:
    (result,) = output.fields
    unknown, outside = result.unknown[chosen], result.outside[chosen]
    return Contents(result.elements[chosen], unknown=unknown, outside=outside)


def _pair(spec: LaneSpec, beats: RecordedBeats, given: _Side, output: _Side) -> tuple[Array, ...]:
    """Which input beats count, which of those end a row, and which output beats count.

    A reset drops the beats that are inside the core, and with them a row that is partly out.
    """
    epochs_in, epochs_out = beats.resets[given.cycles], beats.resets[output.cycles]
    last = np.zeros(given.cycles.size, bool) if given.last is None else given.last
    use_in, ends = np.zeros((2, given.cycles.size), bool)
    use_out = np.ones(output.cycles.size, bool)
    choosers = np.zeros(given.cycles.size, int)
    longest_wait, unanswered = 0, []
    owed = np.zeros(beats.resets.size, bool)
    for epoch in np.union1d(epochs_in, epochs_out):
        ins, outs = (
            slice(*np.searchsorted(e, [epoch, epoch + 1])) for e in (epochs_in, epochs_out)
        )
        ends[ins] = row_ends(spec, last[ins])
        choosers[ins] = ins.start + _choosers(spec, last[ins], ends[ins])
        whole = np.append(0, np.flatnonzero(ends[ins]) + 1)
        due, came = int(whole[-1]), outs.stop - outs.start
        count = min(due, came)
        if came < due:
            asked = given.cycles[ins][whole[whole > came][0] - 1]
            owed[asked : np.searchsorted(beats.resets, epoch, "right")] = True
        if epoch < beats.resets[-1]:
            beats.fault(output.cycles[outs][due:], "a beat comes out that no input accounts for")
            if came < due:
                unanswered.append(int(output.cycles[outs].max(initial=asked)))
            due = int(whole[whole <= came][-1])
            use_out[outs][due:] = False
        elif due != came and given.kept[ins][:due].sum() == output.kept[outs].sum():
            beats.faults.append(f"{came} beats come out where {due} go in")
        if left := ins.stop - ins.start - due:
            cause = "a reset dropped" if epoch < beats.resets[-1] else "an unfinished row holds"
            beats.notes.append(f"{cause} {left} input beats, whose results are not judged")
        use_in[ins][:due] = True
        came_in, went_out = ins.start + np.arange(count), outs.start + np.arange(count)
        _check_marks(beats, given, output, came_in, went_out, choosers)
        waits = beats.unstalled[output.cycles[went_out]] - beats.unstalled[given.cycles[came_in]]
        longest_wait = int(waits.max(initial=longest_wait))
    inside = cycles_inside(spec, longest_wait)
    lost = [at for at in unanswered if beats.ready_until_reset(at) > inside]
    beats.fault(np.array(lost), "the core stops answering, and loses results before a reset,")
    beats.check_input_is_taken(owed, longest_wait)
    return use_in, ends, use_out


def _check_marks(
    beats: RecordedBeats, given: _Side, output: _Side, ins: Array, outs: Array, choosers: Array
) -> None:
    """Each beat comes out with the tkeep, tlast and tuser that it went in with, and its tid."""
    probes, cycles = beats.probes, output.cycles[outs]
    beats.fault(cycles[cycles < given.cycles[ins]], "a result comes out before its input goes in")
    wrong = {}
    if "in_keep" in probes and "out_keep" in probes:
        wrong["out_keep"] = (given.kept[ins] != output.kept[outs]).any(axis=1)
    if given.last is not None and output.last is not None:
        wrong["out_last"] = given.last[ins] != output.last[outs]
    sent, returned = probes.get("in_user"), probes.get("out_user")
    if sent is not None and returned is not None and sent.width == returned.width:
        wrong["out_user"] = sent[given.marked[ins]].differs(returned[cycles])
    sent, returned = probes.get("in_id"), probes.get("out_id")
    if sent is not None and returned is not None and sent.width == returned.width:
        wrong["out_id"] = sent[given.marked[choosers[ins]]].differs(returned[cycles])
    for role, flags in wrong.items():
        beats.fault(cycles[flags], f"{probes.name(role)} is not that of the input beat")


def _choosers(spec: LaneSpec, last: Array, ends: Array) -> Array:
    """For each input beat since a reset, the one whose tid chose its context."""
    shared, place = spec.hardware, np.arange(last.size)
    span = shared.span if isinstance(shared, Shared) else ContextSpan.BEAT
    closes = last if span == ContextSpan.PACKET else ends
    return np.maximum.accumulate(np.where(np.roll(closes, 1), place, 0))


def _of_member(spec: LaneSpec, beats: RecordedBeats, output: _Side) -> Array:
    """Which output beats to judge: in a ROM, those of the member's context.

    A capture does not say what a loadable context holds, so there every beat counts.
    """
    shared, ids = spec.hardware, beats.probes.get("out_id")
    if not (spec.membership and isinstance(shared, Shared)) or shared.loadable or ids is None:
        return np.ones(output.cycles.size, bool)
    ids = ids[output.cycles]
    own = np.asarray((ids.value[:, 0] == spec.membership.context) | ids.unknown.any(axis=1))
    if not own.all():
        beats.notes.append(f"{np.count_nonzero(~own)} beats are other members', and are not judged")
    return own


def both_streams(spec: StreamSpec, beats: RecordedBeats) -> tuple[Job, Contents]:
    """The job that a recording holds, and its output."""
    if not isinstance(spec, LaneSpec):
        raise InputError(f"{spec.kind}'s job is not taken from a capture; give its INPUT files")
    given, output = _input(spec, beats), _output(spec, beats)
    use_in, ends, use_out = _pair(spec, beats, given, output)
    own = _of_member(spec, beats, output)
    own_in = np.ones_like(use_in)
    paired = min(np.count_nonzero(use_in), np.count_nonzero(use_out))
    own_in[np.flatnonzero(use_in)[:paired]] = own[use_out][:paired]
    kept_in = given.kept & (use_in & own_in)[:, None]
    kept_out = output.kept & (use_out & own)[:, None]
    lengths = np.diff(np.cumsum(kept_in.sum(axis=1))[ends & use_in], prepend=0)
    if (broken := lengths[(lengths < spec.shortest_row) & (lengths > 0)]).size:
        beats.notes.append(f"{broken.size} rows are short or have null lanes: only counted")
        judged = np.repeat(lengths >= spec.shortest_row, lengths)
        came = int(np.count_nonzero(kept_out))
        if came < judged.size:
            beats.faults.append(f"{judged.size - came} results never came out")
        kept_in[kept_in.copy()] = judged
        kept_out[kept_out.copy()] = np.append(judged, np.ones(came, bool))[:came]
        lengths = lengths[lengths >= spec.shortest_row]
    if not kept_in.any():
        if use_out.any() and not own[use_out].any():
            raise InputError("holds only other members' beats: check --member and the role of tid")
        raise InputError("holds no input that can be judged: check the roles of clock and reset")
    for field in given.fields:
        if (lost := (field.unknown & kept_in).any(axis=1)).any():
            when = beats.probes.recording.when(int(given.cycles[lost][0]))
            raise InputError(f"the input holds X or Z {when}, so its result cannot be judged")
    operands = [field.elements[kept_in] for field in given.fields]
    job = spec.job_of_rows(operands, lengths[lengths > 0])
    return spec.at_places(job, _places(beats, given)[kept_in]), _contents(output, kept_out)


def _places(beats: RecordedBeats, given: _Side) -> Array:
    """Each lane's place in its packet. One begins with the recording, and after a reset."""
    beat, lanes = np.arange(given.cycles.size), given.kept.shape[1]
    begins = np.diff(beats.resets[given.cycles], prepend=0) != 0
    if given.last is not None:
        begins |= np.roll(given.last, 1)
    in_packet = beat - np.maximum.accumulate(np.where(begins, beat, 0))
    return np.asarray(in_packet[:, None] * lanes + np.arange(lanes))


def output_stream(spec: StreamSpec, beats: RecordedBeats, job: Job) -> Contents:
    """A recording's output, for a job that is known already."""
    if not isinstance(spec, LaneSpec):
        return _replies(spec, beats, job)
    output = _output(spec, beats)
    with suppress(InputError):  # The input stream need not be there.
        given = _input(spec, beats)
        if given.kept.sum() >= job.operands[0].size:
            _pair(spec, beats, given, output)
        else:
            beats.notes.append("holds only part of the input, so tlast and tkeep are not checked")
    kept = output.kept & _of_member(spec, beats, output)[:, None]
    if "out_keep" not in beats.probes and isinstance(spec, Elementwise):
        # With no tkeep, nothing marks the lanes that fill up the last beat.
        size = job.operands[0].size
        kept.reshape(-1)[size : size + -size % spec.lanes] = False
    return _contents(output, kept)


def _replies(spec: StreamSpec, beats: RecordedBeats, job: Job) -> Contents:
    """The result of a core whose packets have headers, as its driver would put it together."""
    output, data = _output(spec, beats), beats.probes.get("out_data")
    if output.last is None or data is None:
        raise beats.probes.missing("out_last")
    kept = output.kept.repeat(spec.output.lane_bytes, axis=1)
    data = data[output.cycles]
    beats.fault(output.cycles[((data.unknown != 0) & kept).any(axis=1)], "the output holds X or Z")
    beats.check_input_is_taken(np.ones(beats.resets.size, bool), 0)
    *packets, rest = np.split(data.value[kept], np.cumsum(kept.sum(axis=1))[output.last])

    def answer(requests: list[Packet]) -> list[Packet]:
        if len(requests) > len(packets):
            raise HardwareError("the capture ends before the last reply")
        return [packets.pop(0) for _ in requests]

    try:
        result = carry_out(spec.exchange(job), answer)
    except HardwareError as error:
        return Contents(np.empty(0, spec.result.dtype), faults=[str(error)])
    extra = bool(packets or rest.size)
    return Contents(result, faults=["more beats follow the last reply"] if extra else [])


def row_ends(spec: LaneSpec, last: Array) -> Array:
    """Which beats end a row, given those that end a packet."""
    place = np.arange(last.size)
    packet_start = np.maximum.accumulate(np.where(np.roll(last, 1), place, 0))
    return np.asarray(last | ((place - packet_start + 1) % spec.row_beats == 0))


def cycles_inside(spec: LaneSpec, longest_wait: int) -> int:
    """How long a result that is due can still be on its way, with the sink ready.

    `longest_wait` is the longest that any other result took.
    """
    return 16 + 2 * (longest_wait + spec.row_beats)
