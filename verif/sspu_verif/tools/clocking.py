"""Check that a netlist has one clock. The provers and CXXRTL take every register to share it."""

from collections.abc import Collection

from .yosys_json import JsonCell, JsonModule, Net, nets_of

_ASYNCHRONOUS_PINS = ("ARST", "ALOAD", "SET", "CLR", "AD")
_LATCHES = ("$dlatch", "$adlatch", "$dlatchsr", "$sr", "$ff")


def _named(cell: JsonCell, noun: str) -> str:
    line = cell["attributes"].get("src", "").split("|")[-1].split("-")[0]
    return f"the {noun} at {line}" if line else f"a {noun}"


def _following_only(module: JsonModule, wires: Collection[str]) -> set[Net]:
    """The bits that follow from these wires and constants alone, through no register."""
    found: set[Net] = {"0", "1"}
    for wire in module["netnames"].keys() & wires:
        found.update(module["netnames"][wire]["bits"])
    logic = [cell for cell in module["cells"].values() if "Y" in cell["connections"]]
    size = 0
    while wires and size < (size := len(found)):
        for cell in logic:
            if found.issuperset(nets_of(cell, "input")):
                found.update(nets_of(cell, "output"))
    return found


def stray_registers(module: JsonModule, clock: str, resets: Collection[str] = ()) -> list[str]:
    """What is wrong with each register that acts other than on a rising edge of the port `clock`.

    `module` is flat. The wires in `resets` may act at once.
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
            fault = "has an asynchronous input" + (" that is not the reset" if resets else "")
        else:
            continue
        faults.append(f"{_named(cell, 'register')} {fault}")
    return faults


def stray_logic(module: JsonModule, clock: str) -> list[str]:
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
