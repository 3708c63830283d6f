"""The files that `sspu generate` writes: Verilog, manifest, bench, vectors and data sheet."""

import re
from dataclasses import dataclass
from functools import partial

import jinja2
import numpy as np

from sspu_golden.formats import Float, Format
from sspu_golden.formats.ieee import largest_finite
from sspu_golden.sharing import Shared
from sspu_golden.spec import Rowwise, Spec, StreamSpec
from sspu_golden.spec.port_notes import describe, places, timing
from sspu_golden.spec.ports import Port, joined_operands
from sspu_golden.version import VERSION
from sspu_hdl.design import Design
from sspu_hdl.export.core_file import one_line
from sspu_verif.testplan import NotApplicable, checks_for

from ..files.authorship import sealed
from . import vectors, vhdl
from .accuracy import ELEMENTS, Accuracy, accuracy


@dataclass(frozen=True)
class Element:
    name: str
    format: str
    range: str
    step: str
    bits: str


def _element(name: str, fmt: Format, port: str, offset: int) -> Element:
    bits = f"{port}[{offset + fmt.bits - 1}:{offset}]"
    if isinstance(fmt, Float):
        largest = largest_finite(fmt)
        return Element(
            name, fmt.name, f"±{largest:g}", f"{fmt.mantissa + 1} significant bits", bits
        )
    codes = fmt.min + fmt.masked, fmt.max
    span = " to ".join(str(code if fmt.is_whole else float(fmt.values(code))) for code in codes)
    if fmt.masked:
        span += f"; code {fmt.min} is −∞"
    if fmt.zero:
        span += f"; code {fmt.zero} is 0"
    step = f"2^{-fmt.fraction}".replace("-", "−") if fmt.fraction else f"{float(fmt.step):g}"
    return Element(name, fmt.name, span, step, bits)


def elements(spec: Spec) -> list[Element]:
    pins = spec.pins
    return [
        _element(name, fmt, pins[role].name, low) for name, (fmt, role, low) in places(spec).items()
    ]


def span(port: Port) -> str:
    return f"[{port.width - 1}:0] " if port.width > 1 else ""


def instance(spec: Spec, module: str, name: str, *, widths: bool = False) -> str:
    """An instance whose ports meet signals of the same names."""
    pins = spec.ports
    column = max(len(port.name) for port in pins)
    lines = []
    for port in pins:
        line = f"    .{port.name:{column}}({port.name}){',' * (port is not pins[-1])}"
        comment = f"// {port.direction} {span(port)}" if widths else ""
        lines.append(f"{line:{2 * column + 10}}{comment}".rstrip())
    return "\n".join([f"{module} {name} (", *lines, ");"])


__all__: list[str] = []

_SEED = 1
_PATIENCE = 50_000
"""Cycles with no beat that the bench takes for a hang: several times the longest real pause."""


def as_markdown(text: str) -> str:
    """Markdown that shows this text as it is. An underscore inside a word means nothing there."""
    return re.sub(r"[\\`*\[\]<>~&|$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(
            [jinja2.PackageLoader(__name__), jinja2.PackageLoader("sspu_golden", "cores")]
        ),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(span=span, markdown=as_markdown, one_line=one_line)
    environment.filters["count"] = "{:,}".format
    return environment


def _accuracies(spec: Spec) -> list[Accuracy]:
    """One for each member of a shared core, and none for a core that has no fixed formats."""
    if isinstance(spec, Shared):
        return [accuracy(member, ELEMENTS // len(spec.members)) for member in spec.members]
    return [accuracy(spec)] if isinstance(spec, StreamSpec) else []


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
    members = spec.members if isinstance(spec, Shared) else (spec,)
    facts = {
        "design": design,
        "spec": spec,
        "version": VERSION,
        "files": files,
        "companions": companions,
        "ports": spec.ports,
        "pin": pins,
        "sources": {
            role: spec.input.field_starts(place)
            for place, role in enumerate(joined_operands(spec.ports))
        },
        "summary": one_line(spec.summary),
        "describe": partial(describe, spec),
        "timing": timing(spec, design.latency),
        "instance": partial(instance, spec),
        "elements": elements(spec),
        "shared": spec if isinstance(spec, Shared) else None,
        "members": members,
        "in_rows": isinstance(members[0], Rowwise),
        "accuracies": _accuracies(spec),
        "component": vhdl.component(name, spec.ports),
        "in_lanes": not isinstance(lanes, NotApplicable),
        "layout": lanes.reason if isinstance(lanes, NotApplicable) else lanes,
        "vectors": steps,
        "vectors_version": vectors.VERSION,
        "first_line": vectors.FIRST_LINE,
        "ops": steps.kinds,
        "patience": _PATIENCE,
    }
    templates = _templates()
    template = templates.get_template
    # A family may have a sheet of its own, which fills in the blocks of the usual one.
    sheet = templates.select_template([f"{members[0].family}/sheet.md.j2", "sheet.md.j2"])
    return {
        files["verilog"]: design.verilog,
        files["manifest"]: design.manifest(),
        **{n: sealed(n, text) if n.endswith(".h") else text for n, text in companions.items()},
        f"{name}.md": sheet.render(facts),
        f"{name}.core": template("fusesoc.core.j2").render(facts),
        files["bench"]: sealed(files["bench"], template("bench.v.j2").render(facts)),
        files["vectors"]: steps.text(name),
    }
