"""What an evaluator costs, in lookup tables. These are estimates to rank designs by."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from sspu_golden.formats import Array

from ..padding import padding_columns
from ..target import ECP5, Factor, Target
from .cuts import Segmentation
from .plan import Polynomial, bits_for

_SPARE_REGISTER = 1 / 16
_CELLS_A_RUN = 1.5  # A lookup table, and its share of the multiplexers after it.


@dataclass(frozen=True)
class Resources:
    """The hard blocks that a design may use, and the `contexts` that its table must hold."""

    dsp: bool = True
    block_ram: bool = True
    target: Target = ECP5
    contexts: int = 1


def _blocks(amount: int, size: int) -> int:
    return -(-amount // size)


@cache
def product_cost(a_bits: int, b_bits: int, resources: Resources) -> tuple[int, bool]:
    """The cost of a signed product, and whether that is with DSP blocks."""
    (short, long), target = sorted((a_bits, b_bits)), resources.target
    # In logic, each two bits make a row and an adder. More than three must first be recoded.
    adders = max(short // 2, 1)
    in_logic = long + adders * (2 * long + 6) + (short + short % 2 * long) * (short > 3)
    if not target.spare_registers:
        # Its further stages delay the values beside it, which are about three times as wide.
        in_logic += (adders.bit_length() + (short > 3) - 1) * 3 * long
    along, down = target.tiles(Factor(long, True), Factor(short, True))
    joints = (len(along) - 1) * len(down) * short + (len(down) - 1) * (long + down.step + 1)
    tiled = len(along) * len(down) * target.dsp_cost + joints
    return (tiled, True) if resources.dsp and tiled < in_logic else (in_logic, False)


@cache
def table_cost(rows: int, word: int, resources: Resources) -> tuple[float, bool]:
    """The cost of a ROM, and whether that is in block RAM."""
    # Few rows are often as cheap as half a lookup table.
    target = resources.target
    runs = _blocks(rows, target.lut_rows)
    joints = 0 if target.wide_multiplexers else runs - 1
    in_logic = word * (runs + joints if runs > 1 else max(rows / target.lut_rows, 1 / 2))
    stored = word + (padding_columns(rows, word) if target.keeps_padding else 0)
    in_blocks = min(
        _blocks(rows, depth) * (_blocks(stored, width) * target.block_ram_cost + word) - word
        for depth, width in target.block_ram_shapes
    )
    return (in_blocks, True) if resources.block_ram and in_blocks < in_logic else (in_logic, False)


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


def evaluator_cost(
    cut: Segmentation,
    rows: int,
    columns: Sequence[int],
    totals: Sequence[int],
    offsets: Sequence[int],
    resources: Resources,
) -> float:
    """The cost from the widths of the columns, totals and offsets, each in Horner's order."""
    cost = table_cost(rows * resources.contexts, sum(columns), resources)[0]
    sizes, offset = len(set(cut.zones)), max(offsets, default=0)
    if cut.spans and sizes > 1:
        # A decoder, and a shifter in place of a multiplexer.
        cost += 5 * len(cut.zones) + (offset + rows.bit_length() + 4) * max(cut.zones).bit_length()
    elif sizes > 1:
        cost += (offset + 2 * rows.bit_length()) * sizes
    register = _SPARE_REGISTER if resources.target.spare_registers else 1
    for step, offset in enumerate(offsets):
        cost += product_cost(totals[step], offset, resources)[0] + totals[step + 1] + 2
        cost += 3 * register * (sum(columns[step + 1 :]) + offset)
    return cost


def plan_cost(plan: Polynomial, resources: Resources) -> float:
    columns = [bits_for(*span) for span in plan.column_ranges]
    totals = [bits_for(min(low, -1), high) for low, high in plan.total_ranges]
    offsets = [step.offset_bits for step in plan.steps]
    cut = Segmentation(plan.zones, plan.spans)
    return evaluator_cost(cut, sum(plan.zone_rows), columns, totals, offsets, resources)


def block_rams(plan: Polynomial, target: Target) -> int:
    """How many the table takes, or would take."""
    rows, word = sum(plan.zone_rows), sum(bits_for(*span) for span in plan.column_ranges)
    return target.block_rams(rows, word)
