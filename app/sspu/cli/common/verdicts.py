"""What `run`, `sweep` and `verify` share: the readings, and telling where a failure is."""

import shlex
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import msgspec

from sspu_verif.compare.failure import Failure
from sspu_verif.sim import READINGS
from sspu_verif.sim.folders import unshared
from sspu_verif.sim.readings import RtlReading, explained

from .core_command import CoreCommand

_WORDS, _STARTED = "sspu.words", "sspu.started"

rtl_reading_option = click.option(
    "--reading",
    "only_reading",
    type=click.Choice(READINGS),
    help="Check the Verilog under this reading alone (default: both).",
)
waves_option = click.option("--waves", is_flag=True, help="Write a waveform of the first failure.")


class CheckCommand(CoreCommand):
    """Remembers its words, for a replay, and when it started."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta.update({_WORDS: list(args), _STARTED: time.time()})
        return super().parse_args(ctx, args)


def started() -> float:
    return float(click.get_current_context().meta[_STARTED])


def coverage_lines(checked: str | None, readings: list[RtlReading]) -> list[str]:
    """Which Verilog a verdict is of, and how it was read."""
    lines = [f"{name} reading: {how}" for name, how in explained(readings).items()]
    return [checked, *lines] if checked else lines


@dataclass(frozen=True)
class Pointer:
    """The first failure, with the command that replays it and any waveform of it."""

    failure: Failure
    replay: str
    waves: Path | None

    def lines(self) -> list[str]:
        lines = [f"first failure: {self.failure}", f"replay: {self.replay}"]
        return [*lines, f"waveform: {self.waves}"] if self.waves else lines

    def fields(self) -> dict[str, Any]:
        waves = self.waves and str(self.waves)
        return {**msgspec.to_builtins(self.failure), "replay": self.replay, "waves": waves}


def point_to(
    failure: Failure, top: str, record: Callable[[Path], Path | None], *more_words: str
) -> Pointer:
    """`record` writes the waveform, if the command was given --waves."""
    context, waves = click.get_current_context(), None
    command, words = str(context.info_name), context.meta[_WORDS]
    end = words.index("--") if "--" in words else len(words)
    replay = shlex.join(["sspu", command, *words[:end], *more_words, *words[end:]])
    if context.params["waves"]:
        with unshared(Path("sim_build", command, top), started()) as folder:
            waves = record(folder.absolute() / "failure.vcd")
    return Pointer(failure, replay, waves)
