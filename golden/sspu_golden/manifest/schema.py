"""Writing and reading the present version of the manifest."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec

from sspu_golden.errors import InputError
from sspu_golden.formats import Fixed, Format, Scaled
from sspu_golden.sharing import MAX_CONTEXTS, Shared
from sspu_golden.sharing.family import sharing_for
from sspu_golden.sharing.spec import require_alike
from sspu_golden.spec import P, Spec
from sspu_golden.spec.catalogue import entry
from sspu_golden.spec.identifiers import module_name
from sspu_golden.validation import one_of, require_names
from sspu_golden.version import VERSION

from .migrations import MIGRATIONS

FORMAT = "sspu-manifest"
FORMAT_VERSION = 2


@dataclass(frozen=True)
class Manifest:
    """A core with its stored plan, and the name and hash of the Verilog that went with it."""

    spec: Spec
    name: str
    verilog_sha256: str


class _Heading(msgspec.Struct):
    format: str
    version: int


class _Stored(msgspec.Struct):
    """The fields that loading reads. The rest follow from these, and are there for people."""

    name: str
    core: str
    options: dict[str, Any]
    plan: dict[str, Any]
    verilog_sha256: str
    checksum: str


class _Member(msgspec.Struct):
    core: str
    options: dict[str, Any]


class _SharedOptions(msgspec.Struct):
    members: Annotated[list[_Member], msgspec.Meta(min_length=1, max_length=MAX_CONTEXTS)]
    loadable: bool
    contexts: int


class _SharedPlan(msgspec.Struct):
    hardware_id: int
    geometry: dict[str, Any]
    members: list[dict[str, Any]]


def checksum(core: str, options: dict[str, Any], plan: dict[str, Any]) -> str:
    """Of all that the results depend on: an edited option or table still makes a valid plan."""
    return hashlib.sha256(json.dumps([core, options, plan], sort_keys=True).encode()).hexdigest()


def _describe(fmt: Format) -> dict[str, Any]:
    if isinstance(fmt, Scaled):
        return {"bits": fmt.bits, "scale": fmt.scale, "zero_point": fmt.zero, "signed": fmt.signed}
    if isinstance(fmt, Fixed):
        return {"bits": fmt.bits, "fraction": fmt.fraction, "signed": fmt.signed}
    return {"bits": fmt.bits, "float": fmt.name}


def _plan_fields(spec: Spec) -> dict[str, Any]:
    fields = {"kind": spec.plan.KIND, **msgspec.to_builtins(spec.plan)}
    if isinstance(spec, Shared):
        members = [_plan_fields(member) for member in spec.members]
        return {"hardware_id": spec.hardware_id, "geometry": fields, "members": members}
    return fields


def dumps(manifest: Manifest, latency: int | None) -> str:
    spec, plan = manifest.spec, _plan_fields(manifest.spec)
    operands = {name: _describe(fmt) for name, fmt in spec.ends.items()}
    result = operands.pop("result", None)
    fields = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "generator": f"sspu {VERSION}",
        "name": manifest.name,
        "core": spec.kind,
        "options": spec.options,
        "formats": {"operands": operands, "result": result} if result else {},
        "ports": {p.name: {"direction": p.direction, "width": p.width} for p in spec.ports},
        "latency": latency,
        "verilog_sha256": manifest.verilog_sha256,
        "checksum": checksum(spec.kind, spec.options, plan),
        "plan": plan,
    }
    lines = [f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in fields.items()]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _parse(text: str | bytes) -> _Stored:
    """The fields of a manifest of any version, as the present version has them."""
    try:
        fields = json.loads(text)
        heading = msgspec.convert(fields, _Heading)
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        raise InputError(f"not an SSPU manifest ({error})") from error
    if heading.format != FORMAT:
        raise InputError(f"not an SSPU manifest (its format is {heading.format!r})")
    if not 1 <= heading.version <= FORMAT_VERSION:
        raise InputError(
            f"manifest version {heading.version} is not one that SSPU {VERSION} reads "
            f"(up to {FORMAT_VERSION}); upgrade SSPU"
        )
    stored = msgspec.convert(fields, _Stored)
    if stored.checksum != checksum(stored.core, stored.options, stored.plan):
        raise ValueError(
            "its core, options or plan have changed since it was written; "
            "restore it, or generate the core again"
        )
    for version in range(heading.version, FORMAT_VERSION):
        try:
            stored.options, stored.plan = MIGRATIONS[version](
                stored.core, stored.options, stored.plan
            )
        except (KeyError, TypeError) as error:
            raise ValueError(f"no release wrote such a core as version {version}") from error
    return stored


def _plan_of(stored: dict[str, Any], classes: Sequence[type[P]]) -> P:
    fields, kinds = dict(stored), {plan.KIND: plan for plan in classes}
    return msgspec.convert(
        fields, kinds[one_of("the kind of plan", fields.pop("kind", None), kinds)]
    )


def _single_spec(core: str, options: dict[str, Any], plan: dict[str, Any]) -> Spec:
    make = entry(core).spec
    require_names(core, make.declared(), make.declared(), options)
    return make(core, stored_plan=_plan_of(plan, make.PLANS), **options)


def _shared_spec(stored: _Stored) -> Shared:
    options = msgspec.convert(stored.options, _SharedOptions)
    plan = msgspec.convert(stored.plan, _SharedPlan)
    pairs = zip(options.members, plan.members, strict=True)
    specs = [_single_spec(member.core, member.options, own) for member, own in pairs]
    members = require_alike(specs, [f"member {index}" for index in range(len(specs))])
    return Shared(
        members=tuple(members),
        loadable=options.loadable,
        contexts=options.contexts,
        hardware_id=plan.hardware_id,
        stored_plan=_plan_of(plan.geometry, sharing_for(members[0]).GEOMETRIES),
    )


def _spec_of(stored: _Stored) -> Spec:
    """The stored core. Nothing of it may come from a default, as defaults change."""
    is_shared = stored.core in Shared.KINDS
    spec = (
        _shared_spec(stored)
        if is_shared
        else _single_spec(stored.core, stored.options, stored.plan)
    )
    if checksum(spec.kind, spec.options, _plan_fields(spec)) != checksum(
        stored.core, stored.options, stored.plan
    ):
        raise ValueError("it leaves an option, or a field of its plan, to a default")
    return spec


def loads(text: str | bytes) -> Manifest:
    try:
        stored = _parse(text)
        spec = _spec_of(stored)
    except InputError:
        raise
    except (ValueError, msgspec.ValidationError) as error:
        raise InputError(f"damaged manifest: {error}") from error
    return Manifest(spec, module_name(spec, stored.name), stored.verilog_sha256)


def load(path: str | Path) -> Manifest:
    try:
        return loads(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
