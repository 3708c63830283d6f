"""From requests to cores and their files, on several processes. It knows nothing of ONNX."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from sspu_golden.errors import InputError
from sspu_golden.formats import Array
from sspu_golden.sharing import MAX_CONTEXTS
from sspu_golden.sharing.family import sharing_for
from sspu_golden.spec.catalogue import entry, make_spec
from sspu_hdl.export.hard_blocks import HardBlocks
from sspu_verif.signoff.workers import Workers

from ..calibration import calibration
from ..calibration.choose import MOST_HEADROOM
from ..cores import Core, core, share
from ..deliverables import bundle

_CORES_PER_PROCESS = 4
"""With fewer, starting a process costs more than it saves."""


@dataclass(frozen=True)
class ImportOptions:
    """The options of `sspu import` that shape its cores."""

    bits: int = 16
    dtype: str | None = None
    fuse: bool = False
    share: str | None = None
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
    """A layer's hardware, the text of each of its files by name, and its estimated blocks.

    In a shared core, the layer is a `member`. `apart` says why its group could not share one.
    """

    core: Core
    files: dict[str, str]
    blocks: HardBlocks
    member: int | None = None
    apart: str | None = None

    @property
    def for_layer(self) -> Core:
        return self.core if self.member is None else self.core.members[self.member]


Order = tuple[Request, list[str]]
"""A core with all its options, and the names of the layers that want it."""
Made = dict[str, Generated | InputError]
"""For each layer's name, its core or why it has none."""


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


def _generated(made: Core) -> Generated:
    design = made._design
    return Generated(made, bundle(design), design.hard_blocks)


def _shared_name(names: Sequence[str]) -> str:
    return f"shared_{names[0]}" if names[1:] else names[0]


def _alone(planned: Core, names: list[str], *, once: bool) -> dict[str, Generated]:
    """One plan serves all these layers: with a core for each, or with one that is made `once`."""
    if once:
        return dict.fromkeys(names, _generated(replace(planned, name=_shared_name(names))))
    return {name: _generated(replace(planned, name=name)) for name in names}


def _together(cores: Sequence[tuple[Core, list[str]]], *, loadable: bool) -> dict[str, Generated]:
    members = {name: member for member, (_, names) in enumerate(cores) for name in names}
    shared = share([planned for planned, _ in cores], _shared_name(list(members)), loadable)
    generated = _generated(shared)
    return {name: replace(generated, member=member) for name, member in members.items()}


def _generate(sharing: str | None, group: Sequence[Order]) -> Made:
    """One shared core, if the group has several cores that can be built. Otherwise each its own."""
    made: Made = {}
    cores, apart = [], None
    for request, names in group:
        try:
            cores.append((core(request.kind, **request.options), names))
        except InputError as error:
            made |= dict.fromkeys(names, InputError(str(error)))
    if len(cores) > 1:
        try:
            return made | _together(cores, loadable=sharing == "loadable")
        except InputError as error:
            apart = str(error)
    for planned, names in cores:
        try:
            own = _alone(planned, names, once=sharing is not None)
            made |= {name: replace(generated, apart=apart) for name, generated in own.items()}
        except InputError as error:
            made |= dict.fromkeys(names, InputError(str(error)))
    return made


def _groups(orders: Sequence[Order]) -> Iterator[list[Order]]:
    """The cores that can be members of one shared core. One that cannot be any is alone."""
    alike = defaultdict(list)
    for order in orders:
        spec = make_spec(order[0].kind, **order[0].options)
        try:
            alike[repr(sharing_for(spec).traits(spec))].append(order)
        except InputError:
            yield [order]
    for group in alike.values():
        yield from (group[at : at + MAX_CONTEXTS] for at in range(0, len(group), MAX_CONTEXTS))


def generate_all(
    requests: Mapping[str, Request],
    settings: ImportOptions,
    processes: int,
    on_progress: Callable[[str, float], object],
) -> Made:
    """Equal cores are planned once."""
    workers = Workers(max(min(processes, len(requests) // _CORES_PER_PROCESS), 1))
    found: Made = {}
    equal: dict[str, Order] = {}
    on_progress("choosing formats", 0)
    calibrating = workers if any(request.data for request in requests.values()) else Workers()
    answers = calibrating.map(partial(_all_options, settings), list(requests.values()))
    for done, (name, options) in enumerate(zip(requests, answers, strict=True), 1):
        on_progress(f"chose the formats of {name}", done / len(requests) / 2)
        if isinstance(options, InputError):
            found[name] = options
        else:
            kind = requests[name].kind
            _, names = equal.setdefault(json.dumps([kind, options]), (Request(kind, options), []))
            names.append(name)
    orders = list(equal.values())
    groups = list(_groups(orders)) if settings.share else [[order] for order in orders]
    for made in workers.map(partial(_generate, settings.share), groups):
        found |= made
        on_progress(f"generated {next(reversed(made))}", (1 + len(found) / len(requests)) / 2)
    return found
