"""Functions with float results in one core: each context has its own zones and lines."""

from collections.abc import Sequence

from msgspec.structs import replace

from sspu_golden.formats import Float
from sspu_golden.polynomial import Resources
from sspu_golden.polynomial.cost import product_cost, table_cost
from sspu_golden.sharing import Column, Contents, MisfitError, TableShape

from ..floats import FloatFunction, FloatPlan
from ..floats.plan import ROWS
from ..floats.search import Candidate, candidates
from ..spec import Activation
from .base import SETTINGS, FunctionGeometry, settings_of, settings_table

_FEWEST_LOADABLE_ROWS = 1024


def _function(spec: Activation) -> FloatFunction:
    if not isinstance(spec.implementation, FloatFunction):
        raise ValueError("its geometry is not for this kind of format")
    return spec.implementation


class FloatGeometry(FunctionGeometry, frozen=True):
    """The fields are those of a `FloatPlan`."""

    KIND = "float"

    zone_bits: int
    guard_bits: int
    dsp: bool

    def fit(self, spec: Activation) -> FloatPlan:
        function = _function(spec)
        fitted = candidates(spec.operand, function.fmt, function.allowed, (self.guard_bits,))
        found = next(each for each in fitted if each.zone_bits == self.zone_bits)
        if len(found.rows) > self.table(ROWS).rows:
            raise MisfitError(
                f"it needs {len(found.rows):,} segments, and there are {self.table(ROWS).rows:,}"
            )
        return function.checked(found.plan(function.resources))

    def contents(self, member: Activation) -> Contents:
        return {SETTINGS: settings_of(member), **_function(member).own(member.plan).contents}

    def check(self, member: Activation) -> None:
        plan = _function(member).own(member.plan)
        if (plan.zone_bits, plan.guard_bits) != (self.zone_bits, self.guard_bits):
            raise ValueError("a member's zones or guard bits are not those of its hardware")

    def cost(self, resources: Resources) -> float:
        tables = (table_cost(t.rows * resources.contexts, t.bits, resources) for t in self.tables)
        rows = self.table(ROWS)
        line = self.product_cost(resources)[0] + 2 * rows["intercept"].bits
        return sum(cost for cost, _ in tables) + (line if any(rows["rise"].span) else 0)

    def product_cost(self, resources: Resources) -> tuple[float, bool]:
        return product_cost(max(self.table(ROWS)["rise"].bits, 2), self.zone_bits + 1, resources)


def _tables(found: Candidate) -> list[TableShape]:
    """The smallest that hold one member. Only these are kept of all its candidates."""
    return [
        TableShape(
            name, tuple(Column(n, int(c.min()), int(c.max())) for n, c in columns.items()), rows
        )
        for (name, columns), rows in zip(
            found.columns.items(), (len(found.zones), len(found.rows)), strict=True
        )
    ]


def _roomy(
    zones: TableShape, rows: TableShape, fmt: Float, key: tuple[int, int]
) -> list[TableShape]:
    """For any values, and twice the segments."""
    (zone_bits, guard_bits), exponents = key, (1 << fmt.exponent) - 1
    count = max(1 << (2 * rows.rows - 1).bit_length(), _FEWEST_LOADABLE_ROWS)
    span = 4 << fmt.mantissa + guard_bits
    of_zones = (0, count - 1), (0, zone_bits), (0, 1), (0, exponents)
    of_rows = (0, 1), (0, exponents), (0, span - 1), (-4 * span, 4 * span - 1)

    def widened(table: TableShape, spans: Sequence[tuple[int, int]]) -> TableShape:
        pairs = zip(table.columns, spans, strict=True)
        return replace(table, columns=tuple(Column(column.name, *span) for column, span in pairs))

    return [widened(zones, of_zones), replace(widened(rows, of_rows), rows=count)]


def plan_floats(
    members: Sequence[Activation], resources: Resources, cheaper_than: float, *, roomy: bool
) -> tuple[FloatGeometry, list[FloatPlan]] | None:
    fmt, settings = _function(members[0]).fmt, settings_table(members, roomy=roomy)
    needs: dict[tuple[int, int], list[list[TableShape]]] = {}
    for member in members:
        for found in candidates(member.operand, fmt, _function(member).allowed):
            # Without guard bits every line is level, which leaves later cores little room.
            if found.guard_bits or not roomy:
                needs.setdefault((found.zone_bits, found.guard_bits), []).append(_tables(found))

    def geometry(key: tuple[int, int]) -> FloatGeometry:
        zones, rows = (TableShape.covering(alike) for alike in zip(*needs[key], strict=True))
        tables = _roomy(zones, rows, fmt, key) if roomy else [zones, rows]
        placed = (table.placed(resources.contexts, resources) for table in tables)
        bare = FloatGeometry((settings, *placed), *key, dsp=False)
        return replace(bare, dsp=bare.product_cost(resources)[1])

    best = min(map(geometry, needs), key=lambda each: each.cost(resources))
    if best.cost(resources) >= cheaper_than:
        return None
    return best, [best.fit(member) for member in members]
