"""Runs one bank's job: check, read, unpack, compute, pack, write."""

from amaranth import Module, ResetInserter, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from sspu_golden.cores.device.codes import Error
from sspu_golden.cores.device.limits import Limits
from sspu_golden.cores.device.plan import DevicePlan
from sspu_golden.target import Target

from .decoder import Decoder
from .engines import Engines
from .layouts import BankJob
from .memory import Reader
from .packer import ResultPacker, works_in_place
from .signatures import (
    BankRead,
    BankWrite,
    Grant,
)
from .unpacker import OperandUnpacker


class Worker(wiring.Component):
    """Computes the granted bank's job.

    All but the checks is held in reset between jobs, so an abort needs no help from the engines
    and no job sees another's state.

    Parameters:
        limits: What this build can run.
        plan: The tables and widths of its engines.
        target: Gives the size of a multiplier block.

    Members:
        grant: The loan of a bank.
        job: That bank's job, steady for as long as the grant is active.
        read, write: Operands from the bank, and results to it.
        length: The result's bytes, when the grant is done.
    """

    grant: Grant
    job: BankJob
    read: BankRead
    write: BankWrite
    length: Signal

    def __init__(self, limits: Limits, plan: DevicePlan, target: Target) -> None:
        self._limits, self._plan, self._target = limits, plan, target
        super().__init__(
            {
                "grant": In(Grant.signature_for(limits.banks)),
                "job": In(BankJob),
                "read": Out(BankRead.signature_for(limits)),
                "write": Out(BankWrite.signature_for(limits)),
                "length": Out(17),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        limits, task, size = self._limits, self.job.task, self._limits.beat_bytes
        run = Signal()
        m.submodules.decoder = decoder = Decoder(limits)
        m.submodules.reader = reader = Reader(width=2 * 8 * size, words=limits.page_beats)
        m.submodules.unpacker = unpacker = ResetInserter(~run)(OperandUnpacker(limits))
        m.submodules.engines = engines = Engines(limits, self._plan, self._target)
        m.submodules.packer = packer = ResetInserter(~run)(ResultPacker(limits))

        m.d.comb += [decoder.job.eq(self.job), reader.run.eq(run), engines.run.eq(run)]
        m.d.comb += [unpacker.sizes.eq(decoder.sizes), packer.sizes.eq(decoder.sizes)]
        m.d.comb += [unpacker.count.eq(task.count), engines.task.eq(task)]
        if limits.result_bytes * limits.lanes > size:
            m.d.sync += engines.paced.eq(decoder.sizes.result > size // limits.lanes)
        m.d.sync += packer.in_place.eq(works_in_place(task.op))
        m.d.comb += packer.until_last.eq(engines.has_last)

        m.d.comb += [
            self.read.row.eq(reader.index),
            reader.word.eq(self.read.halves),
            unpacker.i.payload.eq(reader.o.payload),
            unpacker.i.valid.eq(reader.o.valid),
            reader.o.ready.eq(unpacker.i.ready),
            self.length.eq(packer.length),
        ]
        wiring.connect(m, unpacker.o, engines.i)
        wiring.connect(m, engines.o, packer.i)
        wiring.connect(m, packer.write, wiring.flipped(self.write))

        # One bit for each cycle that the job has been steady; the last says it has been checked.
        steady = Signal(Decoder.LATENCY)
        m.d.sync += [steady.eq(steady << 1 | 1), run.eq(steady[-1] & (decoder.error == Error.NONE))]
        m.d.sync += [self.grant.done.eq(0), self.grant.error.eq(Error.NONE)]
        with m.If(~self.grant.active):
            m.d.sync += [steady.eq(0), run.eq(0)]
        with m.Elif(run):
            m.d.sync += self.grant.done.eq(packer.done)
            with m.If(packer.overflow):
                m.d.sync += self.grant.error.eq(Error.RESULT_TOO_LONG)
        with m.Elif(steady[-1] & (decoder.error != Error.NONE)):
            m.d.sync += [self.grant.done.eq(1), self.grant.error.eq(decoder.error)]
        return m
