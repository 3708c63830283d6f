"""Holding an output, simulated or captured, to the model and to the true function."""

__all__: list[str] = []
