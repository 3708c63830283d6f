"""Netlists as Yosys's `write_json` gives them."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NotRequired, TypedDict

Net = int | str
"""One bit of a netlist: a number, or a constant such as "0" or "x"."""


class JsonPort(TypedDict):
    direction: str
    bits: list[Net]


class JsonWire(TypedDict):
    bits: list[Net]
    attributes: dict[str, str]


class JsonCell(TypedDict):
    """A parameter that is a number is written in binary."""

    type: str
    parameters: dict[str, str]
    attributes: dict[str, str]
    port_directions: dict[str, str]
    connections: dict[str, list[Net]]


class JsonMemory(TypedDict):
    size: int
    start_offset: int


class JsonModule(TypedDict):
    ports: dict[str, JsonPort]
    cells: dict[str, JsonCell]
    netnames: dict[str, JsonWire]
    memories: NotRequired[dict[str, JsonMemory]]


def new_cell(kind: str, pins: dict[str, list[Net]], **parameters: int) -> JsonCell:
    binary = {name: f"{value:032b}" for name, value in parameters.items()}
    return JsonCell(
        type=kind, parameters=binary, attributes={}, port_directions={}, connections=pins
    )


def nets_of(cell: JsonCell, direction: str) -> list[Net]:
    """The bits of all of a cell's "input" or "output" pins."""
    directions, pins = cell["port_directions"], cell["connections"]
    return [net for pin, nets in pins.items() if directions[pin] == direction for net in nets]


def read_module(file: Path, name: str) -> JsonModule:
    module: JsonModule = json.loads(file.read_text())["modules"][name]
    return module


@contextmanager
def edit_module(file: Path, name: str) -> Iterator[JsonModule]:
    """What is changed in the module is written back to the file."""
    netlist = json.loads(file.read_text())
    yield netlist["modules"][name]
    file.write_text(json.dumps(netlist))
