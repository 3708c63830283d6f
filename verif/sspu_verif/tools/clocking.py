"""Check that a netlist has one clock. The provers and CXXRTL take every register to share it."""

from collections.abc import Collection, Iterator
from typing import Any

_ASYNCHRONOUS_PINS = ("ARST", "ALOAD", "SET", "CLR", "AD")
_LATCHES = ("$dlatch", "$adlatch", "$dlatchsr", "$sr", "$ff")


def _named(cell: dict[str, Any], noun: str) -> str:
    line = cell["attributes"].get("src", "").split("|")[-1].split("-")[0]
    return f"the {noun} at {line}" if line else f"a {noun}"


def _bits(cell: dict[str, Any], direction: str) -> Iterator[int | str]:
    for pin, bits in cell["connections"].items():
        if cell["port_directions"][pin] == direction:
            yield from bits


def _following_only(module: dict[str, Any], wires: Collection[str]) -> set[int | str]:
    """The bits that follow from these wires and constants alone, through no register."""
    found: set[int | str] = {"0", "1"}
    for wire in module["netnames"].keys() & wires:
        found.update(module["netnames"][wire]["bits"])
    logic = [cell for cell in module["cells"].values() if "Y" in cell["connections"]]
    size = 0
    while wires and size < (size := len(found)):
        for cell in logic:
            if found.issuperset(_bits(cell, "input")):
                found.update(_bits(cell, "output"))
    return found


def stray_registers(module: dict[str, Any], clock: str, resets: Collection[str] = ()) -> list[str]:
    """What is wrong with each register that acts other than on a rising edge of the port `clock`.

    `module` is flat, in Yosys's JSON. The wires in `resets` may act at once.
    """
    faults, allowed = [], _following_only(module, resets) | {"x"}
    for cell in module["cells"].values():
        pins, parameters = cell["connections"], cell["parameters"]
        if "CLK" not in pins or not int(parameters.get("CLK_ENABLE", "1"), 2):
            continue
        at_once = (bit for pin in _ASYNCHRONOUS_PINS for bit in pins.get(pin, ()))
        if pins["CLK"] != module["ports"][clock]["bits"]:
            fault = "has another clock"
        elif not int(parameters["CLK_POLARITY"], 2):
            fault = "takes the falling edge"
        elif not allowed.issuperset(at_once):
            fault = "has an asynchronous input" + " that is not the reset" * bool(resets)
        else:
            continue
        faults.append(f"{_named(cell, 'register')} {fault}")
    return faults


def stray_logic(module: dict[str, Any], clock: str) -> list[str]:
    """What else acts between rising edges: latches, and logic that reads the clock."""
    faults, (clock_bit,) = [], module["ports"][clock]["bits"]
    for cell in module["cells"].values():
        unclocked = not int(cell["parameters"].get("CLK_ENABLE", "1"), 2)
        if cell["type"] in _LATCHES or (cell["type"].startswith("$memwr") and unclocked):
            faults.append(f"{_named(cell, 'assignment')} makes a latch")
        elif any(clock_bit in bits for pin, bits in cell["connections"].items() if pin != "CLK"):
            faults.append(f"{_named(cell, 'logic')} reads the clock")
    ports = (name for name, port in module["ports"].items() if clock_bit in port["bits"])
    return faults + [f"the clock drives {name}" for name in ports if name != clock]
