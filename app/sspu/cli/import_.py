"""sspu import"""

import math
import os
from pathlib import Path
from typing import Any

import click

from sspu_golden.errors import InputError
from sspu_golden.spec.options import MAX_LANES
from sspu_golden.target import TARGETS

from ..files.folder import fill, require_ours
from ..onnx import require_extra
from .common.calibrating import headroom_option, scales_option
from .common.output import folder_option, force_option
from .common.reporting import json_option, print_json, progress


@click.command()
@click.argument("model", metavar="MODEL.onnx", type=Path)
@folder_option
@force_option
@click.option(
    "--samples",
    metavar="FILE.npz",
    type=Path,
    multiple=True,
    help="Typical inputs, by input name. It may be repeated.",
)
@click.option(
    "--bits",
    type=click.IntRange(2, 32),
    default=16,
    show_default=True,
    help="The width of each format that the samples choose.",
)
@click.option(
    "--dtype",
    type=click.Choice(["fp16", "bf16"]),
    help="Make every core in this type. Samples only measure the error.",
)
@click.option(
    "--fuse",
    is_flag=True,
    help="Make one formula of an activation and its gate, or its per-channel constants.",
)
@click.option(
    "--share",
    type=click.Choice(["rom", "loadable"]),
    is_flag=False,
    flag_value="rom",
    help="Make one core for each group of layers that can share one. With no value it is rom.",
)
@headroom_option
@scales_option
@click.option(
    "--max-length",
    type=click.IntRange(1),
    help="The longest row of a softmax whose length the network leaves open.",
)
@click.option(
    "--tolerance",
    metavar="PERCENT",
    type=click.FloatRange(0),
    default=5,
    show_default=True,
    help="Fail if an output moves by more than this share of its RMS.",
)
@click.option(
    "--lanes",
    type=click.IntRange(1, MAX_LANES),
    default=1,
    show_default=True,
    help="Elements in a beat, for each activation and each row whose length this divides.",
)
@click.option(
    "--target",
    type=click.Choice(list(TARGETS)),
    default="ecp5",
    show_default=True,
    help="The FPGA family that the cores are planned for.",
)
@click.option(
    "-j",
    "--workers",
    type=click.IntRange(1),
    help="Processes that plan the cores (default: one for each processor core).",
)
@json_option
def command(
    model: Path,
    output: Path,
    force: bool,
    samples: tuple[Path, ...],
    tolerance: float,
    workers: int | None,
    as_json: bool,
    **settings: Any,
) -> bool:
    """Write a core for each activation, softmax and norm of an ONNX model.

    A layer's formats come from --dtype, from the quantising nodes around it, or else from the
    samples. DIR/report.md gives each layer's core and its effect on the outputs, and lists the
    non-linear nodes that got no core. DIR/schedule.json gives each layer's core, and its context
    or image.
    """
    require_extra()
    from ..onnx import emulation, report, schedule
    from ..onnx.importer import import_model
    from ..onnx.planning import ImportOptions

    if math.isnan(tolerance):
        raise InputError("--tolerance must be a number")
    given = click.get_current_context().get_parameter_source
    for name in ("bits", "headroom", "scales") if settings["dtype"] else ():
        if given(name) is not click.core.ParameterSource.DEFAULT:
            raise InputError(f"--{name} is for fixed formats, and --dtype leaves none to choose")
    require_ours([output / part.FILE for part in (report, emulation, schedule)], force=force)
    with progress(f"reading {model.name}", 1) as update:

        def tell(what: str, share: float) -> None:
            update(description=what, completed=share)

        processes = workers or os.cpu_count() or 1
        found = import_model(model, samples, ImportOptions(**settings), processes, tell)
        tell(f"writing {output}", 1)
        files = found.files() | {report.FILE: report.report(found, model.name, tolerance)}
        sources = [model, *samples, *found.graph.data_files]
        fill(output, files, force=force, sources=sources, replace_all=True)
    if as_json:
        print_json("import", report.json_fields(found, tolerance))
    else:
        click.echo("\n".join(report.summary(found, tolerance)))
        click.echo(f"  report: {output / report.FILE}")
    return not found.beyond(tolerance)
