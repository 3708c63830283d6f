"""What one lane computes once its row's statistics are known. `NormPlan` names the steps."""

from amaranth import Cat, Module, Shape, Value, signed
from amaranth.hdl import ShapeLike

from sspu_golden.cores.norm import Norm
from sspu_hdl.parts.arithmetic import SHIFT_BITS_A_STAGE, code_shape, overflows, resized, saturated
from sspu_hdl.parts.constant_multiplier import ConstantMultiplier
from sspu_hdl.parts.multiplier import Multiplier
from sspu_hdl.parts.pipeline import Datapath, Pipeline
from sspu_hdl.parts.polynomial import shape_of


def deviation_shape(spec: Norm) -> Shape:
    codes, largest = spec.codes, spec.exact.largest_deviation
    if spec.centred:
        return shape_of((-largest, largest))
    return shape_of((codes.min - codes.zero, codes.max - codes.zero))


def less_zero_point(spec: Norm, code: Value) -> Value:
    """rmsnorm's deviation."""
    return resized(code - spec.codes.zero, deviation_shape(spec)) if spec.codes.zero else code


def bias_codes(spec: Norm) -> list[int]:
    """The plan's biases. For an unsigned result, they count from the middle of its range."""
    middle = 0 if spec.result.signed else 1 << (spec.result.bits - 1)
    return [bias - (middle << spec.plan.bias_fraction) for bias in spec.plan.biases]


class Standardiser(Datapath):
    """An element's deviation over the root of its row's total. One result a cycle.

    Parameters:
        spec: The formats and the plan.
        statistics: The shape of a row's `Statistics`.

    Members:
        x, row: The element's code, and the statistics of its row.
    """

    def __init__(self, spec: Norm, statistics: ShapeLike) -> None:
        self._spec = spec
        super().__init__(
            {"x": code_shape(spec.codes), "row": statistics}, signed(spec.plan.normal_bits)
        )

    def build(self, m: Module, p: Pipeline) -> Value:
        spec, plan = self._spec, self._spec.plan
        if spec.centred:
            p.start("multiple", ConstantMultiplier(p.x.shape(), spec.length), a=p.x)
            p.wait("multiple")
            p.aligned = resized(p.multiple - p.row.sum, deviation_shape(spec))
        else:
            p.aligned = less_zero_point(spec, p.x)
        p.stage("deviation")

        # The widest steps come first, as each leaves fewer bits that can still matter.
        wide = signed(plan.aligned_cut + plan.aligned_bits)
        for low in reversed(range(0, len(p.row.shift), SHIFT_BITS_A_STAGE)):
            step = p.row.shift[low : low + SHIFT_BITS_A_STAGE].shift_left(low)
            p.aligned = resized(p.aligned << step, wide)
            p.stage(f"aligned{low}")

        aligned, inverse = p.aligned.shift_right(plan.aligned_cut), p.row.inverse
        multiplier = Multiplier(a=aligned.shape(), b=inverse.shape(), target=spec.fpga)
        p.start("product", multiplier, a=aligned, b=inverse)
        p.wait("product")
        return p.product.shift_right(plan.normal_cut)


class Affine(Datapath):
    """`normal * gain + bias`, rounded and saturated. One result a cycle.

    Parameters:
        spec: The formats and the plan.
        columns: The shapes of those of `gain` and `bias` that differ from place to place. They are
            operands, and the others are constants.
    """

    def __init__(self, spec: Norm, columns: dict[str, Shape]) -> None:
        self._spec = spec
        result = code_shape(spec.result)
        super().__init__({"normal": signed(spec.plan.normal_bits), **columns}, result)

    def build(self, m: Module, p: Pipeline) -> Value:
        spec, plan, bits = self._spec, self._spec.plan, self._spec.result.bits
        if "gain" in self.operand_shapes:
            multiplier = Multiplier(a=p.normal.shape(), b=p.gain.shape(), target=spec.fpga)
            p.start("product", multiplier, a=p.normal, b=p.gain)
        else:
            p.start("product", ConstantMultiplier(p.normal.shape(), plan.gains[0]), a=p.normal)
        p.wait("product")

        bias = p.bias if "bias" in self.operand_shapes else bias_codes(spec)[0]
        p.rounded = (p.product.shift_right(plan.product_cut) + bias).shift_right(plan.bias_fraction)
        p.stage("rounded")
        if len(p.rounded) > bits:
            p.overflow = overflows(p.rounded, bits)
            p.stage("saturate")
            p.rounded = saturated(p.rounded, bits, p.overflow)
            p.stage("output")
        if spec.result.signed:
            return p.rounded
        sign = p.rounded[-1]
        return Cat(Cat(p.rounded, sign.replicate(bits))[: bits - 1], ~sign)
