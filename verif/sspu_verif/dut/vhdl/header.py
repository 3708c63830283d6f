"""Find the top entity in VHDL text, and copy its generics and ports. Nothing is evaluated here."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

from sspu_golden.errors import InputError

# A tick after a name starts an attribute, and no character.
LITERAL_OR_COMMENT = re.compile(r"""(?<![\w)])'.'|"(?:[^"\n]|"")*"|--[^\r\n]*|/\*.*?\*/""", re.S)
_ENTITY = re.compile(r"\bentity\s+(\w+)\s+is\b")
_INSTANCE = re.compile(
    r":\s*(?:entity\s+(?:\w+\s*\.\s*)?|component\s+)?(\w+)\s*(?:\(\s*\w+\s*\)\s*)?"
    r"(?:generic|port)\s+map\b"
)
_CONTEXT = re.compile(r"\s*(library|use|context)\b")
_DECLARATION = re.compile(
    r"\s*(?:(?:signal|constant)\s)?([\w\s,]+):\s*(?:(in|out|inout|buffer|linkage)\s)?"
    r"(.*?)(?::=(.*))?",
    re.S | re.I,
)


def _is_comment(text: str) -> bool:
    return text.startswith(("--", "/*"))


def outline(text: str) -> str:
    """In lower case, with comments and literals blanked, so that places stay as they were."""
    return LITERAL_OR_COMMENT.sub(lambda found: " " * len(found[0]), text).lower()


def _on_one_line(text: str) -> str:
    bare = LITERAL_OR_COMMENT.sub(lambda found: " " if _is_comment(found[0]) else found[0], text)
    return re.sub(r"[\r\n]", " ", bare).strip()


def top_entity(text: str, name: str | None, usual: str) -> str:
    """With no `name`, it is the one that no other instantiates, or else `usual`."""
    names, used = _ENTITY.findall(outline(text)), _INSTANCE.findall(outline(text))
    for twice in (entity for entity in names if names.count(entity) > 1):
        raise InputError(f"the VHDL defines entity {twice} twice")
    tops = [entity for entity in names if entity not in used]
    top = (name or (tops[0] if len(tops) == 1 else usual)).lower()
    if top not in names:
        hint = f" {top}; it has {', '.join(tops)}, so set --name" if tops else ""
        raise InputError(f"the VHDL has no entity{hint}")
    return str(top)


@dataclass(frozen=True)
class Declaration:
    """A generic or a port. `subtype` and `default` are the user's own words."""

    name: str
    mode: str
    subtype: str
    default: str

    def as_value(self, given: str) -> str:
        """What `--param` gave, with any quotes that the shell has taken."""
        if not given.startswith(('"', "'")) and self.subtype.lower().startswith("string"):
            return '"' + given.replace('"', '""') + '"'
        if re.fullmatch("[01]+", given):
            if re.match(r"(\w+_vector|signed|unsigned)\b", self.subtype, re.I):
                return f'"{given}"'
            if re.fullmatch(r"std_u?logic|bit", self.subtype, re.I):
                return f"'{given}'"
        if ";" in outline(given) or _on_one_line(given) != given:
            raise InputError(f"--param {self.name}: {given!r} is no VHDL value")
        return given


def _clause(text: str, shape: str, keyword: str, start: int) -> tuple[list[str], int]:
    """The items of a generic or port clause at `start`, if one is there, and where it ends."""
    opening = re.compile(rf"[\s;]*{keyword}\s*\(").match(shape, start)
    if not opening:
        return [], start
    items, begun, depth = [], opening.end(), 1
    for mark in re.compile("[();]").finditer(shape, begun):
        depth += {"(": 1, ")": -1, ";": 0}[mark[0]]
        if depth == 0 or (depth == 1 and mark[0] == ";"):
            items.append(_on_one_line(text[begun : mark.start()]))
            begun = mark.end()
        if depth == 0:
            break
    return items, begun


def _declarations(items: list[str]) -> Iterator[Declaration]:
    for item in items:
        found = _DECLARATION.fullmatch(item)
        if not found:
            raise InputError(f"the top entity's {item!r} is no constant or signal; wrap the entity")
        mode, subtype, default = (found[2] or "in").lower(), found[3].strip(), found[4] or ""
        for name in found[1].split(","):
            yield Declaration(name.strip().lower(), mode, subtype, default.strip())


@dataclass(frozen=True)
class Header:
    """`context` holds the library and use clauses that come before the entity."""

    name: str
    context: list[str]
    generics: list[Declaration]
    ports: list[Declaration]

    @classmethod
    def of(cls, text: str, name: str) -> Self:
        shape = outline(text)
        entity = next(found for found in _ENTITY.finditer(shape) if found[1] == name)
        context: list[str] = []
        for clause in reversed(list(re.finditer("[^;]*;", shape[: entity.start()]))):
            if not _CONTEXT.match(clause[0]):
                break
            context.insert(0, _on_one_line(text[clause.start() : clause.end()]))
        generics, end = _clause(text, shape, "generic", entity.end())
        ports, _ = _clause(text, shape, "port", end)
        return cls(name, context, list(_declarations(generics)), list(_declarations(ports)))

    def package(self, parameters: Mapping[str, str]) -> str:
        """`sspu_header`: each generic as a constant, and port N's subtype as `sspu_type_N`.

        Each line's comment says what an error in it is to be blamed on.
        """
        given = {name.lower(): value for name, value in parameters.items()}
        if len(given) < len(parameters):
            raise InputError("--param sets a generic twice, as VHDL ignores case")
        names = [generic.name for generic in self.generics]
        for name in (name for name in parameters if name.lower() not in names):
            others = f"it has {', '.join(names)}" if names else "it has none"
            raise InputError(f"--param {name}: entity {self.name} has no such generic; {others}")
        lines = [*self.context, "package sspu_header is"]
        for generic in self.generics:
            name, value, blamed = generic.name, generic.default, "generic"
            if name in given:
                value, blamed = generic.as_value(given[name]), "--param"
            if not value:
                raise InputError(f"the generic {name} has no default, so set it with --param")
            lines.append(f"constant {name} : {generic.subtype} := {value}; -- {blamed} {name}")
        for number, port in enumerate(self.ports):
            lines.append(f"subtype sspu_type_{number} is {port.subtype}; -- port {port.name}")
        return "\n".join([*lines, "end package;\n"])
