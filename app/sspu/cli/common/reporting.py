"""Telling the user: JSON reports, warnings and progress."""

import json
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import click

LOG_SECONDS = 10.0
"""The time between two lines of progress in a log. A quicker command writes none."""

json_option = click.option("--json", "as_json", is_flag=True, help="Report in JSON.")


def warn_of(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn_explicit(note, UserWarning, __file__, 0)


def print_json(kind: str, fields: Mapping[str, Any], version: int = 1) -> None:
    """A report, headed by its format and that format's version."""
    click.echo(json.dumps({"format": f"sspu-{kind}", "version": version, **fields}, indent=2))


@contextmanager
def _logged_progress(description: str, total: float | None) -> Iterator[Callable[..., None]]:
    state: dict[str, Any] = {"description": description, "total": total, "completed": 0}
    started, finished = time.monotonic(), threading.Event()

    def log() -> None:
        while not finished.wait(LOG_SECONDS):
            share = f", {state['completed'] / state['total']:.0%}" if state["total"] else ""
            elapsed = time.monotonic() - started
            click.echo(f"[{elapsed:.0f} s{share}] {state['description']}", err=True)

    thread = threading.Thread(target=log, daemon=True)
    thread.start()
    try:
        yield state.update
    finally:
        finished.set()
        thread.join()


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Callable[..., None]]:
    """Show progress on standard error: a bar on a terminal, and lines in a log.

    Call what this yields with `completed=` or `description=`.
    """
    if not sys.stderr.isatty():
        with _logged_progress(description, total) as update:
            yield update
        return
    from rich.console import Console
    from rich.progress import Progress, TimeElapsedColumn

    columns = (*Progress.get_default_columns(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(description, total=total)
        yield lambda **state: bar.update(task, **state)
