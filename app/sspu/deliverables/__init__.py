"""The files that `sspu generate` writes: Verilog, manifest, bench, vectors and data sheet."""

from functools import partial

import jinja2
import numpy as np

from sspu_golden.spec.port_notes import describe, timing
from sspu_golden.version import VERSION
from sspu_hdl.design import Design
from sspu_hdl.export.core_file import one_line
from sspu_verif.testplan import NotApplicable, checks_for

from . import sheet, vectors

__all__: list[str] = []

_SEED = 1
_PATIENCE = 50_000
"""Cycles with no beat that the bench takes for a hang: several times the longest real pause."""


def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(span=sheet.span)
    return environment


def bundle(design: Design) -> dict[str, str]:
    """The text of each file, by name. Making them runs no simulator."""
    name, spec = design.name, design.spec
    files = {
        "verilog": f"{name}.v",
        "manifest": f"{name}.json",
        "bench": f"{name}_tb.v",
        "vectors": f"{name}_vectors.hex",
    }
    checks, steps = checks_for(spec), vectors.Vectors(spec)
    checks.write_verilog_bench(spec, steps, np.random.default_rng(_SEED))
    lanes, companions = checks.describe_lanes(spec), spec.companion_files(name)
    pins = {port.role: port.name for port in spec.ports}
    if "enable" in spec.pins:  # Both ends move when the pipeline does.
        pins |= dict.fromkeys(("in_ready", "out_ready"), pins["enable"])
    facts = {
        "design": design,
        "spec": spec,
        "version": VERSION,
        "files": files,
        "companions": companions,
        "ports": spec.ports,
        "pin": pins,
        "summary": one_line(spec.summary),
        "describe": partial(describe, spec),
        "timing": timing(spec, design.latency),
        "instance": partial(sheet.instance, spec),
        "elements": sheet.elements(spec),
        "in_lanes": not isinstance(lanes, NotApplicable),
        "layout": lanes.reason if isinstance(lanes, NotApplicable) else lanes,
        "vectors": steps,
        "vectors_version": vectors.VERSION,
        "first_line": vectors.FIRST_LINE,
        "ops": list(vectors.StepKind),
        "patience": _PATIENCE,
    }
    template = _templates().get_template
    return {
        files["verilog"]: design.verilog,
        files["manifest"]: design.manifest(),
        **companions,
        f"{name}.md": template("sheet.md.j2").render(facts),
        f"{name}.core": template("fusesoc.core.j2").render(facts),
        files["bench"]: template("bench.v.j2").render(facts),
        files["vectors"]: steps.text(name),
    }
