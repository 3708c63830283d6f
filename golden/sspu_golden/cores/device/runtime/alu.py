"""The saturating ALU whose operation and widths come with each element."""

from typing import cast

from numpy.typing import ArrayLike

from sspu_golden.cores.alu import Alu
from sspu_golden.formats import Array, Fixed
from sspu_golden.spec.catalogue import make_spec
from sspu_golden.validation import one_of

ALU_OPERATIONS = ("add", "sub", "mul")
"""An operation's position here is its code on the hardware's `operation` input."""


def _fixed_core(operation: str, n: int, k: int | None) -> Alu:
    """The ALU is exact, so it gives what the core built for one width gives."""
    options = {"k": k} if one_of("the operation", operation, ALU_OPERATIONS) == "mul" else {}
    return cast(Alu, make_spec(operation, n=n, **options))


def alu_format(operation: str, *, n: int, k: int | None = None) -> Fixed:
    """The result's format. Only `mul` looks at `k`."""
    return _fixed_core(operation, n, k).result


def alu_model(operation: str, a: ArrayLike, b: ArrayLike, *, n: int, k: int | None = None) -> Array:
    """The result codes for these operand codes."""
    core = _fixed_core(operation, n, k)
    return core.model(core.job(a, b))
