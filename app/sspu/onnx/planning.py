"""From requests to cores and their files, on several processes. It knows nothing of ONNX."""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from sspu_golden.errors import InputError
from sspu_golden.formats import Array
from sspu_golden.spec.catalogue import entry, make_spec
from sspu_verif.signoff.workers import Workers

from ..calibration import calibration
from ..calibration.choose import MOST_HEADROOM
from ..cores import Core, core
from ..deliverables import bundle

_CORES_PER_PROCESS = 4
"""With fewer, starting a process costs more than it saves."""


@dataclass(frozen=True)
class ImportOptions:
    """The options of `sspu import` that shape its cores."""

    bits: int = 16
    headroom: float | None = None
    scales: str = "any"
    max_length: int | None = None
    lanes: int = 1
    target: str = "ecp5"

    def __post_init__(self) -> None:
        """A bad option refuses the command, and is not just a reason why a layer has no core."""
        if self.headroom is not None and not 1 <= self.headroom <= MOST_HEADROOM:
            raise InputError(f"--headroom must be from 1 to {MOST_HEADROOM}, not {self.headroom:g}")
        if self.max_length is not None:
            try:
                entry("softmax").spec.declared()["length"].check(self.max_length)
            except InputError as error:
                raise InputError(f"--max-length: {error}") from error


@dataclass(frozen=True)
class Request:
    """A core to make. `data` has an array for each operand, if a format is still to be chosen."""

    kind: str
    options: dict[str, Any]
    data: tuple[Array, ...] | None = None


@dataclass(frozen=True)
class Generated:
    """A core, and the text of each of its files by name."""

    core: Core
    files: dict[str, str]


def _all_options(settings: ImportOptions, request: Request) -> dict[str, Any] | InputError:
    try:
        if request.data is None:
            return make_spec(request.kind, **request.options).options
        return calibration(
            request.kind,
            request.data if len(request.data) > 1 else request.data[0],
            settings.bits,
            request.options,
            headroom=settings.headroom,
            scales=settings.scales,
        ).core.options
    except InputError as error:
        return InputError(str(error))


def _generate(order: tuple[Request, list[str]]) -> list[Generated] | InputError:
    """One plan serves the core under each of these names."""
    request, names = order
    try:
        planned = core(request.kind, **request.options)
        cores = [replace(planned, name=name) for name in names]
        return [Generated(each, bundle(each._design)) for each in cores]
    except InputError as error:
        return InputError(str(error))


def generate_all(
    requests: Mapping[str, Request],
    settings: ImportOptions,
    processes: int,
    on_progress: Callable[[str, float], object],
) -> dict[str, Generated | InputError]:
    """For each name, its core or why it has none. Equal cores are planned once."""
    workers = Workers(max(min(processes, len(requests) // _CORES_PER_PROCESS), 1))
    found: dict[str, Generated | InputError] = {}
    equal, chosen = defaultdict(list), {}
    on_progress("choosing formats", 0)
    answers = workers.map(partial(_all_options, settings), list(requests.values()))
    for done, (name, options) in enumerate(zip(requests, answers, strict=True), 1):
        on_progress(f"chose the formats of {name}", done / len(requests) / 2)
        if isinstance(options, InputError):
            found[name] = options
        else:
            key = json.dumps([requests[name].kind, options])
            chosen[key] = Request(requests[name].kind, options)
            equal[key].append(name)
    orders = [(chosen[key], names) for key, names in equal.items()]
    for (_, names), made in zip(orders, workers.map(_generate, orders), strict=True):
        for place, name in enumerate(names):
            found[name] = made if isinstance(made, InputError) else made[place]
        on_progress(f"generated {names[-1]}", (1 + len(found) / len(requests)) / 2)
    return found
