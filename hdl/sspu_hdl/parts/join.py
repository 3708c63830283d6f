"""Several streams as one."""

from collections.abc import Mapping
from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.data import StructLayout
from amaranth.lib.wiring import In, Out


class Join(wiring.Component):
    """Each stream's beat waits in a register until all have one. One beat a cycle.

    The registers keep every `ready` from depending on another stream's `valid`.

    Parameters:
        payloads: By a stream's name, the width of each of its signals.

    Members:
        A stream in under each name, and `o`, whose payload has a field for each of those.
    """

    LATENCY = 1
    o: stream.Interface

    def __init__(self, payloads: Mapping[str, Mapping[str, int]]) -> None:
        self._payloads = payloads
        layouts = {name: StructLayout(dict(widths)) for name, widths in payloads.items()}
        inputs = {name: In(stream.Signature(layout)) for name, layout in layouts.items()}
        super().__init__({**inputs, "o": Out(stream.Signature(StructLayout(dict(layouts))))})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        joined: Any = self.o.payload
        full = {name: Signal(name=f"{name}_full") for name in self._payloads}
        m.d.comb += self.o.valid.eq(Cat(full.values()).all())
        moves = Signal()
        m.d.comb += moves.eq(self.o.valid & self.o.ready)
        for name, widths in self._payloads.items():
            source = getattr(self, name)
            m.d.comb += source.ready.eq(~full[name] | moves)
            with m.If(source.ready):
                m.d.sync += full[name].eq(source.valid)
            for signal, width in widths.items():
                held = Signal(width, name=f"{name}_{signal}", reset_less=True)
                with m.If(source.ready):
                    m.d.sync += held.eq(source.payload[signal])
                m.d.comb += joined[name][signal].eq(held)
        return m
