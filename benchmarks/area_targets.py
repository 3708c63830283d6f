"""The cores whose area and clock are measured, each with its limits and the best peer's figures."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np


class Limits(NamedTuple):
    """Cells, DSP and block RAM at most, and MHz at least."""

    cells: int | None = None
    dsp: int | None = None
    bram: int | None = None
    mhz: int | None = None


@dataclass(frozen=True)
class Case:
    """The name starts with the core's. A peer's figures are in the order of `Limits`.

    A shared core has the kind and options of its `members`, and its own options are `share`'s.
    """

    name: str
    options: dict[str, Any]
    limits: Limits
    peer: str = ""
    members: Sequence[tuple[str, dict[str, Any]]] = ()


def _near(cells: int, dsp: int, bram: int, mhz: int) -> Limits:
    """A released core may lose 5% of these figures, or 6 cells, but no block."""
    return Limits(max(cells * 105 // 100, cells + 6), dsp, bram, math.ceil(mhz * 0.95))


def _formats(operand: str, result: str) -> dict[str, Any]:
    return {"in_format": operand, "out_format": result}


_16_12 = {"n": 16, "b": 12}
_SOFTMAX = {**_16_12, "d": 6}
_EXAMPLES = Path(__file__).parent.parent / "examples"
_WEIGHTS = {name: np.load(_EXAMPLES / f"layernorm_{name}.npy") for name in ("weight", "bias")}
_RMSNORM = {**_formats("16/4", "16/12"), "length": 576, "weight": _WEIGHTS["weight"][:576]}
_RNG = np.random.default_rng(1)
_CHANNELS = {"scale": 2 ** _RNG.uniform(-24, -4, 64), "bias": _RNG.integers(-(2**20), 2**20, 64)}
"""Factors so far apart that every bit of a 32-bit input counts."""

_ACTIVATIONS = ("sigmoid", "tanh", "silu", "gelu")
_MEMBERS = [(kind, _formats("16/12", "16/12")) for kind in _ACTIVATIONS]
_RELEASED_ACTIVATIONS = (
    ("16/12", _16_12, [(42, 1, 1, 180), (39, 1, 1, 180), (46, 1, 1, 180), (46, 1, 1, 175)]),
    (
        "16/12 no-dsp",
        {**_16_12, "no_dsp": True},
        [(138, 0, 1, 202), (135, 0, 1, 200), (153, 0, 1, 201), (144, 0, 1, 200)],
    ),
    (
        "16/12 no-bram",
        {**_16_12, "no_bram": True},
        [(230, 1, 0, 189), (228, 1, 0, 190), (193, 2, 0, 186), (141, 2, 0, 184)],
    ),
    (
        "32/26",
        {"n": 32, "b": 26},
        [(345, 6, 3, 178), (410, 5, 2, 172), (425, 5, 2, 172), (368, 5, 2, 178)],
    ),
)

ON_ECP5 = [
    *(
        Case(f"{kind} {name}", options, _near(*figures))
        for name, options, released in _RELEASED_ACTIVATIONS
        for kind, figures in zip(_ACTIVATIONS, released, strict=True)
    ),
    *(Case(f"{kind} 8/4", {"n": 8, "b": 4}, Limits(90, 0, 0, 250)) for kind in _ACTIVATIONS),
    *(
        Case(f"{kind} 16/12", _16_12, Limits(80, 1, 1, 170))
        for kind in ("gelu_tanh", "softplus", "mish", "hardswish", "elu")
    ),
    Case(
        "gelu int8 to int8",
        _formats("int8:0.047:-3", "int8:0.024:-120"),
        Limits(160, 0, 0, 250),
        "240 / 3 / 0 / 71 (PULP ITA; its scales are set at run time, and it does not requantise)",
    ),
    Case(
        "gelu 32/16 to int8:1/32:-120", _formats("32/16", "int8:1/32:-120"), Limits(150, 1, 1, 170)
    ),
    Case(
        "gelu 16/12 nearest code",
        {**_16_12, "max_error": 0.5},
        Limits(250, 2, 3, 160),
        "760 / 0 / 50 / 94 (a full table)",
    ),
    Case(
        "gelu bf16",
        {"in_format": "bf16"},
        Limits(300, 1, 4, 160),
        "305 / 3 / 0 / 39 (only the exponential of SoftEx, 1.18 ulp off)",
    ),
    Case("gelu bf16 8 lanes", {"in_format": "bf16", "lanes": 8}, Limits(850, 8, 12, 165)),
    Case("gelu fp16", {"in_format": "fp16"}, Limits(700, 3, 6, 150)),
    Case("rsqrt u16/8 to u16/12", _formats("u16/8", "u16/12"), Limits(300, 1, 2, 160)),
    Case("add n=32", {"n": 32}, _near(107, 0, 0, 348)),
    Case("mul n=16 k=24", {"n": 16, "k": 24}, _near(64, 1, 0, 180)),
    Case("convert fp32 to bf16", _formats("fp32", "bf16"), Limits(60, 0, 0, 250)),
    Case("softmax 8/4 d=6", {"n": 8, "b": 4, "d": 6}, Limits(400, 1, 2, 175)),
    Case("softmax 9/5 length 32", {"n": 9, "b": 5, "length": 32}, Limits(460, 1, 2, 175)),
    Case("softmax 12/8 length 10", {"n": 12, "b": 8, "length": 10}, Limits(480, 2, 1, 175)),
    Case("softmax 16/12 d=6", _SOFTMAX, Limits(700, 4, 3, 170)),
    Case(
        "softmax 16/7 d=6, 15 bits out, max-error 64",
        {"n": 16, "b": 7, "d": 6, "out_bits": 15, "max_error": 64},
        Limits(470, 1, 3, 170),
        "470 / 1 / 3 / 71 (an open two-table design, 1,560 LSB off, at 3.1 cycles an element)",
    ),
    Case(
        "softmax bf16 length 1,024",
        {"in_format": "bf16", "length": 1024},
        Limits(1100, 3, 6, 165),
        "5,614 / 13 / 0 / 36 (the datapath of SoftEx, with no buffer or control)",
    ),
    Case(
        "softmax fp32 length 1,024", {"in_format": "fp32", "length": 1024}, Limits(2600, 14, 9, 150)
    ),
    Case(
        "rmsnorm 8/4 length 64",
        {"n": 8, "b": 4, "length": 64},
        Limits(600, 3, 1, 160),
        "about 2,090 before packing / 22 / 1 (MASE, 2.8 LSB off)",
    ),
    Case("rmsnorm 16/4 to 16/12 length 576", _RMSNORM, Limits(800, 5, 4, 170)),
    Case(
        "rmsnorm 16/4 to 16/12 length 576, 8 lanes",
        _RMSNORM | {"lanes": 8},
        Limits(3800, 36, 10, 160),
    ),
    Case(
        "layernorm 16/4 to 16/12 length 768",
        {**_formats("16/4", "16/12"), "length": 768, **_WEIGHTS},
        Limits(1150, 7, 4, 170),
    ),
    Case(
        "rmsnorm bf16 length 576",
        {"in_format": "bf16", "length": 576, "weight": _WEIGHTS["weight"][:576]},
        Limits(950, 4, 3, 165),
    ),
    Case(
        "layernorm bf16 length 768",
        {"in_format": "bf16", "length": 768, **_WEIGHTS},
        Limits(1900, 8, 5, 160),
    ),
    Case(
        "formula silu(g) * u bf16",
        {"expr": "silu(g) * u", "in_format": "bf16"},
        Limits(330, 2, 2, 170),
    ),
    Case(
        "formula silu(g) * u 16/9 to 16/5",
        {"expr": "silu(g) * u", **_formats("16/9", "16/5")},
        Limits(260, 4, 2, 165),
    ),
    Case(
        "formula a / b 16/8", {"expr": "a / b", **_formats("16/8", "16/8")}, Limits(450, 4, 1, 165)
    ),
    Case(
        "rescale 32 bits to 8, 64 channels",
        {**_formats("32/0", "int8:1:-3"), **_CHANNELS},
        Limits(450, 4, 2, 170),
        "927 / 4 / 0 / 96 (CFU-Playground, with no store or handshake); "
        "338 / 2 / 0 / 142 (FINN, which is not exact)",
    ),
    Case("shared: four activations 16/12", {}, Limits(130, 1, 4, 170), members=_MEMBERS),
    Case(
        "loadable: four activations 16/12, one context",
        {"loadable": True, "contexts": 1},
        Limits(200, 1, 2, 170),
        "969 / 0 / 1 / 102 (FINN's thresholds, which are monotone and to 8 bits only)",
        members=_MEMBERS,
    ),
    Case(
        "loadable: rmsnorm bf16 length 576, two contexts",
        {"loadable": True, "contexts": 2},
        Limits(1150, 4, 5, 165),
        members=[
            ("rmsnorm", {"in_format": "bf16", "length": 576, "weight": _WEIGHTS["weight"][:576]})
        ],
    ),
    Case("fadd fp32", {"dtype": "fp32"}, _near(602, 0, 0, 193)),
    Case(
        "fmul fp32",
        {"dtype": "fp32"},
        Limits(500, 4, 0, 175),
        "258 / 4 / 0 / 180 (ZKF, which has no subnormals or NaN)",
    ),
    Case("gbmv 4 lanes", {"lanes": 4}, Limits(5800, 16, 16, 168)),
    Case("sum fp32 4 lanes", {"dtype": "fp32", "lanes": 4}, Limits(3800, 0, 12, 170)),
    Case("device", {}, Limits(11_500, 36, 184, 140)),
]

ON_OTHERS = {
    "xilinx": [
        Case("fmul fp32", {"dtype": "fp32"}, Limits(400, 2), "635 / 2 (Berkeley HardFloat)"),
        Case("gbmv 4 lanes", {"lanes": 4}, Limits(dsp=8)),
        Case("softmax 16/12 d=6", _SOFTMAX, Limits(dsp=4)),
        Case("gelu 32/26", {"n": 32, "b": 26}, Limits(dsp=3)),
    ],
    "ice40": [
        Case("gelu 16/12", _16_12, Limits(dsp=2, bram=2)),
        Case("softmax 16/12 d=6", _SOFTMAX, Limits(dsp=6, bram=10)),
    ],
}

FULL_TABLES = [Case(f"sigmoid {n}/{b}", {"n": n, "b": b}, Limits()) for n, b in ((16, 12), (8, 4))]
