import numpy as np
import pytest

from sspu_golden.spec.catalogue import make_spec
from sspu_hdl.cores.alu import build_unit
from sspu_hdl.design import Design
from sspu_verif.signoff.lint import check_verilator
from support import assert_bench_passes, assert_rtl_matches, design, long, sspu_cli
from support.alu_cases import EXTREMES, corner_operands, random_float_spec, random_spec
from support.datapaths import assert_unit_matches

INT8 = {"in_format": "int8:0.047:-3,uint8:0.02:131", "out_format": "int8:0.06:9"}


def assert_datapath_matches(spec, count):
    assert_unit_matches(build_unit(spec), spec, corner_operands(spec, count))


@pytest.mark.parametrize(("kind", "inputs", "output"), EXTREMES)
def test_the_datapath_equals_the_model_at_extreme_ratios(kind, inputs, output):
    assert_datapath_matches(make_spec(kind, in_format=inputs, out_format=output), 150)


@pytest.mark.parametrize("make", [random_spec, random_float_spec])
@pytest.mark.parametrize("seeds", [range(24), long(range(24, 200))], ids=str)
def test_the_datapath_equals_the_model_in_random_formats(make, seeds):
    for seed in seeds:
        assert_datapath_matches(make(seed), 150)


def test_the_rtl_equals_the_model_at_one_beat_a_cycle():
    core = design("add", **INT8, lanes=2, container=16)
    a, b = np.meshgrid(np.arange(-128, 128), np.arange(256))
    assert assert_rtl_matches(core, a, b).cycles == a.size // 2 + core.latency
    assert_rtl_matches(core, *corner_operands(core.spec), stalls=True)


@pytest.mark.long
@pytest.mark.parametrize(
    "words",
    [
        "mul --in-format int8:0.047:-3,u8/8 --out-format uint8:0.03:128",
        "sub --in-format 8/1,u10/40 --out-format 6/0 --lanes 2",
        "convert --in-format bf16 --out-format int12:1/64:-5",
        "convert --in-format 20/30 --out-format fp16",
    ],
)
def test_a_sweep_passes(words):
    outcome = sspu_cli("sweep", *words.split())
    assert outcome.status == 0, outcome


@pytest.mark.parametrize(
    ("kind", "options"),
    [("convert", {"in_format": "fp16", "out_format": "u12/4"}), long("mul", INT8)],
)
def test_the_bench_passes(kind, options):
    assert_bench_passes(design(kind, **options))


@pytest.mark.long
@pytest.mark.parametrize(
    "spec",
    [
        *(make_spec(kind, in_format=i, out_format=o) for kind, i, o in EXTREMES[::2]),
        *map(random_spec, range(6)),
        *map(random_float_spec, range(0, 48, 5)),
    ],
    ids=lambda spec: " ".join(spec.flags),
)
def test_extreme_formats_leave_nothing_for_lint(spec, tmp_path):
    check = check_verilator(Design(spec), tmp_path)
    assert check.passed, check
