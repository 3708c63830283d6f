"""sspu generate"""

from collections.abc import Iterable
from pathlib import Path

import click

from sspu_golden.spec.identifiers import new_module_name
from sspu_hdl.design import Design

from ..deliverables import bundle
from ..deliverables.ip import description_file, packaged
from ..files.authorship import is_ours
from ..files.folder import fill
from .common.core_command import CoreCommand
from .common.output import folder_option, force_option
from .common.reporting import json_option, print_json, progress
from .common.selection import Selection, name_option


def write_bundle(
    report: str,
    design: Design,
    output: Path,
    *,
    force: bool,
    sources: Iterable[Path],
    as_json: bool,
    ip: bool = False,
) -> None:
    """Fill the folder, and say so. `report` names the command in its JSON."""
    with progress(f"generating {design.name}"):
        texts = bundle(design)
        # An earlier run's IP has its own copy of the Verilog, which must not be left stale.
        earlier = output / description_file(design.name)
        if ip or (earlier.is_file() and is_ours(earlier)):
            texts |= packaged(design)
    files = fill(output, texts, force=force, sources=sources)
    if as_json:
        fields = {
            "name": design.name,
            "core": design.spec.kind,
            "options": design.spec.options,
            "latency": design.latency,
            "verilog_sha256": design.sha256,
            "files": list(map(str, files)),
        }
        print_json(report, fields)
        return
    click.echo(f"{design.name}: {design.spec.summary}")
    for path in files:
        click.echo(f"  wrote {path}")


@click.command(cls=CoreCommand)
@folder_option
@click.option("--ip", is_flag=True, help="Also write NAME_ip/, packaged IP for Vivado.")
@force_option
@name_option
@json_option
def command(selection: Selection, output: Path, ip: bool, force: bool, as_json: bool) -> None:
    """Write a core's Verilog and manifest.

    A data sheet, a FuseSoC core file and a self-checking Verilog testbench go with them.
    """
    design = selection.design
    new_module_name(design.spec, design.name)
    # A manifest may be written again in its place, as it keeps its core.
    sources = selection.option_files
    write_bundle("generate", design, output, force=force, sources=sources, as_json=as_json, ip=ip)
