"""`sspu import`."""

from dataclasses import asdict
from pathlib import Path

import click

from sspu_golden.target import TARGETS

from ..deliverables import bundle
from ..files.saving import save_together
from ..onnx import require_extra
from .common.reporting import json_option, print_json, progress


@click.command()
@click.argument("model", metavar="MODEL.onnx", type=Path)
@click.option("-o", "--output", metavar="DIR", type=Path, required=True, help="The folder to fill.")
@click.option("--samples", metavar="FILE.npz", type=Path, help="Typical inputs, by input name.")
@click.option(
    "--bits",
    type=click.IntRange(2, 32),
    default=16,
    show_default=True,
    help="The width of each format that the samples choose.",
)
@click.option(
    "--max-length",
    type=click.IntRange(1),
    help="The longest row of a softmax whose length the model leaves open "
    "(default: the samples' length, rounded up to a power of two).",
)
@click.option(
    "--target",
    type=click.Choice(list(TARGETS)),
    default="ecp5",
    show_default=True,
    help="The FPGA family that the cores are planned for.",
)
@json_option
def command(
    model: Path,
    output: Path,
    samples: Path | None,
    bits: int,
    max_length: int | None,
    target: str,
    as_json: bool,
) -> None:
    """Write a core for each activation, softmax and norm of an ONNX model.

    Formats come from the QuantizeLinear and DequantizeLinear nodes around each, or else from the
    samples. DIR/report.md lists the cores, and the non-linear nodes that got none.
    """
    require_extra()
    from ..onnx import emulation, report
    from ..onnx.formats import ImportOptions
    from ..onnx.importer import import_model

    files: dict[Path, str | bytes] = {}
    with progress(f"reading {model.name}", 2) as update:

        def on_step(what: str, share: float) -> None:
            update(description=what, completed=share)

        found = import_model(model, samples, ImportOptions(bits, max_length, target), on_step)
        cores = [placed.core for placed in found.placed]
        for done, core in enumerate(cores):
            on_step(f"generating {core.name}", 1 + done / len(cores))
            files |= {
                output / core.name / name: text for name, text in bundle(core._design).items()
            }
    files[output / emulation.FILE] = found.emulation().graph.model.SerializeToString()
    files[output / "report.md"] = report.report(found, model.name)
    save_together(files)
    if as_json:
        fields = {
            "cores": [
                {"name": p.core.name, "core": p.core.kind, "clipped": p.clipped}
                | {"formats": {name: fmt.text for name, fmt in p.core._spec.ends.items()}}
                for p in found.placed
            ],
            "left": [{"node": report.node_name(x.node), "reason": x.reason} for x in found.left],
            "moved": {name: asdict(movement) for name, movement in found.moved.items()},
        }
        print_json("import", fields)
        return
    for core in cores:
        click.echo(f"{core.name}: {core._spec.summary}")
    click.echo(f"cores: {len(cores)}; non-linear nodes with no core: {len(found.left)}")
    for name, movement in found.moved.items():
        click.echo(f"  on the samples, {name!r} moved by {movement.relative_rms:.3%} RMS")
    click.echo(f"  report: {output / 'report.md'}")
