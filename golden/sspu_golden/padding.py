"""The rows and columns that a table in block RAM needs beyond its own, to survive synth_ice40."""

import itertools

# Yosys 0.71 permutes an iCE40 block RAM's contents with XORs, so unused bits, which are undefined,
# spoil the live ones that they change places with. For each width of a block RAM, these are the
# counts of live bits, modulo the width, that change places only among themselves.
_ICE40_SOUND_COUNTS = {2: (0,), 4: (0,), 8: (0, 2, 6), 16: (0, 1, 15)}
_ICE40_BITS = 4096
_ICE40_ROWS_IN_A_WORD = 8  # At the narrowest width.
_BLOCK_COST, _NEAR_TIE = 64, 8  # In Yosys's units, where a multiplexer costs a half.


def _survives_ice40(columns: int, depth: int) -> bool:
    """Whether each way in which Yosys might lay a table out leaves its last block RAM sound."""
    costs, sound = {}, {}
    for width, counts in _ICE40_SOUND_COUNTS.items():
        pages = -(-depth * width // _ICE40_BITS)
        costs[width] = _BLOCK_COST * -(-columns * pages // width) + columns * (pages - 1) / 2
        sound[width] = columns * pages % width in counts
    return all(sound[width] for width in costs if costs[width] < min(costs.values()) + _NEAR_TIE)


def padding_rows(rows: int) -> int:
    return -rows % _ICE40_ROWS_IN_A_WORD


def padding_columns(rows: int, columns: int) -> int:
    """For a table with so many columns that are not constant."""
    depth = rows + padding_rows(rows)
    return next(n for n in itertools.count() if _survives_ice40(columns + n, depth))
