"""An SSPU core inside your own Amaranth design: the largest GeLU output of each packet.

Run it with `python examples/amaranth_design.py`.
"""

import numpy as np
from amaranth import Module, Mux, Signal, signed
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.sim import Simulator

import sspu

GELU = sspu.core("gelu", n=16, b=12)


class GeluMaxPool(wiring.Component):
    """Packets of 16/12 codes in on `i`; one code for each packet out on `o`."""

    def __init__(self):
        self.gelu = GELU.component()
        super().__init__(
            {
                "i": In(stream.Signature(self.gelu.i.payload.shape())),
                "o": Out(stream.Signature(signed(16))),
            }
        )

    def elaborate(self, platform):
        m = Module()
        m.submodules.gelu = gelu = self.gelu
        wiring.connect(m, wiring.flipped(self.i), gelu.i)

        value, last = gelu.o.payload.data[0].as_signed(), gelu.o.payload.last
        largest = Signal(signed(16), init=-(1 << 15))
        m.d.comb += [
            self.o.payload.eq(Mux(value > largest, value, largest)),
            self.o.valid.eq(gelu.o.valid & last),
            gelu.o.ready.eq(self.o.ready | ~last),
        ]
        with m.If(gelu.o.valid & gelu.o.ready):
            m.d.sync += largest.eq(Mux(last, largest.init, self.o.payload))
        return m


def simulate(packets):
    design, results = GeluMaxPool(), []

    async def source(ctx):
        ctx.set(design.i.valid, 1)
        for packet in packets:
            for count, code in enumerate(packet, 1):
                ctx.set(design.i.payload.data.as_value(), code)
                ctx.set(design.i.payload.keep, 1)
                ctx.set(design.i.payload.last, count == len(packet))
                await ctx.tick().until(design.i.ready)
        ctx.set(design.i.valid, 0)

    async def sink(ctx):
        ctx.set(design.o.ready, 1)
        for _ in packets:
            results.extend(await ctx.tick().sample(design.o.payload).until(design.o.valid))

    simulator = Simulator(design)
    simulator.add_clock(1e-8)
    simulator.add_testbench(source)
    simulator.add_testbench(sink)
    simulator.run()
    return results


if __name__ == "__main__":
    codes = sspu.quantize(np.random.default_rng(1).normal(-1, 1, (6, 8)), n=16, b=12)
    pooled = simulate(codes.tolist())
    assert pooled == GELU.model(codes).max(axis=1).tolist()
    print("the design agrees with the model:", sspu.dequantize(pooled, b=12))
