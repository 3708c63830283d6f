"""What the schedule tells the unpacker to do."""

from amaranth import Value
from amaranth.hdl import ValueLike
from amaranth.lib import data

from .arithmetic import Arithmetic
from .interfaces import Position, PositionLayout


class Step(data.View):
    """One cycle of the unpacker's work: up to a beat's worth of units, for one part of a chunk.

    Members:
        needs_beat: It reaches into a new beat.
        skip: Its first unit follows this many others, from unit 1 of the held beat on.
        end_lane: The lane that holds its last unit.
        part: Which part of the chunk it fills.
        completes: That is the chunk's last part.
        seed: Its row is the seed.
        empty: Its row lies past the tile.
        done: It is the last step.
        position: Where the chunk lies in the tile.
    """

    needs_beat: Value
    skip: Value
    end_lane: Value
    part: Value
    completes: Value
    seed: Value
    empty: Value
    done: Value
    position: Position


class StepLayout(data.StructLayout):
    """The shape of a `Step`, for `lanes` lanes."""

    def __init__(self, arithmetic: Arithmetic, lanes: int) -> None:
        super().__init__(
            {
                "needs_beat": 1,
                "skip": range(lanes * arithmetic.lane_units),
                "end_lane": range(lanes),
                "part": range(arithmetic.parts),
                "completes": 1,
                "seed": 1,
                "empty": 1,
                "done": 1,
                "position": PositionLayout(lanes),
            }
        )

    def __call__(self, target: ValueLike) -> Step:
        return Step(self, target)
