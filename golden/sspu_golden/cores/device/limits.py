"""The sizes and operations of one build of the device."""

from dataclasses import dataclass
from typing import Any

from ..alu.spec import MAX_MUL_BITS
from . import registers
from .codes import PACKET_OPS, Op
from .registers import Register

LANE_COUNTS = (1, 2, 4, 8, 16)
MAX_D = 13
"""The registers and stored plans depend on these two, so they do not follow other cores' limits."""
PAGE_ELEMENTS = 15_872
"""The largest page, and the most elements in one of the vendor's calls."""


@dataclass(frozen=True)
class Limits:
    """A build's options, as its registers report them."""

    lanes: int = 1
    banks: int = 2
    max_n: int = 32
    ops: tuple[Op, ...] = tuple(Op)
    page_elements: int = PAGE_ELEMENTS
    max_d: int = MAX_D
    data_port: bool = False

    @property
    def options(self) -> dict[str, Any]:
        """The options that make this build."""
        return {
            "lanes": self.lanes,
            "banks": self.banks,
            "max_n": self.max_n,
            "ops": tuple(op.label for op in self.ops),
            "page": self.page_elements,
            "max_d": self.max_d,
            "data_port": self.data_port,
        }

    @property
    def address_map(self) -> dict[int, tuple[Register, int]]:
        return registers.address_map(self.banks, self.data_port)

    def built(self, *ops: Op) -> tuple[Op, ...]:
        """Those of `ops` that this build has."""
        return tuple(op for op in ops if op in self.ops)

    @property
    def operand_bytes(self) -> int:
        """The size of the widest operand."""
        return 4 if self.built(*PACKET_OPS) else -(-self.max_n // 8)

    @property
    def result_bytes(self) -> int:
        """The size of the widest result. Only sigmoid's and mul's are wider than an operand."""
        sigmoid = self.max_n + 1 if Op.SIGMOID in self.ops else 0
        product = 2 * min(self.max_n, MAX_MUL_BITS) if Op.MUL in self.ops else 0
        return max(self.operand_bytes, -(-max(sigmoid, product) // 8))

    @property
    def page_bytes(self) -> int:
        return self.page_beats * self.beat_bytes

    @property
    def beat_bytes(self) -> int:
        return 4 * self.lanes

    @property
    def page_beats(self) -> int:
        return -(-self.page_elements * self.operand_bytes // self.beat_bytes)

    def constant_registers(self) -> dict[Register, int]:
        fields: dict[Register, dict[str, int]] = {
            registers.ID: {"magic": registers.IDENTITY},
            registers.VERSION: {"interface": registers.INTERFACE_VERSION},
            registers.BUILD: {
                "lanes": self.lanes,
                "banks": self.banks,
                "max_n": self.max_n,
                "max_d": self.max_d % MAX_D,
                "data_port": self.data_port,
            },
            registers.OPS: {"built": sum(1 << op for op in self.ops)},
            registers.PAGE: {"elements": self.page_elements, "bytes": self.page_bytes},
        }
        return {register: register.pack(**values) for register, values in fields.items()}
