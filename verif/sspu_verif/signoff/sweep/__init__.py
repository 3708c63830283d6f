"""Every input of a core through its Verilog, against both the model and the true function."""

from .campaign import Sweep, run_sweep
from .inputs import MOST_BITS, SAMPLE_BITS, input_bits
from .tally import Tally

__all__ = ["MOST_BITS", "SAMPLE_BITS", "Sweep", "Tally", "input_bits", "run_sweep"]
