"""What a data sheet tells an integrator, held to the true function, the RTL and GHDL."""

import re
import subprocess

import numpy as np
import pytest
from scipy.special import expit

import sspu
from sspu.deliverables import bundle
from sspu_golden.spec.catalogue import make_spec
from sspu_hdl.design import Design
from support import assert_rtl_matches, design, long


def sheet_of(core):
    return bundle(core)[f"{core.name}.md"]


def test_the_worst_error_is_that_of_every_input():
    core, codes = design("sigmoid", n=10, b=6), np.arange(-512, 512)
    result = core.spec.result
    true = np.minimum(expit(codes / 64) / float(result.step), result.max)
    worst = np.abs(core.spec.model(core.spec.job(codes)) - true).max()
    sheet = sheet_of(core)
    assert "Every result is less than 1 LSB from the true value" in sheet
    assert f"The worst error found is {np.floor(worst * 1000) / 1000:.3f} LSB" in sheet


@pytest.mark.parametrize(
    ("kind", "options", "phrases"),
    [
        ("fmul", {"dtype": "bf16"}, ["at most 0.5 ulp", "1 DSP block and 0 block RAMs on ecp5"]),
        ("sum", {"dtype": "int8", "accumulate": "int16"}, ["exact", "| dtype | 0 |", "ate | 2 |"]),
        ("softmax", {"n": 8, "b": 4, "d": 3}, ["full row has 8 elements", "may be shorter"]),
        long("rmsnorm", {"n": 8, "b": 4, "length": 6}, ["6 elements", "Every row must be full"]),
        long("layernorm", {"in_format": "bf16", "length": 8}, ["1/256 of the element's weight"]),
        long("formula", {"expr": "a*b - c", "in_format": "bf16"}, ["has no error bound"]),
        long("gbmv", {"lanes": 2}, ["reference BLAS", "| m, n | 1 to 1,024 |"]),
        long("device", {"max_n": 8, "ops": "mul"}, ["| 0x94 | `BANK1_STATUS` | r | 3:0 |"]),
    ],
)
def test_each_family_gives_its_own_facts(kind, options, phrases):
    sheet = sheet_of(design(kind, **options))
    assert [phrase for phrase in phrases if phrase not in sheet] == []
    assert "depends on the job" not in sheet and "\n\n\n" not in sheet


def test_each_member_has_its_own_promise():
    members = [sspu.core("tanh", n=6, b=3, max_error=error) for error in (0.5, 2)]
    sheet = sheet_of(sspu.share(members)._design)
    assert "| 0 | at most 0.5 LSB |" in sheet and "| 1 | less than 2 LSB |" in sheet


@pytest.mark.long
@pytest.mark.parametrize(
    ("kind", "options", "least", "most"),
    [
        ("softmax", {"n": 8, "b": 4, "d": 6}, 2 * 64 + 10, 2 * 64 + 60),
        ("rmsnorm", {"n": 8, "b": 4, "length": 64}, 64 + 20, 64 + 50),
        ("rmsnorm", {"in_format": "bf16", "length": 64}, 2 * 64 + 30, 2 * 64 + 70),
    ],
)
def test_the_rule_for_a_rows_latency(kind, options, least, most):
    core = design(kind, **options)
    row = np.arange(64).astype(core.spec.operands["x"].dtype)
    assert least <= assert_rtl_matches(core, row).cycles - 64 <= most


@pytest.mark.integration
@pytest.mark.parametrize("standard", ["93", "08"])
@pytest.mark.parametrize(
    ("name", "kind", "options"),
    [
        ("top", "add", {"n": 8, "lanes": 2, "user_bits": 1}),
        ("abs", "add", {"n": 8, "interface": "plain"}),
        (
            "_a__",
            "formula",
            {"expr": "x_ + y", "n": 4, "b": 0, "out_format": "5/0", "interface": "split"},
        ),
        ("top", "device", {"max_n": 8, "ops": "mul", "page": 256}),
    ],
)
def test_the_vhdl_component_analyses(name, kind, options, standard, tmp_path):
    core = Design(make_spec(kind, **options), name)
    component = re.search(r"```vhdl\n(.*?)```", sheet_of(core), re.S)[1]
    pins = re.findall(r"(\w+)\\? +: (in|out) +std_logic(?:_vector\((\d+) downto 0\))?", component)
    assert [(pin, f"{way}put", int(left or 0) + 1) for pin, way, left in pins] == [
        (port.name, port.direction, port.width) for port in core.spec.ports
    ]

    def analyses(text):
        head = "library ieee;\nuse ieee.std_logic_1164.all;\npackage cores is\n"
        (tmp_path / "cores.vhd").write_text(f"{head}{text}end package;\n")
        command = ["ghdl", "-a", f"--std={standard}", "cores.vhd"]
        return not subprocess.run(command, cwd=tmp_path).returncode

    assert analyses(component)
    assert "\\" not in component or not analyses(component.replace("\\", ""))
