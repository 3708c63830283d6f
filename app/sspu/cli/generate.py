"""sspu generate"""

from pathlib import Path
from typing import Any

import click

from ..files.saving import save_together
from ..handover import bundle
from . import common


@click.command(epilog=common.CORE_HELP)
@click.argument("core")
@click.option("-o", "--output", metavar="DIR", type=Path, required=True, help="The folder to fill.")
@common.name_option
@common.json_option
@common.core_options
def command(core: str, output: Path, name: str | None, as_json: bool, **flags: Any) -> None:
    """Write a core's Verilog and manifest.

    A data sheet, a FuseSoC core file and a self-checking Verilog test bench go with them.
    """
    design = common.choose_design(core, flags, name)
    with common.progress(f"generating {design.name}"):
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
        common.print_json("generate", fields)
        return
    click.echo(f"{design.name}: {design.spec.summary}")
    for path in files:
        click.echo(f"  wrote {path}")
