"""From an input of a piecewise polynomial to its row of the table, and its offset in that row."""

from amaranth import Cat, Const, Module, Signal, Value

from sspu_golden.polynomial.plan import PolynomialGeometry

from .pipeline import Pipeline

_SHIFT_BITS_A_STAGE = 3


def _first_rows(plan: PolynomialGeometry) -> dict[int, int]:
    firsts, rows, first = {}, plan.zone_rows, 0
    for zone in plan.zones_by_address:
        firsts[zone], first = first, first + rows[zone]
    return firsts


def _among_equal_zones(m: Module, p: Pipeline, plan: PolynomialGeometry) -> None:
    span, x = plan.zone_spans[0], p.x
    row = Signal(range(sum(plan.zone_rows)))
    offset = Signal(plan.offset_bits)
    with m.Switch(x[span:]):
        for zone, first in _first_rows(plan).items():
            bits = plan.zones[zone]
            with m.Case(zone):
                m.d.comb += row.eq(first | x[bits:span])
                m.d.comb += offset.eq(x[:bits].shift_left(plan.offset_bits - bits))
    p.purpose("finds the input's segment, from its zone's size of segment")
    p.row, p.offset = row, offset


def _chosen(one_hot: Value, constants: list[int]) -> Value:
    """The constant whose bit is high."""
    return Cat(
        Cat(one_hot[place] for place, value in enumerate(constants) if value >> bit & 1).any()
        for bit in range(max(constants).bit_length())
    )


def _among_unequal_zones(p: Pipeline, plan: PolynomialGeometry) -> None:
    """Match each zone's leading bits, then shift the input until its segment's bits are a fraction.

    The whole part then counts the zone's rows, under some of the zone's own leading bits. One
    constant, by exclusive or, both clears those and puts the zone's first row in their place.
    """
    zones = list(zip(plan.zone_starts, plan.zone_spans, plan.zones, strict=False))
    p.purpose("matches the input's leading bits with each zone's")
    p.zone = Cat(p.x[span:] == start >> span for start, span, _ in zones)
    p.stage("zone")

    shortest, firsts = min(plan.zones), _first_rows(plan)
    whole_bits = (max(plan.zone_rows) - 1).bit_length()
    fraction_bits = max((step.offset_bits for step in plan.steps), default=0)
    keys = [
        firsts[z] ^ (start >> bits) % (1 << whole_bits) for z, (start, _, bits) in enumerate(zones)
    ]
    p.purpose("chooses the zone's first row and size of segment")
    p.key = _chosen(p.zone, keys)
    p.places = _chosen(p.zone, [bits - shortest for bits in plan.zones])
    p.shifted = Cat(Const(0, fraction_bits), p.x)[shortest:]
    # The longest shifts come first, as each leaves fewer bits that still matter.
    for done, place in enumerate(reversed(range(len(p.places)))):
        if done % _SHIFT_BITS_A_STAGE == 0:
            p.stage(f"shift{done // _SHIFT_BITS_A_STAGE}")
        p.purpose("shifts the input until a segment is one unit long")
        moved = p.shifted >> p.places[place].shift_left(place)
        p.shifted = moved[: fraction_bits + whole_bits + (1 << place) - 1]
    p.purpose("splits the input into its segment's row and an offset")
    p.row, p.offset = p.shifted[fraction_bits:] ^ p.key, p.shifted[:fraction_bits]


def find_segment(m: Module, p: Pipeline, plan: PolynomialGeometry) -> None:
    """Name the `row` of `p.x`, ready to address a table, and the leading bits of its `offset`."""
    if plan.is_uniform:
        p.purpose("splits the input into its segment's row and an offset")
        p.row, p.offset = p.x[plan.offset_bits :], p.x[: plan.offset_bits]
        return
    if plan.spans:
        _among_unequal_zones(p, plan)
    else:
        _among_equal_zones(m, p, plan)
    p.stage("table")
