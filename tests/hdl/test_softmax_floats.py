"""The RTL of softmax on floats, against its model."""

import numpy as np
import pytest

from sspu_golden.spec.catalogue import make_spec
from sspu_golden.spec.wire import interleave
from sspu_verif.cores.softmax.stimulus import rows_for
from sspu_verif.sim.compiled import Simulator
from sspu_verif.testplan.stimulus import Stimulus
from support import assert_bench_passes, assert_rtl_matches, design, long


def softmax(operand, result, length, **options):
    return design("softmax", in_format=operand, out_format=result, length=length, **options)


@pytest.mark.parametrize(
    ("operand", "result", "length", "lanes", "options"),
    [
        ("bf16", "bf16", 1024, 1, {}),
        ("fp16", "fp32", 6, 2, {"scale": 3e5, "user_bits": 3}),
        long("fp32", "fp32", 1024, 1, {"scale": 0.125}),
        long("bf16", "bf16", 48, 16, {"scale": 128**-0.5}),
        long("fp32", "fp16", 9, 3, {"scale": 1e41, "target": "ice40"}),
        long("fp16", "fp16", 1, 1, {"scale": 1e100, "container": 32}),
        long("bf16", "fp32", 5, 1, {"scale": 1e-100, "target": "xilinx"}),
        long("fp32", "bf16", 4, 1, {"scale": 1e-36, "max_error": 20}),
    ],
)
def test_the_stimulus_gives_the_bits_of_one_lane(operand, result, length, lanes, options):
    core = softmax(operand, result, length, lanes=lanes, **options)
    spec, simulator = core.spec, Simulator(core)
    one_lane = make_spec("softmax", **spec.options | {"lanes": 1})
    stimulus = Stimulus(spec, np.random.default_rng(1))
    jobs = [*stimulus.corner_jobs(), *stimulus.random_jobs(20), *stimulus.thorough_jobs()]
    simulator.stall(0.2, 0.2)
    outputs = simulator.run(interleave([spec.exchange(job) for job in jobs])).output
    for job, output in zip(jobs, outputs, strict=True):
        assert not spec.differs(one_lane.model(job), output).any()
        assert np.abs(spec.error(job, output)).max(initial=0) < spec.max_error


@pytest.mark.parametrize(("name", "options"), [("bf16", {}), long("fp32", {"scale": 0.125})])
@pytest.mark.parametrize("length", [1, 7, 1024])
def test_rows_flow_at_a_beat_a_cycle(name, options, length):
    core = softmax(name, name, 1024, lanes=1, **options)
    rows = rows_for(core.spec, length, np.random.default_rng(0), -(-256 // length))
    once, twice = (assert_rtl_matches(core, np.vstack([rows] * n)).cycles for n in (1, 2))
    assert rows.size / (twice - once) >= 0.98


@pytest.mark.long
@pytest.mark.parametrize(("operand", "result"), [("fp32", "fp32"), ("32/26", "u32/32")])
def test_rows_as_long_as_a_vocabulary(operand, result):
    core = softmax(operand, result, 1 << 18)
    rows = rows_for(core.spec, 1 << 18, np.random.default_rng(0))
    assert_rtl_matches(core, rows[:7], stalls=True)


@pytest.mark.long
def test_the_bench_passes_with_lanes_and_tuser():
    assert_bench_passes(softmax("fp16", "bf16", 6, lanes=2, user_bits=3))
