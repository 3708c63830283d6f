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

READ_LATENCY = 4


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
        rows = [self._bank(m, bank) for bank in range(self._limits.banks)]
        for port, served in ((self.operands, State.COMPUTING), (self.unload, State.UNLOADING)):
            chosen = Signal.like(port.halves, name=f"{served.name.lower()}_row", reset_less=True)
            m.d.comb += port.halves.eq(chosen)
            m.d.sync += chosen.eq(rows[0])
            for state, row in list(zip(self.state, rows, strict=True))[1:]:
                with m.If(state == served):
                    m.d.sync += chosen.eq(row)
        return m

    def _bank(self, m: Module, bank: int) -> Value:
        """Registers stand on both sides of the memories, which spread across the chip."""

        def register(name: str, value: Value) -> Signal:
            signal = Signal(len(value), name=f"bank{bank}_{name}", reset_less=True)
            m.d.sync += signal.eq(value)
            return signal

        loading, computing = (
            register(state.name.lower(), self.state[bank] == state)
            for state in (State.LOADING, State.COMPUTING)
        )
        load, results = self.load, self.results
        write = (loading & load.valid) | (computing & results.valid)
        write_half = Mux(loading, load.half, results.half)
        write_row = register("write_row", Mux(loading, load.row, results.row))
        write_data = register("write_data", Mux(loading, load.data, results.data))
        read_row = register("read_row", Mux(computing, self.operands.row, self.unload.row))

        halves = []
        for half in range(2):
            # No word that matters is read before it is written, nor in the same cycle.
            memory = scratch_memory(8 * self._limits.beat_bytes, self._limits.page_beats)
            m.submodules[f"bank{bank}_half{half}"] = memory
            writer, reader = memory.write_port(), memory.read_port()
            m.d.comb += [
                writer.en.eq(register(f"write{half}", write & (write_half == half))),
                writer.addr.eq(write_row),
                writer.data.eq(write_data),
                reader.addr.eq(read_row),
            ]
            halves.append(reader.data)
        return register("row", Cat(*halves))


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
