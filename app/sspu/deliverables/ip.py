"""A core as packaged IP for Vivado: IP-XACT 1685-2009, with AMD's extensions."""

from functools import partial

import jinja2

from sspu_golden.spec import RegisterMapped
from sspu_golden.spec.ports import BusKind, buses
from sspu_golden.version import VERSION
from sspu_hdl.design import Design
from sspu_hdl.export.amd_buses import DEFINITIONS, parameters
from sspu_hdl.export.core_file import one_line

from ..files.authorship import sealed

_ACCESS = {"r": "read-only", "w": "write-only", "rw": "read-write"}


def description_file(name: str) -> str:
    return f"{name}_ip/component.xml"


def packaged(design: Design) -> dict[str, str]:
    """The text of each file of the folder TOP_ip, by its path. That folder needs no other."""
    name, spec = design.name, design.spec.hardware
    files = {"verilog": f"src/{name}.v", "layout": f"xgui/{name}_v1_0.tcl"}
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        undefined=jinja2.StrictUndefined,
        autoescape=True,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    facts = {
        "name": name,
        "version": VERSION,
        "summary": one_line(spec.summary),
        "files": files,
        "ports": spec.ports,
        "buses": buses(spec.ports),
        "definitions": DEFINITIONS,
        "parameters": partial(parameters, ports=spec.ports),
        "AXI_LITE": BusKind.AXI_LITE,
        "mapped": spec if isinstance(spec, RegisterMapped) else None,
        "access": _ACCESS,
        # Vivado tells one build of an IP from another by this number, which has 31 bits.
        "revision": 1 + int(design.sha256[:7], 16),
    }
    description = templates.get_template("component.xml.j2").render(facts)
    layout = templates.get_template("xgui.tcl.j2").render(facts)
    return {
        description_file(name): sealed(description_file(name), description),
        f"{name}_ip/{files['layout']}": sealed(files["layout"], layout),
        f"{name}_ip/{files['verilog']}": design.verilog,
        f"{name}_ip/src/{name}.json": design.manifest(),
    }
