"""Yosys reads some tables from an array, and other tools from a `case`. Compare them row by row."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from sspu_verif import tools
from sspu_verif.compare.verdict import Check
from sspu_verif.tools.yosys_json import JsonModule, Net, read_module

NAME = "one table in every reading"
_ONLY_FOR_YOSYS = re.compile(r"^`ifdef YOSYS\b.*?^`endif", re.MULTILINE | re.DOTALL)
_READ = """
read_verilog reading.v; hierarchy -top {top}; proc; opt_dff; opt_expr; opt_clean
opt_dff; memory_dff; opt_clean; memory_collect; write_json reading.json
"""


class _Port(NamedTuple):
    """What fills a register. `pins` has the names of its clock, enable and address bits."""

    clocking: tuple[str, ...]
    pins: list[set[str]]
    rows: list[str]


def _rom_ports(module: JsonModule) -> Iterator[tuple[Sequence[Net], _Port]]:
    """Each with its data. A port has only the rows that its address can reach."""
    names: dict[Net, set[str]] = defaultdict(set, {"0": {"0"}, "1": {"1"}})
    for name, wire in module["netnames"].items():
        for place, bit in enumerate(wire["bits"]):
            if "$" not in name and not isinstance(bit, str):
                names[bit].add(f"{name}[{place}]")
    for cell in module["cells"].values():
        pins, settings = cell["connections"], cell["parameters"]
        if cell["type"] != "$mem_v2" or pins["WR_EN"]:
            continue
        width, bits = int(settings["WIDTH"], 2), int(settings["ABITS"], 2)
        contents = settings["INIT"][::-1].ljust(width << bits, "x")
        for port, clock in enumerate(pins["RD_CLK"]):
            address, rows = pins["RD_ADDR"][port * bits :][:bits], [0]
            for place, bit in enumerate(address):
                ones = [] if bit == "0" else [row | 1 << place for row in rows]
                rows = ones if bit == "1" else rows + ones
            controls = [clock, *(pins[pin][port] for pin in ("RD_EN", "RD_SRST", "RD_ARST"))]
            found = _Port(
                tuple(settings[f"RD_CLK_{x}"][-1 - port] for x in ("ENABLE", "POLARITY")),
                [names[bit] for bit in controls + [a for a in address if a not in ("0", "1")]],
                [contents[row * width : (row + 1) * width] for row in rows],
            )
            yield pins["RD_DATA"][port * width :][:width], found


def _tables(verilog: str, top: str, folder: Path) -> dict[str, _Port]:
    """By the name of the output register."""
    (folder / "reading.v").write_text(verilog)
    failed = tools.yosys(_READ.format(top=top), folder, check=False).returncode
    (folder / "reading.v").unlink()
    if failed:
        return {}
    module = read_module(folder / "reading.json", top)
    (folder / "reading.json").unlink()
    ports = {tuple(data): port for data, port in _rom_ports(module)}
    wires = ((name, tuple(wire["bits"])) for name, wire in module["netnames"].items())
    return {name: ports[bits] for name, bits in wires if bits in ports}


def _difference(ours: _Port | None, theirs: _Port | None) -> str:
    if not (ours and theirs):
        return "is no table's output"
    same_pins = len(ours.pins) == len(theirs.pins) and all(
        map(set.intersection, ours.pins, theirs.pins)
    )
    if ours.clocking != theirs.clocking or not same_pins:
        return "has another clock, enable or address"
    rows = (row for row, word in enumerate(ours.rows) if word != theirs.rows[row])
    return next((f"differs in row {row}" for row in rows), "")


def check_tables(verilog: str, bare: str, top: str, folder: Path) -> list[Check]:
    """`bare` has no `initial` statement. Where all tools read one text, there is no check."""
    own_text = "".join(_ONLY_FOR_YOSYS.findall(verilog))
    registers = [to for to, source in re.findall(r"(\w+) <= (\w*)", own_text) if to != source]
    if not own_text:
        return []
    if not registers:
        return [Check(NAME, False, "cannot be judged: what only Yosys reads is no table")]
    others: Mapping[str, str] = {
        "as other tools read it": f"`undef YOSYS\n{verilog}",
        "as Yosys reads it with no initial statement": bare,
    }
    arrays = _tables(verilog, top, folder)
    for reading, text in others.items():
        cases = _tables(text, top, folder)
        for register in registers:
            if fault := _difference(arrays.get(register), cases.get(register)):
                return [Check(NAME, False, f"{reading}, {register} {fault}")]
    summary = f"Yosys's arrays equal the case statements in every row, at {len(registers)} ports"
    return [Check(NAME, True, f"{summary}, and it reads those once initial is removed")]
