"""Element-wise and row cores of any lane count give the bits of one lane."""

import numpy as np
import pytest

from sspu_golden.spec.catalogue import make_spec
from sspu_verif.sim.compiled import Simulator
from support import assert_bench_passes, design, long

ADD, TANH = ("add", {"n": 4}), ("tanh", {"n": 4, "b": 2})
SOFTMAX = ("softmax", {"n": 5, "b": 2, "out_bits": 10})
NORM = ("layernorm", {"in_format": "5/2", "out_format": "8/4"})


def options_for(core, lanes):
    _, options = core
    return options | {"length": 2 * lanes} if core in (SOFTMAX, NORM) else options


@pytest.mark.parametrize(
    ("core", "lanes"),
    [
        (ADD, 10),
        (SOFTMAX, 3),
        *(long(core, lanes) for core in (TANH, NORM) for lanes in (3, 10, 64)),
        long(SOFTMAX, 10),
        long(SOFTMAX, 64),
    ],
    ids=lambda value: str(value[0] if isinstance(value, tuple) else value),
)
def test_any_lane_count_gives_the_bits_of_one_lane(core, lanes):
    kind, options, rng = core[0], options_for(core, lanes), np.random.default_rng(lanes)
    narrow, wide = make_spec(kind, **options), design(kind, **options, lanes=lanes)
    simulator = Simulator(wide)
    simulator.stall()
    # The second shape leaves lanes of the last beat empty, which a norm's row may not.
    for length in (2 * lanes, 2 * lanes if core is NORM else lanes + 2):
        operands = [rng.integers(f.min, f.max + 1, (7, length)) for f in narrow.operands.values()]
        output = simulator.run(wide.spec.exchange(wide.spec.job(*operands))).output
        np.testing.assert_array_equal(output, narrow.model(narrow.job(*operands)))


@pytest.mark.long
@pytest.mark.parametrize("core", [ADD, SOFTMAX, NORM], ids=lambda core: core[0])
def test_three_lanes_pass_the_bench(core):
    assert_bench_passes(design(core[0], **options_for(core, 3), lanes=3))
