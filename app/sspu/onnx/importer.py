"""Give each site of a model its core, and measure what that does to the model's outputs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import Array
from sspu_golden.formats.quantize import is_real

from . import emulation
from .formats import ImportOptions, NeedsSamplesError, Placed, place
from .graph import Graph, load_model
from .recognition import Left, find_sites, left_nodes
from .runtime import checked_feeds, load_samples, run_nodes
from .sites import Site


@dataclass(frozen=True)
class Movement:
    """How far one output moved. `relative_rms` is the RMS change over the output's own RMS."""

    relative_rms: float
    largest: float

    @classmethod
    def between(cls, before: Array, after: Array) -> "Movement":
        old, new = np.asarray(before, np.float64), np.asarray(after, np.float64)
        with np.errstate(all="ignore"):
            change = np.where(old == new, 0, np.abs(new - old))
            relative = np.linalg.norm(change) / np.linalg.norm(old) if change.any() else 0
        return cls(float(relative), float(change.max(initial=0)))


@dataclass
class Imported:
    """What the import of a model produced."""

    graph: Graph
    placed: list[Placed] = field(default_factory=list)
    left: list[Left] = field(default_factory=list)
    moved: dict[str, Movement] = field(default_factory=dict)

    def emulation(self) -> emulation.Emulation:
        model = emulation.with_cores(self.graph, [(p.site, p.core) for p in self.placed])
        return emulation.Emulation(Graph(model), {p.core.name: p.core for p in self.placed})


def _samples(graph: Graph, path: Path) -> dict[str, Array]:
    stored = load_samples(path)
    try:
        feeds = checked_feeds(graph, stored)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    for name, array in feeds.items():
        if not array.size or (array != array).any():
            raise InputError(f"{path}: input {name!r} {'holds NaN' if array.size else 'is empty'}")
    return feeds


def import_model(
    path: Path,
    samples: Path | None,
    settings: ImportOptions,
    on_step: Callable[[str, float], object],
) -> Imported:
    """`on_step` is told what is being done, and the share of the sites that are finished."""
    graph = Graph(load_model(path))
    feeds = _samples(graph, samples) if samples else None
    sites, found, tensors = find_sites(graph), Imported(graph), {}
    if feeds is not None:
        on_step("running the samples", 0)
        wanted = {*graph.outputs, *(site.region.input for site in sites)} - feeds.keys()
        tensors = feeds | run_nodes(graph, graph.nodes, feeds, sorted(wanted))
    _require_room(graph, sites, tensors, settings)
    refusals = []
    for number, site in enumerate(sites):
        name = f"{site.kind}_{number}"  # Never from a node's name, which is the user's text.
        on_step(f"planning {name}", number / len(sites))
        try:
            placed = place(graph, site, name, tensors.get(site.region.input), settings)
            _ = placed.core._spec.plan  # It is here that a function may prove too rough.
        except InputError as error:
            refusals.append(error)
            found.left.append(Left(graph.nodes[site.region.nodes[-1]], f"as {site.kind}: {error}"))
        else:
            found.placed.append(placed)
    if not found.placed and (needs := [e for e in refusals if isinstance(e, NeedsSamplesError)]):
        raise InputError(f"{path}: no node gets a core, since {needs[0]}")
    found.left += left_nodes(graph, {at for site in sites for at in site.region.nodes})
    if feeds is not None:
        on_step("running the samples through the cores", 1)
        outputs = zip(graph.outputs, found.emulation().run(feeds), strict=True)
        found.moved = {
            name: Movement.between(tensors[name], after)
            for name, after in outputs
            if isinstance(after, np.ndarray) and is_real(after.dtype)
        }
    return found


def _require_room(
    graph: Graph, sites: list[Site], tensors: dict[str, Array], settings: ImportOptions
) -> None:
    for site in sites:
        if site.kind != "softmax" or not site.rows or site.region.input not in tensors:
            continue
        seen = site.rows.length(tensors[site.region.input].shape) or 0
        is_open = site.rows.length(graph.shape(site.region.input)) is None
        if is_open and settings.max_length and seen > settings.max_length:
            raise InputError(
                f"--max-length is {settings.max_length}, but the samples have rows of {seen}"
            )
