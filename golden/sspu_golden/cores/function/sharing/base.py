"""What the geometries of a shared function core have in common."""

from collections.abc import Sequence

from sspu_golden.formats import Fixed, Float
from sspu_golden.sharing import Columns, Contents, Geometry, TableShape
from sspu_golden.sharing.codes import code_columns, code_settings

from ..spec import Activation, FunctionPlan

SETTINGS = "settings"


class FunctionGeometry(Geometry, frozen=True):
    """Each kind of hardware does the work of `Sharing`'s methods for itself."""

    def fit(self, spec: Activation) -> FunctionPlan:
        raise NotImplementedError

    def contents(self, member: Activation) -> Contents:
        raise NotImplementedError

    def check(self, member: Activation) -> None:
        raise NotImplementedError


def settings_of(member: Activation) -> Columns:
    """The signedness of each fixed end. Tables hold the zero points, but for the one NaN gives."""
    settings: dict[str, list[int]] = {}
    for name, fmt in member.ends.items():
        if isinstance(fmt, Fixed):
            settings |= code_settings(name, fmt)
    kept = ["x_unsigned", "result_unsigned"]
    if isinstance(member.operand, Float):
        kept.append("result_zero")
    return {name: value for name, value in settings.items() if name in kept}


def settings_table(members: Sequence[Activation], *, roomy: bool) -> TableShape:
    if not roomy:
        return TableShape.holding(SETTINGS, [settings_of(member) for member in members])
    ends, names = members[0].ends.items(), settings_of(members[0])
    columns = (column for name, fmt in ends for column in code_columns(name, fmt.bits))
    return TableShape(SETTINGS, tuple(column for column in columns if column.name in names))
