"""The cells around a fault, cut out of a netlist that is too large to prove whole.

What the rest of the core gives the window may be anything, and all that the rest reads from it
must be unchanged by the fault. Then the rest cannot tell, so a proof in any window holds for the
core. The choice of cells decides only whether there is a proof to find.
"""

import re
from collections import defaultdict, deque
from collections.abc import Collection, Iterator
from math import inf

from sspu_verif.tools.yosys_json import JsonModule, JsonPort, JsonWire, Net

OUTSIDE, ESCAPING = "window_outside", "window_escaping"
"""A window's two added ports: the bits that other cells drive, and those that they read."""

CellPin = tuple[str, str, int]
"""A cell, a port of it, and a bit of that port."""

_BITWISE = re.compile(r"\$(s?dffc?e?|p?mux|and|or|xor|not)")
_MULTIPLIER, _MEMORY = "$mul", "$mem_v2"


class Netlist:
    """A flat module, with the driver and the readers of each net."""

    def __init__(self, module: JsonModule) -> None:
        self._ports = module["ports"]
        self.cells = module["cells"]
        self._driver: dict[Net, str] = {}
        self._readers: dict[Net, list[CellPin]] = defaultdict(list)
        for cell in self.cells:
            self._driver |= {bit: cell for _, bit in self._pins(cell, "output")}
            for pin, bit in self._pins(cell, "input"):
                self._readers[bit].append(pin)
        self._initial: dict[Net, str] = {
            bit: value
            for wire in module["netnames"].values()
            for bit, value in zip(
                wire["bits"], wire["attributes"].get("init", "")[::-1], strict=False
            )
        }

    def _pins(self, cell: str, direction: str) -> Iterator[tuple[CellPin, Net]]:
        directions = self.cells[cell]["port_directions"]
        for port, bits in self.cells[cell]["connections"].items():
            if directions[port] == direction:
                yield from (((cell, port, i), b) for i, b in enumerate(bits) if isinstance(b, int))

    def starts_undefined(self, cell: str) -> bool:
        """Whether this is a register that lacks a power-up value."""
        state = self.cells[cell]["connections"].get("Q", ())
        return any(self._initial.get(bit, "x") == "x" for bit in state)

    def power_up_command(self, pin: CellPin) -> str:
        """Follows `mutate`, which gives a register's output a new wire with no power-up value."""
        cell, port, index = pin
        value = self._initial.get(self.cells[cell]["connections"][port][index], "x")
        if port != "Q" or value == "x":
            return ""
        return f"setattr -set init 1'b{value} c:{cell} %co:+[Q] w:$auto$mutate* %i a:init %d"

    def _changed_by(self, pin: CellPin) -> list[Net]:
        name, port, index = pin
        cell = self.cells[name]
        if cell["port_directions"][port] == "output":
            return [cell["connections"][port][index]]
        outputs = [bit for _, bit in self._pins(name, "output")]
        if port in ("A", "B", "D") and _BITWISE.fullmatch(cell["type"]):
            return [outputs[index % len(outputs)]]
        return outputs

    def _downstream(self, start: CellPin, most: int) -> list[str]:
        """The nearest cells that a change can reach, short of multipliers and up to memories."""
        found = {start[0]: None}
        waiting = deque(self._changed_by(start))
        seen = set(waiting)
        while waiting and len(found) < most:
            for pin in self._readers.get(waiting.popleft(), ()):
                kind = self.cells[pin[0]]["type"]
                if kind != _MULTIPLIER:
                    found[pin[0]] = None
                if kind not in (_MULTIPLIER, _MEMORY):
                    waiting += [bit for bit in self._changed_by(pin) if bit not in seen]
                    seen.update(self._changed_by(pin))
        return list(found)

    def around(self, start: CellPin, ahead: int, behind: int, widest: float = inf) -> list[str]:
        """About `ahead` cells that `start` drives, and `behind` more that feed those.

        The search behind stops short of a register with more than `widest` bits.
        """
        found = self._downstream(start, ahead)
        most, seen = len(found) + behind, set(found)
        for cell in found:  # It grows as it is read, which makes the search breadth first.
            for _, bit in self._pins(cell, "input"):
                source = self._driver.get(bit)
                if source is None or source in seen or len(found) == most:
                    continue
                seen.add(source)
                kind, wires = self.cells[source]["type"], self.cells[source]["connections"]
                if kind not in (_MULTIPLIER, _MEMORY) and len(wires.get("Q", ())) <= widest:
                    found.append(source)
        return found

    def window(self, cells: Collection[str]) -> JsonModule:
        """A module of these cells alone. It keeps the core's ports, and gains any that it needs."""
        inside = set(cells)
        driven = {bit for cell in inside for _, bit in self._pins(cell, "output")}
        read = {bit for cell in inside for _, bit in self._pins(cell, "input")}
        outputs = (port for port in self._ports.values() if port["direction"] == "output")
        read.update(bit for port in outputs for bit in port["bits"])
        outside = (read - driven) & self._driver.keys()
        escaping = {
            bit
            for bit in driven
            if any(reader not in inside for reader, _, _ in self._readers.get(bit, ()))
        }
        added = {OUTSIDE: ("input", outside), ESCAPING: ("output", escaping)}
        ports = {
            name: JsonPort(direction=direction, bits=sorted(bits))
            for name, (direction, bits) in added.items()
            if bits
        }
        registers = sorted(driven & self._initial.keys())
        initial = "".join(self._initial[bit] for bit in reversed(registers))
        state = {"window_state": JsonWire(bits=registers, attributes={"init": initial})}
        return {
            "ports": self._ports | ports,
            "cells": {name: self.cells[name] for name in sorted(inside)},
            "netnames": state if registers else {},
        }
