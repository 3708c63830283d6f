"""Every reason for which a point of code coverage may stay unreached."""

import re
from functools import cache

from sspu_golden.spec import Elementwise
from sspu_hdl.design import Design

CONSTANT_BIT = "The bit is proved constant, as spare output bits and unused table bits are."
DEAD_BRANCH = "The branch's condition is proved never to select it."
_ONE_LANE = "One lane has no tkeep, so the keep bit inside rises once and no port shows it."
_TABLE = "Nothing writes this table, so its words never change."
_PROTECTION = "AXI4-Lite requires the protection inputs, and the device ignores them."


@cache
def _tables(verilog: str) -> list[str]:
    """The arrays whose words are only ever given constants, by blocking assignments."""
    arrays = re.findall(r"\breg \[\d+:0\] (\w+) \[\d+:0\];", verilog)
    rest = re.sub(r"^ *\w+\[\d+\] = \d+'[hd]\w+;$", "", verilog, flags=re.MULTILINE)
    return [name for name in arrays if not re.search(rf"\b{name}\[.*\] *<?=[^=]", rest)]


def written_waiver(design: Design, bit: str) -> str | None:
    """Why this bit need not toggle, although it is not proved constant."""
    spec = design.spec
    waivers = {rf"{name}\[.*": _TABLE for name in _tables(design.verilog)}
    waivers[r"s_axil_a[wr]prot\[\d\]"] = _PROTECTION
    if isinstance(spec, Elementwise) and spec.lanes == 1:
        waivers[rf"stage\d+__keep|(o__payload|skid_caught)\[{spec.result.bits}\]"] = _ONE_LANE
    return next((why for names, why in waivers.items() if re.fullmatch(names, bit)), None)
