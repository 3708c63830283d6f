"""The failures that a user can cause. Each message is one line that names the cause."""


class InputError(ValueError):
    """An option, operand or file is not acceptable."""


class ToolError(RuntimeError):
    """An outside program is missing, or it failed."""


class HardwareError(RuntimeError):
    """The RTL hung, or sent something that is no answer to what it was given."""
