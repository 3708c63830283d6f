"""Check that a netlist has one clock. The provers take every register to share it."""

from typing import Any

_ASYNCHRONOUS_PINS = ("ARST", "ALOAD", "SET", "CLR")


def stray_registers(module: dict[str, Any], clock: str) -> list[str]:
    """What is wrong with each register that acts other than on a rising edge of the port `clock`.

    `module` is flat, in Yosys's JSON.
    """
    faults = []
    for cell in module["cells"].values():
        pins, parameters = cell["connections"], cell["parameters"]
        if "CLK" not in pins or not int(parameters.get("CLK_ENABLE", "1"), 2):
            continue
        if pins["CLK"] != module["ports"][clock]["bits"]:
            fault = "has another clock"
        elif not int(parameters["CLK_POLARITY"], 2):
            fault = "takes the falling edge"
        elif any(isinstance(bit, int) for pin in _ASYNCHRONOUS_PINS for bit in pins.get(pin, ())):
            fault = "has an asynchronous input"
        else:
            continue
        line = cell["attributes"].get("src", "").split("|")[-1].split("-")[0]
        faults.append(f"the register at {line} {fault}" if line else f"a register {fault}")
    return faults
