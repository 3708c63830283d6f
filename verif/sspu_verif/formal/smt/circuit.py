"""A module's Verilog as Z3 terms: gates, registers, and whole additions and multiplications."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import z3

from sspu_verif import tools
from sspu_verif.tools.clocking import stray_logic, stray_registers
from sspu_verif.tools.yosys_json import JsonCell, Net, read_module

from ..proof import CannotJudgeError
from .solver import BitTerms, bits_of, choice, joined

_READ = """
read_verilog design.v; hierarchy -check -top {top}; proc -norom; flatten -noscopeinfo
hierarchy -top {top}; check -assert
techmap t:$add t:$mul %u t:$dff %u %n; opt_clean
write_json gates.json
"""
_WORDS = {"$add": operator.add, "$mul": operator.mul}
# Each gate as a choice: the selector, what a one selects, and what a zero selects.
# A capital is a pin, and b is the complement of B.
_GATES = {"$_NOT_": "A01", "$_AND_": "AB0", "$_OR_": "A1B", "$_XOR_": "AbB", "$_MUX_": "SBA"}


@dataclass(frozen=True, eq=False)
class Word:
    """A sum or a product. Its operands are extended to its width."""

    is_product: bool
    operands: tuple[BitTerms, ...]
    value: z3.BitVecRef
    bits: BitTerms


class Circuit:
    """The module `top`, flat, with every register on the rising edge of the port `clock`.

    `origins` tells, by a term's id, which bit of which word it is.
    """

    def __init__(self, verilog: str, top: str, clock: str, folder: Path) -> None:
        (folder / "design.v").write_text(verilog)
        read = tools.yosys(_READ.format(top=top), folder, check=False)
        if read.returncode:
            raise CannotJudgeError(f"Yosys refuses it: {tools.first_error(read.stdout)}")
        self._module = module = read_module(folder / "gates.json", top)
        (folder / "gates.json").unlink()
        if strays := stray_registers(module, clock) + stray_logic(module, clock):
            raise CannotJudgeError(strays[0])

        self.context = z3.Context()
        self.origins: dict[int, tuple[Word, int]] = {}
        self.next_of: dict[Net, Net] = {}
        self.drivers: dict[Net, JsonCell] = {}
        for cell in module["cells"].values():
            pins = cell["connections"]
            if cell["type"] == "$dff":
                self.next_of.update(zip(pins["Q"], pins["D"], strict=True))
            elif cell["type"] in _GATES or cell["type"] in _WORDS:
                self.drivers.update(dict.fromkeys(pins["Y"], cell))
            else:
                raise CannotJudgeError(f"it has a cell of the type {cell['type']}")

    def port(self, name: str) -> list[Net]:
        return list(self._module["ports"][name]["bits"])

    def name(self, net: Net) -> str:
        """What the Verilog calls this bit, for a message."""
        wires = self._module["netnames"]
        names = [name for name, wire in wires.items() if net in wire["bits"]]
        name = min(names, key=lambda n: (n not in self._module["ports"], n[0] == "$", len(n)))
        bits = wires[name]["bits"]
        return f"{name}[{bits.index(net)}]" if len(bits) > 1 else name


class Cycle:
    """The value of any net in one clock cycle. `source` gives those of inputs and registers."""

    def __init__(self, circuit: Circuit, source: Callable[[Net], z3.BoolRef]) -> None:
        self._circuit, self._source = circuit, source
        self._values: dict[Net, z3.BoolRef] = {
            str(bit): z3.BoolVal(bit, circuit.context) for bit in (0, 1)
        }
        self.sources_read: set[Net] = set()

    def __getitem__(self, net: Net) -> z3.BoolRef:
        if net not in self._values:
            cell = self._circuit.drivers.get(net)
            if isinstance(net, str):
                raise CannotJudgeError(f"it reads the value {net}")
            if cell is None:
                self.sources_read.add(net)
                self._values[net] = self._source(net)
            elif cell["type"] in _WORDS:
                self._work_out(cell)
            else:
                self._values[net] = self._gate(cell)
        return self._values[net]

    def _gate(self, cell: JsonCell) -> z3.BoolRef:
        """What a constant selector leaves out is never read."""

        def pin(letter: str) -> z3.BoolRef:
            if letter == "b":
                return choice(pin("B"), self["0"], self["1"])
            return self[letter if letter.isdigit() else cell["connections"][letter][0]]

        selector, high, low = tuple(_GATES[cell["type"]])
        chosen = pin(selector)
        if z3.is_true(chosen) or z3.is_false(chosen):
            return pin(high if z3.is_true(chosen) else low)
        return choice(chosen, pin(high), pin(low))

    def _work_out(self, cell: JsonCell) -> None:
        pins = cell["connections"]
        width, signed = len(pins["Y"]), int(cell["parameters"]["A_SIGNED"], 2)
        extended = (nets + [nets[-1] if signed else "0"] * width for nets in (pins["A"], pins["B"]))
        operands = tuple([self[net] for net in nets[:width]] for nets in extended)
        value = _WORDS[cell["type"]](*map(joined, operands))
        word = Word(cell["type"] == "$mul", operands, value, bits_of(value))
        for index, (net, bit) in enumerate(zip(pins["Y"], word.bits, strict=True)):
            self._values[net] = bit
            self._circuit.origins.setdefault(bit.get_id(), (word, index))
