"""The configurations that can be drawn, and what one step of each option is."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

import numpy as np

Point = SimpleNamespace
"""A value for each choice and each axis of a space."""

Options = dict[str, Any]


@dataclass(frozen=True)
class Axis:
    """An option's values. Each gives a wider core than the one before: it does that work and more.

    `growth` is the factor by which a step may raise the cost. With None, that is the values' own
    ratio, as for lanes.
    """

    values: Sequence[Any]
    growth: float | None = 1.0


@dataclass(frozen=True)
class Space:
    """`choices` are drawn and never stepped. `options` gives those of `sspu.core` for a point."""

    kinds: Sequence[str]
    options: Callable[[Point], Options]
    axes: Mapping[str, Axis]
    choices: Mapping[str, Sequence[Any]] = field(default_factory=dict)


@dataclass(frozen=True)
class Family:
    """It is drawn `turns` times in a round. The slowest to synthesise get fewer `neighbours`."""

    spaces: Sequence[Space]
    turns: int = 1
    neighbours: int = 2


def _leaps(*values: Any) -> Axis:
    """Steps so long that they may cost anything, except less."""
    return Axis(values, math.inf)


def _lanes(*counts: int) -> dict[str, Axis]:
    return {"lanes": Axis(counts, growth=None)}


_LENGTH = Axis([8, 12, *(quarters << power for power in range(2, 10) for quarters in range(4, 8))])
"""Four steps to a doubling. The lanes must divide each."""
_FLOAT = _leaps("bf16", "fp32")
_BITS = {"whole": Axis(range(2, 8)), "fraction": Axis(range(3, 19)), "finer": Axis(range(-2, 3))}
"""The input's bits on either side of its point, and the result's further fraction bits."""
_SCALED = {"scaled": (False, False, True)}


def _fixed(whole: int, fraction: int, scaled: bool = False) -> str:
    bits = whole + fraction
    return f"int{bits}:0.753/{1 << fraction}:-3" if scaled else f"{bits}/{fraction}"


def _formats(p: Point) -> Options:
    scaled = getattr(p, "scaled", False)
    return {
        "in_format": _fixed(p.whole, p.fraction, scaled),
        "out_format": _fixed(p.whole, p.fraction + p.finer),
    }


def _reals(count: int, low: float, high: float) -> list[float]:
    """A longer list begins with a shorter one, and both reach the ends of the range."""
    return [low, high, *np.random.default_rng(1).uniform(low, high, count).tolist()][:count]


def _between_floats(p: Point) -> Options:
    ends = [p.float, _fixed(p.whole, p.fraction, p.scaled)][:: p.direction]
    return dict(zip(("in_format", "out_format"), ends, strict=True))


def _function(p: Point) -> Options:
    return _formats(p) | {"max_error": p.max_error} | ({p.without: True} if p.without else {})


def _softmax(p: Point) -> Options:
    return {
        "in_format": _fixed(p.whole, p.fraction, p.scaled),
        "out_bits": p.whole + p.fraction + p.finer,
        "length": p.length,
        "mask": p.mask,
    }


def _affine(p: Point) -> Options:
    weights = {"weight": _reals(p.length, 0.1, 2.2)} if p.weighted else {}
    has_bias = p.weighted and p.kind == "layernorm"
    return {"length": p.length, **weights} | ({"bias": _reals(p.length, -1, 1)} if has_bias else {})


def _norm(p: Point) -> Options:
    formats = _fixed(p.whole, p.fraction, p.scaled), _fixed(4, p.fraction + p.finer)
    return {"in_format": formats[0], "out_format": formats[1], **_affine(p)}


def _rescale(p: Point) -> Options:
    surplus = p.bits - p.result_bits
    return {
        "in_format": f"{p.bits}/0",
        "out_format": f"int{p.result_bits}:1:-3",
        "scale": [2**power for power in _reals(p.channels, -surplus, -surplus / 2)],
        "bias": [round(bias) for bias in _reals(p.channels, -2000, 2000)],
        "rounding": p.rounding,
    }


def _shared(p: Point) -> Options:
    options = _formats(p) | {"lanes": p.lanes, "target": p.target}
    kinds = ("gelu", "tanh", "silu", "sigmoid", "mish")[: p.members]
    members = [{"core": kind, "options": options} for kind in kinds]
    return {"members": members, "loadable": p.loadable}


_FUNCTIONS = ("sigmoid", "tanh", "silu", "gelu", "softplus", "mish", "elu", "exp", "sqrt", "rsqrt")
_FORMULAS = ("silu(g) * u", "x*c - y*s", "a / b", "sqrt(i*i + q*q)", "gelu(x + b)", "tanh(a) * b")
_FIXED_FUNCTION = Space(
    _FUNCTIONS,
    _function,
    _BITS | _lanes(1, 2, 3, 4, 8) | {"max_error": _leaps(4, 2, 1)},
    _SCALED | {"without": (None, None, None, None, "no_dsp", "no_bram")},
)
_FIXED_SOFTMAX = Space(
    ("softmax",),
    _softmax,
    _BITS | _lanes(1, 2, 4) | {"length": _LENGTH, "mask": Axis((False, True))},
    _SCALED,
)
_WEIGHTED = {"length": _LENGTH, "weighted": _leaps(False, True)}
_FIXED_NORM = Space(("rmsnorm", "layernorm"), _norm, _BITS | _lanes(1, 2, 4) | _WEIGHTED, _SCALED)
_FIXED_ALU = Space(("add", "sub", "mul", "convert"), _formats, _BITS | _lanes(1, 2, 4, 8), _SCALED)

FAMILIES = {
    "function": Family(
        [
            *[_FIXED_FUNCTION] * 3,
            Space(
                _FUNCTIONS,
                lambda p: {"in_format": p.float, "max_error": p.max_error},
                _lanes(1, 2, 3, 4, 8) | {"max_error": _leaps(4, 2, 1)},
                {"float": ("bf16", "fp16")},
            ),
        ],
        turns=5,
    ),
    "softmax": Family(
        [
            *[_FIXED_SOFTMAX] * 3,
            Space(
                ("softmax",),
                lambda p: {"in_format": p.float, "length": p.length},
                _lanes(1, 2) | {"length": _LENGTH},
                {"float": ("bf16", "fp16")},
            ),
        ],
        turns=3,
    ),
    "norm": Family(
        [
            *[_FIXED_NORM] * 3,
            Space(
                ("rmsnorm", "layernorm"),
                lambda p: {"in_format": p.float, **_affine(p)},
                _lanes(1, 2) | _WEIGHTED,
                {"float": ("bf16", "fp16")},
            ),
        ],
        turns=3,
    ),
    "alu": Family(
        [
            *[_FIXED_ALU] * 2,
            Space(
                ("convert",),
                _between_floats,
                {"whole": _BITS["whole"], "fraction": _BITS["fraction"], "float": _FLOAT}
                | _lanes(1, 2, 4),
                _SCALED | {"direction": (1, -1)},
            ),
        ],
        turns=3,
    ),
    "formula": Family(
        [
            Space(
                ("formula",),
                lambda p: {"expr": p.expr, **_formats(p)},
                _BITS | _lanes(1, 2),
                {"expr": _FORMULAS},
            )
        ],
        turns=2,
    ),
    "rescale": Family(
        [
            Space(
                ("rescale",),
                _rescale,
                {"bits": Axis(range(18, 33)), "result_bits": Axis(range(6, 17))}
                | {"channels": _LENGTH}
                | _lanes(1, 2, 4),
                {"rounding": ("double", "single")},
            )
        ]
    ),
    "shared": Family(
        [
            Space(
                ("shared",),
                _shared,
                _BITS | _lanes(1, 2) | {"members": Axis(range(2, 6), growth=None)},
                {"loadable": (False, True)},
            )
        ]
    ),
    "floating": Family(
        [Space(("fadd", "fmul"), lambda p: {"dtype": p.float}, {"float": _FLOAT} | _lanes(1, 2))],
        neighbours=1,
    ),
    "sum": Family(
        [
            Space(
                ("sum",),
                lambda p: {"dtype": p.dtype},
                _lanes(1, 2, 4),
                {"dtype": ("int8", "uint16", "int32", "bf16", "fp32")},
            )
        ],
        neighbours=1,
    ),
    "gbmv": Family([Space(("gbmv",), lambda p: {}, _lanes(1, 2))], neighbours=1),
    "device": Family(
        [
            Space(
                ("device",),
                lambda p: {"ops": p.ops, "max_n": p.max_n, "page": p.page},
                {"max_n": Axis(range(8, 17)), "page": Axis((256, 512, 1024), None)} | _lanes(1, 2),
                {"ops": ("add,mul", "gelu", "tanh,sub")},
            )
        ],
        neighbours=1,
    ),
}
