"""A core's bench under each of its readings, with one JUnit file for all."""

import xml.etree.ElementTree as ET
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .. import READINGS
from ..readings import RtlReading
from .results import BenchResult
from .runner import run_bench


def in_order(readings: list[RtlReading]) -> list[RtlReading]:
    """With simulation first."""
    return sorted(readings, key=lambda reading: ("", *READINGS).index(reading.name))


def _join(first: Path, other: Path, name: str) -> None:
    tree = ET.parse(first)
    for suite in ET.parse(other).getroot():
        suite.set("name", name)
        for case in suite.iter("testcase"):
            case.set("classname", name)
        tree.getroot().append(suite)
    tree.write(first, encoding="unicode")


def run_benches(
    readings: list[RtlReading],
    directory: Path,
    core_words: Sequence[str] | None = None,
    **settings: Any,
) -> dict[str, BenchResult]:
    """By the name of each reading. `settings` are those of `run_bench`.

    The first runs in `directory`, and its JUnit file gains the tests of any other.
    """
    results: dict[str, BenchResult] = {}
    first = in_order(readings)[0].name
    for reading in in_order(readings):
        name, words = reading.name, core_words
        if name in results and not results[name].passed:
            continue  # Of the fills of one reading, the first that fails stands for all.
        if name and words:
            words = [*words, "--reading", name]
        folder = directory if name == first else directory / name
        sim, fill = reading.sim or "icarus", reading.fill
        results[name] = run_bench(
            reading.design, folder, sim=sim, fill=fill, core_words=words, **settings
        )
    for name in results.keys() - {first}:
        _join(results[first].junit, results[name].junit, name)
    return results
