"""Every input of a core through its Verilog, against both the model and the true function."""

from .campaign import Sweep, run_sweep
from .inputs import MOST_BITS, SAMPLE_BITS, can_be_sampled, input_bits
from .members import swept_designs
from .tally import Tally

__all__ = [
    "MOST_BITS",
    "SAMPLE_BITS",
    "Sweep",
    "Tally",
    "can_be_sampled",
    "input_bits",
    "run_sweep",
    "swept_designs",
]
