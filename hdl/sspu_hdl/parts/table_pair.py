"""Two tables in one block RAM, each behind one of its two ports."""

from amaranth import Cat, Const, Module, Value, unsigned

from sspu_golden.polynomial import Polynomial
from sspu_golden.target import Target

from .memory import Rom
from .pipeline import Datapath, Pipeline
from .polynomial import Evaluator


class _HalfReader(Datapath):
    """The word `x` of one half of a memory. Latency 2. The first half's reader holds the memory."""

    def __init__(self, rom: Rom, half: int, table: Polynomial) -> None:
        self._rom, self._port, self._half = rom, rom.read_port(), half
        result = unsigned(table.result_range[1].bit_length())
        super().__init__({"x": table.input_bits}, result)

    def build(self, m: Module, p: Pipeline) -> Value:
        port = self._port
        if not self._half:
            m.submodules.tables = self._rom
        padding = Const(0, len(port.addr) - 1 - len(p.x))
        m.d.comb += [port.addr.eq(Cat(p.x, padding, self._half)), port.en.eq(p.enable)]
        p.stage("read")
        p.word = port.data[: len(self.result)]
        p.stage("word")  # A block RAM's output is slow: nothing else fits its cycle.
        return p.word


def _is_block_table(plan: Polynomial) -> bool:
    """Whether each input has an unsigned word of its own, in block RAM."""
    return plan.block_ram and not (plan.offset_bits or plan.guard_bits or plan.result_range[0] < 0)


def evaluator_pair(first: Polynomial, second: Polynomial, target: Target) -> list[Datapath]:
    """Each plan's `Evaluator`, or where one block RAM can serve both, the same from that.

    The two may be in different pipelines. Both must be used.
    """
    plans = first, second
    rows = 1 << max(plan.input_bits for plan in plans)
    width = max(plan.result_range[1] for plan in plans).bit_length()
    fits = any(2 * rows <= depth and width <= bits for depth, bits in target.dual_port_shapes)
    if not (fits and all(map(_is_block_table, plans))):
        return [Evaluator(plan, target) for plan in plans]
    halves = [plan.coefficients[0] + (0,) * (rows - (1 << plan.input_bits)) for plan in plans]
    rom = Rom(width, halves[0] + halves[1], block_ram=True)
    return [_HalfReader(rom, half, plan) for half, plan in enumerate(plans)]
