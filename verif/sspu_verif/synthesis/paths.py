"""Put nextpnr's critical path in terms of the source."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NotRequired, TypedDict

from sspu_hdl.design import Design
from sspu_hdl.export.names import verilog_name
from sspu_verif.dut import frame
from sspu_verif.tools.yosys_json import JsonModule, Net

from .wrapper import INSTANCE

_MADE_UP = re.compile(r"\$|_(TRELLIS|LUT4|PFUMX|L6MUX|CCU2|MULT18|DP16|SB_)")


class _Step(TypedDict):
    type: str
    delay: float
    to: dict[str, str]
    net: NotRequired[str]


_TimedPath = TypedDict("_TimedPath", {"from": str, "to": str, "path": list[_Step]})


class PlacerReport(TypedDict):
    """What nextpnr's --report writes."""

    utilization: dict[str, dict[str, int]]
    fmax: dict[str, dict[str, float]]
    critical_paths: list[_TimedPath]


@dataclass(frozen=True)
class CriticalPath:
    """`signals` run from the launching register to the capturing one, each with its source line."""

    signals: tuple[str, ...]
    logic_ns: float
    routing_ns: float


def _source_lines(design: Design) -> dict[str, str]:
    """Each signal's name in the Verilog, mapped to its path and the line that made it."""
    modules = re.findall(r"^module \\(\S+)\n(.*?)^end", design.netlist(sources=True), re.M | re.S)
    places = {}
    for module, body in modules:
        scope = module.removeprefix(design.name).removeprefix(".")
        declared = (
            r'attribute \\src "([^"]+):(\d+)"\n(?: *attribute.*\n)* *(?:wire|memory) .*\\(\S+)'
        )
        for file, line, name in re.findall(declared, body):
            path = f"{scope}.{name}".removeprefix(".")
            parts = Path(file).parts
            package = [i for i, part in enumerate(parts) if part in ("sspu_hdl", "amaranth")]
            where = f" ({'/'.join(parts[package[-1] :])}:{line})" if package else ""
            places[verilog_name(path)] = path.removeprefix("engine.") + where
    return places


def _declared_names(netlist: JsonModule) -> dict[str, str]:
    """Likewise for a user's module, less the names that synthesis made up after its cells."""
    scope = f"{INSTANCE}."
    names = (n for n in netlist["netnames"] if n.startswith(scope) and not _MADE_UP.search(n))
    inner = (name.removeprefix(scope) for name in names)
    return {name: name.removeprefix(f"{frame.INSTANCE}.") for name in inner}


def _names_by_cell(netlist: JsonModule) -> dict[str, list[str]]:
    """The names that a register's output goes by. Synthesis names cells after any neighbour."""
    aliases: dict[Net, list[str]] = {}
    for name, net in netlist["netnames"].items():
        for bit in net["bits"]:
            aliases.setdefault(bit, []).append(name)
    return {
        name: aliases.get(cell["connections"]["Q"][0], [])
        for name, cell in netlist["cells"].items()
        if "Q" in cell["connections"]
    }


def critical_path(design: Design, report: PlacerReport, netlist: JsonModule) -> CriticalPath:
    clocked = [p for p in report["critical_paths"] if "async" not in p["from"] + p["to"]]
    steps = max((p["path"] for p in clocked), key=lambda path: sum(s["delay"] for s in path))
    places = _source_lines(design) if design.own_verilog is None else _declared_names(netlist)
    registers = _names_by_cell(netlist)

    def exact(name: str) -> str | None:
        inner = re.sub(r"\[\d+\]$", "", name).removeprefix(f"{INSTANCE}.")
        return places.get(inner) or places.get(inner.rstrip("_"))

    def endpoint(cell: str) -> str:
        if known := [place for place in map(exact, registers.get(cell, [])) if place]:
            # A stage register says more than the ports that it reaches.
            return max(known, key=lambda place: ("__" in place, "sspu_hdl" in place, place))
        if any(name in ("to_core", "outputs") for name in registers.get(cell, [])):
            return "a port's register"
        words = re.split(r"[_.$]", cell.removeprefix(f"{INSTANCE}."))
        stems = ("_".join(words[:count]) for count in range(len(words), 0, -1))
        return next(filter(None, map(exact, stems)), cell)

    between = filter(None, (exact(step["net"]) for step in steps[2:] if "net" in step))
    signals = [endpoint(steps[0]["to"]["cell"]), *between, endpoint(steps[-1]["to"]["cell"])]
    return CriticalPath(
        signals=(*dict.fromkeys(signals[:-1]), signals[-1]),
        logic_ns=round(sum(s["delay"] for s in steps if s["type"] != "routing"), 2),
        routing_ns=round(sum(s["delay"] for s in steps if s["type"] == "routing"), 2),
    )
