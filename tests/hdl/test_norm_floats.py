"""The RTL of the norms on floats against their model."""

import numpy as np
import pytest

import sspu
from sspu_verif.cores.norm.stimulus import some_rows
from sspu_verif.signoff.lint import check_structure, check_verilator
from sspu_verif.sim.compiled import Simulator
from sspu_verif.sim.replay import replays
from support import assert_rtl_matches, design
from support.norm_cases import WILD, hard_rows, learned

BF16 = {"in_format": "bf16"}
NO_BIAS = {"bias": None}
CORES = {
    "rmsnorm": ("rmsnorm", BF16 | learned(16) | NO_BIAS),
    "layernorm": ("layernorm", BF16 | learned(16) | {"lanes": 2, "user_bits": 3}),
}
MORE_CORES = {
    "rmsnorm, 2 lanes": ("rmsnorm", {"in_format": "fp16", "length": 6, "lanes": 2, "eps": 0}),
    "rmsnorm, 16 lanes": ("rmsnorm", CORES["rmsnorm"][1] | {"lanes": 16}),
    "layernorm, 1 lane": ("layernorm", {"in_format": "fp16", "out_format": "fp32", "length": 100}),
    "layernorm, 16 lanes": ("layernorm", BF16 | learned(32) | {"lanes": 16}),
    "wild product": ("rmsnorm", {"in_format": "fp32", "eps": 1e300, "lanes": 3} | WILD | NO_BIAS),
    "wild sum": ("layernorm", {"in_format": "fp32", "out_format": "fp16", "eps": 0} | WILD),
    "bias": ("rmsnorm", {"in_format": "fp16", "out_format": "bf16", "eps": 1e12} | WILD),
    "longest": ("layernorm", {"in_format": "fp32", "length": 8192}),
    "fills its buffers": ("rmsnorm", BF16 | {"length": 1024}),
    "no weight": ("rmsnorm", BF16 | {"out_format": "fp16", "length": 2, "weight": (0, 0)}),
}
cores = pytest.mark.parametrize(
    ("kind", "options"),
    [pytest.param(*core, id=name) for name, core in CORES.items()]
    + [pytest.param(*core, id=name, marks=pytest.mark.long) for name, core in MORE_CORES.items()],
)


@cores
def test_every_scenario_passes_and_lanes_change_no_bit(kind, options):
    core = design(kind, **options)
    simulator = Simulator(core)
    for replay in replays(core.spec, 1).values():
        replay(simulator)
    rows = hard_rows(core.spec, each=max(2, 4000 // core.spec.length))
    output = assert_rtl_matches(core, rows, stalls=True).output
    assert np.abs(core.spec.error(core.spec.job(rows), output)).max() < 1
    assert output.tobytes() == sspu.core(kind, **options | {"lanes": 1}).model(rows).tobytes()


@cores
def test_rows_back_to_back_take_a_beat_a_cycle(kind, options):
    core = design(kind, **options)
    beats = core.spec.row_beats
    count = max(3, 2000 // beats)
    rows = some_rows(core.spec, 2 * count, np.random.default_rng(0))
    few, many = (assert_rtl_matches(core, some).cycles for some in (rows[:count], rows))
    assert count * beats / (many - few) >= (1 if beats < 500 else 0.98)


@pytest.mark.long
@pytest.mark.parametrize("name", ["layernorm", "wild product", "bias", "no weight"])
def test_the_verilog_is_clean(name, tmp_path):
    kind, options = (CORES | MORE_CORES)[name]
    core = design(kind, **options)
    checks = [check_verilator(core, tmp_path), *check_structure(core, tmp_path)]
    assert [f"{check.name}: {check.summary}" for check in checks if not check.passed] == []
