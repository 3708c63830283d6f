"""The adapter of a core with `--interface split`: one stream in, and a source for each operand.

While nothing stalls, the sources keep in step and add no cycle. After a stall, or a gap in a
packet, they take turns to dawdle, so that each runs ahead of the others and behind them.
"""

from amaranth import Array, Cat, Module, Mux, Signal, Value

from sspu_golden.spec import Spec

from .roles import OPERANDS
from .tracker import AdapterPins

_MOST_BEATS_BEHIND = 3
_RESTLESS_CYCLES = 31
_SPELL_BITS = 4
"""The set of sources that dawdle changes every 2**this cycles."""


def _noise(m: Module) -> Value:
    noise = Signal(16, init=0xACE1, reset_less=True)
    m.d.sync += noise.eq(Cat(noise[1:], noise[0] ^ noise[2] ^ noise[3] ^ noise[5]))
    return noise


def _is_restless(m: Module, pins: AdapterPins) -> Value:
    outer = pins.outer
    inside_packet, left = Signal(), Signal(range(_RESTLESS_CYCLES + 1))
    with m.If(outer["in_valid"] & outer["in_ready"]):
        m.d.sync += inside_packet.eq(~outer["in_last"])
    with m.If(outer["out_valid"] & ~outer["out_ready"] | inside_packet & ~outer["in_valid"]):
        m.d.sync += left.eq(_RESTLESS_CYCLES)
    with m.Elif(left.any()):
        m.d.sync += left.eq(left - 1)
    return left.any()


def _share_of_beat(pins: AdapterPins, spec: Spec, place: int) -> dict[str, Value]:
    """What the operand at this place takes from the beat on offer, by role."""
    stream, outer = spec.input, pins.outer
    size = stream.of_field(place).lane_bytes
    own_bytes = [start + byte for start in stream.field_starts(place) for byte in range(size)]
    data = Cat(outer["in_data"].word_select(at, 8) for at in own_bytes)
    share: dict[str, Value] = {OPERANDS[place]: data}
    if place == 0:
        share |= {mark: outer[mark] for mark in ("in_last", "in_user") if mark in outer}
        if stream.has_keep:
            share["in_keep"] = Cat(outer["in_keep"][at] for at in own_bytes)
    return share


def split(m: Module, pins: AdapterPins, spec: Spec) -> None:
    """A beat is taken as soon as one source has given its share. The others owe theirs."""
    outer, inner = pins.outer, pins.inner
    roles = OPERANDS[: len(spec.input.fields)]
    noise, restless = _noise(m), _is_restless(m, pins)
    clock = Signal(_SPELL_BITS + len(roles), reset_less=True)
    m.d.sync += clock.eq(clock + 1)
    owed = [Signal(range(_MOST_BEATS_BEHIND + 1), name=f"{role}_owed") for role in roles]
    has_room = Cat(count != _MOST_BEATS_BEHIND for count in owed).all()
    taken, leaders = outer["in_valid"] & outer["in_ready"], []

    for place, role in enumerate(roles):
        valid, ready = inner[f"{role}_valid"], inner[f"{role}_ready"]
        stands = Signal(name=f"{role}_stands")
        dawdles = restless & clock[_SPELL_BITS + place] & noise.word_select(place, 4)[::2].any()
        willing = stands | ~dawdles
        m.d.comb += valid.eq(willing & (owed[place].any() | outer["in_valid"] & has_room))
        m.d.sync += stands.eq(valid & ~ready)
        m.d.sync += owed[place].eq(owed[place] + taken - (valid & ready))
        leaders.append(willing & ready & ~owed[place].any())

        share = _share_of_beat(pins, spec, place)
        by_age: list[Value] = [Cat(share.values())]
        width = len(by_age[0])
        for age in range(_MOST_BEATS_BEHIND):
            older = Signal(width, name=f"{role}_beat{age}", reset_less=True)
            with m.If(taken):
                m.d.sync += older.eq(by_age[-1])
            by_age.append(older)
        filler = noise.replicate(width // len(noise) + 1)[:width]
        beat = Mux(valid, Array(by_age)[owed[place]], filler)
        m.d.comb += Cat(inner[pin] for pin in share).eq(beat)
    m.d.comb += outer["in_ready"].eq(has_room & Cat(leaders).any())
