"""Checking an output, simulated or captured, against the model and the true function."""

__all__: list[str] = []
