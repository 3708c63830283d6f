"""The schedule: for each layer in turn, the core that computes it, and its context or image."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..cores import Core
from .graph import Graph, node_name
from .layers import Layer
from .planning import Generated

FILE = "schedule.json"
VERSION = 1


@dataclass(frozen=True)
class Slot:
    """A layer's place in a shared core. `image` is the path of the file that loads it there."""

    context: int | None = None
    image: str | None = None


@dataclass
class Placed:
    """A layer and its hardware, which other layers may have too. The figures need samples.

    `clipped` has the share of each operand and of the results that saturate. `harm` is the most
    that any output moves, as a share of its RMS, with this layer alone on its core. `notes` say
    where the core is not what the model or the options ask for.
    """

    name: str
    layer: Layer
    generated: Generated
    source: str
    slot: Slot = Slot()
    clipped: dict[str, float] | None = None
    harm: float | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def core(self) -> Core:
        """With this layer's formats, and the bits of its hardware."""
        return self.generated.for_layer


def assign_slots(layers: Sequence[Placed]) -> None:
    """A loadable core's layers take its contexts in turn, so that one loads while another runs."""
    uses: Counter[str] = Counter()
    for placed in layers:
        hardware, member = placed.generated.core, placed.generated.member
        if member is None:
            continue
        name, options = hardware.name, hardware.options
        if options["loadable"]:
            context = uses[name] % options["contexts"]
            placed.slot = Slot(context, f"{name}/{name}_{placed.name}.bin")
            uses[name] += 1
        else:
            placed.slot = Slot(member)


def _entry(graph: Graph, placed: Placed) -> dict[str, Any]:
    name, region, rows = placed.core.name, placed.layer.region, placed.layer.rows
    return {
        "name": placed.name,
        "kind": placed.core.kind,
        "nodes": [node_name(graph.nodes[at]) for at in region.nodes],
        "inputs": region.inputs,
        "output": region.output,
        "axis": rows and rows.axis,
        "onward": rows and rows.onward,
        "core": name,
        "manifest": f"{name}/{name}.json",
        "member": placed.generated.member,
        "context": placed.slot.context,
        "image": placed.slot.image,
    }


def schedule_files(graph: Graph, layers: Sequence[Placed]) -> Iterator[tuple[str, str | bytes]]:
    """The schedule and its images, each with its path in the folder."""
    entries = [_entry(graph, placed) for placed in layers]
    fields = {"format": "sspu-schedule", "version": VERSION, "layers": entries}
    yield FILE, json.dumps(fields, indent=2) + "\n"
    for placed in layers:
        if placed.slot.image:
            yield placed.slot.image, placed.core.image(placed.slot.context or 0)
