"""Every published figure, measured beside its target. `make bench` runs this package."""
