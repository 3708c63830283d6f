"""Why a point of code coverage may stay unreached, in any core. A family may add reasons."""

import re
from functools import cache

from sspu_hdl.design import Design
from sspu_verif.testplan import checks_for

CONSTANT_BIT = "The bit is proved constant, as spare output bits and unused table bits are."
DEAD_BRANCH = "The branch's condition is proved never to select it."
_TABLE = "Nothing writes this table, so its words never change."


@cache
def _tables(verilog: str) -> list[str]:
    """The arrays whose words are only ever given constants, by blocking assignments."""
    arrays = re.findall(r"\breg \[\d+:0\] (\w+) \[\d+:0\];", verilog)
    rest = re.sub(r"^ *\w+\[\d+\] = \d+'[hd]\w+;$", "", verilog, flags=re.MULTILINE)
    return [name for name in arrays if not re.search(rf"\b{name}\[.*\] *<?=[^=]", rest)]


def written_waiver(design: Design, bit: str) -> str | None:
    """Why this bit need not toggle, although it is not proved constant."""
    waivers = {rf"{name}\[.*": _TABLE for name in _tables(design.verilog)}
    waivers |= checks_for(design.spec).toggle_waivers(design.spec)
    return next((why for names, why in waivers.items() if re.fullmatch(names, bit)), None)
