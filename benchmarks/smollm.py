"""SmolLM2's forward pass in numpy, with each norm, softmax and SwiGLU open to replacement."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 (it gives numpy the bfloat16 that the weights are stored in)
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from scipy.special import expit, log_softmax, softmax

from .texts import token_windows

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
_CALIBRATING, _SCORED, _WINDOW = 8, 16, 128


@dataclass(frozen=True)
class Layer:
    """One `rmsnorm`, `softmax` or `swiglu`: its place in the model, and its core's options."""

    name: str
    kind: str
    options: dict[str, Any] = field(default_factory=dict)

    def exact(self, *operands: np.ndarray) -> np.ndarray:
        if self.kind == "swiglu":
            gate, up = operands
            return gate * expit(gate) * up
        (x,) = operands
        if self.kind == "softmax":
            return softmax(x, axis=-1)
        mean_square = np.mean(x * x, axis=-1, keepdims=True)
        return x / np.sqrt(mean_square + self.options["eps"]) * self.options["weight"]


Compute = Callable[..., np.ndarray]
"""Takes a `Layer` and its operands, as `Layer.exact` does."""


def windows() -> tuple[np.ndarray, np.ndarray]:
    """The windows of tokens that calibrate, and those that are scored."""
    every = token_windows(REPOSITORY, _WINDOW, _CALIBRATING + _SCORED)
    return every[:_CALIBRATING], every[_CALIBRATING:]


class SmolLm:
    def __init__(self) -> None:
        self.config = json.loads(Path(hf_hub_download(REPOSITORY, "config.json")).read_bytes())
        stored = load_file(hf_hub_download(REPOSITORY, "model.safetensors"))
        self.weights = {
            name.removeprefix("model.").removesuffix(".weight"): weight.astype(np.float32)
            for name, weight in stored.items()
        }

    def _project(self, name: str, x: np.ndarray) -> np.ndarray:
        return (x.reshape(-1, x.shape[-1]) @ self.weights[name].T).reshape(*x.shape[:-1], -1)

    def _norm(self, name: str) -> Layer:
        options = {"weight": self.weights[name], "eps": self.config["rms_norm_eps"]}
        return Layer(name, "rmsnorm", options)

    def angles(self, positions: int) -> np.ndarray:
        """For each position, the angle by which each pair of a head's elements is turned."""
        half = self.config["hidden_size"] // self.config["num_attention_heads"] // 2
        return np.outer(
            np.arange(positions), self.config["rope_theta"] ** (-np.arange(half) / half)
        )

    def _rotated(self, x: np.ndarray) -> np.ndarray:
        """Each head's two halves, turned by angles that grow with the token's position."""
        angles, half = self.angles(x.shape[-2]), x.shape[-1] // 2
        cos, sin = np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)
        first, second = x[..., :half], x[..., half:]
        return np.concatenate([first * cos - second * sin, second * cos + first * sin], axis=-1)

    def _attention(self, name: str, x: np.ndarray, apply: Compute) -> np.ndarray:
        heads = self.config["num_attention_heads"]
        count, size, width = x.shape

        def by_head(part: str) -> np.ndarray:
            """Several heads share each key and value."""
            own = self._project(f"{name}.{part}_proj", x).reshape(count, size, -1, width // heads)
            return own.repeat(heads // own.shape[2], axis=2).swapaxes(1, 2)

        query, key = self._rotated(by_head("q")), self._rotated(by_head("k"))
        scores = query @ key.swapaxes(2, 3) / np.float32(np.sqrt(width // heads))
        causal = np.where(np.tri(size, dtype=bool), scores, -np.inf)
        mixed = apply(Layer(name, "softmax"), causal) @ by_head("v")
        return self._project(f"{name}.o_proj", mixed.swapaxes(1, 2).reshape(x.shape))

    def hidden(self, tokens: np.ndarray, compute: Compute = Layer.exact) -> np.ndarray:
        """The last norm's output for a matrix of windows. Each layer is computed once, for all."""

        def apply(layer: Layer, *operands: np.ndarray) -> np.ndarray:
            return compute(layer, *operands).astype(np.float32)

        x = self.weights["embed_tokens"][tokens]
        for block in (f"layers.{index}" for index in range(self.config["num_hidden_layers"])):
            normal = apply(self._norm(f"{block}.input_layernorm"), x)
            x = x + self._attention(f"{block}.self_attn", normal, apply)
            normal = apply(self._norm(f"{block}.post_attention_layernorm"), x)
            gate, up = (self._project(f"{block}.mlp.{p}_proj", normal) for p in ("gate", "up"))
            gated = apply(Layer(f"{block}.mlp", "swiglu"), gate, up)
            x = x + self._project(f"{block}.mlp.down_proj", gated)
        return apply(self._norm("norm"), x)

    def log_probabilities(self, hidden: np.ndarray) -> np.ndarray:
        """Of each next token, from the `hidden` states of one window."""
        return log_softmax(self._project("embed_tokens", hidden[:-1]), axis=-1)

    def perplexity(self, tokens: np.ndarray, compute: Compute = Layer.exact) -> float:
        chosen = [
            self.log_probabilities(hidden)[np.arange(window.size - 1), window[1:]]
            for window, hidden in zip(tokens, self.hidden(tokens, compute), strict=True)
        ]
        return float(np.exp(-np.mean(chosen, dtype=np.float64)))
