"""A shared core is swept one member at a time, on the one Verilog."""

import copy

from sspu_golden.sharing import Shared
from sspu_hdl.design import Design


def swept_designs(design: Design) -> list[Design]:
    """The design itself, or for a shared core one for each member."""
    if not isinstance(design.spec, Shared):
        return [design]
    found = [copy.copy(design) for _ in design.spec.members]
    for index, member in enumerate(found):
        member.spec = design.spec.member(index)
    return found
