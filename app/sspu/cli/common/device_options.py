"""The device's options, for a command that takes no other core."""

import functools
from typing import Any

import click

from sspu_golden.spec.catalogue import entry

from .groups import Function


def device_options(command: Function) -> Function:
    """Give a command a flag for each, and hand it those that were given as `options`."""
    declared = entry("device").spec.declared()

    @functools.wraps(command)
    def call(**given: Any) -> Any:
        values = {name: given.pop(name) for name in declared}
        return command(**given, options={k: v for k, v in values.items() if v is not None})

    decorated: Function = call
    for option in reversed(declared.values()):
        kind: dict[str, Any] = {"is_flag": True} if option.type is bool else {"type": option.type}
        decorated = click.option(option.flag, default=None, help=option.help, **kind)(decorated)
    return decorated
