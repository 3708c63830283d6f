# amaranth: UnusedElaboratable=no
"""The run-time-format datapaths in compiled simulation, with new settings for every element."""

from typing import ClassVar

import numpy as np
import pytest
from amaranth import Value

from sspu_golden.cores.device.runtime import (
    ACTIVATIONS,
    ALU_OPERATIONS,
    activation_format,
    activation_model,
    activation_plan,
    alu_format,
    alu_model,
)
from sspu_golden.errors import InputError
from sspu_golden.formats import Fixed
from sspu_golden.spec import Elementwise, Plan
from sspu_hdl.cores.device.runtime import RuntimeActivation, RuntimeAlu
from sspu_hdl.design import Design
from sspu_hdl.parts.polynomial import Evaluator
from sspu_hdl.parts.streams import Lanes
from sspu_verif.sim.compiled import Simulator


class Pins(Elementwise):
    """Streams that carry a datapath's inputs and result as plain bits."""

    KINDS: ClassVar = {"runtime": ()}
    lanes, container, summary = 1, None, ""
    make_plan, model, error = Plan, None, None

    unit: object

    def _bits(self, port):
        return Fixed(len(Value.cast(getattr(self.unit, port))), signed=False)

    @property
    def operands(self):
        return {name: self._bits(name) for name in self.unit.operand_shapes}

    @property
    def result(self):
        return self._bits("result")


class Wrapped(Design):
    def __init__(self, make_unit):
        self.make_unit, unit = make_unit, make_unit()
        self.unit_latency = unit.latency
        super().__init__(Pins(unit=unit))

    def engine(self):
        return Lanes(self.make_unit)


def assert_rows_match(design, blocks, rng):
    """Each block is a datapath's inputs and then its result. All their rows go in shuffled."""
    table = np.hstack([np.array(np.broadcast_arrays(*block)) for block in blocks])
    *inputs, expected = table = table[:, rng.permutation(table.shape[1])]
    simulator = Simulator(design)
    simulator.stall()
    actual = simulator.run(design.spec.exchange(design.spec.job(*inputs))).output
    wrong = np.flatnonzero(actual != expected)[:5]
    assert not wrong.size, f"{[*design.spec.operands]}, due: {table[:, wrong].T} {actual[wrong]}"


def codes(n, rng, count):
    """Every code of a narrow format. Otherwise powers of two, their neighbours, and random ones."""
    top = 1 << (n - 1)
    if 2 * top <= count:
        return np.arange(-top, top)
    near = ((1 << np.arange(n))[:, None] + [-1, 0, 1]).ravel()
    random = rng.integers(-top, top, count) >> rng.integers(0, n, count) * rng.integers(0, 2, count)
    return np.clip(np.concatenate([near, -near, random]), -top, top - 1)


def with_junk(values, n, max_n, rng):
    return values % (1 << n) | rng.integers(0, 1 << (max_n - n), values.shape) << n


def check_activation(max_n, functions, count):
    plan, rng, blocks = activation_plan(max_n, functions), np.random.default_rng(max_n), []
    for n in range(3, max_n + 1):
        for b in range(n):
            for function in functions:
                curved = min(1 << (n - 1), 32 << b)
                x = np.append(codes(n, rng, count), rng.integers(-curved, curved, count))
                y = activation_model(plan, function, x, n=n, b=b)
                pattern = y % (1 << activation_format(function, n=n, b=b).bits)
                raw = with_junk(x, n, max_n, rng)
                blocks.append((raw, ACTIVATIONS.index(function), n, b, pattern))
    design = Wrapped(lambda: RuntimeActivation(plan))
    assert design.unit_latency == Evaluator(plan.table).latency + 11
    assert_rows_match(design, blocks, rng)


def check_alu(max_n, operations):
    rng, blocks = np.random.default_rng(max_n), []
    for operation in operations:
        is_mul = operation == "mul"
        for n in range(2, (min(max_n, 16) if is_mul else max_n) + 1):
            top = 1 << (n - 1)
            corners = np.array([-top, 1 - top, -1, 0, 1, top - 1])
            for k in range(n, 2 * n + 1) if is_mul else [rng.integers(64)]:
                pairs = rng.choice(codes(n, rng, 200), (2, 1500))
                a, b = np.hstack([np.reshape(np.meshgrid(corners, corners), (2, -1)), pairs])
                y = alu_model(operation, a, b, n=n, k=k)
                pattern = y % (1 << alu_format(operation, n=n, k=k).bits)
                raw = [with_junk(operand, n, max_n, rng) for operand in (a, b)]
                blocks.append((*raw, ALU_OPERATIONS.index(operation), n, k, pattern))
    design = Wrapped(lambda: RuntimeAlu(max_n=max_n, operations=operations))
    assert design.unit_latency == 7
    assert_rows_match(design, blocks, rng)


def test_one_activation_build_equals_the_model_in_every_format():
    check_activation(32, ACTIVATIONS, 64)


def test_a_narrow_build_of_two_activations_equals_the_model_on_every_input():
    check_activation(8, ["tanh", "gelu"], 256)


def test_one_alu_build_equals_the_model_at_every_width():
    check_alu(32, ALU_OPERATIONS)


@pytest.mark.long
@pytest.mark.parametrize(
    ("max_n", "functions"),
    [
        (32, ACTIVATIONS),
        (16, ACTIVATIONS),
        (3, ACTIVATIONS),
        (31, ["sigmoid"]),
        (15, ["tanh"]),
        (20, ["silu"]),
        (4, ["silu", "gelu"]),
    ],
)
def test_other_activation_builds_equal_the_model(max_n, functions):
    check_activation(max_n, functions, 1024)


@pytest.mark.long
@pytest.mark.parametrize(
    ("max_n", "operations"),
    [(16, ALU_OPERATIONS), (3, ALU_OPERATIONS), (20, ["mul"]), (9, ["sub"]), (32, ["add", "mul"])],
)
def test_other_alu_builds_equal_the_model(max_n, operations):
    check_alu(max_n, operations)


def test_an_alu_with_no_operation_is_refused():
    with pytest.raises(InputError, match="operations must list at least one of add, sub, mul"):
        RuntimeAlu(operations=[])
