"""The AXI4-Lite handshakes, apart from what the registers mean."""

from amaranth import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from sspu_golden.spec.ports import axi_lite_ports
from sspu_hdl.parts.records import TypedSignature

from .signatures import RegisterBus

OKAY, SLVERR = 0b00, 0b10


class AxiLite(wiring.PureInterface):
    """The five channels of AXI4-Lite. The members have the names that the standard gives them."""

    awaddr: Signal
    awprot: Signal
    awvalid: Signal
    awready: Signal

    wdata: Signal
    wstrb: Signal
    wvalid: Signal
    wready: Signal

    bresp: Signal
    bvalid: Signal
    bready: Signal

    araddr: Signal
    arprot: Signal
    arvalid: Signal
    arready: Signal

    rdata: Signal
    rresp: Signal
    rvalid: Signal
    rready: Signal

    @classmethod
    def signature_for(cls, address_bits: int) -> TypedSignature:
        """`AxiLite` with 32 bits of data and `address_bits` of address, as its manager sees it."""
        ports = axi_lite_ports(address_bits)
        return TypedSignature(cls, **{p.name: (Out if p.is_input else In)(p.width) for p in ports})


class AxiLiteFrontEnd(wiring.Component):
    """Turns the transactions on `axil` into accesses on `bus`, one of each kind at a time.

    Every output is a register, and a transaction takes four cycles. A write with a byte strobe
    low never reaches `bus`. With none high it is answered OKAY, as a bridge from a wider bus makes
    such writes; otherwise SLVERR, as is an access that `bus` refuses.

    Each kind steps through flags of which at most one is high. They are not an `m.FSM`, whose
    binary state would put a decoder in front of the handshake outputs.

    Parameters:
        address_bits: Bits in a byte address.

    Members:
        axil: The subordinate port.
        bus: The accesses, to the register file.
    """

    axil: AxiLite
    bus: RegisterBus

    def __init__(self, *, address_bits: int) -> None:
        super().__init__(
            {
                "axil": In(AxiLite.signature_for(address_bits)),
                "bus": Out(RegisterBus.signature_for(address_bits)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        self._writes(m)
        self._reads(m)
        return m

    def _writes(self, m: Module) -> None:
        axil, bus = self.axil, self.bus
        taking = Signal()
        writing = Signal()
        empty = Signal()
        idle = ~(taking | writing | axil.bvalid)
        m.d.comb += [axil.awready.eq(taking), axil.wready.eq(taking)]
        m.d.sync += [
            taking.eq(idle & axil.awvalid & axil.wvalid),
            writing.eq(taking),
            bus.write.eq(taking & axil.wstrb.all()),
            empty.eq(~axil.wstrb.any()),
        ]
        with m.If(taking):
            m.d.sync += [bus.write_word.eq(axil.awaddr[2:]), bus.write_data.eq(axil.wdata)]
        with m.If(writing):
            m.d.sync += axil.bresp.eq(Mux(empty | (bus.write & bus.write_ok), OKAY, SLVERR))
        m.d.sync += axil.bvalid.eq(writing | (axil.bvalid & ~axil.bready))

    def _reads(self, m: Module) -> None:
        axil, bus = self.axil, self.bus
        reading = Signal()
        idle = ~(axil.arready | reading | axil.rvalid)
        m.d.sync += [axil.arready.eq(idle & axil.arvalid), reading.eq(axil.arready)]
        with m.If(axil.arready):
            m.d.sync += bus.read_word.eq(axil.araddr[2:])
        with m.If(reading):
            m.d.sync += [
                axil.rdata.eq(bus.read_data),
                axil.rresp.eq(Mux(bus.read_ok, OKAY, SLVERR)),
            ]
        m.d.sync += axil.rvalid.eq(reading | (axil.rvalid & ~axil.rready))
