"""From a packet's header to its task."""

from amaranth import Cat, Module, Mux, Shape, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from sspu_golden.cores.gbmv.packets import HEADER, MAGIC, VERSION, Flags

from .sizes import Sizes
from .task import GbmvTask

HEADER_LAYOUT = data.StructLayout(
    {
        name: Shape(8 * HEADER[name].itemsize, signed=HEADER[name].kind == "i")
        for name in HEADER.names or ()
    }
)


def _is_less(a: Value, b: Value) -> Value:
    """A borrow. For `<`, Yosys may build a test for equality too."""
    return (a - b)[-1]


class HeaderDecoder(wiring.Component):
    """Checks a header and derives its task. Both outputs follow by `LATENCY` cycles.

    Members:
        header: The fields that the model's packets define.
        task: What it asks for, if it is acceptable.
        acceptable: It is well formed, and within the engine's sizes.
    """

    LATENCY = 3

    header: data.View
    task: GbmvTask
    acceptable: Signal

    def __init__(self, sizes: Sizes) -> None:
        self._sizes = sizes
        super().__init__(
            {"header": In(HEADER_LAYOUT), "task": Out(GbmvTask.layout(sizes)), "acceptable": Out(1)}
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        sizes, header, task = self._sizes, self.header, self.task
        element_bits = sizes.group_bits + sizes.lane_bits

        def registered(name: str, value: Value) -> Signal:
            register = Signal(value.shape(), name=name, reset_less=True)
            m.d.sync += register.eq(value)
            return register

        transposed, raw = (
            (header.flags & int(flag)).any() for flag in (Flags.TRANSPOSED, Flags.RAW)
        )
        # Higher bits must be zeros, so they take no part in the arithmetic.
        counts, count_bits = (header.m, header.n, header.carried), element_bits + 1
        rows, columns, carried = (count[:count_bits] for count in counts)
        x_length = registered("x_length", Mux(transposed, rows, columns))
        y_length = registered("y_length", Mux(transposed, columns, rows))
        last_x, last_y = registered("last_x", x_length - 1), registered("last_y", y_length - 1)
        last_diagonal = registered("last_diagonal", header.kl + header.ku)
        lda, ku_top = header.lda[: sizes.lda_bits], header.ku[element_bits:]
        checks = {
            "tag_ok": (header.magic == MAGIC) & (header.version == VERSION),
            "flags_ok": (header.flags[len(Flags) :] == 0) & (transposed | ~raw),
            "ku_ok": ku_top.all() | ~ku_top.any(),
            "lda_ok": (header.lda[len(lda) :] == 0) & (lda <= sizes.plan.max_lda),
            "band_ok": (last_diagonal[len(lda) :] == 0) & _is_less(last_diagonal[: len(lda)], lda),
            "counts_ok": Cat(count[count_bits:] for count in counts) == 0,
            "carried_ok": ~_is_less(y_length, carried),
        }
        passed = [registered(name, check) for name, check in checks.items()]
        lengths_ok = ~(last_x[element_bits] | last_y[element_bits])
        m.d.comb += [
            self.acceptable.eq(registered("all_ok", Cat(*passed, lengths_ok).all())),
            task.transposed.eq(transposed),
            task.raw.eq(raw),
            task.seeded.eq(registered("seeded", ~transposed | carried.any())),
            task.alpha.eq(header.alpha),
            task.beta.eq(header.beta),
            task.alpha_zero.eq(registered("alpha_zero", header.alpha[:31] == 0)),
            task.beta_zero.eq(registered("beta_zero", header.beta[:31] == 0)),
            task.x_length.eq(x_length),
            task.carried.eq(carried),
            task.last_x_group.eq(last_x[sizes.lane_bits :]),
            task.last_y_group.eq(last_y[sizes.lane_bits :]),
            task.last_y_lane.eq(last_y),
            task.lda.eq(header.lda),
            task.last_diagonal.eq(last_diagonal),
            task.ku.eq(header.ku),
        ]
        return m
