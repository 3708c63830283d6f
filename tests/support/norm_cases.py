"""Cores and rows that the norms' tests share."""

import numpy as np
import pytest

from sspu_golden.cores.norm.truncation import Edge, Truncation
from sspu_verif.cores.norm import floats
from sspu_verif.cores.norm.stimulus import extreme_rows, farthest_rows, hostile_rows
from support import EXAMPLES

STREAM, WEIGHT, BIAS = (
    np.load(EXAMPLES / f"{name}.npy")
    for name in ("residual_stream", "layernorm_weight", "layernorm_bias")
)
GPT2 = {"n": 16, "b": 4, "out_format": "16/12", "length": 768, "weight": WEIGHT, "bias": BIAS}
WILD = {
    "length": 9,
    "weight": (1e308, -5e-324, 0, 1e38, -1e-38, 6e4, 1e-6, 0, 1 - 2**-20),
    "bias": (0.5, 1e300, -3, -1e38, 1e-41, 0, -3e-7, 0, 1e-3),
}
"""Weights and biases at the ends of every type's range, and beyond."""
TRUNCATIONS = [
    pytest.param(Truncation(Edge(3, False), Edge(2, False), column=6, offset=3), id="rows"),
    pytest.param(Truncation(Edge(3, True), Edge(2, True), column=5, offset=0), id="blocks"),
    pytest.param(Truncation(Edge(4, True), Edge(1, False), column=7, offset=1), id="both"),
    pytest.param(Truncation(Edge(0, False), Edge(1, False), column=3, offset=0), id="one row"),
    pytest.param(Truncation(Edge(3, False), Edge(3, False), column=2, offset=5), id="whole rows"),
]


def learned(length, size=1.0, seed=0):
    """A weight and a bias of both signs."""
    weight, bias = np.random.default_rng(seed).normal(0, size, (2, length))
    return {"length": length, "weight": tuple(weight.tolist()), "bias": tuple(bias.tolist())}


def hard_rows(spec, each=2, seed=0):
    if spec.floats:
        hostile = floats.hostile_rows(spec.floats, np.random.default_rng(seed), each)
        return np.vstack([floats.extreme_rows(spec.floats), hostile])
    hostile = hostile_rows(spec.codes, spec.length, np.random.default_rng(seed), each)
    return np.vstack([extreme_rows(spec.codes, spec.length), farthest_rows(spec), hostile])
