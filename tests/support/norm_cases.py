"""Cores and rows that the norms' tests share."""

import numpy as np

from sspu_verif.cores.norm.stimulus import extreme_rows, farthest_rows, hostile_rows
from support import EXAMPLES

STREAM, WEIGHT, BIAS = (
    np.load(EXAMPLES / f"{name}.npy")
    for name in ("residual_stream", "layernorm_weight", "layernorm_bias")
)
GPT2 = {"n": 16, "b": 4, "out_format": "16/12", "length": 768, "weight": WEIGHT, "bias": BIAS}


def learned(length, size=1.0, seed=0):
    """A weight and a bias of both signs."""
    weight, bias = np.random.default_rng(seed).normal(0, size, (2, length))
    return {"length": length, "weight": tuple(weight.tolist()), "bias": tuple(bias.tolist())}


def hard_rows(spec, each=2, seed=0):
    hostile = hostile_rows(spec.codes, spec.length, np.random.default_rng(seed), each)
    return np.vstack([extreme_rows(spec.codes, spec.length), farthest_rows(spec), hostile])
