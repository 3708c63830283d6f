"""TOP.json: what a generated core is, and the plan that keeps its model bit-exact."""

import hashlib
import json
from pathlib import Path
from typing import Any

import msgspec

from sspu_golden.errors import InputError
from sspu_golden.formats import Fixed, Format
from sspu_golden.ports import ports
from sspu_golden.spec import StreamSpec

from .catalogue import make_spec
from .design import VERSION, Design

FORMAT = "sspu-manifest"
FORMAT_VERSION = 1


class _Heading(msgspec.Struct):
    format: str
    version: int


class _Needed(msgspec.Struct):
    """The fields that loading reads. The rest follow from these, and are there for people."""

    name: str
    core: str
    options: dict[str, Any]
    plan: dict[str, Any]
    verilog_sha256: str
    checksum: str | None = None


def _checksum(core: str, options: dict[str, Any], plan: dict[str, Any]) -> str:
    """Of all that the results depend on: an edited option or table still makes a valid plan."""
    return hashlib.sha256(json.dumps([core, options, plan], sort_keys=True).encode()).hexdigest()


def _describe(fmt: Format) -> dict[str, Any]:
    if isinstance(fmt, Fixed):
        return {"bits": fmt.bits, "fraction": fmt.fraction, "signed": fmt.signed}
    return {"bits": fmt.bits, "float": fmt.name}


def dumps(design: Design) -> str:
    spec, plan = design.spec, msgspec.to_builtins(design.spec.plan)
    formats = {}
    if isinstance(spec, StreamSpec):
        formats = {
            "operands": {name: _describe(fmt) for name, fmt in spec.operands.items()},
            "result": _describe(spec.result),
        }
    fields = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "generator": f"sspu {VERSION}",
        "name": design.name,
        "core": spec.kind,
        "options": spec.options,
        "formats": formats,
        "ports": {p.name: {"direction": p.direction, "width": p.width} for p in ports(spec)},
        "latency": design.latency,
        "verilog_sha256": design.sha256,
        "checksum": _checksum(spec.kind, spec.options, plan),
        "plan": plan,
    }
    lines = [f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in fields.items()]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _parse(text: str | bytes) -> _Needed:
    try:
        fields = json.loads(text)
        heading = msgspec.convert(fields, _Heading)
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        raise InputError(f"not an SSPU manifest ({error})") from error
    if heading.format != FORMAT:
        raise InputError(f"not an SSPU manifest (its format is {heading.format!r})")
    if heading.version != FORMAT_VERSION:
        raise InputError(
            f"manifest version {heading.version} is not one that SSPU {VERSION} reads "
            f"(up to {FORMAT_VERSION}); upgrade SSPU"
        )
    return msgspec.convert(fields, _Needed)


def loads(text: str | bytes) -> Design:
    try:
        stored = _parse(text)
        spec = make_spec(stored.core, **stored.options)
        spec.adopt_plan(msgspec.convert(stored.plan, spec.PLAN))
    except InputError:
        raise
    except (ValueError, msgspec.ValidationError) as error:
        raise InputError(f"damaged manifest: {error}") from error
    if stored.checksum not in (None, _checksum(stored.core, stored.options, stored.plan)):
        raise InputError(
            "damaged manifest: its core, options or plan have changed since it was written; "
            "restore it, or generate the core again"
        )
    design = Design(spec, stored.name)
    design.shipped_sha256 = stored.verilog_sha256
    return design


def load(path: str | Path) -> Design:
    try:
        return loads(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
