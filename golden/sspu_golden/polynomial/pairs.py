"""Two polynomials whose tables share one block RAM, each behind one of its two ports.

A port may be narrower than a table's word. The bits that seldom change are then made in logic.
"""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from sspu_golden.formats import Array

from ..target import Target
from .cost import Resources, table_cost
from .plan import Polynomial, bits_for

_CELLS_A_RUN = 1.5  # A lookup table, and its share of the multiplexers after it.


def port_bits(rows: int, target: Target) -> int:
    """The widest word that each of two tables of so many rows can read. It may be zero."""
    return max((bits for depth, bits in target.dual_port_shapes if 2 * rows <= depth), default=0)


def bit_costs(columns: Iterable[Array], target: Target) -> list[float]:
    """What each bit of the columns would cost in logic, from the lowest bit of the first.

    Only a run of rows in which the bit changes needs a lookup table.
    """
    costs = []
    for column in columns:
        places = np.arange(bits_for(int(column.min()), int(column.max())))
        bits = column >> places[:, None] & 1
        runs = bits.reshape(len(places), -1, min(target.lut_rows, len(column)))
        changing = np.ptp(runs, axis=2).sum(axis=1)
        costs += (_CELLS_A_RUN * np.maximum(changing, np.ptp(bits, axis=1))).tolist()
    return costs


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
    costs = (_costs(plan, target) for plan in plans)
    return max(sum(alone - sum(bits[width:]) for alone, bits in costs) - target.block_ram_cost, 0)
