"""The module that Yosys writes, as a list of items: declarations, assignments and blocks."""

import re

# An item starts at the module's own indentation, after any attributes.
_ITEM = re.compile(r"(?:  \(\*.*\*\)\n)*  \S.*\n(?:(?:   |  end).*\n)*")
_NAME = re.compile(r"(?<![\w'$])[A-Za-z_]\w*")
_TARGET = re.compile(
    r"^  assign (.*?) = |^  function \S+ (\w+);|^ +(?:else )?(?:if \(.*?\) )?(\w+)(?:\[.*?\])? <= ",
    re.MULTILINE,
)

# A wire's only attribute repeats the power-up values of the registers that drive it.
DECLARATION = re.compile(
    r"(?:  \(\*.*\n)*  (?P<kind>input|output|wire|reg) (?:(?P<span>\[\S+\]) )?(?P<name>\w+)"
    r"(?: = (?P<first>\S+))?;\n"
)
MEMORY = re.compile(
    r"(?P<attributes>(?:  \(\*.*\n)*)  reg (?:\[\S+\] )?(?P<name>\w+) \[\d+:\d+\];\n"
)


def split(body: str) -> list[str]:
    items = _ITEM.findall(body)
    assert sum(map(len, items)) == len(body), "Yosys wrote a line that belongs to no item"
    return items


def is_contents(item: str) -> bool:
    """Whether this gives a memory's first words."""
    return item.startswith("  initial")


def is_logic(item: str) -> bool:
    return not (is_contents(item) or DECLARATION.fullmatch(item) or MEMORY.fullmatch(item))


def names_in(text: str) -> list[str]:
    return _NAME.findall(text)


def targets(item: str) -> list[str]:
    """The signals, memories and functions that an item of logic drives or defines."""
    return names_in(" ".join(map("".join, _TARGET.findall(item))))


def span_width(span: str | None) -> int:
    """The bits in `[7:0]` or `[3]`, or in a signal that is declared with no span."""
    ends = [int(end) for end in re.findall(r"\d+", span or "0")]
    return ends[0] - ends[-1] + 1
