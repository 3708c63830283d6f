"""cocotb regressions on the emitted Verilog."""

from .build import SIMULATORS
from .results import BenchResult, Case
from .runner import NoSuchTestError, run_bench

__all__ = ["SIMULATORS", "BenchResult", "Case", "NoSuchTestError", "run_bench"]
