"""The options of the commands that fill a folder."""

from pathlib import Path

import click

folder_option = click.option(
    "-o", "--output", metavar="DIR", type=Path, required=True, help="The folder to fill."
)
force_option = click.option(
    "--force", is_flag=True, help="Replace files that SSPU did not write, or that were edited."
)
