"""All of SmolLM2's norms on the RTL of one loadable core."""

import time
from collections.abc import Iterator

import numpy as np

import sspu
from sspu_verif.sim.compiled import Simulator

from . import smollm
from .rows import Figure, Row

_TOKENS, _CONTEXTS = 16, 2


def _norms() -> tuple[list[sspu.Core], list[np.ndarray]]:
    """Each norm's own core, and its rows for the first tokens of a window."""
    cores, inputs = [], []

    def record(layer: smollm.Layer, *operands: np.ndarray) -> np.ndarray:
        if layer.kind == "rmsnorm":
            (rows,) = operands[0]
            core = sspu.core(layer.kind, in_format="bf16", length=rows.shape[-1], **layer.options)
            cores.append(core)
            inputs.append(core.quantize(rows))
        return layer.exact(*operands)

    smollm.SmolLm().hidden(smollm.windows()[1][:1, :_TOKENS], record)
    return cores, inputs


def _on_one_core() -> list[Figure]:
    cores, inputs = _norms()
    start = time.process_time()
    shared = sspu.share(cores, loadable=True, contexts=_CONTEXTS)
    seconds, members = time.process_time() - start, shared.members
    images = [member.image(index % _CONTEXTS) for index, member in enumerate(members)]

    with Simulator(shared._design) as simulator:
        simulator.load(images[0])
        simulator.flush()
        for index, (member, rows) in enumerate(zip(members, inputs, strict=True)):
            simulator.send(member._spec.input.encode(rows), ids=index % _CONTEXTS)
            # The rows of the layer before have all been taken, so its context may be loaded anew.
            if index + 1 < len(images):
                simulator.load(images[index + 1])
            simulator.flush()
        replies = simulator.receive(len(members))
        cycles, faults = simulator.take_span(), int(simulator.context_fault)

    errors, differing = [], 0
    for member, rows, reply in zip(members, inputs, replies, strict=True):
        spec = member._spec
        results = spec.output.decode(reply, rows.size).reshape(rows.shape)
        errors.append(np.abs(spec.error(spec.job(rows), results)).max())
        differing += int(np.count_nonzero(results != member.model(rows)))
    return [
        Figure("Norms under 1 ulp", sum(error < 1 for error in errors), at_least=61),
        Figure("Worst error, ulp", float(np.max(errors))),
        Figure("Results unlike the model's", differing, at_most=0),
        Figure("Faults", faults, at_most=0),
        Figure("Words in an image", len(images[0]) // 4),
        Figure("Cycles", cycles),
        Figure("Beats a cycle", sum(rows.size for rows in inputs) / cycles, at_least=0.98),
        Figure("CPU s to share", seconds, at_most=30),
    ]


def rows() -> Iterator[Row]:
    yield Row(
        "cycles", f"loadable rmsnorm bf16: SmolLM2's 61 norms, {_TOKENS} tokens", _on_one_core
    )
