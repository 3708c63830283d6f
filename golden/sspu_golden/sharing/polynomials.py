"""A piecewise polynomial's coefficients as the contents of a table."""

from itertools import accumulate

from sspu_golden.polynomial import Polynomial

from .tables import Columns

COEFFICIENTS = "coefficients"
"""The name of that table."""


def column_names(degree: int) -> list[str]:
    """In Horner's order, from the highest power down to `c0`."""
    return [f"c{power}" for power in range(degree, -1, -1)]


def coefficient_columns(plan: Polynomial) -> Columns:
    """With the rows in the order of their addresses."""
    starts = list(accumulate(plan.zone_rows, initial=0))
    zones = [slice(starts[zone], starts[zone + 1]) for zone in plan.zones_by_address]
    named = zip(column_names(len(plan.steps)), plan.coefficients, strict=True)
    return {name: [row for zone in zones for row in column[zone]] for name, column in named}
