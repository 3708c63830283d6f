"""How constants for each channel lie in tables: a row for each beat of a round of the channels."""

from .tables import Column, Columns, Contents, TableShape

CHANNELS, ROUND = "channels", "round"
"""The table of the constants, and that of the setting `last_row`."""


def lane_column(lane: int, name: str) -> str:
    return f"lane{lane}_{name}"


def channel_contents(constants: Columns, lanes: int) -> Contents:
    """Each constant has its integer in every channel, or one integer for them all."""
    columns = {
        lane_column(lane, name): numbers[lane::lanes] if len(numbers) > 1 else numbers
        for lane in range(lanes)
        for name, numbers in constants.items()
    }
    return {CHANNELS: columns, ROUND: {"last_row": [max(map(len, columns.values())) - 1]}}


def across_lanes(channels: TableShape, name: str, lanes: int) -> Column:
    """All that a constant can be, in any lane."""
    columns = [channels[lane_column(lane, name)] for lane in range(lanes)]
    return Column(name, min(c.low for c in columns), max(c.high for c in columns))
