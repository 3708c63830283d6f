"""A core is a value, and using its model loads no HDL tools."""

import copy
import dataclasses
import pickle
import subprocess
import sys

import numpy as np
import pytest

import sspu
from sspu_golden.spec.catalogue import IncompleteFamilyError, catalogue, family_export, make_spec
from support import ROOT, sspu_cli

STORED = ROOT / "tests/data/manifest-v1"


@pytest.mark.parametrize("kind", catalogue())
def test_equal_cores_are_equal_hashable_and_picklable(kind):
    options = {"ops": "add"} if kind == "device" else catalogue()[kind].examples[0]
    core = sspu.core(kind, **options)
    same = [sspu.core(kind, **core.options), pickle.loads(pickle.dumps(core)), copy.deepcopy(core)]
    assert all(other == core for other in same) and len({core, *same}) == 1
    assert core != sspu.core(kind, name="other", **options)
    assert core != sspu.core(kind, **{**options, "lanes": 2})
    assert eval(repr(core)) == core


def test_a_core_and_its_spec_cannot_be_changed():
    with pytest.raises(dataclasses.FrozenInstanceError):
        make_spec("add", n=8).n = 9
    with pytest.raises(AttributeError):
        sspu.core("add", n=8).name = "other"


def test_a_stored_plan_survives_pickling_and_tells_cores_apart():
    fresh = sspu.core("tanh", n=16, b=12)
    other = make_spec("tanh", n=16, b=12, no_bram=True).plan
    loaded = sspu.Core(fresh._spec.with_plan(other), fresh.name)
    thawed, codes = pickle.loads(pickle.dumps(loaded)), np.arange(-(2**15), 2**15)
    assert thawed == loaded != fresh
    assert np.array_equal(thawed.model(codes), loaded.model(codes))
    assert not np.array_equal(thawed.model(codes), fresh.model(codes))


def test_models_the_driver_and_compare_load_no_amaranth(tmp_path):
    (tmp_path / "x.txt").write_text("0\n")
    program = f"""
import sys, sspu, sspu.cli
sspu.load({str(STORED / "gelu.json")!r}).model([1])
sspu.Device("golden", ops="add").add([1], [2], n=8)
assert sspu.cli.execute("compare tanh --n 8 --b 4 x.txt --actual x.txt".split()) == 0
assert "amaranth" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True, cwd=tmp_path)


@pytest.mark.parametrize("words", [["gelu", "--help"], ["--n", "8", "-h", "gelu"]])
def test_help_lists_the_options_of_the_core_that_is_named(words):
    shown = " ".join(sspu_cli("generate", *words).out.split())
    assert "--no-dsp" in shown and "1 to 64; default 1" in shown
    assert "--banks" not in shown and "--mask" not in shown


def test_help_lists_run_time_settings_only_where_a_job_is_run():
    assert "--alpha" in sspu_cli("run", "gbmv", "--help").out
    assert "--alpha" not in sspu_cli("generate", "gbmv", "--help").out


def test_a_missing_package_or_export_fails_loudly():
    with pytest.raises(IncompleteFamilyError, match=r"no package sspu_hdl\.cores\.relu"):
        family_export("sspu_hdl", "relu", "build_engine")
    with pytest.raises(IncompleteFamilyError, match="must offer nothing_like_it"):
        family_export("sspu_golden", "alu", "nothing_like_it")


def test_help_lists_every_command_and_loads_none():
    program = (
        "import sys, sspu.cli; sspu.cli.execute(['--help']); assert 'numpy' not in sys.modules"
    )
    shown = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert "generate   Write a core's Verilog and manifest." in shown and "  import  " in shown
