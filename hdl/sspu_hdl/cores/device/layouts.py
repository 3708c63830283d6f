"""The records that the device's units pass to each other."""

# The annotations of a `data.Struct` are shapes, which mypy cannot read as types.
# mypy: disable-error-code="valid-type"

from typing import Self

from amaranth import Shape, Value
from amaranth.lib import data

from sspu_golden.cores.device import registers
from sspu_golden.cores.device.codes import Error, State
from sspu_hdl.parts.records import RecordLayout

TASK_REGISTERS = (registers.OPERATION, registers.SIZE)


class TaskFields(data.View):
    """The fields of the OPERATION and SIZE registers, as they were at a START command."""

    op: Value
    d: Value
    n: Value
    b: Value
    k: Value
    mask: Value
    count: Value
    length: Value

    @classmethod
    def layout(cls) -> RecordLayout[Self]:
        """The shape of a `TaskFields`. The register map gives its widths."""
        fields = (field for register in TASK_REGISTERS for field in register.fields.values())
        return RecordLayout(cls, **{field.name: field.bits for field in fields})


class BankJob(data.Struct):
    """A bank's job: its task, and how much data it was loaded with.

    Members:
        task: The operation and its settings.
        loaded: Bytes in each of the bank's two halves.
    """

    task: TaskFields.layout()
    loaded: data.ArrayLayout(16, 2)


class JobSizes(data.Struct):
    """The sizes that follow from a task.

    Members:
        operand, result: Bytes in one operand, and in one result.
        row: Elements in a row.
        total: Bytes in all the results.
    """

    operand: range(5)
    result: range(6)
    row: 14
    total: 17


class BankStatus(data.Struct):
    """A bank, as its STATUS register shows it.

    Members:
        state: Where the bank is in its job.
        error: Why it failed, or else why its last command was refused.
    """

    state: Shape.cast(State)
    error: Shape.cast(Error)
