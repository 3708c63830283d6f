"""The register map as a C header."""

from collections.abc import Iterator

from .codes import Code
from .limits import Limits
from .registers import BANK_STRIDE, IDENTITY, INTERFACE_VERSION, REGISTERS, Register, built

ACCESS = {"r": "read", "w": "write", "rw": "read, write"}


def code_tables() -> list[type[Code]]:
    return [f.codes for register in REGISTERS for f in register.fields.values() if f.codes]


def _defines(prefix: str, register: Register) -> Iterator[str]:
    name = f"{prefix}_{register.name}"
    yield f"/* {register.name} ({ACCESS[register.access]}) */"
    if register.banked:
        yield f"#define {name}(bank) ({register.offset:#04x}u + {BANK_STRIDE:#x}u * (bank))"
    else:
        yield f"#define {name} {register.offset:#04x}u"
    for field in register.fields.values():
        yield f"#define {name}_{field.name.upper()}_SHIFT {field.low} /* {field.meaning} */"
        yield f"#define {name}_{field.name.upper()}_MASK {field.mask:#010x}u"


def c_header(name: str, limits: Limits) -> str:
    """Byte offsets, fields and codes, with every macro's name starting with the core's."""
    prefix = name.upper()
    facts = {
        "MAGIC": f"{IDENTITY:#x}u",
        "INTERFACE": INTERFACE_VERSION,
        "NUM_LANES": limits.lanes,
        "NUM_BANKS": limits.banks,
        "MAX_N": limits.max_n,
        "MAX_ELEMENTS": limits.page_elements,
        "MAX_BYTES": limits.page_bytes,
        "MAX_D": limits.max_d,
        "HAS_DATA_PORT": int(limits.data_port),
    }
    blocks = [
        [
            f"/* The registers of {name}, made by SSPU. */",
            "/* SPDX-License-Identifier: Apache-2.0 */",
        ],
        [f"#ifndef {prefix}_H", f"#define {prefix}_H"],
        ["/* This build */", *(f"#define {prefix}_{key} {value}" for key, value in facts.items())],
        [
            f"/* A field's value in its place, and back: {prefix}_PUT(OPERATION_N, 16). */",
            f"#define {prefix}_PUT(field, value) \\",
            f"  (((unsigned long)(value) << {prefix}_##field##_SHIFT) & {prefix}_##field##_MASK)",
            f"#define {prefix}_GET(field, word) \\",
            f"  (((word) & {prefix}_##field##_MASK) >> {prefix}_##field##_SHIFT)",
        ],
        *(list(_defines(prefix, register)) for register in built(limits.data_port)),
    ]
    for codes in code_tables():
        family = f"{prefix}_{codes.__name__.upper()}"
        blocks.append([f"#define {family}_{c.name} {c.value} /* {c.meaning} */" for c in codes])
    return "\n\n".join("\n".join(block) for block in [*blocks, ["#endif"]]) + "\n"
