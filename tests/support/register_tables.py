"""The device's register map as the Markdown tables that the manual must hold."""

from sspu_golden.cores.device.codes import Code
from sspu_golden.cores.device.documents import ACCESS, code_tables
from sspu_golden.cores.device.registers import BANK_STRIDE, REGISTERS, Field, Register


def _field_row(register: Register, field: Field, first: bool) -> str:
    offset = f"{register.offset:#04x}" + (f" + {BANK_STRIDE:#x} × bank" if register.banked else "")
    heading = [offset, f"`{register.name}`", ACCESS[register.access]] if first else ["", "", ""]
    bits = f"{field.low + field.bits - 1}:{field.low}" if field.bits > 1 else str(field.low)
    return f"| {' | '.join([*heading, bits, f'`{field.name}`', field.meaning])} |"


def markdown_tables() -> str:
    lines = ["| Offset | Register | Access | Bits | Field | Meaning |", "|---|---|---|---|---|---|"]
    for register in REGISTERS:
        fields = enumerate(register.fields.values())
        lines += [_field_row(register, field, first=not index) for index, field in fields]
    return "\n".join([*lines, "", *map(markdown_codes, code_tables())])


def markdown_codes(codes: type[Code]) -> str:
    rows = "".join(f"| `{code.name}` | {code.value} | {code.meaning} |\n" for code in codes)
    return f"| {codes.__name__} | Code | Meaning |\n|---|---|---|\n{rows}"
