"""Time and memory on the host."""

import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit

import sspu
from sspu_golden.cores.function import ACTIVATIONS, FUNCTIONS
from sspu_golden.spec.catalogue import make_spec
from sspu_hdl.design import Design
from sspu_verif.sim.benches import run_bench

from . import files, scaling
from .rows import Figure, Row
from .usage import empty_cache

_ELEMENTS = 10**7
_FORMATS = [(n, b) for n in range(3, 33) for b in range(n)]
_EXPRESSIONS = (
    "x * tanh(log(1 + exp(x)))",
    "exp(-x**2 / 2) / sqrt(2 * pi)",
    "x / sqrt(1 + x**2) if x < 1 else log(x) + 1 / sqrt(2)",
    "1 / (x - 0.3)",
    "sin(20 * x)",
)

_FORMULAS = (
    ("silu(gate) * up", "16/9", "16/5"),
    ("silu(gate) * up", "bf16", "bf16"),
    ("gelu((x + bias) * scale)", "32/0", "int8:0.03:-110"),
    ("x*c - y*s", "x=16/9,c=16/14,y=16/9,s=16/14", "16/9"),
    ("sigmoid(f) * c + sigmoid(i) * tanh(g)", "16/11", "16/11"),
    ("a / b", "24/12", "24/12"),
    ("sqrt(i*i + q*q)", "24/0", "u24/0"),
)


def _best_of_three(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, number=1, repeat=3))


def _codes() -> np.ndarray:
    return np.random.default_rng(1).integers(-(2**15), 2**15, _ELEMENTS)


def _seconds_to_fit(kind: str, **options: Any) -> float:
    with empty_cache():
        start = time.process_time()
        make_spec(kind, **options).make_plan()
        return time.process_time() - start


def _fitting() -> list[Figure]:
    seconds = [_seconds_to_fit(kind, n=n, b=b) for kind in ACTIVATIONS for n, b in _FORMATS]
    return [Figure("Mean CPU s", np.mean(seconds), 0.5), Figure("Worst CPU s", max(seconds), 10)]


def _fitting_expressions() -> list[Figure]:
    seconds = [
        _seconds_to_fit("function", expr=text, in_format=format, out_format=format)
        for text in _EXPRESSIONS
        for format in ("16/8", "16/12", "fp16", "bf16")
    ]
    return [Figure("Worst CPU s", max(seconds), 10)]


def _fitting_wide() -> list[Figure]:
    seconds = [
        _seconds_to_fit(kind, n=32, b=b, out_format=function.output(32, b))
        for kind, function in FUNCTIONS.items()
        for b in (16, 26)
    ]
    return [Figure("Worst CPU s", max(seconds), 30)]


def _generate() -> list[Figure]:
    def generate(kind: str) -> None:
        with empty_cache() as folder:
            words = ["generate", kind, "--n", "16", "--b", "12", "-o", str(folder)]
            subprocess.run([sys.executable, "-m", "sspu", *words], check=True, capture_output=True)

    slowest = max(_best_of_three(partial(generate, kind)) for kind in ACTIVATIONS)
    return [Figure("Seconds, fitting included", slowest, 3)]


def _simulate() -> list[Figure]:
    core, codes = sspu.core("gelu", n=16, b=12), _codes()
    compiled = _ELEMENTS / _best_of_three(lambda: core.simulate(codes))
    with tempfile.TemporaryDirectory() as folder:
        design = Design(make_spec("gelu", n=16, b=12))
        (case,) = run_bench(design, Path(folder), test="thorough_data").cases
    assert case.failure is None, case.failure
    baseline = case.cycles / case.seconds
    return [
        Figure("Elements a second", compiled),
        Figure("Baseline, cocotb on Icarus", baseline),
        Figure("Ratio", compiled / baseline, at_least=500),
    ]


def _model() -> list[Figure]:
    codes = _codes()
    reference = _best_of_three(partial(expit, codes / 4096))
    slowest = max(
        _best_of_three(partial(sspu.core(kind, n=16, b=12).model, codes)) for kind in ACTIVATIONS
    )
    return [Figure("Time over scipy's expit", slowest / reference, 5)]


def _formulas() -> list[Figure]:
    rng, seconds, rates = np.random.default_rng(1), [], []
    constant = {"bias": rng.normal(0, 3000, 4096), "scale": rng.uniform(1e-4, 9e-4, 4096)}
    for expr, operands, result in _FORMULAS:
        options = {"expr": expr, "in_format": operands, "out_format": result}
        options |= {"constant": constant} if "bias" in expr else {}
        with empty_cache():
            start = time.process_time()
            core = sspu.core("formula", **options)
            seconds.append(time.process_time() - start)
        formats = core._spec.for_jobs().operands.values()
        codes = [fmt.from_bits(rng.integers(1 << fmt.bits, size=1 << 20)) for fmt in formats]
        rates.append(codes[0].size / 1e6 / _best_of_three(partial(core.model, *codes)))
    return [
        Figure("Planning, worst CPU s", max(seconds), 20),
        Figure("Slowest model, million elements a second", min(rates), at_least=10),
    ]


def _tests() -> list[Figure]:
    start = time.perf_counter()
    subprocess.run(["make", "test"], cwd=Path(__file__).parent.parent, check=True)
    return [Figure("Minutes", (time.perf_counter() - start) / 60, 10)]


def _first_tests() -> list[Figure]:
    with empty_cache():
        return _tests()


def rows() -> Iterator[Row]:
    yield Row("host", "fitting, all 4 × 525 formats", _fitting)
    yield Row("host", "fitting five expressions in four 16-bit formats", _fitting_expressions)
    yield Row("host", "fitting each named function at 32/16 and 32/26", _fitting_wide)
    yield Row("host", "generate, slowest 16/12 activation", _generate)
    yield Row("host", "simulate, gelu 16/12, 10^7 elements", _simulate)
    yield Row("host", "model, slowest 16/12 activation", _model)
    yield Row("host", "formula, the seven in the manual", _formulas)
    for kind in scaling.WORK:
        yield Row("host", f"scaling, ten times the data: {kind}", partial(scaling.measure, kind))
    yield Row("host", "run, gelu 16/12: memory for a large .npy", files.run_memory)
    yield Row("host", "calibrate, gelu, 10^7 values", files.calibrate)
    yield Row("host", "compare, a VCD of 10^6 stalled beats", files.compare_dump)
    yield Row("host", "refusing a compressed file that passes a limit", files.refusal)
    yield Row("host", "tests: make test, nothing built yet", _first_tests)
    yield Row("host", "tests: make test, after an earlier run", _tests)
