"""The proofs of a core's handshake, which see nothing but its ports."""

from sspu_hdl.design import Design

from .induction import InductionProof
from .proof import harness
from .streams import induction_depth

# Cut into bits, the registers of tdata and their logic fall away. Then each register of the
# timetable is merged with any in the design that has the same inputs, which fixes only its own
# power-up value. Without that, the solver's time doubles with every stage or two.
_MARKS_ONLY = """
opt_dff -keepdc; simplemap t:$*dff* t:$mux t:$or; opt_expr -keepdc; opt_clean
opt_merge -share_all; opt_clean
"""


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
