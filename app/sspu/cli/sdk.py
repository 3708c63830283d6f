"""`sspu sdk`."""

from pathlib import Path

import click

from sspu_host import sdk

from ..files.authorship import sealed
from ..files.folder import fill
from .common.output import folder_option, force_option


@click.command()
@folder_option
@force_option
def command(output: Path, force: bool) -> None:
    """Write the device's C library into DIR/c, and its .NET project into DIR/dotnet.

    Both serve every build of the device, whose limits they learn from its registers.
    """
    texts = {path: sealed(path, text) for path, text in sdk.files().items()}
    for path in fill(output, texts, force=force):
        click.echo(f"wrote {path}")
