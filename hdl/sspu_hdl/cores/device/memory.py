"""The banks' memories, and the reader that turns a run of their words into a stream."""

from amaranth import Cat, Elaboratable, Module, Mux, ResetInserter, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from sspu_golden.cores.device.codes import State
from sspu_golden.cores.device.limits import Limits
from sspu_hdl.parts.memory import scratch_memory
from sspu_hdl.parts.pipeline import Pipeline
from sspu_hdl.parts.queue import RunOnQueue
from sspu_hdl.parts.streams import StreamPort

from .signatures import (
    BankRead,
    BankWrite,
)

_RETURN_STAGES = 3
"""Registers after a memory. The first can lie beside its block RAM, and the rest cross the chip."""
READ_LATENCY = 2 + _RETURN_STAGES


def _follower(m: Module, name: str, flag: Value) -> Signal:
    register = Signal(name=name, reset_less=True)
    m.d.sync += register.eq(flag)
    return register


class Banks(wiring.Component):
    """Two memories a bank, each a page of packed bytes long and a beat wide.

    A bank's own state connects it to a port, and no port can reach any other bank. The
    connection follows the state by a cycle, which is less than any unit takes to start.

    Parameters:
        limits: The number of banks, and their size.

    Members:
        state: Each bank's `State`.
        load: Writes the bank that is LOADING.
        operands, results: Read and write the bank that is COMPUTING.
        unload: Reads the bank that is UNLOADING.
    """

    state: list[Signal]
    load: BankWrite
    operands: BankRead
    results: BankWrite
    unload: BankRead

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        writes, reads = In(BankWrite.signature_for(limits)), In(BankRead.signature_for(limits))
        ports = {"load": writes, "operands": reads, "results": writes, "unload": reads}
        super().__init__({"state": In(State).array(limits.banks), **ports})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        for bank, state in enumerate(self.state):
            loading, computing, unloading = (
                _follower(m, f"bank{bank}_{served.name.lower()}", state == served)
                for served in (State.LOADING, State.COMPUTING, State.UNLOADING)
            )
            m.submodules[f"bank{bank}"] = inside = Module()
            row = self._bank(inside, loading, computing)
            for port, is_served in ((self.operands, computing), (self.unload, unloading)):
                with m.If(is_served if bank else 1):
                    m.d.comb += port.halves.eq(row)
        return m

    def _bank(self, m: Module, loading: Value, computing: Value) -> Value:
        """The memories spread across the chip, so a bank's data get whole cycles to travel."""
        load, results = self.load, self.results
        w = Pipeline(m)
        write = (loading & load.valid) | (computing & results.valid)
        w.purpose("chooses between a loaded word and a result")
        for half in range(2):
            w[f"enable{half}"] = write & (Mux(loading, load.half, results.half) == half)
        w.address = Mux(loading, load.row, results.row)
        w.data = Mux(loading, load.data, results.data)
        w.stage("send")
        w.stage("write")

        r = Pipeline(m)
        r.purpose("chooses between the engine's row and the unloader's")
        r.row = Mux(computing, self.operands.row, self.unload.row)
        r.stage("read")
        for half in range(2):
            # No word that matters is read before it is written, nor in the same cycle.
            memory = scratch_memory(8 * self._limits.beat_bytes, self._limits.page_beats)
            m.submodules[f"half{half}"] = memory
            writer = memory.write_port()
            m.d.comb += [
                writer.en.eq(w[f"enable{half}"]),
                writer.addr.eq(w.address),
                writer.data.eq(w.data),
            ]
            r.lookup(f"word{half}", memory, r.row)
        r.stage("capture")
        for stage in range(_RETURN_STAGES):
            r.stage(f"return{stage}")
        return Cat(r.word0, r.word1)


class Reader(wiring.Component):
    """Streams a memory's words from the first on, for a consumer that counts them.

    A queue covers the words in flight, so `o` gives a word a cycle and may stall.

    Parameters:
        width: Bits in a word.
        words: Words in the memory.

    Members:
        run: High while it streams. Low, it forgets everything.
        index: The word to read.
        word: That word, `READ_LATENCY` cycles later.
        o: Each `word`.
    """

    run: Signal
    index: Signal
    word: Signal
    o: StreamPort[Signal]

    def __init__(self, *, width: int, words: int) -> None:
        super().__init__(
            {
                "run": In(1),
                "index": Out(range(words)),
                "word": In(width),
                "o": Out(stream.Signature(width)),
            }
        )

    def elaborate(self, platform: object) -> Elaboratable:
        m = Module()
        m.submodules.queue = queue = RunOnQueue(len(self.word), in_flight=READ_LATENCY)
        request = Signal()
        m.d.sync += request.eq(queue.has_room)
        with m.If(request):
            m.d.sync += self.index.eq(self.index + 1)

        p = Pipeline(m)
        for stage in range(READ_LATENCY):
            p.stage(f"read{stage}")
        m.d.comb += [queue.push.eq(p.valid(request)), queue.entry.eq(self.word)]
        wiring.connect(m, queue.o, wiring.flipped(self.o))
        return ResetInserter(~self.run)(m)
