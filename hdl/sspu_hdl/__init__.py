"""Amaranth components, the catalogue of cores, and Verilog export."""

__all__: list[str] = []
