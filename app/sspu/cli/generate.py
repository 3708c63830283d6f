"""sspu generate"""

from pathlib import Path

import click

from ..deliverables import bundle
from ..files.saving import save_together
from .common.core_command import CoreCommand
from .common.reporting import json_option, print_json, progress
from .common.selection import Selection, name_option


@click.command(cls=CoreCommand)
@click.option("-o", "--output", metavar="DIR", type=Path, required=True, help="The folder to fill.")
@name_option
@json_option
def command(selection: Selection, output: Path, as_json: bool) -> None:
    """Write a core's Verilog and manifest.

    A data sheet, a FuseSoC core file and a self-checking Verilog test bench go with them.
    """
    design = selection.design
    with progress(f"generating {design.name}"):
        files = {output / file: text for file, text in bundle(design).items()}
    save_together(files)
    if as_json:
        fields = {
            "name": design.name,
            "core": design.spec.kind,
            "options": design.spec.options,
            "latency": design.latency,
            "verilog_sha256": design.sha256,
            "files": list(map(str, files)),
        }
        print_json("generate", fields)
        return
    click.echo(f"{design.name}: {design.spec.summary}")
    for path in files:
        click.echo(f"  wrote {path}")
