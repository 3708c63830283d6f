"""Every reason for which a point of code coverage may stay unreached."""

import re
from typing import Any

from sspu_golden.spec import Elementwise, Spec

CONSTANT_BIT = "The bit is proved constant, as spare output bits and unused table bits are."
DEAD_BRANCH = "The branch's condition is proved never to select it."
_ONE_LANE = "One lane has no tkeep, so the keep bit inside rises once and no port shows it."
_PROTECTION = "AXI4-Lite requires the protection inputs, and the device ignores them."


def written_waiver(spec: Spec[Any], bit: str) -> str | None:
    """Why this bit need not toggle, although it is not constant."""
    waivers = {r"s_axil_a[wr]prot\[\d\]": _PROTECTION}
    if isinstance(spec, Elementwise) and spec.lanes == 1:
        waivers[rf"stage\d+__keep|(o__payload|skid_caught)\[{spec.result.bits}\]"] = _ONE_LANE
    return next((why for names, why in waivers.items() if re.fullmatch(names, bit)), None)
