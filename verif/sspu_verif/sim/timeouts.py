"""What is said of Verilog that lets no simulated time pass."""

SECONDS = 10.0
"""Of processor time within one clock cycle, after which a simulation is ended."""
STUCK = "simulated time stood still: the RTL has a combinational loop, or a loop that never ends"


def explained(log: str) -> str | None:
    """The cause in plain words, if this is Verilator giving up on logic that oscillates."""
    return "the RTL has a combinational loop that never settles" if "not converge" in log else None
