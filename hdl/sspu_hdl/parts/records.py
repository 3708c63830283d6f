"""Records and interfaces whose members have types.

Each is one class. Its annotations type the members, and a class method gives their widths.
"""

from typing import Generic, TypeVar

from amaranth.hdl import ShapeLike, ValueLike
from amaranth.lib import data, wiring

Record = TypeVar("Record", bound=data.View)


class RecordLayout(data.StructLayout, Generic[Record]):
    """A layout of `fields`, whose values are of the class `record`."""

    def __init__(self, record: type[Record], /, **fields: ShapeLike) -> None:
        super().__init__(fields)
        self._record = record

    def __call__(self, target: ValueLike) -> Record:
        return self._record(self, target)


class TypedSignature(wiring.Signature):
    """A signature of `members`, whose interfaces are of the class `interface`."""

    def __init__(self, interface: type[wiring.PureInterface], /, **members: wiring.Member) -> None:
        super().__init__(members)
        self._interface = interface

    def create(
        self, *, path: tuple[str | int, ...] | None = None, src_loc_at: int = 0
    ) -> wiring.PureInterface:
        return self._interface(self, path=path or (), src_loc_at=1 + src_loc_at)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TypedSignature) and other.members == self.members
