"""Elements in a CPU second, of the models and of the compiled RTL of one-lane cores."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import sspu
from sspu_golden.spec import Rowwise

from .rows import Figure, Row
from .usage import cpu_seconds

_ELEMENTS = 1 << 21
_RNG = np.random.default_rng(1)
_CHANNELS = {"scale": 2 ** _RNG.uniform(-24, -4, 64), "bias": _RNG.integers(-9999, 9999, 64)}


def _core(kind: str, **options: object) -> Callable[[], sspu.Core]:
    return partial(sspu.core, kind, **options)


def _member(**options: bool) -> sspu.Core:
    kinds = ("sigmoid", "tanh", "silu", "gelu")
    cores = [sspu.core(kind, in_format="16/12", out_format="16/12") for kind in kinds]
    return sspu.share(cores, **options).members[-1]


_ROW_KINDS = ("softmax", "rmsnorm", "layernorm")
_CORES = {
    "mul 16/12": _core("mul", n=16, b=12),
    "convert fp32 to bf16": _core("convert", in_format="fp32", out_format="bf16"),
    "fadd fp32": _core("fadd", dtype="fp32"),
    "gelu bf16": _core("gelu", in_format="bf16"),
    **{
        f"{kind} 16/9": _core(kind, in_format="16/9", out_format="16/10", length=1024)
        for kind in _ROW_KINDS
    },
    **{
        f"{kind} {name}": _core(kind, in_format=name, length=1024)
        for kind in _ROW_KINDS
        for name in ("bf16", "fp32")
    },
    "formula silu(g) * u bf16": _core("formula", expr="silu(g) * u", in_format="bf16"),
    "formula a / b 16/8": _core("formula", expr="a / b", in_format="16/8", out_format="16/8"),
    "rescale 32 bits to 8": _core("rescale", in_format="32/0", out_format="int8:1:-3", **_CHANNELS),
    "shared activations": _member,
    "loadable activations": partial(_member, loadable=True),
}


def _operands(core: sspu.Core) -> list[np.ndarray]:
    """Rows are normally distributed. Any other core gets every code or bit pattern alike."""
    rng, spec = np.random.default_rng(1), core._spec.for_jobs()
    if isinstance(spec, Rowwise):
        return [core.quantize(rng.normal(0, 4, (_ELEMENTS // spec.length, spec.length)))]
    formats = spec.operands.values()
    return [fmt.from_bits(rng.integers(1 << fmt.bits, size=_ELEMENTS)) for fmt in formats]


def _rates(make: Callable[[], sspu.Core]) -> list[Figure]:
    core = make()
    operands = _operands(core)
    model, rtl = (
        _ELEMENTS / 1e6 / min(cpu_seconds(partial(run, *operands)) for _ in range(3))
        for run in (core.model, core.simulate)
    )
    return [
        Figure("Model, million elements a second", model, at_least=10),
        Figure("Compiled RTL", rtl, at_least=3),
    ]


def rows() -> Iterator[Row]:
    for name, make in _CORES.items():
        yield Row("host", f"model and RTL, {name}", partial(_rates, make))
