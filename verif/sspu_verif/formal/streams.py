"""Proofs that beats are moved rightly: by a core, seen at its ports, and by the shared parts."""

from amaranth import Cat, Module, Shape, Value
from amaranth.lib.memory import Memory

from sspu_hdl.design import Design
from sspu_hdl.parts.pipeline import Datapath, Pipeline
from sspu_hdl.parts.register_slice import RegisterSlice
from sspu_hdl.parts.streams import Lanes, SkidBuffer

from .induction import InductionProof
from .proof import harness, part_verilog

_PROMISE = "holds its output under stall, and never loses, repeats or reorders a beat"
# Cut into bits, the registers of tdata and their logic fall away. Then each register of the
# timetable is merged with any in the design that has the same inputs, which fixes only its own
# power-up value. Without that, the solver's time doubles with every stage or two.
_MARKS_ONLY = """
opt_dff -keepdc; simplemap t:$*dff* t:$mux t:$or; opt_expr -keepdc; opt_clean
opt_merge -share_all; opt_clean
"""


class _Invert(Datapath):
    """`~x`, after one register."""

    def __init__(self, bits: int) -> None:
        super().__init__({"x": bits}, bits)

    def build(self, m: Module, p: Pipeline) -> Value:
        p.stage("invert")
        return ~p.x


class _InvertEveryWay(Datapath):
    """`~x`, with a part of it going through each means that `Pipeline` has to carry a value."""

    def __init__(self) -> None:
        super().__init__({"x": 4}, 4)

    def build(self, m: Module, p: Pipeline) -> Value:
        m.submodules.table = Memory(shape=2, depth=4, init=[3, 2, 1, 0])
        p.lookup("looked_up", m.submodules.table, p.x[:2])
        p.named = ~p.x[2]
        p.stage("delegate")
        p.start("delegated", _Invert(1), x=p.x[3])
        p.wait("delegated")
        p.stage("output")
        return Cat(p.looked_up, p.named, p.delegated)


def induction_depth(latency: int) -> int:
    """A stall can stretch each step of a beat to two cycles; a few more settle the checkers."""
    return 2 * latency + 5


def _part_proof(
    name: str,
    part: SkidBuffer | RegisterSlice | Lanes,
    latency: int,
    *,
    inverted: int = 0,
    elastic: bool = False,
) -> InductionProof:
    width = Shape.cast(part.i.payload.shape()).width
    top = harness("part_proof", width=width, latency=latency, inverted=inverted, elastic=elastic)
    claim = f"The shared {name}, built alone and not from this Verilog, {_PROMISE}"
    return InductionProof(name, claim, part_verilog(part), top, induction_depth(latency))


def skid_buffer() -> InductionProof:
    return _part_proof("skid buffer", SkidBuffer(8), latency=0)


def register_slice() -> InductionProof:
    return _part_proof("register slice", RegisterSlice(8), latency=1, elastic=True)


def pipeline() -> InductionProof:
    lanes = Lanes(_InvertEveryWay, lanes=2, user_bits=1)
    return _part_proof("pipeline", lanes, lanes.latency, inverted=0xFF)


def handshake(design: Design) -> InductionProof:
    """For an element-wise core. The data are left out, which keeps tables and multipliers out."""
    spec, latency = design.spec, design.latency or 0
    if "enable" in spec.pins:
        claim = (
            f"In the shipped Verilog, out_valid follows in_valid by {latency} cycles with en high, "
            "under any enables and resets (the data are not part of this proof)"
        )
    else:
        marks = ", ".join(f"t{signal}" for signal in spec.input.payload if signal != "data")
        claim = (
            f"The shipped Verilog gives one beat for each beat, {latency} cycles later, with "
            f"its {marks}, under any stalls and resets (tdata is not part of this proof)"
        )
    top = harness("core_proof", spec=spec, ports=spec.ports, latency=latency)
    depth = induction_depth(latency)
    return InductionProof(
        "handshake", claim, design.verilog, top, depth, design.name, simplification=_MARKS_ONLY
    )


def ready_in_reset(design: Design) -> InductionProof:
    """For any core. All but the registers that drive tready may take any value in any cycle."""
    pins = design.spec.pins
    free = [port for role, port in pins.items() if role not in ("clock", "reset_n")]
    top = harness("reset_proof", ports=free, pins=pins, is_part=False)
    ready = pins["in_ready"].name
    near_the_pin = (
        f"select -set near o:{ready} %cie* %ci1; cutpoint t:$dff t:$mem* %u @near %d; opt_clean"
    )
    claim = f"The shipped Verilog holds {ready} low in every cycle that follows an edge of reset"
    return InductionProof(
        "ready in reset", claim, design.verilog, top, 2, design.name, near_the_pin
    )
