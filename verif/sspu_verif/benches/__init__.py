"""cocotb regressions on the emitted Verilog."""

from .runner import SIMULATORS, BenchResult, Case, run_bench

__all__ = ["SIMULATORS", "BenchResult", "Case", "run_bench"]
