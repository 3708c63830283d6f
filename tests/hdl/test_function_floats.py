import numpy as np
import pytest

from sspu_verif.testplan import checks_for
from sspu_verif.testplan.stimulus import Stimulus
from support import assert_bench_passes, assert_rtl_matches, design, long


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("gelu", {"in_format": "bf16"}),
        long("log", {"in_format": "fp16", "lanes": 2}),
        long("rsqrt", {"in_format": "bf16"}),
        long("tanh", {"in_format": "fp16", "max_error": 0.5}),
        long("silu", {"in_format": "fp16", "no_dsp": True, "no_bram": True}),
        long("function", {"in_format": "bf16", "expr": "sin(x)"}),
        long("function", {"in_format": "fp16", "expr": "3"}),
        long("function", {"in_format": "bf16", "expr": "-x"}),
        ("log", {"in_format": "fp8_e5m2", "out_format": "int8:0.1:7"}),
        ("gelu", {"in_format": "12/8", "out_format": "bf16"}),
        long("silu", {"in_format": "fp8_e4m3"}),
        long("gelu", {"in_format": "fp16", "out_format": "16/12"}),
        long("log", {"in_format": "bf16", "out_format": "16/8", "max_error": 0.5}),
        long("exp", {"in_format": "fp16", "out_format": "fp8_e5m2"}),
        long("tanh", {"in_format": "uint8:0.047:100", "out_format": "fp16"}),
        long("exp", {"in_format": "2/0", "out_format": "fp8_e4m3"}),
    ],
)
def test_the_rtl_equals_the_model_for_every_input_and_reaches_every_point(kind, options):
    core = design(kind, **options)
    spec, stimulus = core.spec, Stimulus(core.spec, np.random.default_rng(0))
    for job in stimulus.corner_jobs() + stimulus.random_jobs(2):
        assert_rtl_matches(core, *job.operands, stalls=True)
    (job,) = stimulus.thorough_jobs()
    run = assert_rtl_matches(core, *job.operands)
    assert run.cycles == (1 << spec.operand.bits) // spec.lanes + core.latency
    assert all(map(np.any, checks_for(spec).cover_points(spec, job, run.output).values()))


@pytest.mark.long
def test_the_bench_passes():
    assert_bench_passes(design("gelu", in_format="bf16"))
