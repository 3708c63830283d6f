"""Cores drawn at random from every family: their area, their cliffs, and their cost on the host."""

from collections.abc import Iterator
from functools import partial

import click

from ..rows import Row
from . import area, host
from .drawing import draws
from .spaces import FAMILIES

SEED = 574
HALVES = {"area": area.measure, "host": host.measure}


def rows() -> Iterator[Row]:
    every, firsts = list(draws(SEED)), list(draws(SEED, len(FAMILIES)))
    yield Row("survey", "area of drawn cores", partial(area.measure, every, click.echo))
    yield Row("survey", "host, one drawn core a family", partial(host.measure, firsts, click.echo))
