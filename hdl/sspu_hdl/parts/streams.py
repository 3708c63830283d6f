"""The streams between engines, and the parts that give a pipeline its handshake."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol, Self, TypeVar

from amaranth import Module, Mux, Signal, Value
from amaranth.hdl import ShapeLike, ValueLike
from amaranth.lib import stream, wiring
from amaranth.lib.data import ArrayLayout, StructLayout, View
from amaranth.lib.wiring import In, Out

from sspu_golden.spec import Elementwise

from .amaranth_private import direct_slice
from .channels import ChannelTable
from .pipeline import CONTEXT, Datapath, Pipeline

Payload = TypeVar("Payload", covariant=True)


class StreamPort(Protocol[Payload]):
    """The type of a member that has a `stream.Signature`, such as `i: StreamPort[Beat]`.

    A payload moves in each cycle in which `valid` and `ready` are both high.
    """

    @property
    def valid(self) -> Value: ...

    @property
    def ready(self) -> Value: ...

    @property
    def payload(self) -> Payload: ...

    @property
    def signature(self) -> stream.Signature: ...


class Elements(View):
    """One element for each lane. Each is a `Value`, or a `View` if a lane has fields."""

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, int):
            return super().__getitem__(key)
        # Otherwise Amaranth would list the bits of every lane at each use of this one.
        lane = self.shape()[key]
        bits = direct_slice(self.as_value(), lane.offset, lane.offset + lane.width)
        return View(ArrayLayout(lane.shape, 1), bits)[0]

    def __iter__(self) -> Iterator[Any]:
        return (self[lane] for lane in range(self.shape().length))


class ElementsLayout(ArrayLayout):
    """The shape of `Elements`, from one element's shape and the number of lanes."""

    def __call__(self, target: ValueLike) -> Elements:
        return Elements(self, target)


class Sideband(View):
    """All that travels beside a beat's data. An engine passes it on whole.

    Members:
        keep: A bit for each lane that holds an element. Any lanes may lack one.
        last: The beat ends a packet.
        user: The user's own bits, if the layout has any.
        id: In a shared core, the beat's context.
    """

    keep: Value
    last: Value
    user: Value
    id: Value


class SidebandLayout(StructLayout):
    """The shape of a `Sideband` beside `lanes` lanes."""

    def __init__(self, lanes: int, user_bits: int = 0, id_bits: int = 0) -> None:
        self.lanes, self.user_bits, self.id_bits = lanes, user_bits, id_bits
        widths = {"keep": lanes, "last": 1, "user": user_bits, "id": id_bits}
        super().__init__({name: bits for name, bits in widths.items() if bits})

    def __call__(self, target: ValueLike) -> Sideband:
        return Sideband(self, target)


class Beat(View):
    """A stream's payload: the lanes in `data`, and above them the members of a `Sideband`."""

    data: Elements
    keep: Value
    last: Value
    user: Value
    id: Value

    @property
    def sideband(self) -> Sideband:
        """Everything but `data`, as one value to read or to assign."""
        return self.shape().sideband(self.as_value()[len(self.data.as_value()) :])


class BeatLayout(StructLayout):
    """The shape of a `Beat` with `lanes` lanes, each of the shape `lane`."""

    def __init__(self, lane: ShapeLike, lanes: int, user_bits: int = 0, id_bits: int = 0) -> None:
        self.sideband = SidebandLayout(lanes, user_bits, id_bits)
        super().__init__({"data": ElementsLayout(lane, lanes), **self.sideband.members})

    def __call__(self, target: ValueLike) -> Beat:
        return Beat(self, target)


def lane_names(name: str, lanes: int) -> list[str]:
    """The names in a `Pipeline` of a value that each lane has."""
    return [f"{name}{lane}" for lane in range(lanes)]


def send_beat(
    m: Module,
    p: Pipeline,
    o: StreamPort[Beat],
    *,
    lanes: Sequence[str],
    sideband: Value,
    valid: Value,
) -> None:
    """Drive `o` from the last stage, whose values `lanes` names. `valid` is the first stage's."""
    m.d.comb += [lane.eq(p[name]) for lane, name in zip(o.payload.data, lanes, strict=True)]
    m.d.comb += [o.payload.sideband.eq(sideband), o.valid.eq(p.valid(valid))]


class BufferSize(NamedTuple):
    """The memory in which rows wait. `holds` says what it keeps, for a data sheet."""

    holds: str
    words: int
    bits: int


class Engine(wiring.Component):
    """Beats in, beats out. No output depends combinationally on an input.

    Parameters:
        i_lane, o_lane: The shape of one lane. Several fields are packed from bit 0 up.
        lanes: Elements in a beat.
        user_bits, id_bits: The widths of `user` and `id` in both side-bands.
        ports: Any further members.

    Members:
        i, o: The streams in and out.
    """

    i: StreamPort[Beat]
    o: StreamPort[Beat]
    buffers: Sequence[BufferSize] = ()
    """Known once the engine is elaborated."""
    ends_row: Value
    """A row engine of a shared core has this too: the beat on offer at `i` ends its row."""

    def __init__(
        self,
        i_lane: ShapeLike,
        o_lane: ShapeLike,
        lanes: int,
        user_bits: int = 0,
        id_bits: int = 0,
        **ports: wiring.Member,
    ) -> None:
        self.lanes = lanes
        super().__init__(
            {
                "i": In(stream.Signature(BeatLayout(i_lane, lanes, user_bits, id_bits))),
                "o": Out(stream.Signature(BeatLayout(o_lane, lanes, user_bits, id_bits))),
                **ports,
            }
        )

    @property
    def latency(self) -> int | None:
        """Cycles from a beat in to its beat out, or None where that depends on the job."""
        return None


class SkidBuffer(wiring.Component):
    """Makes `i.ready` a register, by catching the one beat that arrives as `o` stalls.

    No latency, one beat a cycle. `i.ready` is the enable for the pipeline in front.

    Parameters:
        payload: The shape of what both streams carry.
    """

    i: stream.Interface
    o: stream.Interface

    def __init__(self, payload: ShapeLike) -> None:
        super().__init__({"i": In(stream.Signature(payload)), "o": Out(stream.Signature(payload))})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        arriving = Value.cast(self.i.payload)
        empty = Signal(init=1)
        caught = Signal(len(arriving), reset_less=True)
        with m.If(empty):
            m.d.sync += caught.eq(arriving)
        m.d.sync += empty.eq(self.o.ready | ~self.o.valid)
        m.d.comb += [
            self.i.ready.eq(empty),
            self.o.valid.eq(self.i.valid | ~empty),
            Value.cast(self.o.payload).eq(Mux(empty, arriving, caught)),
        ]
        return m


class Lanes(Engine):
    """One copy of a datapath in each lane. One beat a cycle; the side-band passes through.

    Parameters:
        make_unit: Gives a new datapath. Its operands are the fields of a lane of `i`.
        lanes: Elements in a beat.
        user_bits, id_bits: The widths of `user` and `id` in the side-band.
        skid: Without the skid buffer, `o.ready` is the pipeline's enable, and `i.ready` follows it.
        table: Gives the datapath's further operands, which are constants for each channel.
        fields: Other names for the fields of a lane, in the order of the datapath's operands.
    """

    def __init__(
        self,
        make_unit: Callable[[], Datapath],
        *,
        lanes: int = 1,
        user_bits: int = 0,
        id_bits: int = 0,
        skid: bool = True,
        table: ChannelTable | None = None,
        fields: Sequence[str] = (),
    ) -> None:
        self._units, self._has_skid = [make_unit() for _ in range(lanes)], skid
        first = self._units[0]
        if first.latency < 1:
            raise ValueError("a lane needs a register between its input and its output")
        others = [CONTEXT, *(table.columns if table else ())]
        ports = [port for port in first.operand_shapes if port not in others]
        self._table, self._ports = table, dict(zip(fields or ports, ports, strict=True))
        lane = {field: first.operand_shapes[port] for field, port in self._ports.items()}
        super().__init__(StructLayout(lane), first.result_shape, lanes, user_bits, id_bits)

    @classmethod
    def of(
        cls, spec: Elementwise, make_unit: Callable[[], Datapath], table: ChannelTable | None = None
    ) -> Self:
        """The engine of an element-wise core, with the streams that its spec asks for."""
        return cls(
            make_unit,
            lanes=spec.lanes,
            user_bits=spec.input.user_bits,
            id_bits=spec.input.id_bits,
            skid="enable" not in spec.pins,
            table=table,
            fields=list(spec.operands),
        )

    @property
    def latency(self) -> int:
        return self._units[0].latency + (self._table.latency if self._table else 0)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        results = self.o
        if self._has_skid:
            m.submodules.skid = skid = SkidBuffer(self.o.payload.shape())
            wiring.connect(m, skid.o, wiring.flipped(self.o))
            results = skid.i
        m.d.comb += self.i.ready.eq(results.ready)

        p = Pipeline(m, results.ready)
        p.purpose("hands each lane's operands to its unit")
        p.sideband = self.i.payload.sideband
        if self.i.payload.sideband.shape().id_bits:
            p[CONTEXT] = self.i.payload.id
        names = lane_names("lane", self.lanes)
        for name, unit, operands in zip(names, self._units, self._operands(m, p), strict=True):
            p.start(name, unit, **operands)
        p.wait(*names)
        send_beat(m, p, results, lanes=names, sideband=p.sideband, valid=self.i.valid)
        return m

    def _operands(self, m: Module, p: Pipeline) -> list[dict[str, Value]]:
        """Each lane's, in the stage in which the table has been read."""
        beat = self.i.payload
        lanes = [{port: lane[field] for field, port in self._ports.items()} for lane in beat.data]
        if self._table is None:
            return lanes
        for index, lane in enumerate(lanes):
            for port, value in lane.items():
                p[f"lane{index}_{port}"] = value
        constants = self._table.read(m, p, valid=self.i.valid, last=beat.last)
        return [
            {port: p[f"lane{index}_{port}"] for port in lane} | constants[index]
            for index, lane in enumerate(lanes)
        ]
