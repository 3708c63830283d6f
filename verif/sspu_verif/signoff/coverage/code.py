"""Judge the line and toggle counts that Verilator wrote."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from sspu_hdl.design import Design
from sspu_hdl.export.tables import ROW
from sspu_verif.compare.verdict import Check

from .constants import constant_bits
from .waivers import CONSTANT_BIT, DEAD_BRANCH, written_waiver

PERCENT_DUE = 95


@dataclass(frozen=True)
class _Point:
    """`bit` is the one that must toggle, or the condition that must be `needs` for a branch."""

    kind: str
    name: str
    hit: bool
    bit: str = ""
    needs: bool | None = None

    def waiver(self, design: Design, constants: dict[str, bool]) -> str | None:
        if self.kind == "toggle":
            return CONSTANT_BIT if self.bit in constants else written_waiver(design, self.bit)
        return DEAD_BRANCH if constants.get(self.bit, self.needs) != self.needs else None


def _read(path: Path, design: Design) -> list[_Point]:
    source, points = design.verilog.split("\n"), []
    for keys, count in re.findall(r"^C '\x01(.*)' (\d+)$", path.read_text(), re.MULTILINE):
        fields = dict(field.split("\x02") for field in keys.split("\x01"))
        hit, what = int(count) > 0, fields["o"].replace("___05F", "__")
        at_top = fields["page"].endswith(f"/{design.name}")
        if fields["page"].startswith("v_toggle"):
            points.append(_Point("toggle", what, hit, what.split(":")[0] if at_top else ""))
            continue
        text = source[int(fields["l"]) - 1].strip()
        if ROW.fullmatch(text):  # A table's thousands of rows would hide holes in the logic.
            continue
        name = f"line {fields['l']} ({what}): {text[:100]}"
        condition = re.match(r"(?:else )?if \((!?)(\w+(?:\[\d+\])?)\)", text)
        if condition and at_top and what in ("if", "elsif", "else"):
            needs = (what == "else") == bool(condition[1])
            points.append(_Point("line", name, hit, condition[2], needs))
        else:
            points.append(_Point("line", name, hit))
    return points


def _judge(design: Design, kind: str, points: list[_Point], constants: dict[str, bool]) -> Check:
    holes: dict[str | None, list[str]] = defaultdict(list)
    for point in points:
        if not point.hit:
            holes[point.waiver(design, constants)].append(point.name)
    hit, unreached = sum(point.hit for point in points), holes.pop(None, [])
    counted = hit + len(unreached)
    summary = (
        f"{hit:,} of {counted:,} points ({1000 * hit // max(counted, 1) / 10}%, where "
        f"{PERCENT_DUE}% is required); {len(points) - counted:,} more are waived"
    )
    groups = {"Not reached, and not waived:": unreached}
    groups |= {f"Waived. {why}": names for why, names in holes.items()}
    detail = "\n".join("\n  ".join([title, *names]) for title, names in groups.items() if names)
    return Check(
        f"{kind} coverage", hit > 0 and 100 * hit >= PERCENT_DUE * counted, summary, detail
    )


def code_checks(design: Design, folder: Path) -> list[Check]:
    """Line coverage, with every branch, and toggle coverage, each way, of the run in `folder`."""
    counts = folder / "coverage.dat"
    points = _read(counts, design) if counts.exists() else []
    constants = constant_bits(design, (point.bit for point in points if not point.hit))
    return [
        _judge(design, kind, [point for point in points if point.kind == kind], constants)
        for kind in ("line", "toggle")
    ]
