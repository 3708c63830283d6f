"""The device: its registers, its commands, and a model of it at the bus ports."""
