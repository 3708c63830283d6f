"""Fitted plans, kept on disk for as long as the code that fitted them is unchanged."""

from collections.abc import Callable, Iterable
from pathlib import Path

import msgspec

from sspu_golden.spec import P

from .. import expression, padding, target
from ..cache import cached_folder, source_digest
from ..errors import ToolError


def cached_plan(kind: type[P], key: str, make: Callable[[], P], sources: Iterable[Path] = ()) -> P:
    """What `make` returns, which depends only on `key`, the fitter and the `sources` packages."""

    def store(folder: Path) -> None:
        (folder / "plan.json").write_bytes(msgspec.json.encode(make()))

    fitter = Path(__file__).parent, Path(expression.__file__).parent
    costs = Path(target.__file__), Path(padding.__file__)
    code = map(source_digest, (*fitter, *costs, *sources))
    try:
        stored = cached_folder("plans", [kind.__name__, key, *code], store) / "plan.json"
        return msgspec.json.decode(stored.read_bytes(), type=kind)
    except (OSError, ToolError, msgspec.DecodeError):
        # The cache only saves time: a model still works where it is read-only or damaged.
        return make()
