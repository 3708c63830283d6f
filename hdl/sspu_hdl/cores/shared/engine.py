"""A family's engine, joined to its tables and to the control of their contexts."""

from collections.abc import Sequence

from amaranth import Cat, Module, Mux, Signal, Value, signed
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from sspu_golden.sharing import ContextSpan, Shared, image
from sspu_golden.sharing.spec import SIGN_TABLE
from sspu_golden.spec.catalogue import family_export
from sspu_golden.spec.ports import joined_operands
from sspu_hdl.parts.arithmetic import at_least
from sspu_hdl.parts.streams import BufferSize, Engine
from sspu_hdl.parts.table import Table

from .control import LOAD_BEAT, Gate, Loader, Occupancy

_ROWS_INSIDE, _BEATS_IN_PIPELINES = 4, 256
"""More than a row engine holds at full rate. An engine that held more would only have to wait."""


class SharedEngine(Engine):
    """The work of all of a shared core's members. One beat a cycle, whatever their contexts.

    Members:
        i, o: Their beats have `id`, which chooses the context.
        load: In a loadable core, the images: `data` is a word, and `last` ends an image.
        fault: High from an `id` with no context, or a bad image, until reset.
    """

    load: stream.Interface
    fault: Signal

    def __init__(self, spec: Shared) -> None:
        self._spec, self._loader = spec, None
        self._is_joined = bool(joined_operands(spec.ports))
        ports = {"fault": Out(1)}
        if spec.loadable:
            self._loader = Loader(image.sections(spec.tables), spec.hardware_id, spec.contexts)
            ports["load"] = In(stream.Signature(LOAD_BEAT))
        self._tables = self._make_tables()
        build = family_export("sspu_hdl", spec.members[0].family, "build_shared")
        self._datapath: Engine = build(spec, self._tables)
        i_lane, o_lane = (
            port.payload.data.shape().elem_shape for port in (self._datapath.i, self._datapath.o)
        )
        if SIGN_TABLE in self._tables:
            o_lane = signed(spec.output.fields[0].bits)
        wire = spec.input
        super().__init__(i_lane, o_lane, wire.lanes, wire.user_bits, wire.id_bits, **ports)

    def _make_tables(self) -> dict[str, Table]:
        spec = self._spec
        if self._loader is None:
            contents = [spec.contents(member) for member in spec.members]
            return {t.name: Table(t, [each[t.name] for each in contents]) for t in spec.tables}
        # A demand for LUT RAM stops synthesis for a family that has none, so only a user makes it.
        no_bram = any(member.options.get("no_bram") for member in spec.members)
        writes, lut_ram = self._loader.writes, no_bram and spec.fpga.lut_ram
        return {
            t.name: Table(t, writes[t.name], spec.contexts, lut_ram=lut_ram)
            if t.bits
            else Table(t, [{}])
            for t in spec.tables
        }

    @property
    def latency(self) -> int | None:
        latency = self._datapath.latency
        return None if latency is None else latency + (not self._is_joined)

    @property
    def buffers(self) -> Sequence[BufferSize]:  # type: ignore[override]
        return self._datapath.buffers

    def elaborate(self, platform: object) -> Module:
        m = Module()
        spec, datapath = self._spec, self._datapath
        every_beat = spec.span == ContextSpan.BEAT
        m.submodules.gate = gate = Gate(
            self.i.payload.shape(), spec.contexts, every_beat=every_beat, joined=self._is_joined
        )
        m.submodules.datapath = datapath
        wiring.connect(m, wiring.flipped(self.i), gate.i)
        wiring.connect(m, gate.o, datapath.i)
        if not every_beat:
            closes = datapath.ends_row if spec.span == ContextSpan.ROW else gate.o.payload.last
            m.d.comb += gate.closes.eq(closes)
        with m.If(gate.claimed & at_least(gate.o.payload.id, spec.contexts)):
            m.d.sync += self.fault.eq(1)
        if self._loader:
            self._load(m, gate, self._loader)
        self._send(m)
        return m

    def _load(self, m: Module, gate: Gate, loader: Loader) -> None:
        spec, latency = self._spec, self._datapath.latency
        row_beats = max(member.row_beats for member in spec.members)
        beats = _ROWS_INSIDE * row_beats + _BEATS_IN_PIPELINES if latency is None else latency + 2
        m.submodules.loader = loader
        m.submodules.occupancy = occupancy = Occupancy(spec.contexts, spec.id_bits, beats=beats)
        wiring.connect(m, wiring.flipped(self.load), loader.load)
        context = gate.o.payload.id
        claimed = Cat(gate.claimed & (context == each) for each in range(spec.contexts))
        m.d.comb += [
            occupancy.entering.eq(gate.o.valid & gate.o.ready),
            occupancy.entering_id.eq(context),
            occupancy.leaving.eq(self.o.valid & self.o.ready),
            occupancy.leaving_id.eq(self.o.payload.id),
            loader.busy.eq(occupancy.occupied | claimed),
            gate.loaded.eq(loader.loaded),
            gate.pause.eq(occupancy.crowded),
        ]
        with m.If(loader.refused):
            m.d.sync += self.fault.eq(1)

    def _send(self, m: Module) -> None:
        """A beat with no context has results of zero."""
        done, beat = self._datapath.o, self.o.payload
        m.d.comb += [self.o.valid.eq(done.valid), done.ready.eq(self.o.ready)]
        m.d.comb += beat.sideband.eq(done.payload.sideband)
        is_void = at_least(beat.id, self._spec.contexts)
        results = [Value.cast(lane) for lane in done.payload.data]
        if signs := self._tables.get(SIGN_TABLE):
            is_signed = signs.setting_for(m, beat.id, "signed")
            results = [Cat(result, result[-1] & is_signed) for result in results]
        for lane, result in zip(beat.data, results, strict=True):
            m.d.comb += Value.cast(lane).eq(Mux(is_void, 0, result.as_unsigned()))
