"""The adapter of a core with `--interface split`: one stream in, and a source for each operand.

While nothing stalls, the sources keep in step and add no cycle. After a stall, or a gap in a
packet, they take turns to dawdle, so that each runs ahead of the others and behind them.
"""

from collections.abc import Iterable, Sequence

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
        share |= {mark: outer[mark] for mark in ("in_last", "in_user", "in_id") if mark in outer}
        if stream.has_keep:
            share["in_keep"] = Cat(outer["in_keep"][at] for at in own_bytes)
    return share


def _willingness(m: Module, pins: AdapterPins, roles: Sequence[str], noise: Value) -> list[Value]:
    """Whether each source may offer a beat. One that has offered stands by it."""
    restless, found = _is_restless(m, pins), []
    clock = Signal(_SPELL_BITS + len(roles), reset_less=True)
    m.d.sync += clock.eq(clock + 1)
    for place, role in enumerate(roles):
        stands = Signal(name=f"{role}_stands")
        m.d.sync += stands.eq(pins.inner[f"{role}_valid"] & ~pins.inner[f"{role}_ready"])
        dawdles = restless & clock[_SPELL_BITS + place] & noise.word_select(place, 4)[::2].any()
        found.append(stands | ~dawdles)
    return found


def _offer(pins: AdapterPins, role: str, signals: Iterable[str], beat: Value, noise: Value) -> None:
    filler = noise.replicate(len(beat) // len(noise) + 1)[: len(beat)]
    offered = Mux(pins.inner[f"{role}_valid"], beat, filler)
    pins.m.d.comb += Cat(pins.inner[signal] for signal in signals).eq(offered)


def _taken_with_the_last(m: Module, pins: AdapterPins, spec: Spec, roles: Sequence[str]) -> None:
    """A beat is taken once every source has given its share."""
    outer, noise, done = pins.outer, _noise(m), []
    for place, willing in enumerate(_willingness(m, pins, roles, noise)):
        role, share = roles[place], _share_of_beat(pins, spec, place)
        valid, ready = pins.inner[f"{role}_valid"], pins.inner[f"{role}_ready"]
        has_given = Signal(name=f"{role}_has_given")
        m.d.comb += valid.eq(willing & outer["in_valid"] & ~has_given)
        m.d.sync += has_given.eq((has_given | valid & ready) & ~outer["in_ready"])
        done.append(has_given | willing & ready)
        _offer(pins, role, share, Cat(share.values()), noise)
    m.d.comb += outer["in_ready"].eq(Cat(done).all())


def _taken_with_the_first(m: Module, pins: AdapterPins, spec: Spec, roles: Sequence[str]) -> None:
    """A beat is taken as soon as one source has given its share. The others owe theirs."""
    outer, inner, noise = pins.outer, pins.inner, _noise(m)
    owed = [Signal(range(_MOST_BEATS_BEHIND + 1), name=f"{role}_owed") for role in roles]
    has_room = Cat(count != _MOST_BEATS_BEHIND for count in owed).all()
    taken, leaders = outer["in_valid"] & outer["in_ready"], []

    for place, willing in enumerate(_willingness(m, pins, roles, noise)):
        role = roles[place]
        valid, ready = inner[f"{role}_valid"], inner[f"{role}_ready"]
        m.d.comb += valid.eq(willing & (owed[place].any() | outer["in_valid"] & has_room))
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
        _offer(pins, role, share, Value.cast(Array(by_age)[owed[place]]), noise)
    m.d.comb += outer["in_ready"].eq(has_room & Cat(leaders).any())


def split(m: Module, pins: AdapterPins, spec: Spec) -> None:
    """Which image a beat meets depends on when its last operand is taken, so benches see that."""
    sources = _taken_with_the_last if "load_data" in spec.pins else _taken_with_the_first
    sources(m, pins, spec, OPERANDS[: len(spec.input.fields)])
