"""A norm as two overlapping passes over each row.

    i -> [codes | sum, spread, inverse root] -> normalise -> weight and bias -> o

The bracket is a RowBuffer. A short row, or a null lane, acts as if filled with the code 0.
"""

from amaranth import Module, Value
from amaranth.lib import wiring
from amaranth.lib.data import ArrayLayout, StructLayout

from sspu_golden.cores.norm import Norm
from sspu_golden.polynomial.cost import Resources, table_cost
from sspu_hdl.parts.arithmetic import code_shape
from sspu_hdl.parts.memory import Rom
from sspu_hdl.parts.pipeline import Pipeline
from sspu_hdl.parts.polynomial import shape_of
from sspu_hdl.parts.rows import MarksLayout, RowBuffer, RowFramer, SummarisedBeat, position_in_row
from sspu_hdl.parts.streams import Beat, Engine, SkidBuffer, StreamPort, lane_names, send_beat

from .arithmetic import Affine, Standardiser, Statistics, bias_codes

_TABLE_LATENCY = 2  # A block RAM's output is slow, so a register follows it.


class NormEngine(Engine):
    """LayerNorm or RMSNorm in the formats, row length and lanes of `spec`.

    A row ends after `length` elements or at `last`; the side-band passes through. One beat a cycle.
    A row's first result follows its first element by its beats, plus the pipelines' depth.

    Members:
        i, o: Lanes are codes of the input's format, and of the result's.
    """

    def __init__(self, spec: Norm) -> None:
        self._spec, self._beats = spec, spec.row_beats
        columns = {"gain": list(spec.plan.gains), "bias": bias_codes(spec)}
        self._columns = {name: column for name, column in columns.items() if len(column) > 1}
        self._shapes = {name: shape_of((min(c), max(c))) for name, c in self._columns.items()}
        result = code_shape(spec.result)
        super().__init__(code_shape(spec.codes), result, spec.lanes, spec.input.user_bits)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        spec, beats, marks = self._spec, self._beats, MarksLayout(self.i.payload.sideband.shape())
        m.submodules.framer = framer = RowFramer(code_shape(spec.codes), marks, beats=beats)
        m.submodules.rows = rows = RowBuffer(Statistics(spec), marks, beats=beats)
        m.submodules.skid = skid = SkidBuffer(self.o.payload.shape())
        wiring.connect(m, wiring.flipped(self.i), framer.i)
        wiring.connect(m, framer.o, rows.i)
        self._second_pass(m, rows.o, skid.i)
        wiring.connect(m, skid.o, wiring.flipped(self.o))
        return m

    def _second_pass(
        self, m: Module, rows: StreamPort[SummarisedBeat], done: StreamPort[Beat]
    ) -> None:
        beat, row = rows.payload.beat, rows.payload.summary
        normals, results = lane_names("normal", self.lanes), lane_names("result", self.lanes)
        p = Pipeline(m, done.ready)
        p.marks = beat.marks
        units = [Standardiser(self._spec, row.shape()) for _ in normals]
        for normal, unit, code in zip(normals, units, beat.values, strict=True):
            p.start(normal, unit, x=code, row=row)
        if self._columns:
            while p.depth < units[0].latency - _TABLE_LATENCY:
                p.stage(f"stage{p.depth + 1}")
            self._read_places(m, p, rows.valid)
        p.wait(*normals)

        for lane, (result, normal) in enumerate(zip(results, normals, strict=True)):
            place = {name: p.places[lane][name] for name in self._columns}
            p.start(result, Affine(self._spec, self._shapes), normal=p[normal], **place)
        p.wait(*results)
        send_beat(m, p, done, lanes=results, sideband=p.marks.sideband, valid=rows.valid)
        m.d.comb += rows.ready.eq(done.ready)

    def _read_places(self, m: Module, p: Pipeline, valid: Value) -> None:
        """Name this beat's gains and biases `places`, with an entry for each lane."""
        layout = ArrayLayout(StructLayout(self._shapes), self.lanes)
        places = [
            {name: column[place] for name, column in self._columns.items()}
            for place in range(self._spec.length)
        ]
        words = [
            layout.const(places[first : first + self.lanes]).as_bits()
            for first in range(0, len(places), self.lanes)
        ]
        if self._beats == 1:
            p.places = layout(layout.from_bits(words[0]).as_value())
            return
        _, block_ram = table_cost(self._beats, layout.size, Resources(target=self._spec.fpga))
        m.submodules.places = table = Rom(layout, words, block_ram=block_ram)
        taken = p.enable & p.valid(valid)
        position = position_in_row(m, beats=self._beats, taken=taken, end=p.marks.end)
        p.lookup("places", table, position)
