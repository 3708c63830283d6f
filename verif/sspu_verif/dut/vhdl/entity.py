"""From a user's VHDL files and generics to the top entity, with its ports as GHDL sees them."""

import codecs
import hashlib
import itertools
import os
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sspu_golden.errors import InputError
from sspu_verif import tools
from sspu_verif.tools import ghdl

from ..elaboration import ModulePort
from ..wiring import Rtl, Sources
from .header import LITERAL_OR_COMMENT, Header, outline, top_entity

_PROBE = """use work.{entity};
entity sspu_probe is end;
architecture probe of sspu_probe is
{signals}
begin
{reports}
end;
"""
_SCALAR = re.compile(r"^\.sspu_probe\(probe\)\.(sspu_port_(\d+)\S*): ", re.M)
_START = re.compile(r"ghdl_rtik_signal.*; sspu_port_\d+: .*? := (.*)")
_BOUNDS = re.compile(r"\(assertion note\): (\d+) (-?\d+) (-?\d+)")
_KINDS = {"'U'": "logic", "'0'": "bit", "false": "boolean"}
"""The type of a scalar, by the value that it starts with."""


@dataclass(frozen=True)
class Scalar:
    """One element of a port, by its name in VHDL. `kind` is empty if it cannot be made of bits."""

    name: str
    kind: str
    width: int = 1


@dataclass(frozen=True)
class Entity:
    """`files` are the user's, and the `Header`'s package. Port N is on the signal `sspu_port_N`.

    In `ports`, each field of a record stands alone. Each has its `scalars`, the lowest first.
    """

    header: Header
    files: dict[str, str]
    standard: str
    ports: dict[str, ModulePort]
    scalars: dict[str, list[Scalar]]

    @property
    def opens_files(self) -> bool:
        return any(map(_opens_files, self.files.values()))


def _opens_files(text: str) -> bool:
    return bool(re.search(r"\bfile\b", outline(text)))


def port_signals(header: Header) -> list[str]:
    return [
        f"signal sspu_port_{number} : work.sspu_header.sspu_type_{number}; -- port {port.name}"
        for number, port in enumerate(header.ports)
    ]


def _probe(header: Header, files: Mapping[str, str], standard: str, reports: str = "") -> str:
    """What GHDL prints of a design that has nothing but a signal for each port."""
    signals = "\n".join(port_signals(header))
    probe = _PROBE.format(entity=header.name, signals=signals, reports=reports)
    paths = [*ghdl.stored(files), *ghdl.stored({"sspu_probe.vhd": probe})]
    words = [*ghdl.command(paths, standard, "sspu_probe"), "--disp-signals-map", "--dump-rti"]
    with tempfile.TemporaryDirectory() as folder:
        return ghdl.printed(words, Path(folder))


def _starting_values(printed: str) -> Iterator[str]:
    """Of each scalar of each port, from the left."""
    for value in _START.findall(printed):
        for text, word in re.findall(
            r"""["']([^"']*)["']|([-+.\w]+)""", re.sub(r"\w+ =>", "", value)
        ):
            yield from [word] if word else map(repr, text)


def _integers(
    numbers: list[int], header: Header, files: Mapping[str, str], standard: str
) -> dict[str, Scalar]:
    """These ports are as wide as their ranges need, as in synthesis."""
    reports = [
        f'assert false report "{number} " & {subtype}\'image({subtype}\'low) & " " & '
        f"{subtype}'image({subtype}'high) severity note;"
        for number in numbers
        for subtype in [f"work.sspu_header.sspu_type_{number}"]
    ]
    found = {}
    printed = _probe(header, files, standard, "\n".join(reports)) if numbers else ""
    for number, *bounds in _BOUNDS.findall(printed):
        name, (low, high) = f"sspu_port_{number}", map(int, bounds)
        if low < 0:
            found[name] = Scalar(name, "signed", max(~low, high).bit_length() + 1)
        else:
            found[name] = Scalar(name, "unsigned", max(high.bit_length(), 1))
    return found


def _indices(scalar: Scalar) -> list[str]:
    return ",".join(re.findall(r"\((.*?)\)", scalar.name)).split(",") if "(" in scalar.name else []


def _port(name: str, mode: str, scalars: list[Scalar]) -> tuple[ModulePort, list[Scalar]]:
    """`scalars` come from the left. An array of vectors is one port, its lowest index lowest."""
    direction = {"in": "input", "out": "output", "buffer": "output"}.get(mode, "inout")
    indices = [_indices(scalar) for scalar in scalars]
    numbered = all(re.fullmatch(r"-?\d+", index) for index in itertools.chain(*indices))
    if direction == "inout":
        return ModulePort(name, direction, odd="a tri-state port"), []
    if not (numbered and all(scalar.kind for scalar in scalars)):
        return ModulePort(name, direction, odd="of a type that is not made of bits"), []
    left, right = sum(scalar.width for scalar in scalars) - 1, 0
    if len(indices[0]) == 1:
        left, right = int(indices[0][0]), int(indices[-1][0])
    in_order = scalars[::-1]
    in_order.sort(key=lambda scalar: [*map(int, _indices(scalar)[:-1])])
    return ModulePort(name, direction, left, right), in_order


def _elaborate(header: Header, files: dict[str, str], standard: str) -> Entity:
    printed = _probe(header, files, standard)
    found = list(zip(_SCALAR.findall(printed), _starting_values(printed), strict=True))
    whole = [
        int(number)
        for (name, number), start in found
        if name == f"sspu_port_{number}" and re.fullmatch(r"-?\d+", start)
    ]
    integers = _integers(whole, header, files, standard)
    parts: dict[tuple[str, str], list[Scalar]] = {}
    for (name, number), start in found:
        port, fields = header.ports[int(number)], "".join(re.findall(r"\.\w+", name))
        scalar = integers.get(name) or Scalar(name, _KINDS.get(start, ""))
        parts.setdefault((port.name + fields, port.mode), []).append(scalar)
    ports = [_port(name, mode, scalars) for (name, mode), scalars in parts.items()]
    by_name = {port.name: port for port, _ in ports}
    return Entity(header, files, standard, by_name, {port.name: bits for port, bits in ports})


class _Tables:
    """The files that string literals name. They are renamed after their contents."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = folders
        self.contents: dict[str, bytes] = {}
        self.paths: list[Path] = []

    def _renamed(self, literal: re.Match[str]) -> str:
        name = os.fsdecode(literal[0][1:-1].encode("latin-1"))
        for path in (folder / name for folder in self._folders if literal[0].startswith('"')):
            if os.path.isfile(path):  # noqa: PTH113 (a literal may be too long for a path)
                contents = path.read_bytes()
                stored = f"{hashlib.sha256(contents).hexdigest()[:32]}.table"
                self.contents[stored] = contents
                self.paths.append(path)
                return f'"{stored}"'
        return literal[0]

    def renamed_in(self, text: str) -> str:
        return LITERAL_OR_COMMENT.sub(self._renamed, text)


def read_entity(sources: Sources, name: str | None, usual: str) -> tuple[Entity, Rtl, list[Path]]:
    """The top entity, a text that holds all that it depends on, and every file that went in."""
    if sources.defines:
        raise InputError("-D: VHDL has no macros; set a generic with --param")
    version, standard = tools.version("ghdl"), sources.standard or "2008"
    paths = list({path.resolve(): path for path in sources.files}.values())
    files = {
        f"{number}/{path.name}": path.read_bytes().removeprefix(codecs.BOM_UTF8).decode("latin-1")
        for number, path in enumerate(paths)
    }
    text = "\n".join(files.values())
    header = Header.of(text, top_entity(text, name, usual))
    given = {key: os.fsencode(value).decode("latin-1") for key, value in sources.parameters.items()}
    files["sspu_header.vhd"] = header.package(given)
    tables = _Tables([Path(), *(path.parent for path in paths), *sources.folders])
    if _opens_files(text):
        files = {file: tables.renamed_in(source) for file, source in files.items()}
    whole = "\n".join([f"-- VHDL-{standard}, GHDL {version}", *files.values()])
    return _elaborate(header, files, standard), Rtl(whole, tables.contents), paths + tables.paths
