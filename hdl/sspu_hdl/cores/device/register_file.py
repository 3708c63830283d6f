"""The register map as hardware."""

from typing import cast

from amaranth import Module, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In

from sspu_golden.cores.device.limits import Limits
from sspu_golden.cores.device.registers import ADDRESS_BITS, Register

from .signatures import RegisterBus


def register_layout(register: Register) -> data.FlexibleLayout:
    fields: dict[int | str, data.Field] = {
        name: data.Field(field.bits, field.low) for name, field in register.fields.items()
    }
    return data.FlexibleLayout(32, fields)


class RegisterFile(wiring.Component):
    """Decodes `bus` for every register in the map.

    `value(register, bank)` has that register's fields: drive them if it is read-only, and read
    them if it can be written. `written(register, bank)` is high for the cycle in which a new value
    first shows; a write-only register's value lasts for just that cycle, and it reads as 0.

    Parameters:
        limits: The number of banks, and whether there is a data port.

    Members:
        bus: The accesses, from the front end.
    """

    bus: RegisterBus

    def __init__(self, limits: Limits) -> None:
        self._map = limits.address_map
        self._values: dict[tuple[Register, int], data.View] = {}
        self._written: dict[tuple[Register, int], Signal] = {}
        for register, bank in self._map.values():
            name = register.name.lower() + (str(bank) if register.banked else "")
            self._values[register, bank] = cast(
                data.View, Signal(register_layout(register), name=name)
            )
            self._written[register, bank] = Signal(name=f"{name}_written")
        super().__init__({"bus": In(RegisterBus.signature_for(ADDRESS_BITS))})

    def value(self, register: Register, bank: int = 0) -> data.View:
        return self._values[register, bank]

    def written(self, register: Register, bank: int = 0) -> Signal:
        return self._written[register, bank]

    def elaborate(self, platform: object) -> Module:
        m = Module()
        bus = self.bus
        with m.Switch(bus.read_word):
            for address, (register, bank) in self._map.items():
                with m.Case(address // 4):
                    m.d.comb += bus.read_ok.eq(1)
                    if "r" in register.access:
                        m.d.comb += bus.read_data.eq(self.value(register, bank))

        for address, (register, bank) in self._map.items():
            if "w" in register.access:
                addressed = bus.write_word == address // 4
                used = sum(field.mask for field in register.fields.values())
                with m.If(addressed):
                    m.d.comb += bus.write_ok.eq(1)
                m.d.sync += self.written(register, bank).eq(addressed & bus.write)
                with m.If((addressed & bus.write) | ("r" not in register.access)):
                    m.d.sync += self.value(register, bank).eq(bus.write_data & used)
        return m
