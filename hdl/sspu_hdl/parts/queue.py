"""First-in, first-out queues, in as few cells as their memories allow."""

import operator
from functools import cache, reduce
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value, signed
from amaranth.hdl import ShapeLike
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2, exact_log2

from .memory import scratch_memory
from .pipeline import Pipeline

STEADY_LEVEL = 8
"""Entries that a queue may hold and still have room, so that a steady flow never pauses."""
LUT_RAM_WORDS = 16
"""No shallower memory is smaller."""


@cache
def feedback_taps(bits: int) -> list[int]:
    """The fewest bits whose parity, shifted in, takes a register through every value but zero."""

    def period(mask: int) -> int:
        value, steps = 1, 0
        while value != 1 or not steps:
            value, steps = (value << 1 | (value & mask).bit_count() & 1) % (1 << bits), steps + 1
        return steps

    masks = sorted(range(1 << (bits - 1), 1 << bits), key=int.bit_count)
    if bits > 1:  # With an odd number of taps, all ones would follow itself.
        masks = [mask for mask in masks if mask.bit_count() % 2 == 0]
    mask = next(mask for mask in masks if period(mask) == (1 << bits) - 1)
    return [bit for bit in range(bits) if mask >> bit & 1]


def next_address(address: Value) -> Value:
    """Visits every address in turn, for memories that need no order. It has no carry chain."""
    parity = Cat(address[bit] for bit in feedback_taps(len(address))).xor()
    return Cat(parity ^ ~address[:-1].any(), address[:-1])


class MemoryQueue(wiring.Component):
    """One entry a cycle. An entry is on offer `read_stages` + 1 cycles after it is pushed.

    Parameters:
        shape: The shape of an entry.
        depth: The words of memory, a power of two. Each read stage holds one more entry.
        read_stages: Block RAM needs two, as it is too slow to steer a handshake directly.
        bank_words: Cut a deeper memory into banks of this many words, and give each a register of
            its own, at the cost of one more stage. That is for block RAMs that lie far apart,
            and for lookup tables, where the registers save most of the multiplexer.

    Members:
        entry, push: The entry is added in this cycle.
        has_room: Two more entries fit, so a register may come between this and `push`.
        o: The oldest entry, from a register.

    Attributes:
        banks: The names of its memories. A proof may read their pins, and the signal `moving`.
        stages: The names of the stages from memory to `o`. A proof may read their valid flags.
    """

    entry: Any
    push: Signal
    has_room: Signal
    o: stream.Interface

    def __init__(
        self, shape: ShapeLike, *, depth: int, read_stages: int, bank_words: int | None = None
    ) -> None:
        self._bank_words = min(bank_words or depth, depth)
        self._shape, self._depth, self._read_stages = shape, depth, read_stages
        self.banks = [f"bank{index}" for index in range(depth // self._bank_words)]
        self.stages = [f"read{stage}" for stage in range(read_stages)]
        if len(self.banks) > 1:
            self.stages.insert(2, "chosen")
        members = {"entry": In(shape), "push": In(1), "has_room": Out(1)}
        super().__init__({**members, "o": Out(stream.Signature(shape))})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        write_at = Signal(exact_log2(self._depth))
        read_at = Signal.like(write_at)

        # One less than the entries in memory, so that its sign is the empty flag.
        spare = Signal(signed(len(write_at) + 1), init=-1)
        read = self._offer(m, write_at, read_at, empty=spare[-1])
        m.d.comb += self.has_room.eq(spare[-1] | ~self._is_nearly_full(spare[:-1]))

        with m.If(self.push):
            m.d.sync += write_at.eq(next_address(write_at))
        with m.If(read):
            m.d.sync += read_at.eq(next_address(read_at))
        with m.If(self.push != read):
            m.d.sync += spare.eq(spare + Mux(self.push, 1, -1))
        return m

    def _offer(self, m: Module, write_at: Value, read_at: Value, *, empty: Value) -> Value:
        """Bring the entries to `o`. Returns whether one leaves the memory in this cycle."""
        moving = Signal()
        read = Signal()
        p = Pipeline(m, moving)
        self._store(m, p, write_at, read_at)
        m.d.comb += [
            self.o.valid.eq(p.valid(~empty)),
            self.o.payload.eq(p.entry),
            moving.eq(~self.o.valid | self.o.ready),
            read.eq(moving & ~empty),
        ]
        return read

    def _is_nearly_full(self, entries_less_one: Value) -> Value:
        return entries_less_one[1:].all()

    def _writes(self) -> Value:
        return self.push

    def _store(self, m: Module, p: Pipeline, write_at: Value, read_at: Value) -> None:
        """Write each entry that is pushed, and read the pipeline's `entry`."""
        inner, banks = exact_log2(self._bank_words), self.banks
        for index, name in enumerate(banks):
            m.submodules[name] = memory = scratch_memory(self._shape, self._bank_words)
            write = memory.write_port()
            m.d.comb += [write.addr.eq(write_at[:inner]), write.data.eq(self.entry)]
            m.d.comb += write.en.eq(self._writes() & (write_at[inner:] == index))
            p.lookup(name, memory, read_at[:inner])
        p.purpose("reads the oldest entry")
        p.chosen = read_at[inner:]
        for stage in self.stages[: min(self._read_stages, 2)]:
            p.stage(stage)
        if len(banks) == 1:
            p.entry = p.bank0
        elif self._read_stages <= 2:
            words = Cat(p[name] for name in banks)
            p.purpose("chooses the entry's bank")
            p.entry = words.word_select(p.chosen, len(words) // len(banks))
            p.stage("chosen")
        else:
            # With a stage to spare, registers clear the other banks' words for no logic.
            p.purpose("clears the other banks' words")
            for index, name in enumerate(banks):
                p[name] = Mux(p.chosen == index, p[name], 0)
            p.stage("chosen")
            p.purpose("joins the banks' words")
            p.entry = reduce(operator.or_, (p[name] for name in banks))
        for stage in self.stages[p.depth :]:
            p.stage(stage)


class RunOnQueue(MemoryQueue):
    """A queue for a source that takes some cycles to stop. It is as deep as that needs.

    `has_room` falls early enough for the whole of that run-on.

    Parameters:
        shape: The shape of an entry.
        in_flight: The most entries that may be pushed once a register has seen `has_room` fall.
    """

    def __init__(self, shape: ShapeLike, *, in_flight: int) -> None:
        # One entry passes the mark, one comes as the register sees that, and one word stays free.
        reserve = in_flight + 3
        # The source is as slow to start again, and an entry may leave in every other cycle.
        depth = 1 << ceil_log2(max(STEADY_LEVEL, in_flight // 2) + reserve)
        self._mark = depth - reserve
        # Whole, a deep memory would become block RAM, which is too slow for one read stage.
        self._is_deep = depth > 2 * LUT_RAM_WORDS
        stages, bank_words = (3, LUT_RAM_WORDS) if self._is_deep else (1, None)
        super().__init__(shape, depth=depth, read_stages=stages, bank_words=bank_words)
        self.read_latency = len(self.stages)

    def _is_nearly_full(self, entries_less_one: Value) -> Value:
        if self._is_deep:  # It has no entries to spare.
            return entries_less_one >= self._mark
        # Rounded down to a power of two, the mark needs no comparator.
        return entries_less_one[self._mark.bit_length() - 1 :].any()

    def _writes(self) -> Value:
        """The next word is always free, so it can take whatever comes until an entry does."""
        return Const(1)


class SpreadQueue(MemoryQueue):
    """A queue whose block RAMs lie far apart. An entry takes two cycles longer to be on offer.

    Its read stages never stall, so no enable reaches the RAMs or ties the registers after them to
    one place. A short queue takes the entries that are in flight when `o` stalls.
    """

    def _offer(self, m: Module, write_at: Value, read_at: Value, *, empty: Value) -> Value:
        m.submodules.landing = landing = RunOnQueue(self._shape, in_flight=len(self.stages))
        wanted = Signal()
        read = Signal()
        p = Pipeline(m)
        self._store(m, p, write_at, read_at)
        m.d.sync += wanted.eq(landing.has_room)
        m.d.comb += [
            read.eq(wanted & ~empty),
            landing.entry.eq(p.entry),
            landing.push.eq(p.valid(read)),
        ]
        wiring.connect(m, landing.o, wiring.flipped(self.o))
        return read
