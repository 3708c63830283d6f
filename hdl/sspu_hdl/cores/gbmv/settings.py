"""The choice of operands, in each phase, for a lane's `sum = term · factor + addend`."""

from typing import Self, cast

from amaranth import Module, Mux, Signal, Value
from amaranth.lib import data, enum

from sspu_hdl.parts.records import RecordLayout

from .sizes import Sizes
from .task import GbmvTask, Phase


class FactorSource(enum.Enum, shape=2):
    """What a lane multiplies its term by."""

    NONE = 0
    """Skip the term: the product is a zero, whatever the operands hold."""
    ONE = 1
    OPERAND = 2
    """The phase's own: an element of x, or the scalar."""


class LaneSettings(data.View):
    """How the lanes work throughout one phase.

    Adding -0 changes nothing, so it stands for a skipped term and for an absent addend.

    Members:
        limit, inside, outside: The factor is `inside` for indices under `limit`, else `outside`.
        uses_scalar: `FactorSource.OPERAND` is `scalar`. Otherwise it is an element of x.
        scalar: Alpha or beta. Without `uses_scalar` it is zero.
        shifts_x, shifts_y: That vector is indexed by the band's row, and not by its column.
        scales_sums: The term is the stored sum, and not a word of the ring.
        skips_to_plus_zero: A skipped term is +0.
        adds_sums: The addend is the stored sum.
        starts_at_plus_zero: The addend of a group's first step is +0.
        writes_sums: The result goes to the sums. Otherwise it goes to the memory of x.
        writes_reply: The result is a beat of the reply.
    """

    limit: Value
    inside: enum.EnumView
    outside: enum.EnumView
    uses_scalar: Value
    scalar: Value
    shifts_x: Value
    shifts_y: Value
    scales_sums: Value
    skips_to_plus_zero: Value
    adds_sums: Value
    starts_at_plus_zero: Value
    writes_sums: Value
    writes_reply: Value

    @classmethod
    def layout(cls, sizes: Sizes) -> RecordLayout[Self]:
        return RecordLayout(
            cls,
            limit=sizes.index_bits - 1,
            inside=FactorSource,
            outside=FactorSource,
            uses_scalar=1,
            scalar=32,
            shifts_x=1,
            shifts_y=1,
            scales_sums=1,
            skips_to_plus_zero=1,
            adds_sums=1,
            starts_at_plus_zero=1,
            writes_sums=1,
            writes_reply=1,
        )


def lane_settings(m: Module, sizes: Sizes, task: GbmvTask, phase: enum.EnumView) -> LaneSettings:
    """A register that follows `phase`."""
    settings = cast(
        LaneSettings, Signal(LaneSettings.layout(sizes), name="recipe", reset_less=True)
    )

    def among(*phases: Phase) -> Value:
        return phase.as_value().matches(*phases)

    band, uses_beta = among(Phase.BAND), among(Phase.SEED, Phase.ADD_Y)
    m.d.sync += [
        settings.limit.eq(Mux(band, task.x_length, task.carried)),
        settings.uses_scalar.eq(~band),
        settings.scalar.eq(Mux(band, 0, Mux(uses_beta, task.beta, task.alpha))),
        settings.shifts_x.eq(band & task.transposed),
        settings.shifts_y.eq(band & ~task.transposed),
        settings.scales_sums.eq(among(Phase.SCALE)),
        settings.skips_to_plus_zero.eq(uses_beta),
        settings.adds_sums.eq(among(Phase.BAND, Phase.ADD_Y, Phase.COPY)),
        settings.starts_at_plus_zero.eq(band & ~task.seeded),
        settings.writes_sums.eq(among(Phase.SEED, Phase.BAND, Phase.SCALE)),
        settings.writes_reply.eq(among(Phase.ADD_Y, Phase.COPY)),
    ]

    def unless(skip: Value) -> Value:
        return Mux(skip, FactorSource.NONE, FactorSource.OPERAND)

    load = Mux(task.transposed, FactorSource.ONE, FactorSource.OPERAND)
    factors = {
        Phase.LOAD_X: (load, load),
        Phase.SEED: (FactorSource.ONE, unless(task.transposed | task.beta_zero)),
        Phase.BAND: (unless(task.alpha_zero), FactorSource.NONE),
        Phase.SCALE: (unless(task.alpha_zero),) * 2,
        Phase.ADD_Y: (unless(task.beta_zero),) * 2,
    }
    with m.Switch(phase):
        for case, (inside, outside) in factors.items():
            with m.Case(case):
                m.d.sync += [settings.inside.eq(inside), settings.outside.eq(outside)]
        with m.Default():
            m.d.sync += [
                settings.inside.eq(FactorSource.NONE),
                settings.outside.eq(FactorSource.NONE),
            ]
    return settings
