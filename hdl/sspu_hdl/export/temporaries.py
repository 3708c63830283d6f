"""Get rid of the wires that Yosys only numbers, such as `_07_`.

Such a wire is folded into the one expression that reads it, where that cannot change its value.
Any other is named after the signal that it leads to and the work that it does: `_count_sum`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from .items import DECLARATION, is_contents, is_logic, names_in, span_width, targets

_NUMBERED = re.compile(r"\b_\d+_\b")
_SLICED = re.compile(r"\b(_\d+_)\b(\[[\d:]+\])?")
_ASSIGN = re.compile(r"  assign (.*?) = (.*);\n")
_TERM = re.compile(r"(\d+)'\w+|(\w+)(\[[\d:]+\])?")
_OPERAND = r"([\w']+(?:\[[\d:]+\])?|\{[^{}]*\})"
_BITWISE = re.compile(rf"{_OPERAND} [&|^] {_OPERAND}")
_CHOICE = re.compile(rf"\S+ \? {_OPERAND} : {_OPERAND}")
_INVERSE = re.compile(rf"~ {_OPERAND}")
_TRUTH = re.compile(r"[!&|^] .*|.* (?:[=!]=|[<>]=?|&&|\|\|) .*")
_LONGEST_FOLDED = 100  # Characters. A longer expression reads better under a name.
_WORK = {
    r" \? |^_\d+_\(": "choice",
    r" \+ ": "sum",
    r" - |^- ": "difference",
    r" \* ": "product",
    r" (<<|>>)": "shifted",
    r"^[~!] ": "inverse",
    r" ([=!]=|[<>]=?) ": "test",
    r"^\| | \|+ ": "any",
    r"^& | &+ ": "all",
    r"\^ ": "xor",
}


def _narrowed(items: Sequence[str]) -> list[str]:
    """Cut each wire down to the one slice that is in use, where the rest only repeats others."""
    copies: dict[str, list[int]] = defaultdict(list)
    used: dict[str, set[str]] = defaultdict(set)
    driven: dict[str, set[str]] = defaultdict(set)
    for index, item in enumerate(items):
        if not is_logic(item):
            continue
        if assign := _ASSIGN.fullmatch(item):
            slices, (wire, *others) = _SLICED.findall(assign[1]), names_in(assign[1])
            is_copy = not re.search(r"[^\w\s'{},:\[\]]", assign[2])
            if slices and is_copy and set(others) <= {wire}:
                copies[wire].append(index)
                item = assign[2]
            else:
                for wire, span in slices:
                    driven[wire].add(span)
        for wire, span in _SLICED.findall(item):
            used[wire].add(span)
    kept = {wire: min(spans) for wire, spans in driven.items() if len(used[wire]) == 1}
    kept = {wire: span for wire, span in kept.items() if span}
    dead = {index for wire in kept for index in copies[wire]}

    def narrow(item: str) -> str:
        if (declared := DECLARATION.fullmatch(item)) and declared["name"] in kept:
            top = span_width(kept[declared["name"]]) - 1
            return f"  wire {f'[{top}:0] ' if top else ''}{declared['name']};\n"
        if is_contents(item):
            return item
        return _SLICED.sub(lambda found: found[1] if found[1] in kept else found[0], item)

    return [narrow(item) for index, item in enumerate(items) if index not in dead]


def _width(operand: str, widths: Mapping[str, int]) -> int:
    return sum(
        int(size) if size else span_width(span) if span else widths[name]
        for size, name, span in _TERM.findall(operand)
    )


def _portable(value: str, width: int, widths: Mapping[str, int]) -> str | None:
    """`value`, in a form that gives the same in any wider expression, if there is one.

    Verilog widens operands before it works on them, which changes an inverse or a sum.
    """
    if inverse := _INVERSE.fullmatch(value):
        return f"!{inverse[1]}" if width == _width(inverse[1], widths) == 1 else None
    if found := _BITWISE.fullmatch(value) or _CHOICE.fullmatch(value):
        return value if {_width(each, widths) for each in found.groups()} == {width} else None
    if width == 1 and _TRUTH.fullmatch(value):
        return re.sub(r"^([!&|^]) ", r"\1", value)
    return None


def _folded(items: Sequence[str]) -> list[str]:
    declarations = filter(None, map(DECLARATION.fullmatch, items))
    widths = {found["name"]: span_width(found["span"]) for found in declarations}
    logic = "".join(filter(is_logic, items))
    mentions = Counter(_NUMBERED.findall(logic))
    # Verilog cannot slice an expression. Conditions and addresses read better as names.
    fixed = set(re.findall(r"\b(_\d+_)\[", logic))
    fixed |= set(_NUMBERED.findall(" ".join(re.findall(r"if \(.*?\)|\[[^\]]*\]", logic))))
    values = {}
    for assign in filter(None, map(_ASSIGN.fullmatch, items)):
        wire = assign[1]
        if mentions[wire] == 2 and wire not in fixed:
            values[wire] = _portable(assign[2], widths[wire], widths)
    folds: dict[str, str | None] = {}

    def fold(wire: str) -> str | None:
        if wire not in folds:
            value = values.get(wire)
            value = value and expand(value)
            folds[wire] = value if value and len(value) <= _LONGEST_FOLDED else None
        return folds[wire]

    def expand(text: str) -> str:
        def operand(found: re.Match[str]) -> str:
            if not (value := fold(found[0])):
                return found[0]
            before, after = text[: found.start()], text[found.end() :]
            stands_alone = before.endswith((" <= ", " = ", "$signed(")) and after[:1] in (";", ")")
            is_assigned = stands_alone and not re.search(r" = .* <= $", before)
            is_negation = re.fullmatch(r"!\S+", value) and not re.search(r"(^|= )\W ?$", before)
            return value if is_assigned or is_negation else f"({value})"

        return _NUMBERED.sub(operand, text)

    def is_folded(item: str) -> bool:
        if declared := DECLARATION.fullmatch(item):
            return bool(fold(declared["name"]))
        return bool((assign := _ASSIGN.fullmatch(item)) and fold(assign[1]))

    return [expand(item) if is_logic(item) else item for item in items if not is_folded(item)]


def _work(wire: str, driver: str, reader: str | None) -> str:
    if reader is None:
        return "unused"
    if driver.startswith("  function"):
        return "select"
    if condition := re.search(rf"if \(!?{wire}\)(.*)", reader):
        return "reset" if re.search(r"<= \d+'\w+;", condition[1]) else "enable"
    value, brackets = driver.partition(" = ")[2], 1
    while brackets:  # Only the outermost operator counts.
        value, brackets = re.subn(r"(?<!_)\([^()]*\)|\{[^{}]*\}", "x", value)
    return next((work for pattern, work in _WORK.items() if re.search(pattern, value)), "bits")


def _named(items: Sequence[str], module: str) -> list[str]:
    drivers: dict[str, str] = {}
    readers: dict[str, str] = {}
    for item in filter(is_logic, items):
        driven = targets(item)
        for wire in _NUMBERED.findall(item):
            (drivers if wire in driven else readers).setdefault(wire, item)

    def destination(wire: str) -> str:
        """The first signal with a name that this wire leads to, or that is driven beside it."""
        seen = set()
        while _NUMBERED.fullmatch(wire) and wire not in seen:
            seen.add(wire)
            found = targets(readers.get(wire) or drivers.get(wire, "")) or [wire]
            wire = next((name for name in found if not _NUMBERED.fullmatch(name)), found[0])
        return "logic" if wire in seen else wire.lstrip("_")

    text = "".join(item for item in items if not is_contents(item))
    taken, names = {module, *names_in(text)}, {}
    for wire in dict.fromkeys(_NUMBERED.findall(text)):
        # The first underscore marks a temporary, as it does for Verilator's coverage.
        stem = f"_{destination(wire)}_{_work(wire, drivers.get(wire, ''), readers.get(wire))}"
        name, count = stem, 1
        while name in taken:
            count += 1
            name = f"{stem}{count}"
        taken.add(name)
        names[wire] = name
    return [
        item if is_contents(item) else _NUMBERED.sub(lambda found: names[found[0]], item)
        for item in items
    ]


def without_numbered_wires(items: Sequence[str], module: str) -> list[str]:
    return _named(_folded(_narrowed(items)), module)
