"""The failures that a user can cause. Each message is one line that names the cause."""

import re


class InputError(ValueError):
    """An option, operand or file is not acceptable."""

    def __str__(self) -> str:
        # A quoted value, such as an array, may have brought line breaks with it.
        return re.sub(r"\s*\n\s*", " ", super().__str__())


class ToolError(RuntimeError):
    """An outside program is missing, or it failed."""


class HardwareError(RuntimeError):
    """The RTL hung, or sent something that is no answer to what it was given."""
