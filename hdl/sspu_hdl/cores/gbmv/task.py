"""A packet's header as the hardware uses it, and the phases that it asks for."""

from typing import Self, cast

from amaranth import Module, Mux, Signal, Value, signed
from amaranth.lib import data, enum

from sspu_hdl.parts.records import RecordLayout

from .sizes import Sizes


class GbmvTask(data.View):
    """A request's header, decoded.

    Members:
        transposed: op(A) is the transpose of A.
        raw: Reply with the sums, without alpha and beta.
        seeded: The sums start from a section of the packet, and not from zero.
        alpha, beta: The scalars, in fp32.
        alpha_zero, beta_zero: That scalar is a zero of either sign.
        x_length: Elements in x.
        carried: How many of the first sums resume from an earlier reply.
        last_x_group, last_y_group: The group that holds each vector's last element.
        last_y_lane: The lane that holds the last element of y.
        lda: Words in a stored column.
        last_diagonal: kl + ku, the last word of a column that lies in the band.
        ku: Diagonals above the main one. It may be negative.
    """

    transposed: Value
    raw: Value
    seeded: Value
    alpha: Value
    beta: Value
    alpha_zero: Value
    beta_zero: Value
    x_length: Value
    carried: Value
    last_x_group: Value
    last_y_group: Value
    last_y_lane: Value
    lda: Value
    last_diagonal: Value
    ku: Value

    @classmethod
    def layout(cls, sizes: Sizes) -> RecordLayout[Self]:
        return RecordLayout(
            cls,
            transposed=1,
            raw=1,
            seeded=1,
            alpha=32,
            beta=32,
            alpha_zero=1,
            beta_zero=1,
            x_length=sizes.index_bits - 1,
            carried=sizes.index_bits - 1,
            last_x_group=sizes.group_bits,
            last_y_group=sizes.group_bits,
            last_y_lane=sizes.lane_bits,
            lda=sizes.lda_bits,
            last_diagonal=sizes.lda_bits,
            ku=signed(sizes.index_bits - 1),
        )


class Phase(enum.Enum, shape=3):
    """One sweep of the lanes over a vector or over the band."""

    LOAD_X = 0
    """Store x, times alpha unless transposed."""
    SEED = 1
    """Start the sums from beta · y, or from partial results."""
    BAND = 2
    SCALE = 3
    """Multiply transposed sums by alpha."""
    ADD_Y = 4
    """Reply with the sums plus beta · y."""
    COPY = 5
    """Reply with the sums as they are."""
    END = 6


def next_phase(m: Module, task: GbmvTask, phase: enum.EnumView) -> enum.EnumView:
    following = cast(enum.EnumView, Signal(Phase, init=Phase.END, name="following"))
    with m.Switch(phase):
        with m.Case(Phase.LOAD_X):
            m.d.comb += following.eq(Mux(task.seeded, Phase.SEED, Phase.BAND))
        with m.Case(Phase.SEED):
            m.d.comb += following.eq(Phase.BAND)
        with m.Case(Phase.BAND):
            m.d.comb += following.eq(Mux(task.transposed & ~task.raw, Phase.SCALE, Phase.COPY))
        with m.Case(Phase.SCALE):
            m.d.comb += following.eq(Phase.ADD_Y)
    return following


def reads_packet(phase: enum.EnumView) -> Value:
    return ~phase.as_value().matches(Phase.SCALE, Phase.COPY, Phase.END)


def last_group(task: GbmvTask, phase: enum.EnumView) -> Value:
    along_x = (phase == Phase.LOAD_X) | ((phase == Phase.BAND) & ~task.transposed)
    return Mux(along_x, task.last_x_group, task.last_y_group)


def group_beats(task: GbmvTask, phase: enum.EnumView) -> Value:
    """How many beats of the packet one group takes up."""
    return Mux(phase == Phase.BAND, task.lda, reads_packet(phase))
