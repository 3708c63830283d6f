"""The four activations on one evaluator, with the function and format as inputs."""

from amaranth import Cat, Module, Mux, Shape, Value, unsigned
from amaranth.hdl import ValueLike

from sspu_golden.cores.device.runtime import ACTIVATIONS, RuntimeActivationPlan
from sspu_golden.target import ECP5, Target
from sspu_hdl.parts.arithmetic import resized
from sspu_hdl.parts.pipeline import Datapath, Pipeline
from sspu_hdl.parts.polynomial import Evaluator

from .settings import WIDTH_BITS, choose, highest_one, low_ones, width_mask

_FINE_SHIFT_BITS = 3
"""A shift takes two stages: one for this many low bits of the distance, and one for the rest."""


class RuntimeActivation(Datapath):
    """`ACTIVATIONS[function]` of `x` in the format `n`/`b`, for the functions in `plan`.

    It folds x to |x|, shifts that up to the table's format, evaluates the function's left half,
    shifts that down and rounds it, and unfolds it by x's sign.

    Every input may change with each element. Latency is the evaluator's, plus 11.

    Parameters:
        plan: The functions to build, the widest code, and their shared table.
        target: Gives the size of a multiplier block.

    Members:
        x: A code in its low `n` bits; the rest is ignored.
        function, n, b: A position in `ACTIVATIONS`, and the code's bits and fraction bits.
        result: Zero above its width.
    """

    def __init__(self, plan: RuntimeActivationPlan, target: Target = ECP5) -> None:
        self._plan, self._target = plan, target
        self._result_bits = plan.max_n + ("sigmoid" in plan.functions)
        settings = {"function": 2, "n": WIDTH_BITS, "b": 5}
        super().__init__({"x": plan.max_n, **settings}, unsigned(self._result_bits))

    def build(self, m: Module, p: Pipeline) -> Value:
        self._fold(p)
        self._align(p)
        p.start("left", Evaluator(self._plan.table, self._target), x=p.position)
        p.wait("left")
        self._round(p)
        return self._unfold(p)

    def _fold(self, p: Pipeline) -> None:
        p.purpose("finds the job's widths and its shift")
        p.field = width_mask(p.n, self._plan.max_n)
        width = self._by_function(p, silu=p.n, gelu=p.n, sigmoid=p.b + 2, tanh=p.b + 1)
        p.width = width[:WIDTH_BITS]
        finest = self._plan.max_n - 1
        p.shift = (finest - p.b + self._is(p, "tanh"))[: self._plan.max_n.bit_length()]

        p.stage("sign")
        p.purpose("finds the input's sign")
        p.negative = p.field.sign_of(p.x)

        p.stage("extend")
        p.purpose("extends the input's sign")
        p.code = p.field.sign_extended(p.x, p.negative)

        p.stage("fold")
        p.purpose("folds the input onto one side")
        p.magnitude = ((p.code ^ p.negative.as_signed()) + p.negative)[: len(p.code)]
        adds_x = ~p.negative & ~self._is(p, "sigmoid", "tanh")
        p.base = Mux(adds_x, p.code[:-1], 0)
        p.too_high = low_ones(p.shift, self._plan.position_bits)[::-1][: len(p.code)]

    def _align(self, p: Pipeline) -> None:
        plan = self._plan
        p.stage("align_fine")
        p.purpose("begins to align the input with the table, and finds whether it is past the end")
        p.past_table = (p.magnitude & p.too_high).any()
        p.raised = (p.magnitude << p.shift[:_FINE_SHIFT_BITS])[: plan.position_bits]

        p.stage("align_coarse")
        curve = self._by_function(p, **{name: plan.curve(name) for name in plan.functions})
        aligned = p.raised << p.shift[_FINE_SHIFT_BITS:].shift_left(_FINE_SHIFT_BITS)
        p.purpose("finishes the alignment, and chooses the function's curve")
        p.position = Cat(aligned[: plan.position_bits], curve)[: plan.table.input_bits]
        p.stage("evaluate")

    def _round(self, p: Pipeline) -> None:
        halves = p.left.shift_right(self._plan.guard_bits - 1)
        p.purpose("begins to shift the value down to the job's format")
        p.lowered = halves >> p.shift[_FINE_SHIFT_BITS:].shift_left(_FINE_SHIFT_BITS)

        p.stage("lower")
        p.purpose("finishes the shift, or gives zero past the table's end")
        p.halves = Mux(p.past_table, 0, p.lowered >> p.shift[:_FINE_SHIFT_BITS])

        p.stage("round")
        rounded = (p.halves + 1).shift_right(1)
        p.purpose("rounds to the nearest")
        p.rounded = resized(rounded, Shape(self._result_bits, rounded.shape().signed))

    def _unfold(self, p: Pipeline) -> Value:
        p.stage("unfold")
        # Within the result's width, 1 - L is -L. At L = 0 that would wrap, so it is clamped.
        mirror = ~p.negative & self._is(p, "sigmoid", "tanh")
        p.purpose("unfolds the result, by the function's symmetry")
        p.total = (p.base + (p.rounded ^ mirror.as_signed()) + mirror)[: self._result_bits]
        p.full_scale = mirror & (p.rounded == 0)
        p.kept = low_ones(p.width, self._result_bits)

        p.stage("clamp")
        clamped = Mux(p.full_scale, p.kept, p.total & p.kept)
        p.purpose("holds the result within the job's width")
        p.pattern = clamped ^ Mux(self._is(p, "tanh"), highest_one(p.kept), 0)

        p.stage("output")
        return p.pattern

    def _by_function(self, p: Pipeline, **choices: ValueLike) -> Value:
        return choose(p.function, ACTIVATIONS, self._plan.functions, choices)

    def _is(self, p: Pipeline, *names: str) -> Value:
        return self._by_function(p, **{name: int(name in names) for name in ACTIVATIONS})
