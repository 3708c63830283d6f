"""What the cores do to real models. The cores' bit-exact models stand for them."""

import json
import tempfile
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download

import sspu
from sspu.cli import execute
from sspu_golden.formats.quantize import round_to, to_reals

from . import smollm, three_cores
from .gpt2 import REPOSITORY, Gpt2, Layer
from .rows import Figure, Row
from .texts import token_windows

_MINILM = "Xenova/all-MiniLM-L6-v2"
_CALIBRATING, _SCORED, _WINDOW = 8, 32, 128
_CLS, _SEP = 101, 102


@cache
def _gpt2() -> tuple[Gpt2, np.ndarray, float]:
    model = Gpt2()
    windows = token_windows(REPOSITORY, _WINDOW, _CALIBRATING + _SCORED)
    return model, windows, model.perplexity(windows[_CALIBRATING:], Layer.exact)


def _calibrated(kinds: tuple[str, ...], **settings: Any) -> dict[str, sspu.Core]:
    model, windows, _ = _gpt2()
    layers, inputs = {}, defaultdict(list)

    def record(layer: Layer, x: np.ndarray) -> np.ndarray:
        if layer.kind in kinds:
            layers[layer.name] = layer
            inputs[layer.name].append(x)
        return layer.exact(x)

    for tokens in windows[:_CALIBRATING]:
        model.hidden(tokens, record)
    return {
        name: sspu.calibrate(layer.kind, np.stack(inputs[name]), **settings, **layer.options)
        for name, layer in layers.items()
    }


def _perplexity(kinds: tuple[str, ...], percent: float, **settings: Any) -> list[Figure]:
    (model, windows, plain), cores = _gpt2(), _calibrated(kinds, **settings)

    def on_cores(layer: Layer, x: np.ndarray) -> np.ndarray:
        core = cores.get(layer.name)
        return core.dequantize(core.model(core.quantize(x))) if core else layer.exact(x)

    def rounded_ideally(layer: Layer, x: np.ndarray) -> np.ndarray:
        if layer.name not in cores:
            return layer.exact(x)
        operand, result = cores[layer.name]._spec.ends.values()
        exact = layer.exact(to_reals(operand, round_to(operand, x)[0]))
        return to_reals(result, round_to(result, exact)[0])

    with warnings.catch_warnings(action="ignore"):  # Other text passes the calibrated ranges.
        ours, ideal = (
            100 * (model.perplexity(windows[_CALIBRATING:], compute) / plain - 1)
            for compute in (on_cores, rounded_ideally)
        )
    return [
        Figure("Perplexity in float32", plain),
        Figure("Change, %", abs(ours), at_most=percent),
        Figure("With ideal rounding in the same formats", abs(ideal)),
    ]


def _smollm_norms() -> list[Figure]:
    """Against formats that reach twice the peak of the same data, with no zero point."""
    model, (seen, scored) = smollm.SmolLm(), smollm.windows()
    calibrated, by_peak, clipped = {}, {}, []

    def calibrate(layer: smollm.Layer, *operands: np.ndarray) -> np.ndarray:
        y = layer.exact(*operands)
        if layer.kind == "rmsnorm":
            (x,) = operands
            calibrated[layer.name] = sspu.calibrate("rmsnorm", x, bits=16, **layer.options)
            formats = {
                option: f"int16:{2 * float(np.abs(values).max()) / 32767}"
                for option, values in (("in_format", x), ("out_format", y))
            }
            by_peak[layer.name] = sspu.core(
                "rmsnorm", length=x.shape[-1], **formats, **layer.options
            )
        return y

    def on(cores: dict[str, sspu.Core], layer: smollm.Layer, *operands: np.ndarray) -> np.ndarray:
        if layer.name not in cores:
            return layer.exact(*operands)
        core = cores[layer.name]
        codes, lost = round_to(core._spec.ends["x"], *operands)
        if cores is calibrated:
            clipped.append(int(lost.sum()))
        return core.dequantize(core.model(codes))

    model.hidden(seen, calibrate)
    plain = model.perplexity(scored)
    ours, peak = (
        100 * abs(model.perplexity(scored, partial(on, cores)) / plain - 1)
        for cores in (calibrated, by_peak)
    )
    return [
        Figure("Perplexity in float32", plain),
        Figure("Inputs clipped", sum(clipped), at_most=0),
        Figure("Change with twice the peak, %", peak),
        Figure("Change, %", ours, at_most=peak),
    ]


def _sentences(words: np.ndarray) -> dict[str, np.ndarray]:
    """The windows as a padded batch, in which each is shorter than the one before."""
    ids = np.zeros((len(words), words.shape[1] + 2), np.int64)
    for row, window in enumerate(words):
        kept = window[: len(window) - 3 * row]
        ids[row, : len(kept) + 2] = _CLS, *kept, _SEP
    return {"input_ids": ids, "attention_mask": np.sign(ids), "token_type_ids": 0 * ids}


def _minilm(*options: str, most_cores: int) -> list[Figure]:
    path, windows = hf_hub_download(_MINILM, "onnx/model.onnx"), token_windows(_MINILM, 62, 32)
    samples, unseen = _sentences(windows[:16]), _sentences(windows[16:])
    with tempfile.TemporaryDirectory() as temporary:
        folder, stored = Path(temporary, "cores"), Path(temporary, "samples.npz")
        np.savez(stored, **samples)
        words = ["import", path, "-o", str(folder), "--samples", str(stored), "--max-length", "64"]
        if execute([*words, *options]):
            raise RuntimeError("the import failed")
        (ours,) = sspu.onnx.emulate(folder, unseen)
        layers = json.loads((folder / "schedule.json").read_bytes())["layers"]
    due, counts = {"layernorm": 13, "gelu": 6, "softmax": 6}, Counter(x["kind"] for x in layers)
    (plain,) = onnxruntime.InferenceSession(path).run(None, unseen)
    moved = 100 * float(np.linalg.norm(ours - plain) / np.linalg.norm(plain))
    return [
        *(Figure(f"{kind} layers", counts[kind], at_least=due[kind]) for kind in due),
        Figure("Cores", len({layer["core"] for layer in layers}), at_most=most_cores),
        Figure("RMS change on other text, %", moved, at_most=1),
    ]


def rows() -> Iterator[Row]:
    every = ("gelu_tanh", "softmax", "layernorm")
    yield Row(
        "models",
        "distilgpt2, every layer at 16 bits",
        partial(_perplexity, every, 0.1, bits=16),
    )
    yield Row("models", "distilgpt2, GeLU at 8 bits", partial(_perplexity, every[:1], 2.5, bits=8))
    yield Row("models", "SmolLM2, every norm at 16 bits", _smollm_norms)
    yield from three_cores.rows()
    yield Row("models", "all-MiniLM-L6-v2, imported at 16 bits", partial(_minilm, most_cores=25))
    yield Row("models", "all-MiniLM-L6-v2, with --share", partial(_minilm, "--share", most_cores=3))
