"""The options of the commands that choose formats from data."""

import click

from ...calibration import SCALES

headroom_option = click.option(
    "--headroom",
    type=float,
    help="Make each range this many times what the data need (default 2 from 12 bits up, else 1).",
)
scales_option = click.option(
    "--scales",
    type=click.Choice(SCALES),
    default="any",
    show_default=True,
    help="symmetric forbids a zero point. pow2 also makes each step a power of two.",
)
