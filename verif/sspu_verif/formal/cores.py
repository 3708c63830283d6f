"""Proofs on a core's own Verilog, which see nothing but its ports."""

from sspu_hdl.design import Design

from .proof import Proof, harness
from .streams import induction_depth

OPERATORS = {"add": "+", "sub": "-"}

# Cut into bits, the registers of tdata and their logic fall away. Then each register of the
# timetable is merged with any in the design that has the same inputs, which fixes only its own
# power-up value. Without that, the solver's time doubles with every stage or two.
_MARKS_ONLY = """
opt_dff -keepdc; simplemap t:$*dff* t:$mux t:$or; opt_expr -keepdc; opt_clean
opt_merge -share_all; opt_clean
"""


def _proof(design: Design, name: str, claim: str, operator: str | None) -> Proof:
    latency = design.latency or 0
    top = harness("core_proof", spec=design.spec, latency=latency, operator=operator)
    depth, simplification = induction_depth(latency), "" if operator else _MARKS_ONLY
    return Proof(
        name, claim, design.verilog, top, depth, design.name, simplification=simplification
    )


def definition(design: Design, whose: str = "The shipped Verilog") -> Proof:
    """For `add` and `sub`: every result, under every pattern of stalls and resets."""
    kind, n = design.spec.kind, design.spec.options["n"]
    claim = (
        f"{whose} gives a {OPERATORS[kind]} b, clamped to {n} bits, for all operands; holds it "
        "under stall; and never loses, repeats or reorders a beat"
    )
    return _proof(design, f"{kind} at n = {n}", claim, OPERATORS[kind])


def handshake(design: Design) -> Proof:
    """For an element-wise core. The data are left out, which keeps tables and multipliers out."""
    claim = (
        f"The shipped Verilog gives one beat for each beat, {design.latency} cycles later, with "
        "its tlast and tkeep, under any stalls and resets (tdata is not part of this proof)"
    )
    return _proof(design, "handshake", claim, operator=None)
