"""Fitting several functions with the same segments and widths, so that one evaluator serves all."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from sspu_golden.formats import Array

from .band import BandSegments, ToleranceBand
from .budget import Widths, quantise
from .cost import Resources
from .cuts import Segmentation, Segments, Tree
from .exhaustive import kept_to_band, promising_designs
from .pieces import Pieces
from .plan import Polynomial, PolynomialGeometry
from .search import designs


@dataclass(frozen=True)
class Subject:
    """One function to fit. With a `band` every input is tried; else the budget is the `error`."""

    segments: Segments
    error: float
    band: ToleranceBand | None = None


class _Envelope:
    """The segments of no one function: each figure is the largest that any has."""

    def __init__(self, each: Sequence[Segments]) -> None:
        self._each, self.input_bits = each, each[0].input_bits

    def level(self, bits: int, places: Array) -> list[Pieces]:
        def larger(a: Pieces, b: Pieces) -> Pieces:
            base = np.where(np.abs(a.base) > np.abs(b.base), a.base, b.base)
            series = np.where(np.abs(a.series) > np.abs(b.series), a.series, b.series)
            return Pieces(base, series, np.maximum(a.error, b.error), a.bits)

        found = self._each[0].level(bits, places)
        for segments in self._each[1:]:
            found = list(map(larger, found, segments.level(bits, places)))
        return found


def _pieces(segments: Segments, geometry: PolynomialGeometry) -> Pieces:
    """Those of the geometry's rows, in order."""
    first, last = geometry.segments
    parts, firsts = [], []
    for bits in range(geometry.input_bits, min(geometry.zones) - 1, -1):
        own = first[last - first + 1 == 1 << bits]
        # Other kinds of segments can only be reached by halving longer ones.
        if own.size or not isinstance(segments, BandSegments):
            places = np.unique(first[last - first < 1 << bits] >> bits)
            level = segments.level(bits, places)[len(geometry.steps)]
            parts.append(level[places.searchsorted(own >> bits)])
            firsts.append(own)
    return Pieces.join(parts)[np.argsort(np.concatenate(firsts))]


def _widths(geometry: PolynomialGeometry) -> Widths:
    fractions, steps = [geometry.guard_bits], geometry.steps[::-1]
    for step in steps:
        fractions.append(fractions[-1] + step.shift + 1 - step.offset_bits)
    return Widths(tuple(fractions), tuple(step.offset_bits for step in steps))


def fit_into(
    geometry: PolynomialGeometry, subject: Subject, resources: Resources
) -> Polynomial | None:
    """A plan with the geometry's segments and steps, if one is found. Its ranges are its own."""
    cut, pieces = Segmentation(geometry.zones, geometry.spans), _pieces(subject.segments, geometry)
    if pieces.error.max() > 2 * subject.error:
        return None
    plan = quantise(geometry.input_bits, cut, pieces, _widths(geometry), resources)
    plan = replace(plan, steps=geometry.steps)
    if subject.band is not None:
        return kept_to_band(plan, subject.band)
    return plan if plan.error <= subject.error else None


def fit_all_into(
    geometry: PolynomialGeometry, subjects: Sequence[Subject], resources: Resources
) -> list[Polynomial] | None:
    plans = []
    for subject in subjects:
        if (plan := fit_into(geometry, subject, resources)) is None:
            return None
        plans.append(plan)
    return plans


def joint_fits(subjects: Sequence[Subject], resources: Resources) -> Iterator[list[Polynomial]]:
    """Sets of plans that differ only in their coefficients, the cheapest first."""
    error = min(subject.error for subject in subjects)
    tree = Tree(_Envelope([subject.segments for subject in subjects]), error - 0.5)
    by_trial = subjects[0].band is not None
    for architecture, widths in (promising_designs if by_trial else designs)(
        tree, error, resources
    ):
        if plans := fit_all_into(architecture.plan(widths).geometry, subjects, resources):
            yield plans
