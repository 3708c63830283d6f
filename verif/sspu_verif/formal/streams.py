"""Proofs of the shared parts that move beats, each around logic that marks them."""

from amaranth import Cat, Module, Shape, Value
from amaranth.lib.memory import Memory

from sspu_hdl.parts.pipeline import Datapath, Pipeline
from sspu_hdl.parts.register_slice import RegisterSlice
from sspu_hdl.parts.streams import Lanes, SkidBuffer

from .induction import InductionProof
from .proof import harness, part_verilog

_PROMISE = "holds its output under stall, and never loses, repeats or reorders a beat"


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


def _proof(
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
    return _proof("skid buffer", SkidBuffer(8), latency=0)


def register_slice() -> InductionProof:
    return _proof("register slice", RegisterSlice(8), latency=1, elastic=True)


def pipeline() -> InductionProof:
    lanes = Lanes(_InvertEveryWay, lanes=2, user_bits=1)
    return _proof("pipeline", lanes, lanes.latency, inverted=0xFF)
