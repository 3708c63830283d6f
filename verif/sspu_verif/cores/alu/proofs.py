"""The proof that `add` and `sub` give every result, under every pattern of stalls and resets."""

from sspu_golden.spec.catalogue import make_spec
from sspu_hdl.design import Design

from ...formal.induction import InductionProof
from ...formal.proof import Proof, harness
from ...formal.streams import induction_depth

OPERATORS = {"add": "+", "sub": "-"}
_WIDEST = 32


def definition(design: Design, whose: str = "The shipped Verilog") -> InductionProof:
    spec, latency = design.spec, design.latency or 0
    operator, n = OPERATORS[spec.kind], spec.for_jobs().result.bits
    claim = (
        f"{whose} gives a {operator} b, clamped to {n} bits, for all operands; holds it "
        "under stall; and never loses, repeats or reorders a beat"
    )
    values = {"ports": spec.ports, "latency": latency, "operator": operator}
    top = harness("definition_proof", __package__, spec=spec, **values)
    depth = induction_depth(latency)
    return InductionProof(f"{spec.kind} at n = {n}", claim, design.verilog, top, depth, design.name)


def definitions(design: Design) -> list[Proof]:
    """For this core, and beside a generated one, for one of the widest format."""
    if design.spec.for_jobs().result.bits == _WIDEST or design.own_verilog is not None:
        return [definition(design)]
    widest = Design(make_spec(design.spec.kind, n=_WIDEST))
    whose = "A new core of the widest format, not this Verilog,"
    return [definition(design), definition(widest, whose)]
