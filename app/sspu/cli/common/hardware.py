"""The options that bring someone's own hardware, and describe its ports."""

import math
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click

from sspu_golden.errors import InputError
from sspu_verif.dut.roles import parse_ports
from sspu_verif.dut.wiring import MOST_CYCLES, Sources, Wiring

from .groups import Decorator, Function

_SIZED = re.compile(r"\d*'s?([bodh])([0-9a-f_]+)", re.IGNORECASE)
_BASES = {"b": 2, "o": 8, "d": 10, "h": 16}


@dataclass(frozen=True)
class Hardware:
    """The user's own RTL, and how its ports are to be driven."""

    sources: Sources = field(default_factory=Sources)
    wiring: Wiring = field(default_factory=Wiring)

    @property
    def words(self) -> list[str]:
        return [*self.sources.words, *self.wiring.words]


def _pairs(flag: str, texts: Iterable[str]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in texts:
        name, _, value = map(str.strip, text.partition("="))
        if not (name and value):
            raise InputError(f"{flag} takes NAME=VALUE, not {text!r}")
        if name in pairs:
            raise InputError(f"{flag} {name} is given twice")
        pairs[name] = value
    return pairs


def _whole(name: str, text: str) -> int:
    sized = _SIZED.fullmatch(text)
    try:
        return int(sized[2], _BASES[sized[1].lower()]) if sized else int(text, 0)
    except ValueError:
        raise InputError(f"--tie {name} takes a number such as 5, 0x5 or 3'b101") from None


def _range(text: str) -> tuple[float, float]:
    try:
        low, high = map(float, text.split(","))
    except ValueError:
        low = high = math.nan
    if not low <= high:
        raise InputError(f"--range takes LOW,HIGH, such as -4,3.99, not {text!r}")
    largest = sys.float_info.max  # JSON has no infinity.
    return max(low, -largest), min(high, largest)


def _defines(texts: tuple[str, ...]) -> tuple[str, ...]:
    for text in texts:
        if not re.fullmatch(r"[A-Za-z_][\w$]*(=.*)?", text, re.ASCII):
            raise InputError(f"-D takes NAME or NAME=VALUE, not {text!r}")
    return texts


def take_hardware(given: dict[str, Any]) -> Hardware:
    """Remove from a command's parameters those of `rtl_option` or `hardware_options`."""

    def take(name: str, absent: Any = ()) -> Any:
        return given.pop(f"rtl_{name}", absent)

    parameters = _pairs("--param", take("parameters"))
    defines = _defines(take("defines"))
    sources = Sources(take("files"), take("folders"), defines, parameters, take("standard", None))
    ties, bounds = _pairs("--tie", take("ties")), take("range", None)
    wiring = Wiring(
        parse_ports(take("ports")),
        {name: _whole(name, value) for name, value in ties.items()},
        take("latency", None),
        take("hold", None),
        take("sign_magnitude", False),
        None if bounds is None else _range(bounds),
    )
    hardware = Hardware(sources, wiring)
    if hardware.words and not sources.files:
        raise InputError(f"{hardware.words[0].partition('=')[0]} needs --rtl")
    return hardware


def _repeated(flag: str, name: str, metavar: str, help: str, **more: Any) -> Decorator:
    return click.option(flag, f"rtl_{name}", metavar=metavar, multiple=True, help=help, **more)


rtl_option = _repeated(
    "--rtl",
    "files",
    "FILE",
    "Check this Verilog, SystemVerilog or VHDL, in place of freshly generated. May be repeated.",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
)
_OPTIONS = (
    rtl_option,
    _repeated(
        "-I",
        "folders",
        "DIR",
        "Also look here for includes and $readmemh tables.",
        type=click.Path(exists=True, file_okay=False, path_type=Path),
    ),
    _repeated("-D", "defines", "NAME=VALUE", "Define a macro."),
    _repeated(
        "--param", "parameters", "NAME=VALUE", "Set a parameter or generic of the top module."
    ),
    click.option(
        "--std",
        "rtl_standard",
        type=click.Choice(["2008", "93"]),
        help="The edition of VHDL (default: 2008).",
    ),
    _repeated("--port", "ports", "ROLE=NAME", "Give a role, such as in_data, to a port or slice."),
    _repeated("--tie", "ties", "NAME=VALUE", "Tie an input with no role to a constant."),
    click.option(
        "--latency",
        "rtl_latency",
        metavar="N",
        type=click.IntRange(0, MOST_CYCLES),
        help="Cycles from an input to its result; 0 is combinational.",
    ),
    click.option(
        "--hold",
        "rtl_hold",
        metavar="N",
        type=click.IntRange(1, MOST_CYCLES),
        help="Keep each input for this many cycles.",
    ),
    click.option(
        "--sign-magnitude",
        "rtl_sign_magnitude",
        is_flag=True,
        help="The signed data ports hold a sign and a magnitude.",
    ),
    click.option(
        "--range",
        "rtl_range",
        metavar="LOW,HIGH",
        help="Send only inputs in this range of real values.",
    ),
)


def hardware_options(command: Function) -> Function:
    """They reach the command through its `Selection`."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
