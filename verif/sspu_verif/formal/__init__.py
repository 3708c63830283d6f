"""Unbounded proofs. The checkers and harnesses, in SystemVerilog, are in `properties/`.

`prove` runs any `Proof`. An `InductionProof` suits a small design, and a `ControlProof` the control
of a large one. `smt/` proves arithmetic.
"""

from .control import ControlProof, signal_names
from .induction import InductionProof
from .proof import Proof, prove

__all__ = ["ControlProof", "InductionProof", "Proof", "prove", "signal_names"]
