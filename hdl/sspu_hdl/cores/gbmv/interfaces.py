"""The connections between the parts of the engine. Each is described from its user's side."""

from typing import Self

from amaranth import Signal, Value
from amaranth.lib import data, enum, wiring
from amaranth.lib.wiring import In, Out

from sspu_hdl.parts.records import RecordLayout, TypedSignature
from sspu_hdl.parts.streams import Elements

from .sizes import Sizes
from .task import Phase


class FillPort(wiring.PureInterface):
    """The receiver writes beats into the ring.

    Members:
        data, valid: A beat, which enters when it is valid.
        group_beats: Beats in one group. It must be steady from a cycle before.
        ends_group: The next beat to enter is the last of its group.
        room: A beat may enter.
    """

    data: Elements
    valid: Signal
    group_beats: Signal
    ends_group: Signal
    room: Signal

    @classmethod
    def signature_for(cls, sizes: Sizes) -> TypedSignature:
        return TypedSignature(
            cls,
            data=Out(sizes.words),
            valid=Out(1),
            group_beats=Out(sizes.lda_bits, init=1),
            ends_group=In(1),
            room=In(1),
        )


class CreditPort(wiring.PureInterface):
    """The sequencer learns what the ring holds, and frees what it has used.

    Members:
        available: The ring holds a whole group that is not yet claimed.
        claim: Take that group. Each must be claimed before it is read.
        oldest: The address before which no beat is needed any more.
    """

    available: Signal
    claim: Signal
    oldest: Signal

    @classmethod
    def signature_for(cls, sizes: Sizes) -> TypedSignature:
        return TypedSignature(cls, available=In(1), claim=Out(1), oldest=Out(sizes.ring_bits + 1))


class ReadPort(wiring.PureInterface):
    """The accumulator reads one diagonal of one group from the ring.

    Members:
        group_beats: Beats in one group. It must be steady from a cycle before.
        address: Where the group starts.
        diagonal, turn: Lane k gets word `diagonal` of column `k - turn`.
        data: Those words, in a register, `Ring.READ_LATENCY` cycles later.
    """

    group_beats: Signal
    address: Signal
    diagonal: Signal
    turn: Signal
    data: Elements

    @classmethod
    def signature_for(cls, sizes: Sizes) -> TypedSignature:
        return TypedSignature(
            cls,
            group_beats=Out(sizes.lda_bits),
            address=Out(sizes.ring_bits),
            diagonal=Out(sizes.lda_bits),
            turn=Out(sizes.lane_bits),
            data=In(sizes.words),
        )


class LaneStep(data.View):
    """One cycle of the lanes' work: one diagonal of one group.

    Members:
        group, address: The group's number, and where it lies in the ring.
        diagonal: Counts words down a stored column.
        first: It is the group's first diagonal to be done.
    """

    group: Value
    address: Value
    diagonal: Value
    first: Value

    @classmethod
    def layout(cls, sizes: Sizes) -> RecordLayout[Self]:
        return RecordLayout(
            cls, group=sizes.group_bits, address=sizes.ring_bits, diagonal=sizes.lda_bits, first=1
        )


class StepPort(wiring.PureInterface):
    """The sequencer gives the accumulator its steps, which cannot stall.

    Members:
        phase, group_beats: They hold from before a phase's first step until its last has landed.
        valid, payload: A step.
    """

    phase: enum.EnumView
    group_beats: Signal
    valid: Signal
    payload: LaneStep

    @classmethod
    def signature_for(cls, sizes: Sizes) -> TypedSignature:
        return TypedSignature(
            cls,
            phase=Out(Phase),
            group_beats=Out(sizes.lda_bits),
            valid=Out(1),
            payload=Out(LaneStep.layout(sizes)),
        )


class ReplyPort(wiring.PureInterface):
    """The sender reads the results from the accumulator.

    Members:
        written: Pulses as each beat of the reply becomes ready.
        group: The beat to read.
        en: Moves the read on.
        data: That beat, three `en` cycles later.
    """

    written: Signal
    group: Signal
    en: Signal
    data: Elements

    @classmethod
    def signature_for(cls, sizes: Sizes) -> TypedSignature:
        return TypedSignature(
            cls, written=In(1), group=Out(sizes.group_bits), en=Out(1), data=In(sizes.words)
        )
