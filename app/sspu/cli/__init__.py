"""The `sspu` command. Each subcommand is the `command` of the module with its name."""

import sys
from collections.abc import Sequence

from ..interruption import exit_with


def execute(words: Sequence[str]) -> int:
    """Carry out a command line, and give its exit status."""
    from .common.dispatch import dispatch  # Loaded only now, when `main` is ready for Ctrl-C.

    return dispatch(words)


def main() -> None:
    exit_with(lambda: execute(sys.argv[1:]))
