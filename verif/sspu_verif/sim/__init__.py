"""The simulators that a core can be compiled for. Naming them loads no HDL tools."""

BACKENDS = ("cxxrtl", "verilator")
