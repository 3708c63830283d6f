"""Run the shards that a sweep still lacks: here, or spread by pytest-xdist."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from sspu_golden.errors import HardwareError, InputError, ToolError
from sspu_verif.dut.design import Rtl, rtl_of, wiring_of
from sspu_verif.dut.wiring import Wiring

from ... import tools
from .campaign import Sweep
from .tally import Tally, total

RESULT_MARK = "sspu-shard "
"""Starts a line of pytest's output that holds a shard's number and tally."""


class Order(msgspec.Struct, frozen=True):
    """All that a worker needs. It travels over xdist's channel, so no folder need be shared."""

    manifest: str
    verilog: str
    rtl: Rtl | None
    """None if the Verilog is generated."""
    wiring: Wiring
    backend: str | None
    within: float | None
    sample: int | None
    identity: str
    shards: list[int]


class _CutShortError(Exception):
    """After a protocol fault, each further shard would only wait for the same one."""


def _spread(
    sweep: Sweep, shards: list[int], places: list[str], finish: Callable[[int, Tally], None]
) -> None:
    tools.version("pytest-xdist")
    sample = None if sweep.exhaustive else sweep.size
    design = sweep.design
    rtl = None if design.own_verilog is None else rtl_of(design)
    hardware = (design.manifest(), design.verilog, rtl, wiring_of(design))
    order = Order(*hardware, sweep.backend, sweep.within, sample, sweep.identity, shards)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "order.json").write_bytes(msgspec.json.encode(order))
        Path(folder, "pytest.ini").touch()  # Keeps any project's settings out.
        module = f"{__package__}.distributed"
        command = [
            *(sys.executable, "-m", "pytest", "-q", "--tb=line", "-x", "--assert=plain"),
            *("-p", "xdist.plugin", "-p", "no:cacheprovider", "-p", module, "--pyargs", module),
            *("--dist=load", "--maxschedchunk=1", *(f"--tx={place}" for place in places)),
        ]
        env = {k: v for k, v in tools.environment().items() if not k.startswith("PYTEST_")}
        env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        log = []
        with subprocess.Popen(
            command,
            cwd=folder,
            env=env,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as pytest:
            try:
                for line in pytest.stdout or ():
                    if line.startswith(RESULT_MARK):
                        result = line.removeprefix(RESULT_MARK)
                        finish(*msgspec.json.decode(result, type=tuple[int, Tally]))
                    else:
                        log.append(line)
            except BaseException:
                pytest.terminate()
                raise
    if pytest.returncode:
        causes = [line for line in log if "Error: " in line or "Exception: " in line]
        raise ToolError(f"a sweep worker failed: {tools.first_error(''.join(causes[-1:] or log))}")


def run_sweep(
    sweep: Sweep,
    shards: range | None = None,
    *,
    workers: int = 1,
    hosts: Sequence[str] = (),
    on_progress: Callable[[float], object] = lambda fraction: None,
) -> tuple[Tally, int]:
    """The tally of `shards` (by default all), and how many of them were already on record.

    `hosts` are execnet specifications, such as `4*ssh=name//python=python3`. They work beside
    this machine's `workers`, and need the same release of SSPU.
    """
    shards = sweep.shards if shards is None else shards
    done = {shard: tally for shard in shards if (tally := sweep.recorded(shard)) is not None}
    resumed, faulty = len(done), any(tally.faults for tally in done.values())
    missing = [] if faulty else [shard for shard in shards if shard not in done]

    def finish(shard: int, tally: Tally) -> None:
        sweep.record(shard, tally)
        done[shard] = tally
        on_progress(len(done) / len(shards))
        if tally.faults:
            raise _CutShortError

    workers = min(workers, len(missing))
    with suppress(_CutShortError):
        if missing and (hosts or workers > 1):
            # A build that fails says why here, more plainly than a worker could.
            with suppress(HardwareError):
                sweep.simulator()
            _spread(sweep, missing, [*["popen"] * workers, *hosts], finish)
        else:
            for shard in missing:
                finish(shard, sweep.run_shard(shard))
    found = total(done[shard] for shard in shards if shard in done)
    if sweep.limits and found.not_sent == found.inputs and not found.faults:
        raise InputError(f"no input of this sweep is left to send, as {sweep.limits.text}")
    return found, resumed
