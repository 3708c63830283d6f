"""Lay out the module that Yosys writes, so that it reads part by part and stage by stage."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .items import DECLARATION, MEMORY, is_contents
from .sections import Section, in_sections
from .tables import take_tables


@dataclass(frozen=True)
class PortText:
    """What stands with a port in the port list: a comment beside it, and attributes above it."""

    comment: str = ""
    attributes: Sequence[str] = ()


def _one_hot_cases(item: str) -> str:
    """Select by `case (1'b1)`: lint tools take Yosys's `casez` patterns for overlapping ones."""
    if not (case := re.search(r"casez \((\w+)\)", item)):
        return item
    label = re.compile(r"^      \d+'b\?*1(\?*):$", re.MULTILINE)
    item = item.replace(case[0], "case (1'b1)")
    return label.sub(lambda found: f"      {case[1]}[{len(found[1])}]:", item)


def _port_list(declarations: Mapping[str, tuple[str, str]], texts: Mapping[str, PortText]) -> str:
    column = max(len(span) for _, span in declarations.values())
    entries = [f"  {kind} {span:{column}} {name}" for name, (kind, span) in declarations.items()]
    entries = [f"{entry}," for entry in entries[:-1]] + entries[-1:]
    margin = max(map(len, entries))
    lines = []
    for entry, name in zip(entries, declarations, strict=True):
        text = texts.get(name, PortText())
        lines += [f"  (* {attribute} *)" for attribute in text.attributes]
        lines.append(f"{entry:{margin}}  // {text.comment}" if text.comment else entry)
    return "\n".join(lines)


def laid_out(
    items: Sequence[str],
    module: str,
    ports: Sequence[str],
    texts: Mapping[str, PortText],
    sections: Mapping[str, Section],
) -> str:
    """The module that has these items, with an ANSI port list."""
    items, tables = take_tables(items)
    groups: dict[str, list[str]] = defaultdict(list)
    directions, kinds, spans = {}, {}, {}
    for item in items:
        if declared := DECLARATION.fullmatch(item):
            kind, span, name, first = declared.groups(default="")
            if kind in ("input", "output"):
                directions[name], spans[name] = kind, span
            elif name in ports:
                kinds[name] = kind
            else:
                groups[kind].append(f"  {kind} {f'{span} {name}'.strip()};\n")
            if first:
                # In the declaration, it would need a waiver that older Verilators refuse.
                groups["power-up"].append(f"  initial {name} = {first};\n")
        elif MEMORY.fullmatch(item):
            groups["memories"].append(item)
        elif is_contents(item):
            groups["contents"].append(item)
        else:
            groups["logic"].append(_one_hot_cases(item))

    def by_name(declarations: Sequence[str]) -> list[str]:
        return sorted(declarations, key=lambda line: line.split()[-1].lstrip("_"))

    titled = {
        "Registers. STAGE__VALUE holds a value at the start of a stage.": by_name(groups["reg"]),
        "Memories, and the tables' output registers": groups["memories"] + tables.registers,
        "Wires. _SIGNAL_WORK is a step on the way to SIGNAL.": by_name(groups["wire"]),
        **in_sections(groups["logic"], sections),
        "Values at power-up. Nothing relies on them after a reset.": (
            groups["power-up"] + groups["contents"]
        ),
    }
    parts = [f"  // {title}\n{''.join(lines)}" for title, lines in titled.items() if any(lines)]
    heads = {name: (f"{directions[name]:6} {kinds[name]:4}", spans[name]) for name in ports}
    body = "\n".join(parts + tables.blocks)
    return f"module {module} (\n{_port_list(heads, texts)}\n);\n{body}endmodule\n"
