"""sspu share"""

from pathlib import Path

import click

from sspu_golden import manifest, sharing
from sspu_golden.errors import InputError
from sspu_golden.spec.identifiers import new_module_name
from sspu_hdl.design import Design

from .common.output import folder_option, force_option
from .common.reporting import json_option, progress
from .common.selection import name_option
from .generate import write_bundle


@click.command()
@click.argument("manifests", metavar="MEMBER.json...", nargs=-1, required=True, type=Path)
@folder_option
@click.option("--loadable", is_flag=True, help="Keep the contexts in RAM, for images to fill.")
@click.option(
    "--contexts",
    metavar="N",
    type=click.IntRange(1, sharing.MAX_CONTEXTS),
    help="Contexts in a loadable core (default 2).",
)
@force_option
@name_option
@json_option
def command(
    manifests: tuple[Path, ...],
    output: Path,
    loadable: bool,
    contexts: int | None,
    force: bool,
    name: str | None,
    as_json: bool,
) -> None:
    """Make one core that does the work of several, with one datapath.

    A context holds one member's tables, and s_axis_tid chooses it. Member i is context i, unless
    the core is loadable. Then the members only decide the hardware's size, and `sspu image` writes
    the packet that loads a context.
    """
    if contexts and not loadable:
        raise InputError("--contexts is for --loadable; otherwise each member has a context")
    if len(manifests) > sharing.MAX_CONTEXTS:
        raise InputError(f"there may be {sharing.MAX_CONTEXTS} members, not {len(manifests)}")
    with progress(f"planning for {len(manifests)} members"):
        specs, labels = [manifest.load(path).spec for path in manifests], list(map(str, manifests))
        spec = sharing.share(specs, labels, loadable=loadable, contexts=contexts or 2)
    design = Design(spec, new_module_name(spec, name))
    write_bundle("share", design, output, force=force, sources=manifests, as_json=as_json)
