"""The survey's host half: `generate`, the model and the RTL, in Python and on the command line."""

import multiprocessing
import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

import sspu
from sspu_golden.errors import InputError
from sspu_golden.spec import Rowwise, Spec
from sspu_golden.spec.options import RealsOption, flag_of

from .. import usage
from ..rows import Figure
from ..usage import Usage
from .drawing import Configuration, Draw

ELEMENTS = 1 << 18
_PYTHON = ("verilog()", "model()", "first simulate()", "simulate()")
_COMMANDS = ("sspu generate", "sspu compare", "sspu run")


def _job(spec: Spec) -> tuple[list[np.ndarray], dict[str, Any]]:
    """About `ELEMENTS` real values in each operand, as the command line takes them."""
    rng = np.random.default_rng(1)
    if spec.kind == "gbmv":
        side = int(ELEMENTS**0.5)
        return [rng.normal(size=shape) for shape in ((side, side), side, side)], {}
    if spec.kind == "sum":
        return [rng.integers(0, 100, (ELEMENTS // 512, 512))], {"dim": 1}
    length = spec.length if isinstance(spec, Rowwise) else getattr(spec, "channels", 1)
    return [rng.normal(size=(ELEMENTS // length, length)) for _ in spec.for_jobs().operands], {}


def _as_band(matrix: np.ndarray, *vectors: np.ndarray) -> tuple[list[np.ndarray], dict[str, Any]]:
    """Python's `gbmv` takes BLAS's band storage."""
    side = len(matrix)
    band, (rows, columns) = np.zeros((side, 2 * side - 1)), np.indices(matrix.shape)
    band[columns, side - 1 + rows - columns] = matrix
    shape = {"m": side, "n": side, "kl": side - 1, "ku": side - 1, "lda": 2 * side - 1}
    factors = {"trans": "N", "alpha": 1.0, "beta": 0.0, "incx": 1, "incy": 1}
    return [band.ravel(), *vectors], shape | factors


def _in_python(drawn: Configuration) -> list[Usage]:
    def make() -> sspu.Core:
        return sspu.core(drawn.kind, **drawn.options)

    generating = usage.of_call(lambda: make().verilog())
    if drawn.kind == "device":
        return [generating]
    core = (make().members or [make()])[0]
    reals, arguments = _job(core._spec)
    if drawn.kind == "gbmv":
        reals, arguments = _as_band(*reals)
    operands = core.quantize(*reals) if len(reals) > 1 else [core.quantize(*reals)]
    calls = core.model, core.simulate, core.simulate
    return [generating, *(usage.of_call(lambda f=f: f(*operands, **arguments)) for f in calls)]


def _generate_words(core: sspu.Core, folder: Path) -> list[str]:
    if core.members:
        for index, member in enumerate(core.options["members"]):
            alone = sspu.core(member["core"], **member["options"])
            (folder / f"{index}.json").write_text(alone.manifest())
        manifests = [f"{index}.json" for index in range(len(core.members))]
        return ["share", *manifests, *["--loadable"] * core.options["loadable"]]
    for name, option in core._spec.declared().items():
        if isinstance(option, RealsOption):
            for file, text in option.files(getattr(core._spec, name)).items():
                (folder / file).write_text(text)
    return ["generate", *core._spec.flags]


def _on_the_command_line(drawn: Configuration, cache: Path) -> list[Usage]:
    folder, core = cache / "work", sspu.core(drawn.kind, **drawn.options)
    folder.mkdir()
    words = _generate_words(core, folder)
    shutil.rmtree(cache / "plans", ignore_errors=True)
    generating = usage.of_command(folder, *words, "-o", ".")
    if drawn.kind == "device":
        return [generating]
    reals, arguments = _job((core.members or [core])[0]._spec)
    words = [f"{core.name}.json", *["--member", "0"] * bool(core.members)]
    for index, array in enumerate(reals):
        np.save(folder / f"{index}.npy", array)
        words.append(f"{index}.npy")
    words += [word for name, value in arguments.items() for word in (flag_of(name), str(value))]
    running = usage.of_command(folder, "run", *words, "-o", "results.npy")
    comparing = usage.of_command(folder, "compare", *words, "--actual", "results.npy")
    return [generating, comparing, running]


def _apart(work: Callable[..., list[Usage]], *arguments: Any) -> list[Usage]:
    """In a new interpreter, which has no plan, netlist or memory from another core."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        return executor.submit(work, *arguments).result()


def measure(drawn: Sequence[Draw], say: Callable[[str], object]) -> list[Figure]:
    found: dict[str, list[tuple[Usage, Configuration]]] = {}
    with usage.empty_cache() as cache:
        # What every core shares is built once: Yosys's machine code, and the C++ headers.
        _apart(_in_python, Configuration("add", {"n": 2}, "ecp5"))
        for draw in drawn:
            for shelf in ("plans", "work"):
                shutil.rmtree(cache / shelf, ignore_errors=True)
            say(str(draw.core))
            try:
                used = dict(zip(_PYTHON, _apart(_in_python, draw.core), strict=False))
            except InputError as refusal:
                say(f"  refused: {refusal}")
                continue
            used |= zip(_COMMANDS, _apart(_on_the_command_line, draw.core, cache), strict=False)
            for work, each in used.items():
                found.setdefault(work, []).append((each, draw.core))
                say(f"  {work:18}{each.seconds:7.2f} CPU s {each.peak / 1e6:6.0f} MB")

    say("\nThe slowest")
    figures = []
    for work, each in found.items():
        slowest, core = max(each, key=lambda pair: pair[0].seconds)
        say(f"  {work:18}{slowest.seconds:7.2f} CPU s  {core}")
        figures.append(Figure(f"`{work}`, worst CPU s", slowest.seconds))
    peak = max((used.peak for each in found.values() for used, _ in each), default=0)
    return [*figures, Figure("Worst peak memory, MB", peak / 1e6)]
