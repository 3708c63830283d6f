"""A design whose Verilog is the user's, with the user's description of its ports."""

from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from sspu_golden.errors import InputError
from sspu_golden.manifest import Manifest
from sspu_golden.spec import Spec
from sspu_golden.spec.identifiers import module_name
from sspu_hdl.design import Design

from .wiring import Rtl, Sources, Wiring

if TYPE_CHECKING:
    from .vhdl.entity import Entity


def _are_vhdl(sources: Sources) -> bool:
    vhdl = [path for path in sources.files if path.suffix.lower() in (".vhd", ".vhdl")]
    verilog = [path for path in sources.files if path not in vhdl]
    if vhdl and verilog:
        raise InputError(f"{vhdl[0]} is VHDL and {verilog[0]} is Verilog; give one language only")
    if verilog and sources.standard:
        raise InputError(f"--std is for VHDL, and {verilog[0]} is Verilog")
    return bool(vhdl)


def _as_shipped(sources: Sources, rtl: Rtl, files: list[Path]) -> str:
    if len(files) > 1 or sources.defines or sources.parameters:
        return rtl.text
    # Bytes in, so that line endings, and with them the SHA-256, stay as shipped.
    return files[0].read_bytes().decode(errors="replace")


class ForeignDesign(Design):
    """`verilog` is the user's file if that is all there is, so that its hash is the shipped one.

    Simulators are given `rtl`. `files` are all those that it was read from.
    """

    def __init__(
        self,
        spec: Spec,
        name: str,
        verilog: str,
        rtl: Rtl,
        wiring: Wiring,
        shipped_sha256: str | None = None,
    ) -> None:
        super().__init__(spec, name, verilog, shipped_sha256)
        self.rtl, self.wiring = rtl, wiring
        self.files: list[Path] = []
        self.sources: Sources | None = None

    @classmethod
    def read(
        cls,
        spec: Spec,
        sources: Sources,
        wiring: Wiring,
        name: str | None,
        stored: Manifest | None = None,
    ) -> "ForeignDesign":
        """`stored` is the manifest that the spec came from, if any."""
        from .sources import read_sources  # Only those who bring Verilog wait for its parser.

        usual = stored.name if stored else module_name(spec)
        if _are_vhdl(sources):
            return VhdlDesign(spec, sources, wiring, name, usual)
        top, rtl, files = read_sources(sources, name and module_name(spec, name), usual)
        verilog = _as_shipped(sources, rtl, files)
        design = cls(spec, top, verilog, rtl, wiring, stored.verilog_sha256 if stored else None)
        design.files, design.sources = files, sources
        return design


class VhdlDesign(ForeignDesign):
    """Its text is VHDL, which ignores case. So its names are all kept in lower case."""

    def __init__(
        self, spec: Spec, sources: Sources, wiring: Wiring, name: str | None, usual: str
    ) -> None:
        from .vhdl.entity import read_entity

        entity, rtl, files = read_entity(sources, name, usual)
        ports = {role: text.lower() for role, text in wiring.ports.items()}
        ties = {text.lower(): value for text, value in wiring.ties.items()}
        if len(ties) < len(wiring.ties):
            raise InputError("--tie holds an input twice, as VHDL ignores case")
        wiring = replace(wiring, ports=ports, ties=ties)
        super().__init__(spec, entity.header.name, _as_shipped(sources, rtl, files), rtl, wiring)
        self.entity: Entity = entity
        self.files, self.sources = files, sources


def rtl_of(design: Design) -> Rtl:
    return design.rtl if isinstance(design, ForeignDesign) else Rtl(design.verilog)


def wiring_of(design: Design) -> Wiring:
    return design.wiring if isinstance(design, ForeignDesign) else Wiring()
