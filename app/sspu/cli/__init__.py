"""The `sspu` command. Each subcommand is the `command` of the module with its name."""

import io
import sys
from collections.abc import Sequence

from ..interruption import exit_with


def execute(words: Sequence[str]) -> int:
    """Carry out a command line, and give its exit status."""
    from .common.dispatch import dispatch  # Loaded only now, when `main` is ready for Ctrl-C.

    return dispatch(words)


def main() -> None:
    # On Windows, a pipe's encoding lacks characters such as − and ∞.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    exit_with(lambda: execute(sys.argv[1:]))
