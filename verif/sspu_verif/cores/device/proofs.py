"""Proofs of the device's control: who has which bank, and the AXI4-Lite port."""

from collections.abc import Callable

from sspu_golden.cores.device.codes import Command, Error, State
from sspu_golden.spec.ports import axi_lite_ports
from sspu_hdl.cores.device.axi_lite import AxiLiteFrontEnd
from sspu_hdl.cores.device.controller import STATUS, BankController
from sspu_hdl.design import Design

from ...formal.induction import InductionProof
from ...formal.proof import harness, part_ports, part_verilog

_AXI_LITE = "obeys AXI4-Lite, answers each transaction once, and never hangs"
_AXI_DEPTH = 8

# Registers further than this from the port, and all memories, may take any value in any cycle.
# That only adds behaviours, and it keeps the engines out of the solver.
_NEAR_THE_PORT = """
select -set near o:s_axil_* %cie* %ci1 %ci1:-[CLK,Q] %cie* %ci1
cutpoint t:$dff t:$mem* %u @near %d; opt_clean
"""


def _axi_lite_harness(address_bits: int, wire: Callable[[str], str], **values: object) -> str:
    """`wire` gives the design's name for each of AXI4-Lite's signals."""
    signals = {port.name: wire(port.name) for port in axi_lite_ports(address_bits)}
    return harness(
        "axi_lite_proof", __package__, signals=signals, address_bits=address_bits, **values
    )


def bank_controller(banks: int) -> InductionProof:
    part = BankController(banks=banks)
    top = harness(
        "bank_proof",
        __package__,
        ports=part_ports(part),
        is_part=True,
        banks=banks,
        codes=[*Command, *State, Error.NONE],
        status=STATUS,
    )
    claim = (
        f"The bank controller, built alone for {banks} banks, never gives a bank to two jobs or "
        "two units, and no command disturbs another bank"
    )
    return InductionProof("bank controller", claim, part_verilog(part), top, depth=2 * banks + 2)


def front_end(address_bits: int) -> InductionProof:
    part = AxiLiteFrontEnd(address_bits=address_bits)
    top = _axi_lite_harness(address_bits, "axil__{}".format, ports=part_ports(part), is_part=True)
    claim = f"The front end, built alone, makes each register access as asked, {_AXI_LITE}"
    return InductionProof("AXI4-Lite front end", claim, part_verilog(part), top, _AXI_DEPTH)


def control_port(design: Design) -> InductionProof:
    pins = design.spec.pins
    top = _axi_lite_harness(
        pins["control_awaddr"].width,
        lambda signal: pins[f"control_{signal}"].name,
        ports=[port for role, port in pins.items() if role not in ("clock", "reset_n")],
        pins=pins,
        is_part=False,
    )
    claim = f"The shipped Verilog {_AXI_LITE}"
    return InductionProof(
        "AXI4-Lite port", claim, design.verilog, top, _AXI_DEPTH, design.name, _NEAR_THE_PORT
    )
