"""The device's numeric plan, and what one job computes with it."""

from collections.abc import Sequence

import numpy as np

from sspu_golden.formats import Array
from sspu_golden.spec import Plan
from sspu_golden.spec.wire import Packet, pack, unpack
from sspu_golden.target import Target

from .. import gbmv
from ..softmax import GeneralPlan, softmax_codes, softmax_plan
from ..sum import any_type_reply
from .codes import ACTIVATION_OPS, ALU_OPS, Op
from .limits import LANE_COUNTS, Limits
from .runtime import RuntimeActivationPlan, activation_model, activation_plan, alu_model
from .task import Task


class DevicePlan(Plan, frozen=True):
    """The plans of the engines that have one; None for an engine that is not built."""

    KIND = "device"

    activation: RuntimeActivationPlan | None
    softmax: GeneralPlan | None

    def check(self, limits: Limits) -> None:
        wanted = _functions(limits)
        made = self.activation and (self.activation.max_n, tuple(self.activation.functions))
        if made != ((limits.max_n, wanted) if wanted else None):
            raise ValueError("its activation plan is for other options")
        softmax = self.softmax
        if (softmax is not None) != (Op.SOFTMAX in limits.ops) or (
            softmax is not None
            and (softmax.d != _softmax_d(limits) or softmax.precision < limits.max_n)
        ):
            raise ValueError("its softmax plan is for other options")


def _functions(limits: Limits) -> tuple[str, ...]:
    return tuple(op.label for op in limits.built(*ACTIVATION_OPS))


def _softmax_d(limits: Limits) -> int:
    """The engine holds a beat at least. Using the widest keeps results the same at any `lanes`."""
    return max(limits.max_d, max(LANE_COUNTS).bit_length() - 1)


def device_plan(limits: Limits, target: Target) -> DevicePlan:
    functions = _functions(limits)
    return DevicePlan(
        activation_plan(limits.max_n, functions, target) if functions else None,
        softmax_plan(out_bits=limits.max_n, d=_softmax_d(limits), target=target)
        if Op.SOFTMAX in limits.ops
        else None,
    )


def compute(plan: DevicePlan, task: Task, packets: Sequence[Packet], *, lanes: int) -> Packet:
    """The bytes that a checked task leaves in a bank that was loaded with `packets`."""
    if task.op is Op.GBMV:
        return gbmv.answer(packets[0], lanes=lanes)
    if task.op is Op.SUM:
        return any_type_reply(packets[0], lanes=lanes)
    first, *others = (unpack(task.operand, packet) for packet in packets)
    if task.op in ALU_OPS:
        k = task.k if task.op is Op.MUL else None
        codes = alu_model(task.op.label, first, *others, n=task.n, k=k)
    elif task.op is Op.SOFTMAX:
        assert plan.softmax is not None
        codes = _softmax(plan.softmax, task, first)
    else:
        assert plan.activation is not None
        codes = activation_model(plan.activation, task.op.label, first, n=task.n, b=task.b)
    return pack(task.result, codes)


def _softmax(plan: GeneralPlan, task: Task, codes: Array) -> Array:
    whole, rest = np.split(codes, [codes.size - codes.size % task.length])
    results = [
        softmax_codes(plan, rows, n=task.n, b=task.b, mask=task.mask, out_bits=task.k)
        for rows in (whole.reshape(-1, task.length), rest[None])
        if rows.size
    ]
    return np.concatenate(results, axis=None)
