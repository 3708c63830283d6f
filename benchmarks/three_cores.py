"""SmolLM2 from an ONNX file to a norm, a softmax and a gate that serve all its layers."""

import json
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import log_softmax

import sspu
from sspu.onnx.emulation import Emulation
from sspu.onnx.execution import Values
from sspu_golden.formats import BF16
from sspu_golden.formats.quantize import round_to
from sspu_verif.sim.compiled import Simulator
from sspu_verif.synthesis import synthesize

from . import smollm, smollm_onnx
from .rows import Figure, Row

_OPTIONS = "--dtype bf16 --fuse --share loadable --max-length 1024"
_BLOCK = range(60, 64)
"""The places in the schedule of the sixteenth block's norm, softmax, norm and gate."""

_model = cache(smollm.SmolLm)


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    """It lasts as long as the process."""
    return tempfile.TemporaryDirectory()


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@cache
def _imported() -> tuple[Path, float]:
    """The import's folder, and the CPU seconds that it took with no plan in the cache."""
    folder = Path(_scratch().name)
    smollm_onnx.save(_model(), folder / "smollm.onnx")
    np.savez(folder / "samples.npz", ids=smollm.windows()[0])
    words = f"-m sspu import smollm.onnx --samples samples.npz -o cores {_OPTIONS}".split()
    settings, before = os.environ | {"SSPU_CACHE": str(folder / "cache")}, _children_seconds()
    subprocess.run([sys.executable, *words], cwd=folder, env=settings, check=True)
    return folder / "cores", _children_seconds() - before


def _schedule() -> list[dict[str, Any]]:
    return list(json.loads((_imported()[0] / "schedule.json").read_bytes())["layers"])


@cache
def _cores() -> dict[str, sspu.Core]:
    manifests = {layer["core"]: layer["manifest"] for layer in _schedule()}
    return {name: sspu.load(_imported()[0] / path) for name, path in manifests.items()}


def _import_time() -> list[Figure]:
    return [
        Figure("Layers", len(_schedule()), at_least=121),
        Figure("CPU seconds", _imported()[1], at_most=180),
    ]


def _hardware() -> list[Figure]:
    areas = [synthesize(core._design, "ecp5", ()).area for core in _cores().values()]
    limits = {"Cells": 2600, "DSP": 10, "BRAM": 14}
    return [
        Figure("Cores", len(areas), at_most=3),
        *(
            Figure(label, sum(area[label.lower()] for area in areas), at_most=limit)
            for label, limit in limits.items()
        ),
    ]


def _in_bf16(values: np.ndarray) -> np.ndarray:
    return round_to(BF16, values)[0].astype(np.float32)


def _rounded_ideally(layer: smollm.Layer, *operands: np.ndarray) -> np.ndarray:
    return _in_bf16(layer.exact(*map(_in_bf16, operands)))


def _agreement(plain: np.ndarray, other: Iterable[np.ndarray]) -> tuple[float, float]:
    """The mean KL divergence from the plain model, and the percentage of equal top tokens."""
    divergences, same = [], []
    for hidden, ours in zip(plain, other, strict=True):
        due = _model().log_probabilities(hidden)
        divergences.append(np.sum(np.exp(due) * (due - ours), axis=-1, dtype=np.float64))
        same.append(due.argmax(axis=-1) == ours.argmax(axis=-1))
    return float(np.mean(divergences)), 100 * float(np.mean(same))


def _accuracy() -> list[Figure]:
    model, scored, emulation = _model(), smollm.windows()[1], Emulation(_imported()[0])
    plain = model.hidden(scored)
    logits = (emulation.run({"ids": window[None]})[0][0, :-1] for window in scored)
    kl, same = _agreement(plain, (log_softmax(each, axis=-1) for each in logits))
    ideal = map(model.log_probabilities, model.hidden(scored, _rounded_ideally))
    ideal_kl, ideal_same = _agreement(plain, ideal)
    return [
        Figure("KL", kl, at_most=4e-4),
        Figure("Same top token, %", same, at_least=98.3),
        Figure("KL with ideal rounding", ideal_kl),
        Figure("Same top token with ideal rounding, %", ideal_same),
    ]


def _on_rtl(layer: dict[str, Any], tensors: list[np.ndarray]) -> np.ndarray:
    """As the schedule says: a shared core gets the layer's image, and its context as `tid`."""
    hardware = _cores()[layer["core"]]
    operands = [round_to(BF16, tensor)[0] for tensor in tensors]
    if layer["member"] is None:
        return hardware.simulate(*operands).output
    spec, (x,) = hardware.members[layer["member"]]._spec, operands
    with Simulator(hardware._design) as simulator:
        simulator.load((_imported()[0] / layer["image"]).read_bytes())
        rows = x.reshape(-1, x.shape[-1])
        for row in rows:
            simulator.send(spec.input.encode(row), ids=layer["context"])
        replies = simulator.receive(len(rows))
    return np.reshape([spec.output.decode(reply, x.shape[-1]) for reply in replies], x.shape)


def _block_on_rtl() -> list[Figure]:
    schedule, differs = _schedule(), []

    class Watched(Emulation):
        def compute(self, index: int, known: Values) -> np.ndarray:
            emulated = super().compute(index, known)
            if index in _BLOCK:
                layer = schedule[index]
                ours = _on_rtl(layer, [known[name] for name in layer["inputs"]])
                differs.append(ours.astype(np.float32).view(np.uint32) != emulated.view(np.uint32))
            return emulated

    Watched(_imported()[0]).run({"ids": smollm.windows()[1][:1]})
    return [
        Figure("Cores", len({schedule[index]["core"] for index in _BLOCK}), at_least=3),
        Figure("Results", sum(flags.size for flags in differs), at_least=1),
        Figure("Unlike emulate's", sum(int(flags.sum()) for flags in differs), at_most=0),
    ]


def rows() -> Iterator[Row]:
    yield Row("models", "SmolLM2 on three cores: the import", _import_time)
    yield Row("models", "SmolLM2 on three cores: accuracy", _accuracy)
    yield Row("models", "SmolLM2 on three cores: hardware", _hardware)
    yield Row("models", "SmolLM2 on three cores: one block on RTL", _block_on_rtl)
