"""What the streams between the passes over a row carry."""

from typing import Any

from amaranth import Cat, Const, Value
from amaranth.hdl import ShapeLike, ValueLike
from amaranth.lib.data import StructLayout, View

from ..streams import Elements, ElementsLayout, Sideband, SidebandLayout


class Marks(View):
    """All that travels beside a row's values. A pass hands it on whole.

    Members:
        end: The beat is the last of its row.
        stored: The side-band, less the bits that its layout implies.
    """

    end: Value
    stored: Value

    @property
    def sideband(self) -> Sideband:
        """The side-band that the beat arrived with."""
        layout = self.shape()
        bits = dict(zip(layout.stored_bits, self.stored, strict=True))
        implied = {0: Const(1), layout.sideband["last"].offset: self.end}
        return layout.sideband(Cat(bit for _, bit in sorted((implied | bits).items())))


class MarksLayout(StructLayout):
    """The shape of `Marks`. No memory holds a lone lane's `keep`, which is always set.

    Parameters:
        sideband: The shape of the side-band.
        cuts_rows: A row also ends at its greatest length. If not, `end` stands for `last` too.
    """

    def __init__(self, sideband: SidebandLayout, *, cuts_rows: bool = True) -> None:
        self.sideband, self.cuts_rows = sideband, cuts_rows
        is_implied = {0: sideband.lanes == 1, sideband["last"].offset: not cuts_rows}
        self.stored_bits = [bit for bit in range(sideband.size) if not is_implied.get(bit)]
        super().__init__({"end": 1, "stored": len(self.stored_bits)})

    def holding(self, sideband: Sideband, *, end: Value) -> Marks:
        return self(Cat(end, *(sideband.as_value()[bit] for bit in self.stored_bits)))

    def __call__(self, target: ValueLike) -> Marks:
        return Marks(self, target)


class RowBeat(View):
    """A beat of one row: a value for each lane, and its marks."""

    values: Elements
    marks: Marks


class RowBeatLayout(StructLayout):
    """The shape of a `RowBeat`, from the shapes of one value and of the marks."""

    def __init__(self, value: ShapeLike, marks: MarksLayout) -> None:
        super().__init__({"values": ElementsLayout(value, marks.sideband.lanes), "marks": marks})

    def __call__(self, target: ValueLike) -> RowBeat:
        return RowBeat(self, target)


class SummarisedBeat(View):
    """A beat, and the summary of its whole row: a `Value`, or a `View` if it has fields."""

    beat: RowBeat
    summary: Any


class SummarisedBeatLayout(StructLayout):
    """The shape of a `SummarisedBeat`."""

    def __init__(self, beat: RowBeatLayout, summary: ShapeLike) -> None:
        super().__init__({"beat": beat, "summary": summary})

    def __call__(self, target: ValueLike) -> SummarisedBeat:
        return SummarisedBeat(self, target)
