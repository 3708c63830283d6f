"""cocotb regressions on the emitted Verilog."""

from .build import SIMULATORS
from .runner import BenchResult, Case, NoSuchTestError, run_bench

__all__ = ["SIMULATORS", "BenchResult", "Case", "NoSuchTestError", "run_bench"]
