"""Every core by name, and the way from a user's options to a spec."""

import importlib
import importlib.util
import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from sspu_golden.errors import InputError
from sspu_golden.validation import one_of, require_names

from .base import Examples, Spec


class IncompleteFamilyError(NotImplementedError):
    """A family lacks something that every family must have."""


def families() -> list[str]:
    cores = importlib.import_module("sspu_golden.cores")
    return [package.name for package in pkgutil.iter_modules(cores.__path__)]


def family_export(package: str, family: str, name: str) -> Any:
    """What `package.cores.family` offers under `name`. There is never a default."""
    path = f"{package}.cores.{family}"
    if not family or importlib.util.find_spec(path) is None:
        raise IncompleteFamilyError(f"the family {family!r} has no package {path}")
    if not hasattr(module := importlib.import_module(path), name):
        raise IncompleteFamilyError(f"{path} must offer {name}")
    return getattr(module, name)


@dataclass(frozen=True)
class Entry:
    kind: str
    family: str
    spec: type[Spec]
    examples: Examples


@cache
def catalogue() -> dict[str, Entry]:
    return {
        kind: Entry(kind, family, spec, examples)
        for family in families()
        for spec in family_export("sspu_golden", family, "SPECS")
        for kind, examples in spec.KINDS.items()
    }


def entry(kind: str) -> Entry:
    return catalogue()[one_of("the core", kind, catalogue())]


def expand_shorthands(kind: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """These options, with each shorthand replaced by the option that it stands for."""
    spec = entry(kind).spec
    require_names(kind, spec.offered(), (), options)
    short = {option.name: option.check(options.get(option.name)) for option in spec.SHORTHANDS}
    rest = {name: value for name, value in options.items() if name not in short}
    return rest | spec.expand(kind, short, rest)


def make_spec(kind: str, /, **options: Any) -> Spec:
    """The spec for a user's options. No code beyond this point meets a shorthand."""
    spec, options = entry(kind).spec, expand_shorthands(kind, options)
    for name, option in spec.declared().items():
        if option.required and options.get(name) is None:
            other = f"{option.instead}, or " if option.instead else ""
            raise InputError(f"{kind} needs the option {other}{name}")
    return spec(kind, **options)
