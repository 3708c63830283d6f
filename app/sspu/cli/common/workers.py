"""The options that say where a sweep's shards and a sign-off's faults are run."""

import click

from sspu_golden.errors import InputError
from sspu_verif.signoff.workers import Workers

from .groups import option_group


def _workers(processes: int, scheduler: str | None) -> Workers:
    if scheduler and processes > 1:
        raise InputError("give -j or --scheduler, not both: a cluster has its own workers")
    return Workers(processes, scheduler)


fresh_option = click.option(
    "--fresh", is_flag=True, help="Run again the shards that are on record."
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
