"""A core between LiteX's parts, each with a reset of its own.

    one lane -> FIFO -> up-converter -> core -> FIFO -> down-converter -> one lane

A control port is reached through LiteX's converter from 64-bit AXI4-Lite.
"""

from litex.soc.interconnect import axi, stream
from migen import Cat, ClockDomain, ClockDomainsRenamer, Instance, Module, Replicate, Signal
from migen.fhdl import verilog

from sspu_golden.spec import RegisterMapped
from sspu_golden.spec.ports import axi_lite_ports


class System(Module):
    def __init__(self, design):
        self.spec, self.pins = design.spec, set()
        self.core = {p.role: Signal(p.width, name=f"core_{p.role}") for p in self.spec.ports}
        clock = self.pin("clock")
        for name in ("front", "back"):
            domain = ClockDomain(name)
            self.clock_domains += domain
            self.comb += [domain.clk.eq(clock), domain.rst.eq(self.pin(f"reset_{name}"))]
        self.comb += [
            self.core["clock"].eq(clock),
            self.core["reset_n"].eq(~self.pin("reset_core")),
        ]
        wires = {f"{p.direction[0]}_{p.name}": self.core[p.role] for p in self.spec.ports}
        self.specials += Instance(design.name, **wires)
        self.feed(self.spec.input)
        self.drain(self.spec.output)
        if isinstance(self.spec, RegisterMapped):
            self.bridge(self.spec.address_bits)

    def pin(self, name, width=1):
        signal = Signal(width, name_override=name)
        self.pins.add(signal)
        return signal

    def part(self, domain, module):
        self.submodules += ClockDomainsRenamer(domain)(module)
        return module

    def feed(self, beat):
        bits, core = 8 * beat.lane_bytes, self.core
        fifo = self.part("front", stream.SyncFIFO([("data", bits)], 8))
        up = self.part(
            "front", stream.Converter(bits, bits * beat.lanes, report_valid_token_count=True)
        )
        # The converter leaves stale data in a short beat's top lanes, and only its count says so.
        filled = [up.source.valid_token_count > lane for lane in range(beat.lanes)]
        self.comb += [
            fifo.sink.data.eq(self.pin("in_tdata", bits)),
            fifo.sink.last.eq(self.pin("in_tlast")),
            fifo.sink.valid.eq(self.pin("in_tvalid")),
            self.pin("in_tready").eq(fifo.sink.ready),
            fifo.source.connect(up.sink),
            core["in_data"].eq(up.source.data),
            core["in_keep"].eq(Cat(Replicate(kept, beat.lane_bytes) for kept in filled)),
            core["in_last"].eq(up.source.last),
            core["in_valid"].eq(up.source.valid),
            up.source.ready.eq(core["in_ready"]),
        ]

    def drain(self, beat):
        """Each lane takes its bits of tkeep with it."""
        size, core = beat.lane_bytes, self.core
        lanes = [
            (core["out_data"][8 * at : 8 * (at + size)], core["out_keep"][at : at + size])
            for at in range(0, beat.beat_bytes, size)
        ]
        fifo = self.part("back", stream.SyncFIFO([("data", 9 * beat.beat_bytes)], 4, buffered=True))
        down = self.part("back", stream.Converter(9 * beat.beat_bytes, 9 * size))
        self.comb += [
            fifo.sink.data.eq(Cat(lanes)),
            fifo.sink.last.eq(core["out_last"]),
            fifo.sink.valid.eq(core["out_valid"]),
            core["out_ready"].eq(fifo.sink.ready),
            fifo.source.connect(down.sink),
            self.pin("out_tdata", 8 * size).eq(down.source.data[: 8 * size]),
            self.pin("out_tkeep", size).eq(down.source.data[8 * size :]),
            self.pin("out_tlast").eq(down.source.last),
            self.pin("out_tvalid").eq(down.source.valid),
            down.source.ready.eq(self.pin("out_tready")),
        ]

    def bridge(self, address_bits):
        wide, narrow = (axi.AXILiteInterface(bits, address_bits) for bits in (64, 32))
        self.part("front", axi.AXILiteDownConverter(wide, narrow))
        for port in axi_lite_ports(address_bits):
            cut = 2 if port.name.startswith("a") else 1
            channel, name = port.name[:cut], port.name[cut:]
            if name == "prot":
                continue
            outer, inner = (getattr(getattr(bus, channel), name) for bus in (wide, narrow))
            pin, core = self.pin(f"bus_{port.name}", len(outer)), self.core[f"control_{port.name}"]
            if port.is_input:
                # The converter counts up from the address of a whole 64-bit word.
                self.comb += [outer.eq(pin >> 3 << 3 if name == "addr" else pin), core.eq(inner)]
            else:
                self.comb += [inner.eq(core), pin.eq(outer)]


def system_verilog(design):
    system = System(design)
    return str(verilog.convert(system, system.pins, name="system"))
