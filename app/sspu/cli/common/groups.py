"""Options that reach a command as one value, and those that say where its work is run."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import click

from sspu_golden.errors import InputError
from sspu_verif.signoff.workers import Workers

Function = Callable[..., Any]
Decorator = Callable[[Function], Function]


def option_group(keyword: str, make: Function, *options: Decorator) -> Decorator:
    """Give a command these options, and hand it `make(...)` of their values as `keyword`."""

    def decorate(command: Function) -> Function:
        @functools.wraps(command)
        def call(**given: Any) -> Any:
            names = inspect.signature(make).parameters.keys() & given.keys()
            group = make(**{name: given.pop(name) for name in names})
            return command(**given, **{keyword: group})

        decorated: Function = call
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate


def _workers(processes: int, scheduler: str | None) -> Workers:
    if scheduler and processes > 1:
        raise InputError("give -j or --scheduler, not both: a cluster has its own workers")
    return Workers(processes, scheduler)


fresh_option = click.option(
    "--fresh", is_flag=True, help="Rerun the shards that have already finished."
)
worker_options = option_group(
    "workers",
    _workers,
    click.option(
        "-j",
        "--workers",
        "processes",
        type=click.IntRange(1),
        default=1,
        show_default=True,
        help="Processes on this machine that share the work.",
    ),
    click.option(
        "--scheduler",
        metavar="ADDRESS",
        help="Share the work on this Dask cluster instead, as in tcp://HOST:8786.",
    ),
)
