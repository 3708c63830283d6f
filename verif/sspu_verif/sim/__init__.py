"""Simulation of the RTL: `compiled` is quick, and `benches` runs cocotb. This loads neither."""

BACKENDS = ("cxxrtl", "verilator")
"""The simulators that a core can be compiled for."""

READINGS = (SIMULATION := "simulation", SYNTHESIS := "synthesis")
"""The text as the language defines it, and what synthesis makes of it."""
