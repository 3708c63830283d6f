r"""The control of a shared core: which beats may enter its datapath, and when an image may load.

    i ---> Gate ---> (the datapath) ---> o
            ^  \ claimed, entering    / leaving
     loaded |   +---> Occupancy <----+
            |             | busy
    load -> Loader <------+---> writes to the tables

Each stream enters through one register, and is judged in the cycle after it was taken. So a beat
that is taken no later than an image's header still finds its context loaded.
"""

from collections.abc import Sequence
from itertools import pairwise

from amaranth import Array, Cat, Const, Module, Mux, Signal, Value, signed
from amaranth.lib import stream, wiring
from amaranth.lib.data import StructLayout
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from sspu_golden.sharing import image
from sspu_golden.sharing.image import Section
from sspu_hdl.parts.arithmetic import at_least
from sspu_hdl.parts.streams import Beat, BeatLayout, StreamPort
from sspu_hdl.parts.table import TableWrite

LOAD_BEAT = StructLayout({"data": image.WORD_BITS, "last": 1})


def _flag_of(flags: Value, context: Value, *, otherwise: int) -> Value:
    """A context's bit of `flags`, or `otherwise` for a number that is no context's."""
    spare = (1 << len(context)) - len(flags)
    return Cat(flags, Const(otherwise).replicate(spare)).bit_select(context, 1)


class Gate(wiring.Component):
    """Holds one beat until its context is loaded, and gives every beat its first beat's `id`.

    Latency 1, one beat a cycle. While a beat waits, no other is taken: it might be for the
    context whose image comes first, and then neither could go on.

    Parameters:
        beat: The shape of what both streams carry.
        contexts: A beat whose `id` is not below this passes at once.
        every_beat: Each beat chooses its own context, so that `closes` is not read.
        joined: The beat waits in a `Join` before `i`, so the gate has no register and no latency.
            Then every beat must choose its own context.

    Members:
        closes: The beat on `o` is the last for which its `id` holds.
        loaded: A bit for each context that beats may start to use.
        pause: No beat may pass.
        claimed: The context in `o.payload.id` has beats to come that must meet its present tables.
    """

    PROBES = ("held", "admitted")
    """The signals that a proof may read, beside the members."""

    i: StreamPort[Beat]
    o: StreamPort[Beat]
    closes: Signal
    loaded: Signal
    pause: Signal
    claimed: Signal

    def __init__(
        self, beat: BeatLayout, contexts: int, *, every_beat: bool, joined: bool = False
    ) -> None:
        assert every_beat or not joined
        self._every_beat, self._joined = every_beat, joined
        super().__init__(
            {
                "i": In(stream.Signature(beat)),
                "o": Out(stream.Signature(beat)),
                "closes": In(1, init=1),
                "loaded": In(contexts, init=(1 << contexts) - 1),
                "pause": In(1),
                "claimed": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        layout = self.i.payload.shape()
        beat: Beat = layout(Signal(layout.size, reset_less=True, name="beat"))
        held = Signal()
        # The held beat has found its context loaded. With none held, the next continues a row.
        admitted = Signal()
        found = _flag_of(self.loaded, beat.id, otherwise=1)
        m.d.comb += [
            self.claimed.eq(admitted | (held & found)),
            self.o.valid.eq(held & self.claimed & ~self.pause),
            self.o.payload.eq(beat),
            self.i.ready.eq(~held | (self.o.valid & self.o.ready)),
        ]
        continues = Const(0) if self._every_beat else Mux(held, ~self.closes, admitted)
        with m.If(self.i.ready):
            m.d.sync += admitted.eq(continues)
        with m.Else():
            m.d.sync += admitted.eq(self.claimed)
        arrival = [held.eq(self.i.valid), beat.eq(self.i.payload)]
        if self._joined:
            m.d.comb += arrival
        else:
            with m.If(self.i.ready):
                m.d.sync += [*arrival, beat.id.eq(Mux(continues, beat.id, self.i.payload.id))]
        return m


class Occupancy(wiring.Component):
    """Counts each context's beats in the datapath.

    Parameters:
        contexts, id_bits: How many there are, and the width of an `id`.
        beats: `crowded` stays low up to so many of one context.

    Members:
        entering, entering_id, leaving, leaving_id: A beat does so in this cycle.
        occupied: A bit for each context that has a beat inside.
        crowded: No more beats may enter, or a count would wrap. It is a register.
    """

    entering: Signal
    entering_id: Signal
    leaving: Signal
    leaving_id: Signal
    occupied: Signal
    crowded: Signal

    def __init__(self, contexts: int, id_bits: int, *, beats: int) -> None:
        self._bits = ceil_log2(max(beats, 2)) + 2
        self.PROBES = tuple(f"inside{context}" for context in range(contexts))
        """The signals that a proof may read: for each context, one less than its beats."""
        beat = {"entering": In(1), "entering_id": In(id_bits), "leaving": In(1)}
        flags = {"occupied": Out(contexts), "crowded": Out(1)}
        super().__init__({**beat, "leaving_id": In(id_bits), **flags})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        # Each is one less than the count, so that its sign says that the context is idle.
        counts = [Signal(signed(self._bits), init=-1, name=name) for name in self.PROBES]
        for context, count in enumerate(counts):
            enters = self.entering & (self.entering_id == context)
            leaves = self.leaving & (self.leaving_id == context)
            with m.If(enters != leaves):
                m.d.sync += count.eq(count + Mux(enters, 1, -1))
        m.d.comb += self.occupied.eq(Cat(~count[-1] for count in counts))
        m.d.sync += self.crowded.eq(Cat(count[-2] & ~count[-1] for count in counts).any())
        return m


def _has_reached(counter: Value, end: int) -> Value:
    """For a counter that goes up from zero to `end`, whose ones it has no sooner."""
    return Cat(bit for place, bit in enumerate(counter) if end >> place & 1).all()


class Loader(wiring.Component):
    """Writes images into the tables, at a word a cycle, once their context is not busy.

    Parameters:
        sections: What follows an image's header.
        hardware_id: What the header must name.
        contexts: How many there are.

    Members:
        load: The images.
        busy: A bit for each context whose present tables a beat has yet to read.
        loaded: A bit for each context that holds a whole, good image.
        refused: An image is found to be bad in this cycle.

    Attributes:
        writes: What writes each table, by its name.
    """

    PROBES = (
        "held",
        "filling",
        "skipping",
        "draining",
        "target",
        "writing",
        "section",
        "row",
        "part",
    )
    """The signals that a proof may read, beside the members. Those of no bits do not exist."""

    load: stream.Interface
    busy: Signal
    loaded: Signal
    refused: Signal

    def __init__(self, sections: Sequence[Section], hardware_id: int, contexts: int) -> None:
        self._sections, self._header = sections, image.header(hardware_id, 0)
        # The word that is being judged, and before it the earlier words of its row.
        parts = max(section.parts for section in sections)
        self._words = [
            Signal(image.WORD_BITS, reset_less=True, name=f"word{age}") for age in range(parts)
        ]
        self._target = Signal(range(contexts), name="target")
        self._row = Signal(range(max(section.rows for section in sections)), name="row")
        self.writes = {
            section.table: TableWrite(
                Signal(name=f"write_{section.table}"),
                self._target,
                self._row,
                Cat(*reversed(self._words[: section.parts])),
            )
            for section in sections
        }
        flags = {"busy": In(contexts), "loaded": Out(contexts), "refused": Out(1)}
        super().__init__({"load": In(stream.Signature(LOAD_BEAT)), **flags})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        word, target = self._words[0], self._target
        held, last = Signal(), Signal(reset_less=True)
        filling, skipping, draining = Signal(), Signal(), Signal()
        m.d.comb += self.load.ready.eq(~draining)
        with m.If(~draining):
            m.d.sync += [held.eq(self.load.valid), last.eq(self.load.payload.last)]
            m.d.sync += word.eq(self.load.payload.data)

        writing = Signal()
        m.d.comb += writing.eq(held & filling & ~draining)
        complete = self._follow_rows(m, writing, filling)
        context = word[: image.CONTEXT_BITS]
        is_ours = word[image.CONTEXT_BITS :] == self._header >> image.CONTEXT_BITS
        accepted = is_ours & ~at_least(context, len(self.loaded))
        named = context[: len(target)]

        m.d.sync += draining.eq(draining & _flag_of(self.busy, target, otherwise=0))
        with m.If(held & ~filling & ~skipping):  # A header.
            m.d.comb += self.refused.eq(~accepted | last)
            m.d.sync += [
                target.eq(named),
                filling.eq(accepted & ~last),
                skipping.eq(~accepted & ~last),
                draining.eq(accepted & ~last & _flag_of(self.busy, named, otherwise=0)),
            ]
            with m.If(accepted):
                self._mark(m, named, 0)
        with m.If(writing & (complete | last)):
            m.d.comb += self.refused.eq(complete != last)
            m.d.sync += [filling.eq(0), skipping.eq(~last)]
            self._mark(m, target, complete & last)
        with m.If(held & skipping & last):
            m.d.sync += skipping.eq(0)
        return m

    def _mark(self, m: Module, context: Value, loaded: Value | int) -> None:
        for index, flag in enumerate(self.loaded):
            with m.If(context == index):
                m.d.sync += flag.eq(loaded)

    def _follow_rows(self, m: Module, writing: Value, filling: Value) -> Value:
        """Write each row with its last word. Gives whether this word is the image's last."""
        sections, row = self._sections, self._row
        section, part = Signal(range(len(sections))), Signal(range(len(self._words)))

        def in_section(flags: list[Value]) -> Value:
            padded = flags + flags[-1:] * ((1 << len(section)) - len(flags))
            return Array(padded)[section] if len(section) else flags[0]

        ends_row, ends_section = Signal(), Signal()
        m.d.comb += [
            ends_row.eq(in_section([_has_reached(part, s.parts - 1) for s in sections])),
            ends_section.eq(
                ends_row & in_section([_has_reached(row, s.rows - 1) for s in sections])
            ),
        ]
        for index, write in enumerate(self.writes.values()):
            m.d.comb += write.enable.eq(writing & ends_row & (section == index))
        with m.If(writing):
            m.d.sync += [older.eq(newer) for newer, older in pairwise(self._words)]
            m.d.sync += part.eq(Mux(ends_row, 0, part + 1))
        with m.If(writing & ends_row):
            m.d.sync += row.eq(row + 1)
        with m.If(writing & ends_section):
            m.d.sync += section.eq(section + 1)
        # Apart from the enables, so that they join the registers' own reset and cost no logic.
        with m.If(~filling | (writing & ends_section)):
            m.d.sync += row.eq(0)
        with m.If(~filling):
            m.d.sync += [section.eq(0), part.eq(0)]
        return ends_section & _has_reached(section, len(sections) - 1)
