"""Every core by name."""

import importlib
import pkgutil
from functools import cache
from typing import Any

from sspu_golden.options import one_of, require_keywords
from sspu_golden.spec import Spec

from . import cores


@cache
def catalogue() -> dict[str, cores.Entry]:
    families = [module.name for module in pkgutil.iter_modules(cores.__path__)]
    modules = [importlib.import_module(f"{cores.__name__}.{family}") for family in families]
    return {entry.kind: entry for module in modules for entry in module.ENTRIES}


def entry(kind: str) -> cores.Entry:
    return catalogue()[one_of("the core", kind, catalogue())]


def make_spec(kind: str, /, **options: Any) -> Spec[Any]:
    make = entry(kind).spec
    require_keywords(kind, make, options)
    return make(kind, **options)
