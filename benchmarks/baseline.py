"""The obvious activation core, for comparison: one table row for every input."""

import numpy as np
from amaranth import Module, Shape, Value, signed
from amaranth.lib.memory import Memory

from sspu_golden.cores.function import Activation
from sspu_hdl.design import Design
from sspu_hdl.parts.pipeline import Datapath, Pipeline
from sspu_hdl.parts.streams import Lanes


class _FullTable(Datapath):
    def __init__(self, spec: Activation) -> None:
        codes = spec.operand.from_bits(np.arange(1 << spec.operand.bits))
        true = -spec.error(spec.job(codes), np.zeros_like(codes))
        self._rows = np.rint(true).astype(int).tolist()
        super().__init__(
            {"x": signed(spec.operand.bits)}, Shape(spec.result.bits, spec.result.signed)
        )

    def build(self, m: Module, p: Pipeline) -> Value:
        m.submodules.table = table = Memory(
            shape=self.result_shape, depth=len(self._rows), init=self._rows
        )
        p.lookup("y", table, p.x.as_unsigned())
        p.stage("read")
        p.stage("output")
        return p.y


class FullTableDesign(Design):
    """Correctly rounded, and with the same handshake as our cores."""

    def engine(self) -> Lanes:
        spec = self.spec
        assert isinstance(spec, Activation)
        return Lanes(lambda: _FullTable(spec))
