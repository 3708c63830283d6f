"""Inputs for a formula: its operands' corners together, and results of every size."""

import itertools
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from sspu_golden.cores.formula import Formula
from sspu_golden.formats import Array, Fixed, Float, Format
from sspu_golden.spec import Job
from sspu_verif.testplan.cover_points import Points, float_classes
from sspu_verif.testplan.stimulus import corner_codes, floats, random_codes

_CORNERS, _SAMPLE = 1024, 8192
_EXHAUSTIVE_BITS = 14
_CANDIDATES = 16
"""So many inputs are drawn for each one that is wanted for its result."""


def _ends(fmt: Format) -> Array:
    """The few values that every other operand's must meet."""
    if isinstance(fmt, Float):
        special = floats.special_values(fmt)
        return special[[0, 1, 6, 9, 11, 13, 19, 22]]
    near_zero = [fmt.zero - 1, fmt.zero, fmt.zero + 1]
    return np.unique(np.clip([fmt.min, *near_zero, fmt.max], fmt.min, fmt.max))


def _corners(fmt: Format) -> Array:
    if isinstance(fmt, Float):
        return floats.special_values(fmt)
    about_zero = corner_codes(Fixed(fmt.bits + 1)) + fmt.zero
    return np.union1d(corner_codes(fmt), about_zero.clip(fmt.min, fmt.max))


def _drawn(fmt: Format, count: int, rng: Generator) -> Array:
    if isinstance(fmt, Float):
        both = floats.hostile_values(fmt, rng, count), floats.moderate_values(fmt, rng, count)
        return fmt.from_bits(np.where(rng.random(count) < 1 / 3, *map(fmt.to_bits, both)))
    about_zero = random_codes(Fixed(fmt.bits), count, rng) + fmt.zero
    anywhere = random_codes(fmt, count, rng)
    return np.where(rng.random(count) < 1 / 2, anywhere, about_zero.clip(fmt.min, fmt.max))


def _in_every_channel(spec: Formula, operands: list[Array]) -> Job:
    """Whole rounds of the channels, with these operands over and over."""
    size = operands[0].size + -operands[0].size % spec.channels
    return spec.job(*(np.resize(operand, size) for operand in operands))


def _telling(spec: Formula, count: int, rng: Generator) -> Job:
    """Random inputs. Most saturate some formulas, so half are picked for a result that does not."""
    formats, result = spec.operands.values(), spec.result
    if not isinstance(result, Fixed):
        return spec.job(*(_drawn(fmt, count, rng) for fmt in formats))
    drawn = [_drawn(fmt, count * _CANDIDATES, rng).reshape(-1, count) for fmt in formats]
    place = np.arange(count)
    outputs = spec.model(
        spec.job(*drawn, channels=np.tile(place % spec.channels, (_CANDIDATES, 1)))
    )
    is_telling = (outputs > result.min) & (outputs < result.max) & (outputs != result.zero)
    chosen = is_telling.argmax(axis=0) * rng.integers(0, 2, count)
    return spec.job(*(candidates[chosen, place] for candidates in drawn))


def corner_jobs(spec: Formula) -> Iterator[Job]:
    formats, rng = list(spec.operands.values()), np.random.default_rng(0)
    ends = [_ends(fmt) for fmt in formats]
    places = np.array(list(itertools.product(*(range(len(values)) for values in ends))))
    places = rng.permutation(places)[:_CORNERS]
    yield _in_every_channel(spec, [values[at] for values, at in zip(ends, places.T, strict=True)])
    yield spec.job(*(rng.choice(_corners(fmt), _CORNERS // 2) for fmt in formats))


def random_job(spec: Formula, rng: Generator) -> Job:
    return _telling(spec, int(rng.integers(1, 100 * spec.lanes)), rng)


def thorough_jobs(spec: Formula, rng: Generator) -> Iterator[Job]:
    formats = spec.operands.values()
    if spec.channels << sum(fmt.bits for fmt in formats) <= 1 << _EXHAUSTIVE_BITS:
        every = (fmt.from_bits(np.arange(1 << fmt.bits)) for fmt in formats)
        grids = [grid.reshape(-1) for grid in np.meshgrid(*every)]
        order = rng.permutation(grids[0].size).repeat(spec.channels)
        yield spec.job(*(grid[order] for grid in grids))
    else:
        yield _telling(spec, max(_SAMPLE, 2 * spec.channels), rng)


def cover_points(spec: Formula, job: Job, result: Array) -> Points:
    """Each operand's ends or classes, and the ends of a round of the channels."""
    points: Points = {}
    for (name, fmt), values in zip(spec.operands.items(), job.operands, strict=True):
        if isinstance(fmt, Float):
            found = float_classes(fmt, values)
        else:
            codes = {"its lowest code": fmt.min, "zero": fmt.zero, "its highest code": fmt.max}
            found = {point: values == code for point, code in codes.items()}
        points |= {f"{name} is {point}": flags for point, flags in found.items()}
    if spec.channels > 1:
        points["a packet that passes the last channel"] = result.size > spec.channels
        points["a packet that ends before it"] = result.size < spec.channels
    return points
