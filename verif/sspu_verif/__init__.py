"""Compiled simulation, cocotb benches, proofs, sweeps and synthesis runs."""

__all__: list[str] = []
