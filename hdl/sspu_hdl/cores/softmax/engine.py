"""Softmax in the formats of one core, on the hardware of whichever plan the core has."""

from dataclasses import replace
from typing import Any, cast

from amaranth import Const, Module, Mux, Shape, Signal, Value, unsigned

from sspu_golden.cores.softmax import GeneralPlan, Softmax
from sspu_golden.cores.softmax.direct import DirectPlan
from sspu_golden.cores.softmax.floating import FloatPlan, FloatRequirements
from sspu_golden.cores.softmax.plan import SoftmaxPlan
from sspu_golden.cores.softmax.requirements import Requirements
from sspu_golden.cores.softmax.sharing import SoftmaxGeometry, longest_row
from sspu_golden.cores.softmax.tables import RATE, ROWS, contents_of
from sspu_golden.cores.softmax.tailored import TailoredPlan
from sspu_golden.formats import Fixed, Format
from sspu_golden.sharing import Shared
from sspu_hdl.parts.arithmetic import at_least, code_shape
from sspu_hdl.parts.codes import with_top_bit_flipped
from sspu_hdl.parts.rows import RowFramer
from sspu_hdl.parts.table import Table, Tables

from .floating import FloatArithmetic, float_rank
from .fraction import DirectArithmetic, GeneralArithmetic
from .passes import Passes, SoftmaxArithmetic
from .tailored import TailoredArithmetic

_LUT_RAM_BITS = 64 * 12, 32 * 20
"""With its multiplexers, either is fewer cells than a block RAM is worth. The terms get less,
because they wait longer for their summary, and so need more registers."""


def _arithmetic(
    spec: Softmax, plan: SoftmaxPlan[Any], length: int, tables: Tables
) -> SoftmaxArithmetic:
    out_bits, target = spec.result.bits, spec.fpga
    match plan, replace(spec.requirements, length=length):
        case GeneralPlan(), Requirements(operand=codes):
            return GeneralArithmetic(plan, b=codes.fraction, out_bits=out_bits, target=target)
        case DirectPlan(), Requirements() as requirements:
            return DirectArithmetic(plan, requirements, target)
        case TailoredPlan(), Requirements() as requirements:
            return TailoredArithmetic(plan, requirements, tables, target)
        case FloatPlan(), FloatRequirements() as floats:
            return FloatArithmetic(plan, floats, tables[RATE], target)
    raise NotImplementedError(f"no hardware for a {plan.KIND} plan")


def _lane_shape(fmt: Format) -> Shape:
    return code_shape(fmt) if isinstance(fmt, Fixed) else unsigned(fmt.bits)


class SoftmaxCore(Passes):
    """Softmax in the formats, row length and lanes of `spec`.

    A row ends after `length` elements or at `last`; the side-band passes through. One beat a cycle.
    A row's first result follows its first element by twice its beats, plus the pipelines' depth.

    Parameters:
        spec: The core, or any member of a shared core.
        tables: The settings of that shared core's contexts.

    Members:
        i, o: Lanes are codes or bit patterns of the input's format, and of the result's.
    """

    def __init__(self, spec: Softmax, tables: Tables | None = None) -> None:
        self.plan, length, self._contexts = spec.plan, spec.length, 1
        if tables is None:
            contents = contents_of(spec, spec.plan, spec.plan)
            tables = {name: Table.of(name, columns) for name, columns in contents.items()}
        else:
            shared = cast(Shared, spec.hardware)
            self.plan, self._contexts = cast(SoftmaxGeometry, shared.plan).common, shared.contexts
            length = longest_row(shared.plan, spec.lanes)
        arithmetic = _arithmetic(spec, self.plan, length, tables)
        self._codes, self._settings, self.masking = spec.codes, tables[ROWS], Const(spec.mask)
        self._x_signed = Signal(name="x_signed")
        if arithmetic.ranks_in_lut_ram and spec.fpga.lut_ram:
            self.lut_ram_bits = _LUT_RAM_BITS
        super().__init__(
            arithmetic,
            _lane_shape(spec.codes),
            _lane_shape(spec.result),
            length=length,
            lanes=spec.lanes,
            user_bits=spec.input.user_bits,
            id_bits=spec.input.id_bits,
        )

    def rank(self, code: Value) -> Value:
        fmt = self._codes
        if isinstance(fmt, Fixed):
            return with_top_bit_flipped(code, self._x_signed)
        return float_rank(fmt, code)

    def read_row_settings(self, m: Module, framer: RowFramer) -> None:
        has_id = self.i.payload.sideband.shape().id_bits
        settings, context = self._settings, self.i.payload.id if has_id else Const(0)
        if isinstance(self._codes, Fixed):
            m.d.comb += self._x_signed.eq(settings.setting_for(m, context, "x_signed"))
        if has_id:
            # A row with no context has the greatest length, whatever the others hold.
            own, longest = settings.setting_for(m, context, "last_position"), self._beats - 1
            m.d.comb += [
                framer.last_position.eq(Mux(at_least(context, self._contexts), longest, own)),
                self.ends_row.eq(framer.ends_row),
            ]
