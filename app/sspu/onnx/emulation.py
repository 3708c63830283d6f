"""A model in which a node of our own stands for each core, and how it is run."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from onnx import ModelProto, NodeProto, helper

from sspu_golden.errors import InputError
from sspu_golden.formats import Array
from sspu_golden.formats.quantize import round_to

from ..cores import Core, load
from .graph import Graph, attributes, load_model, reads
from .runtime import checked_feeds, run_nodes
from .sites import RowAxes, Site

FILE = "emulation.onnx"
DOMAIN, VERSION = "sspu", 1
"""The operator set of our node. Its version is that of the file's format."""


def with_cores(graph: Graph, placed: Sequence[tuple[Site, Core]]) -> ModelProto:
    """The model with one node in place of each site's nodes."""
    nodes = dict(enumerate(graph.nodes))
    for site, core in placed:
        region, rows = site.region, vars(site.rows or RowAxes())
        for at in region.nodes:
            del nodes[at]
        # A Cast inside the site may have changed the type.
        dtype = graph.element_type(region.output)
        nodes[region.nodes[-1]] = helper.make_node(
            "Core", [region.input], [region.output], domain=DOMAIN, core=core.name, to=dtype, **rows
        )
    model = ModelProto()
    model.CopyFrom(graph.model)
    del model.graph.node[:]
    model.graph.node.extend(nodes[at] for at in sorted(nodes))
    model.opset_import.append(helper.make_opsetid(DOMAIN, VERSION))
    return model


def _core_name(node: NodeProto) -> str:
    name = attributes(node).get("core", b"").decode(errors="replace")
    if not re.fullmatch(r"\w+", name, re.ASCII):
        raise InputError(f"{FILE} is damaged: {name!r} is no name of a core")
    return str(name)


@dataclass(frozen=True)
class Emulation:
    """An imported model that runs with its cores' bit-exact models in it."""

    graph: Graph
    cores: Mapping[str, Core]

    @classmethod
    def load(cls, directory: Path) -> Self:
        if not (directory / FILE).is_file():
            raise InputError(f"{directory} has no {FILE}; `sspu import` makes such a folder")
        graph = Graph(load_model(directory / FILE))
        versions = [opset.version for opset in graph.model.opset_import if opset.domain == DOMAIN]
        if versions != [VERSION]:
            raise InputError(f"{directory / FILE} is not of version {VERSION}; upgrade SSPU")
        names = (_core_name(node) for node in graph.nodes if node.domain == DOMAIN)
        return cls(graph, {name: load(directory / name / f"{name}.json") for name in names})

    def _compute(self, node: NodeProto, tensor: Array) -> Array:
        given, core = attributes(node), self.cores[_core_name(node)]
        rows = RowAxes(given["axis"], bool(given["onward"]))
        x, (fmt,) = np.atleast_1d(tensor), core._spec.for_jobs().operands.values()
        if np.isnan(x).any():
            raise InputError(f"the input of {core.name} holds NaN, which {fmt.name} cannot")
        try:
            results = core.dequantize(core.model(round_to(fmt, rows.gathered(x))[0]))
        except InputError as error:
            raise InputError(f"{core.name}: {error}; import it with --max-length") from error
        dtype = helper.tensor_dtype_to_np_dtype(given["to"]) if given["to"] else tensor.dtype
        return rows.restored(results, x.shape).reshape(tensor.shape).astype(dtype)

    def run(self, feeds: Mapping[str, ArrayLike]) -> list[Array]:
        """onnxruntime runs each stretch of nodes between two cores."""
        graph, start = self.graph, 0
        known = checked_feeds(graph, feeds)
        stops = [at for at, node in enumerate(graph.nodes) if node.domain == DOMAIN]
        for stop in (*stops, len(graph.nodes)):
            nodes, later = graph.nodes[start:stop], graph.nodes[stop:]
            needed = {*graph.outputs, *(name for node in later for name in reads(node))}
            made = [name for node in nodes for name in node.output if name in needed]
            known |= run_nodes(graph, nodes, known, made)
            known = {name: value for name, value in known.items() if name in needed}
            for node in later[:1]:
                known[node.output[0]] = self._compute(node, known[node.input[0]])
            start = stop + 1
        return [known[n] if n in known else np.asarray(graph.constant(n)) for n in graph.outputs]
