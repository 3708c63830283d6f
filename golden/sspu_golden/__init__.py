"""The executable specification: formats, true functions, plans, models and packets."""

__all__: list[str] = []
