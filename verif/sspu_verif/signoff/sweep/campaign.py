"""One sweep: its shards, how each is run, and the record of those that are done."""

import hashlib
import os
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import msgspec
import numpy as np

from sspu_golden.cache import cache_root, source_digest
from sspu_golden.errors import HardwareError, InputError
from sspu_golden.options import whole
from sspu_golden.spec import StreamSpec
from sspu_hdl.design import VERSION, Design

from ...compiled import Simulator
from .inputs import MOST_BITS, SAMPLE_BITS, numbered_job, sweepable_bits
from .tally import Tally, judge, total

STATE_VERSION = 1
_BLOCK = 1 << 16  # Inputs in memory at once.
_SHARD_BITS = range(14, 27)
_USUAL_SHARDS = 8  # As a power of two.


class _Record(msgspec.Struct, forbid_unknown_fields=True):
    version: int
    key: str
    shard: int
    tally: Tally


class Sweep:
    """All of a core's inputs, or a `sample` of that many, cut into shards.

    A finished shard is a file under `state`, filed by a hash of the Verilog, the options, the
    plan, and the code of the model and the checks. So a sweep resumes, several processes can
    share one, and no result is ever taken for another design's or another model's.
    """

    def __init__(
        self,
        design: Design,
        *,
        backend: str = "cxxrtl",
        sample: int | None = None,
        state: Path | None = None,
    ) -> None:
        self.bits = sweepable_bits(design.spec, MOST_BITS if sample is None else SAMPLE_BITS)
        self.spec = cast(StreamSpec[Any], design.spec)
        self.design, self.backend = design, backend
        self.size = 1 << self.bits
        if sample is not None:
            self.size = min(whole("sample", sample, 1, 1 << MOST_BITS), self.size)
        shard_bits = (self.size - 1).bit_length() - _USUAL_SHARDS
        self._shard_size = 1 << min(max(shard_bits, _SHARD_BITS[0]), _SHARD_BITS[-1])
        self.shards = range(-(-self.size // self._shard_size))
        self._state = cache_root() / "sweeps" if state is None else state

    @property
    def exhaustive(self) -> bool:
        return self.size == 1 << self.bits

    @cached_property
    def key(self) -> str:
        spec = self.spec
        identity = [STATE_VERSION, VERSION, self.design.sha256, self.design.name, self.backend]
        identity += [spec.kind, spec.options, spec.plan, self.size, self._shard_size]
        identity += map(source_digest, ("sspu_golden", __package__))
        return hashlib.sha256(msgspec.json.encode(identity)).hexdigest()

    @cached_property
    def _shipped(self) -> Design:
        """The design as Verilog text. Otherwise the simulator would take Amaranth's netlist."""
        return Design(self.spec, self.design.name, self.design.verilog)

    def simulator(self) -> Simulator:
        return Simulator(self._shipped, self.backend)

    def run_shard(self, shard: int) -> Tally:
        # Once glibc has freed one large block it keeps smaller ones, and so spares page faults.
        np.empty(16 << 20, np.uint8)
        simulator, found = self.simulator(), []
        end = min((shard + 1) * self._shard_size, self.size)
        for start in range(shard * self._shard_size, end, _BLOCK):
            stop = min(start + _BLOCK, end)
            job = numbered_job(self.spec, start, stop, scatter=not self.exhaustive)
            try:
                output = simulator.run(self.spec.exchange(job)).output
            except HardwareError as fault:
                found.append(Tally(faults=1, examples=(f"from input number {start}: {fault}",)))
                break
            found.append(judge(self.spec, job, output))
        return total(found)

    def _path(self, shard: int) -> Path:
        return self._state / self.key[:24] / f"{shard}.json"

    def record(self, shard: int, tally: Tally) -> None:
        path = self._path(shard)
        unfinished = path.with_suffix(f".{os.getpid()}.part")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            unfinished.write_bytes(
                msgspec.json.encode(_Record(STATE_VERSION, self.key, shard, tally))
            )
            unfinished.replace(path)
        except OSError as error:
            raise InputError(f"cannot keep state in {self._state}: {error.strerror}") from error

    def recorded(self, shard: int) -> Tally | None:
        """A finished shard's result. A damaged or foreign record counts as none."""
        try:
            record = msgspec.json.decode(self._path(shard).read_bytes(), type=_Record)
        except (OSError, msgspec.DecodeError):
            return None
        ours = (record.version, record.key, record.shard) == (STATE_VERSION, self.key, shard)
        return record.tally if ours else None

    def forget(self, shards: range) -> None:
        for shard in shards:
            self._path(shard).unlink(missing_ok=True)

    def describe(self, tally: Tally) -> str:
        everything = tally.inputs == 1 << self.bits
        scope = f"all {tally.inputs:,}" if everything else f"{tally.inputs:,} of 2^{self.bits}"
        faults = f", {tally.faults} shards cut short by a protocol fault" if tally.faults else ""
        return (
            f"{scope} inputs: {tally.mismatches:,} mismatches, {tally.beyond_bound:,} beyond the "
            f"error bound, worst error {tally.worst_error:.6g} LSB{faults}"
        )
