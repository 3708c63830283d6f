"""What all proofs share: how one is run and judged, and how its harness is written."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import jinja2
from amaranth import Value
from amaranth.lib import wiring

from sspu_golden.spec.ports import Port
from sspu_hdl.export.netlist import to_rtlil
from sspu_hdl.export.verilog import to_verilog
from sspu_verif.compare.verdict import Check

NO_STATEMENTS = "it lacks an assertion or a cover statement, so it would show nothing"
_PROPERTIES = files(__package__) / "properties"


class CannotJudgeError(Exception):
    """The Verilog has a shape of which nothing can be proved here. It may yet be right."""


@dataclass(frozen=True)
class Proof(ABC):
    """Assertions about some Verilog, which must hold for all time. `claim` puts them in words.

    It passes only if a trace also reaches each cover statement, so that it is not vacuous.
    """

    name: str
    claim: str

    @abstractmethod
    def run(self, folder: Path) -> Check:
        """The work of `prove`, in a folder that has the checkers. May raise CannotJudgeError."""


def prove(proof: Proof, folder: Path) -> Check:
    """Run a proof in a new folder, which keeps its sources, logs and traces."""
    folder.mkdir(parents=True)
    found = sorted(_PROPERTIES.iterdir(), key=lambda file: file.name)
    checkers = "\n".join(file.read_text() for file in found if file.name.endswith(".sv"))
    (folder / "checkers.sv").write_text(checkers)
    try:
        return proof.run(folder)
    except CannotJudgeError as reason:
        return Check(proof.name, False, f"nothing is proved, because {reason}")


def harness(template: str, package: str | None = None, **values: object) -> str:
    """Fill in a template from the `properties/` folder of `package`, or from the shared one."""
    packages = filter(None, (package, __package__))
    loader = jinja2.ChoiceLoader([jinja2.PackageLoader(name, "properties") for name in packages])
    templates = jinja2.Environment(loader=loader, undefined=jinja2.StrictUndefined)
    return templates.get_template(f"{template}.sv.j2").render(values) + "\n"


def part_ports(part: wiring.Component) -> list[Port]:
    return [
        Port("__".join(map(str, path)), member.flow is wiring.In, len(Value.cast(signal)))
        for path, member, signal in part.signature.flatten(part)
    ]


def part_verilog(part: wiring.Component) -> str:
    """A component as the module `part`, exported just as a core is."""
    ports = [port.name for port in part_ports(part)]
    return to_verilog(to_rtlil(part, "part"), "part", ["clk", "rst", *ports])
