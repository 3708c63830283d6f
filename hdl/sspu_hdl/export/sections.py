"""Sort a module's logic into sections: one for each stage of each part, and one for its control."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ..parts.pipeline import STAGE_ATTRIBUTE
from .items import names_in, targets
from .names import verilog_name
from .netlist import REGISTER_MARKS

_STAGE = re.compile(rf' *attribute \\{STAGE_ATTRIBUTE} "(\d+) (.*)"\n')
_STATE = re.compile(
    r"^module \\(\S+)|^((?: *attribute .*\n)*) *(wire|memory) .*\\(\S+)$", re.MULTILINE
)


class Section(NamedTuple):
    """Sections sort by their part's place in the design, and then by stage. Control is stage 0."""

    part: int
    stage: int
    heading: str


_OUTPUTS = Section(1 << 30, 0, "Outputs, and the tables' addresses")


def take_sections(netlist: str) -> tuple[str, dict[str, Section]]:
    """The netlist without its notes on stages, and the section of each register and memory.

    The notes must not reach Yosys, where attributes decide which name a signal keeps.
    """
    sections, path, part = {}, "", 0
    for module, attributes, kind, name in _STATE.findall(netlist):
        if module:
            path, part = module.partition(".")[2], part + 1
            continue
        title = verilog_name(f"{path}.") or ("Engine" if path else "Ports")
        if stage := _STAGE.search(attributes):
            section = Section(part, int(stage[1]), f"{title}, stage {stage[1]}, {stage[2]}")
        elif kind == "memory" or f"\\{REGISTER_MARKS[0]} " in attributes:
            section = Section(part, 0, f"{title}: control and state")
        else:
            continue
        sections[verilog_name(f"{path}.{name}".removeprefix("."))] = section
    return _STAGE.sub("", netlist), sections


def _section_of(register: str, sections: Mapping[str, Section]) -> Section:
    """A memory's output register, or a part of a register, has a suffix on the name."""
    while register and register not in sections:
        register = register.rpartition("_")[0]
    return sections.get(register, _OUTPUTS)


def in_sections(logic: Sequence[str], sections: Mapping[str, Section]) -> dict[str, list[str]]:
    """The items under their headings. A wire stands just before the first register to need it."""
    wires, clocked = defaultdict(list), defaultdict(list)
    for item in logic:
        if item.startswith("  always"):
            clocked[_section_of(targets(item)[0], sections)].append(item)
        else:
            for name in targets(item):
                wires[name].append(item)
    placed: set[str] = set()

    def sources(item: str) -> Iterator[str]:
        return (source for name in names_in(item) for source in wires.get(name, ()))

    def after_their_sources(items: Sequence[str]) -> Iterator[str]:
        path = [("", iter(items))]
        while path:
            source = next(path[-1][1], None)
            if source is None:
                yield path.pop()[0]
            elif source not in placed:
                placed.add(source)
                path.append((source, sources(source)))

    # Control goes first, so that the stages are left with their arithmetic.
    order = sorted(clocked.keys() - {_OUTPUTS}, key=lambda section: (section.stage > 0, section))
    filled = {section: list(after_their_sources(clocked[section])) for section in order}
    filled[_OUTPUTS] = list(after_their_sources(logic))
    headed: dict[str, list[str]] = defaultdict(list)
    for section in sorted(filled):
        headed[section.heading] += filled[section]
    return headed
