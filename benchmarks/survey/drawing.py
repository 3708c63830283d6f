"""Draw cores and their neighbours from a seed. Nothing here depends on what the planners do."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Any

from sspu_golden.spec.options import flag_of
from sspu_golden.target import TARGETS

from .spaces import FAMILIES, Axis, Options, Point, Space

ROUND = sum(family.turns for family in FAMILIES.values())
"""So many draws give every family all its turns."""


@dataclass(frozen=True)
class Configuration:
    """What `sspu.core` takes."""

    kind: str
    options: Options
    target: str

    def __str__(self) -> str:
        """The command-line words, except that a long list is only counted."""
        options = dict(self.options)
        if members := options.pop("members", None):
            kinds = ",".join(member["core"] for member in members)
            return f"{self.kind} {kinds}{_flags(options | members[0]['options'])}"
        return f"{self.kind}{_flags(options)}"


def _flags(options: Mapping[str, Any]) -> str:
    def words(name: str, value: Any) -> str:
        if isinstance(value, bool):
            return f" {flag_of(name)}" * value
        text = f"[{len(value)} values]" if isinstance(value, list) else str(value)
        return f" {flag_of(name)} {text!r}" if name == "expr" else f" {flag_of(name)} {text}"

    return "".join(words(name, value) for name, value in options.items())


@dataclass(frozen=True)
class Step:
    """Two cores that differ by one step of an option, which may raise the cost by `growth`."""

    option: str
    narrow: Configuration
    wide: Configuration
    growth: float


@dataclass(frozen=True)
class Draw:
    """A core, and the step to each of its neighbours."""

    family: str
    core: Configuration
    steps: Sequence[Step]


def _configuration(space: Space, point: Mapping[str, Any]) -> Configuration:
    options = space.options(Point(**point))
    if "members" not in options:
        options |= {"lanes": point["lanes"], "target": point["target"]}
    return Configuration(point["kind"], options, point["target"])


def _step(space: Space, point: Mapping[str, Any], option: str, rng: random.Random) -> Step:
    axis = space.axes[option]
    place = axis.values.index(point[option])
    low = rng.choice([low for low in (place - 1, place) if 0 <= low < len(axis.values) - 1])
    values = axis.values[low : low + 2]
    narrow, wide = (_configuration(space, {**point, option: value}) for value in values)
    return Step(option, narrow, wide, axis.growth or values[1] / values[0])


def _value(axis: Axis, rng: random.Random) -> Any:
    """Where the cost follows the value, the low ones are drawn most, to keep the run short."""
    weights = None if axis.growth else [value**-2 for value in axis.values]
    return rng.choices(axis.values, weights)[0]


def _draw(seed: int, name: str, index: int) -> Draw:
    # A stream of its own, so that a draw is the same whichever other families are chosen.
    rng, family = random.Random(f"{seed} {name} {index}"), FAMILIES[name]
    space = rng.choice(family.spaces)
    choices = {"kind": space.kinds, "target": list(TARGETS), **space.choices}
    point = {option: rng.choice(values) for option, values in choices.items()}
    point |= {option: _value(axis, rng) for option, axis in space.axes.items()}
    steps = [
        _step(space, point, option, rng)
        for option in rng.sample(list(space.axes), family.neighbours)
    ]
    return Draw(name, _configuration(space, point), steps)


def draws(seed: int, count: int = ROUND, families: Sequence[str] = ()) -> Iterator[Draw]:
    """A larger count only adds to a smaller one's draws. With no `families`, all are drawn."""
    chosen = [name for name in FAMILIES if name in families or not families]
    most = max(FAMILIES[name].turns for name in chosen)
    turns = [name for turn in range(most) for name in chosen if turn < FAMILIES[name].turns]
    names = list(islice(cycle(turns), count))
    return (_draw(seed, name, names[:at].count(name)) for at, name in enumerate(names))
