"""From beats of results to a bank's packed bytes."""

from amaranth import Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from sspu_golden.cores.device.codes import ACTIVATION_OPS, ALU_OPS
from sspu_golden.cores.device.limits import Limits
from sspu_hdl.parts.pipeline import Pipeline
from sspu_hdl.parts.streams import Beat, BeatLayout, StreamPort

from .decoder import small_product
from .layouts import JobSizes
from .signatures import BankWrite

BEATS_BETWEEN_RESTS = 4
"""This many beats of five-byte results fill a word more, which takes a cycle of its own."""


def works_in_place(op: Value) -> Value:
    return op.matches(*ACTIVATION_OPS, *ALU_OPS)


def result_place(word: Value, in_place: Value) -> tuple[Value, Value]:
    """The half and the row of a bank that hold this word of its result.

    An element-wise result is at most twice as long as an operand, so if its words go to the two
    halves in turn they overwrite only rows that have been read. Any other result comes from one
    packet, and takes the second half.
    """
    return Mux(in_place, word[0], 1), Mux(in_place, word[1:], word)


def result_beat(limits: Limits) -> BeatLayout:
    return BeatLayout(8 * limits.result_bytes, limits.lanes)


class ResultPacker(wiring.Component):
    """Writes the elements on `i` into a bank, `sizes.result` bytes each, with no gaps.

    It never stalls, so five-byte results must rest for a cycle after every `BEATS_BETWEEN_RESTS`
    beats. One job runs after each reset.

    Parameters:
        limits: The lanes, the widest result, and the size of a bank.

    Members:
        sizes: The job's sizes.
        in_place: How the result lies in the bank (see `result_place`).
        until_last: The job ends at `last`. Otherwise none comes, and it has `sizes.total` bytes.
        i: The results, each zero above its bytes.
        write: To the bank.
        length: The bytes so far.
        overflow: With `until_last`, the job ended because it had more than a page of results.
        done: The job has ended.
    """

    sizes: JobSizes
    in_place: Signal
    until_last: Signal
    i: StreamPort[Beat]
    write: BankWrite
    length: Signal
    overflow: Signal
    done: Signal

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        super().__init__(
            {
                "sizes": In(JobSizes),
                "in_place": In(1),
                "until_last": In(1),
                "i": In(stream.Signature(result_beat(limits), always_ready=True)),
                "write": Out(BankWrite.signature_for(limits)),
                "length": Out(17),
                "overflow": Out(1),
                "done": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        lanes, width = self._limits.lanes, self._limits.beat_bytes
        max_arriving = lanes * self._limits.result_bytes

        # `pending` holds `held` bytes, and zeros above. A whole word leaves while the results rest.
        most = max(width, max_arriving)
        pending = Signal(8 * (most - 1))
        held = Signal(range(most))
        offset, spilling = held[: exact_log2(width)], held[exact_log2(width) :].any()
        ended = Signal()

        p = Pipeline(m)
        p.beat = self.i.payload
        p.stage("gather")
        p.purpose("gathers the results' bytes, and counts them")
        p.bytes = self._gather(p.beat)
        p.size = small_product(Value.cast(sum(p.beat.keep)), self.sizes.result)[
            : max_arriving.bit_length()
        ]
        p.last = p.beat.last
        p.stage("join")
        arriving, size, last, valid = p.bytes, p.size, p.last, p.valid(self.i.valid)
        joined = Signal(len(pending) + 8 * width)
        m.d.comb += joined.eq(pending | arriving << (offset << 3))

        store = Signal()
        with m.If(spilling):
            m.d.comb += store.eq(1)
            m.d.sync += [pending.eq(pending >> 8 * width), held.eq(offset)]
        with m.Elif(ended):
            m.d.comb += store.eq(held.any())
            m.d.sync += [held.eq(0), self.done.eq(1)]
        with m.Elif(valid):
            filled = offset + size
            m.d.comb += store.eq(filled >= width)
            m.d.sync += [
                pending.eq(Mux(store, joined >> 8 * width, joined)),
                held.eq(Mux(store, filled - width, filled)),
                self.length.eq(self.length + size),
            ]
        with m.If((valid & last) | (~self.until_last & (self.length == self.sizes.total))):
            m.d.sync += ended.eq(1)
        self._store(m, store, Mux(spilling | ended, pending, joined)[: 8 * width])
        return m

    def _gather(self, beat: Beat) -> Value:
        """The beat's results side by side, with zeros above the last."""
        gathered = beat.data[0]
        for lane in range(1, self._limits.lanes):
            for size in range(1, self._limits.result_bytes + 1):
                lies_here = beat.keep[lane] & (self.sizes.result == size)
                element = Mux(lies_here, beat.data[lane][: 8 * size], 0)
                gathered |= element.shift_left(8 * size * lane)
        return gathered

    def _store(self, m: Module, store: Signal, word: Value) -> None:
        index = Signal(range(2 * self._limits.page_beats + 1))
        too_long = self.until_last & (index == self._limits.page_beats)
        with m.If(store & too_long):
            m.d.sync += [self.overflow.eq(1), self.done.eq(1)]
        with m.Elif(store):
            m.d.sync += index.eq(index + 1)

        p = Pipeline(m)
        p.purpose("finds the word's place in the bank")
        p.half, p.row = result_place(index, self.in_place)
        p.word = word
        p.stage("write")
        m.d.comb += [
            self.write.half.eq(p.half),
            self.write.row.eq(p.row),
            self.write.data.eq(p.word),
        ]
        m.d.comb += self.write.valid.eq(p.valid(store & ~too_long))
