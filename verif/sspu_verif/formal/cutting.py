"""Cut a core's arithmetic and memories out of its Verilog.

What is cut out may give any value in any cycle. That only adds behaviours, so whatever is proved
of the rest holds of the whole.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from sspu_verif.tools.yosys_json import JsonCell, JsonMemory, JsonModule, Net

READ = """
read_verilog design.v; hierarchy -check -top {top}; proc -norom -noopt; flatten -noscopeinfo
hierarchy -top {top}; rename -top design_under_proof
setattr -unset init; delete t:$meminit*; check -assert
tee -q -o signal.names select -list w:*; tee -q -o memory.names select -list m:*
opt_clean; opt_reduce; opt_clean; write_json design.json
"""
"""Yosys commands. With its power-up values gone, the design has only reset to rely on."""

RAM_PINS = ("write", "write_at", "written", "read_at", "word")


def _own_name(path: str) -> str:
    """A user may have wrapped the core in a module of their own."""
    return path.lstrip("\\").rpartition(".")[2]


def _unnumbered(name: str) -> str:
    """Amaranth adds a number to a name that is taken."""
    return re.sub(r"_\d+$", "", name)


def _ram_pins(memory: JsonMemory, ports: list[JsonCell]) -> dict[str, list[Net]]:
    """Empty unless the RAM has one writer, one reader and a word for each address."""
    writers = [port["connections"] for port in ports if port["type"].startswith("$memwr")]
    readers = [port["connections"] for port in ports if port["type"].startswith("$memrd")]
    if len(writers) != 1 or len(readers) != 1 or memory["start_offset"]:
        return {}
    (writer,), (reader,) = writers, readers
    sizes = {memory["size"], 1 << len(writer["ADDR"]), 1 << len(reader["ADDR"])}
    if len(sizes) > 1 or len(set(writer["EN"])) > 1:
        return {}
    return {
        "write": writer["EN"][:1],
        "write_at": writer["ADDR"],
        "written": writer["DATA"],
        "read_at": reader["ADDR"],
        "word": reader["DATA"],
    }


def _declared(file: Path) -> set[str]:
    names = {_own_name(line.partition("/")[2]) for line in file.read_text().split()}
    return names | set(map(_unnumbered, names))


def damage(folder: Path, missing: Collection[str]) -> list[str]:
    """Why `cut` gives none of these signals, for each that the Verilog in `folder` declares."""
    signals, memories = (_declared(folder / f"{kind}.names") for kind in ("signal", "memory"))
    faults = {name: f"its signal {name} drives nothing" for name in signals} | {
        f"{name}_{pin}": f"its memory {name} needs one writer, one reader and a word per address"
        for name in memories
        for pin in RAM_PINS
    }
    return [faults[name] for name in missing if name in faults]


def cut(module: JsonModule, freed: Collection[str]) -> dict[str, list[Net]]:
    """Remove the multipliers, memories and `freed` registers from a module.

    Returns its signals by name. The pins of a RAM `r` that is gone are `r_write`, `r_write_at`,
    `r_written`, `r_read_at` and `r_word`.
    """
    signals = {_own_name(name): net["bits"] for name, net in module["netnames"].items()}
    for name in sorted(signals):
        signals.setdefault(_unnumbered(name), signals[name])
    free = {bit for name in freed for bit in signals.get(name, ())}
    ports = defaultdict(list)
    for name, cell in list(module["cells"].items()):
        if memory := cell["parameters"].get("MEMID"):
            ports[memory.lstrip("\\")].append(module["cells"].pop(name))
        elif cell["type"] == "$mul" or free.intersection(cell["connections"].get("Q", ())):
            del module["cells"][name]
    for name, cells in ports.items():
        pins = _ram_pins(module["memories"].pop(name), cells)
        signals |= {f"{_unnumbered(_own_name(name))}_{pin}": bits for pin, bits in pins.items()}
    return signals
