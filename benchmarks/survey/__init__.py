"""Cores drawn at random from every family: their area, their cliffs, and their cost on the host."""

from collections.abc import Iterator
from functools import partial

import click

from ..rows import Row
from . import area, host
from .drawing import draws

SEED = 1
HALVES = {"area": area.measure, "host": host.measure}


def rows() -> Iterator[Row]:
    drawn = list(draws(SEED))
    for name, measure in HALVES.items():
        yield Row("survey", f"drawn cores: {name}", partial(measure, drawn, click.echo))
