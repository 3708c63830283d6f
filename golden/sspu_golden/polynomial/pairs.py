"""Two polynomials whose tables share one block RAM, each behind one of its two ports.

A port may be narrower than a table's word. The bits that seldom change are then made in logic.
"""

from functools import lru_cache

from ..target import Target
from .cost import Resources, bit_costs, table_cost
from .plan import Polynomial


def port_bits(rows: int, target: Target) -> int:
    """The widest word that each of two tables of so many rows can read. It may be zero."""
    return max((bits for depth, bits in target.dual_port_shapes if 2 * rows <= depth), default=0)


@lru_cache(maxsize=256)
def _costs(plan: Polynomial, target: Target) -> tuple[float, list[float]]:
    """That of the table by itself, and those of its bits in logic, the dearest first."""
    bits = sorted(bit_costs(plan.columns, target), reverse=True)
    resources = Resources(block_ram=plan.block_ram, target=target)
    return table_cost(len(plan.columns[0]), len(bits), resources)[0], bits


def pair_saving(first: Polynomial, second: Polynomial, target: Target) -> float:
    """What the two tables cost less as a pair. It is zero where they are better apart."""
    plans = first, second
    width = port_bits(max(sum(plan.zone_rows) for plan in plans), target)
    if not (width and first.is_uniform and second.is_uniform):
        return 0
    costs = [_costs(plan, target) for plan in plans]
    if not all(any(bits) for _, bits in costs):  # A constant table is in no memory.
        return 0
    return max(sum(alone - sum(bits[width:]) for alone, bits in costs) - target.block_ram_cost, 0)
