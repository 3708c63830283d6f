"""The ring buffer between the input and the lanes, which turns columns into diagonals.

Beats go in as they arrive, one word to each bank. A read takes the same word of `lanes`
neighbouring columns. Those words lie `lda` apart, so for an odd `lda` they are in different banks
already. Otherwise a group of columns falls into gcd(lda, lanes) runs that each end with a beat,
and XORing each run's bank numbers with a mask of its own separates them.
"""

from collections.abc import Sequence
from math import gcd

from amaranth import Cat, Const, Module, Mux, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In
from amaranth.utils import ceil_log2, exact_log2

from sspu_hdl.parts.memory import scratch_memory
from sspu_hdl.parts.pipeline import Pipeline

from .interfaces import (
    CreditPort,
    FillPort,
    ReadPort,
)
from .sizes import SLACK, Sizes
from .switches import butterfly_swaps, exchanged, rotated


def _times(value: Value, factor: int) -> Value:
    """By shifts and adds, where a product would spend a DSP block."""
    return sum((value << bit for bit in range(factor.bit_length()) if factor >> bit & 1), Const(0))


def _pick(choices: Sequence[Value], index: Value) -> Value:
    """`choices[index % len(choices)]`, for a number of choices that is a power of two."""
    if len(choices) == 1:
        return choices[0]
    half = len(choices) // 2
    upper = index[half.bit_length() - 1]
    return Mux(upper, _pick(choices[half:], index), _pick(choices[:half], index))


def _mask(run: Value, runs: int, lane_bits: int) -> Value:
    """The run's number, repeated from the top bit down.

    Any log2(runs) neighbouring bits of that tell the runs apart. So columns that agree in their low
    j bits are in banks that differ above theirs, and a butterfly can take them to the lanes.
    """
    run_bits = exact_log2(runs)
    return Cat(run[(bit - lane_bits) % run_bits] if run_bits else 0 for bit in range(lane_bits))


class Ring(wiring.Component):
    """One beat in and one word a lane out, every cycle. A vector is a band with `lda` = 1.

    Members:
        fill: Beats from the receiver.
        credit: The sequencer's account of the groups.
        read: Diagonals for the accumulator.
    """

    READ_LATENCY = 6

    fill: FillPort
    credit: CreditPort
    read: ReadPort

    def __init__(self, sizes: Sizes) -> None:
        self._sizes = sizes
        self._runs = [gcd(remainder, sizes.lanes) for remainder in range(sizes.lanes)]
        self._banks = [scratch_memory(32, 1 << sizes.ring_bits) for _ in range(sizes.lanes)]
        super().__init__(
            {
                "fill": In(FillPort.signature_for(sizes)),
                "credit": In(CreditPort.signature_for(sizes)),
                "read": In(ReadPort.signature_for(sizes)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        for index, bank in enumerate(self._banks):
            m.submodules[f"bank{index}"] = bank
        self._write(m)
        self._read(m)
        return m

    def _write(self, m: Module) -> None:
        sizes, fill, depth = self._sizes, self.fill, self._banks[0].depth
        runs, lda = self._runs, fill.group_beats
        run_beats = Signal(sizes.lda_bits, reset_less=True)
        last_run = Signal(sizes.lane_bits, reset_less=True)
        m.d.sync += [
            run_beats.eq(_pick([lda[exact_log2(r) :] for r in runs], lda)),
            last_run.eq(_pick([Const(r - 1) for r in runs], lda)),
        ]
        beat = Signal(sizes.lda_bits, init=1)
        run = Signal(sizes.lane_bits)
        m.d.comb += fill.ends_group.eq((beat == run_beats) & (run == last_run))
        with m.If(fill.valid):
            m.d.sync += beat.eq(beat + 1)
            with m.If(beat == run_beats):
                m.d.sync += [beat.eq(1), run.eq((run + 1) & last_run)]

        p = Pipeline(m)
        p.words = fill.data
        p.purpose("finds how the beat's words are spread over the banks")
        p.mask = _pick([_mask(run, r, sizes.lane_bits) for r in runs], lda)
        p.stage("spread")
        words = list(p.words)
        for bit in range(sizes.lane_bits):
            words = exchanged(words, bit, p.mask[bit].replicate(sizes.lanes))
        p.purpose("moves each word to its bank")
        p.spread = sizes.words(Cat(words))
        p.stage("write")
        writing, head = p.valid(fill.valid), Signal.like(self.credit.oldest)
        m.d.sync += head.eq(head + writing)
        for bank, word in zip(self._banks, p.spread, strict=True):
            port = bank.write_port()
            m.d.comb += [port.addr.eq(head), port.data.eq(word), port.en.eq(writing)]

        used = Signal.like(head)
        group_written = Signal()
        spare_groups = Signal(signed(len(head)), init=-1)
        m.d.sync += [
            used.eq(head - self.credit.oldest),
            fill.room.eq(used[ceil_log2(SLACK) :] < depth // SLACK - 1),
            group_written.eq(fill.valid & fill.ends_group),
        ]
        with m.If(group_written != self.credit.claim):
            m.d.sync += spare_groups.eq(spare_groups + Mux(group_written, 1, -1))
        m.d.comb += self.credit.available.eq(~spare_groups[-1])

    def _read(self, m: Module) -> None:
        sizes, read, lanes = self._sizes, self.read, self._sizes.lanes
        places, levels = range(lanes), range(sizes.lane_bits)
        p = Pipeline(m)
        p.address, p.turn = read.address, read.turn
        for c in places:
            start = Signal(sizes.lda_bits + sizes.lane_bits, name=f"start{c}", reset_less=True)
            mask = Signal(sizes.lane_bits, name=f"mask{c}", reset_less=True)
            masks = [_mask(Const(c * r // lanes, len(mask)), r, len(mask)) for r in self._runs]
            m.d.sync += [
                start.eq(_times(read.group_beats, c)),
                mask.eq(_pick(masks, read.group_beats)),
            ]
            p.purpose("finds the beat and the bank of each column's word")
            p.word = (start + read.diagonal)[:-1]
            p[f"beat{c}"], p[f"bank{c}"] = p.word[len(mask) :], p.word[: len(mask)] ^ mask

        p.stage("route")
        banks, offsets = [p[f"bank{c}"] for c in places], [p[f"beat{c}"] for c in places]
        for bit, swaps in reversed(list(enumerate(butterfly_swaps(banks)))):
            offsets = exchanged(offsets, bit, swaps)
        p.purpose("moves each column's offset to its bank")
        for k, source in enumerate(rotated(banks, p.turn, step=-1)):
            p[f"source{k}"], p[f"offset{k}"] = source, offsets[k]

        p.stage("locate")
        p.purpose("finds each bank's address, and its word's way back")
        for bit, swaps in enumerate(butterfly_swaps([p[f"source{k}"] for k in places])):
            p[f"swaps{bit}"] = Cat(swaps)
        for b in places:
            p[f"address{b}"] = (p.address + p[f"offset{b}"])[: len(p.address)]
        p.stage("fetch")
        for b, bank in enumerate(self._banks):
            p.lookup(f"word{b}", bank, p[f"address{b}"])
        p.stage("capture")
        p.stage("cross")
        words = [p[f"word{b}"] for b in places]
        for bit in levels:
            words = exchanged(words, bit, p[f"swaps{bit}"])
        p.purpose("moves each word to its lane")
        p.crossed = Cat(words)
        p.stage("output")
        m.d.comb += read.data.eq(p.crossed)
