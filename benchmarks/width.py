"""The plot of the activations' cost against their width."""

from collections.abc import Iterator
from pathlib import Path

from matplotlib.figure import Figure as Picture
from matplotlib.ticker import MaxNLocator

from sspu_golden.cores.function import ACTIVATIONS
from sspu_golden.spec.catalogue import make_spec
from sspu_hdl.design import Design
from sspu_verif.synthesis import synthesize

from .rows import Figure, Row

PLOT = Path("sim_build/bench/cost-against-width.png")
_WIDTHS = range(8, 33, 4)
_PANELS = {"cells": "Logic cells", "dsp": "DSP blocks", "bram": "Block RAMs"}


def _plot() -> list[Figure]:
    picture = Picture(figsize=(10, 3.2), layout="constrained")
    panels = dict(zip(_PANELS, picture.subplots(1, len(_PANELS)), strict=True))
    for index, (kind, marker) in enumerate(zip(ACTIVATIONS, "os^v", strict=True)):
        designs = [Design(make_spec(kind, n=n, b=n - 4)) for n in _WIDTHS]
        areas = [synthesize(design, "ecp5", seeds=()).area for design in designs]
        # Shifted a little, since the counts of blocks often coincide.
        widths = [n + 0.25 * (index - 1.5) for n in _WIDTHS]
        for figure, axes in panels.items():
            axes.plot(widths, [area[figure] for area in areas], marker=marker, label=kind)
    for figure, axes in panels.items():
        axes.set(title=_PANELS[figure], xlabel="n, with b = n − 4", xticks=_WIDTHS)
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(alpha=0.3)
    panels["cells"].legend()
    PLOT.parent.mkdir(parents=True, exist_ok=True)
    picture.savefig(PLOT, dpi=100)
    return [Figure("Cores plotted", len(ACTIVATIONS) * len(_WIDTHS))]


def rows() -> Iterator[Row]:
    yield Row("plot", "cost against width", _plot)
