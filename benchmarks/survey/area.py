"""The survey's area half: synthesise each core and its neighbours, and list the cliffs."""

from collections.abc import Callable, Sequence
from statistics import geometric_mean

import sspu
from sspu_golden.errors import InputError
from sspu_verif.synthesis import synthesize

from ..rows import Figure
from .cliffs import Area, cliffs
from .drawing import Configuration, Draw


def _area(core: Configuration) -> Area:
    design = sspu.core(core.kind, **core.options)._design
    area = synthesize(design, core.target, seeds=()).area
    return Area(area["cells"], area["dsp"], area["bram"])


def measure(drawn: Sequence[Draw], say: Callable[[str], object]) -> list[Figure]:
    steps = [step for draw in drawn for step in draw.steps]
    cores = {str(core): core for step in steps for core in (step.narrow, step.wide)}
    areas, costs = {}, []
    say(f"{'Cost':>7}  {'Cells / DSP / BRAM':20}Core")
    for words, core in cores.items():
        try:
            areas[words] = area = _area(core)
        except InputError as refusal:
            say(f"{'refused':29}{words}: {refusal}")
            continue
        costs.append(area.cost(core.target))
        say(f"{costs[-1]:7,}  {area!s:20}{words}")

    found = cliffs(steps, areas)
    say(f"\nCliffs, the worst first: {len(found)} in {len(steps)} steps")
    for cliff in found:
        other = "a wider core" if cliff.is_inversion else "its neighbour"
        say(f"{cliff.ratio:.2f} times what {other} suggests, by a step of {cliff.step.option}:")
        for core in (cliff.dear, cliff.cheap):
            say(f"{'':9}{areas[str(core)]!s:20}{core}")
    return [
        Figure("Cores", len(areas)),
        Figure("Refused", len(cores) - len(areas)),
        Figure("Steps", len(steps)),
        Figure("Cliffs", len(found)),
        Figure("Of those, dearer than a wider core", sum(cliff.is_inversion for cliff in found)),
        Figure("Worst ratio", found[0].ratio if found else 1),
        Figure("Geometric mean cost", geometric_mean(costs) if costs else 0),
    ]
