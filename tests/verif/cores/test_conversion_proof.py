"""The proof of a conversion from fp32 passes on the shipped Verilog, and on nothing wrong."""

import pytest

from sspu_hdl.design import Design
from sspu_verif.testplan import checks_for
from support import design, long


def proved(core, folder):
    (check,) = checks_for(core.spec).prove_results(core, folder / "proof")
    return check


@pytest.mark.parametrize(
    ("result", "options"),
    [
        ("bf16", {}),
        long("fp16", {"lanes": 2, "container": 32}),
        long("fp32", {}),
        long("fp8_e4m3", {"interface": "plain"}),
        long("fp8_e5m2", {}),
    ],
)
def test_the_shipped_verilog_is_proved(result, options, tmp_path):
    check = proved(design("convert", in_format="fp32", out_format=result, **options), tmp_path)
    assert check.passed and f"from fp32 to {result}" in check.summary, check


@pytest.mark.parametrize("result", ["bf16", long("fp8_e4m3")])
def test_a_lost_sticky_bit_is_found(result, tmp_path):
    core = design("convert", in_format="fp32", out_format=result)
    head, logic = core.verilog.split("\n);\n", 1)  # After the list of ports.
    lossy = logic.replace("s_axis_tdata", "without_bit_0")
    declaration = "wire [31:0] without_bit_0 = {s_axis_tdata[31:1], 1'b0};\n"
    check = proved(Design(core.spec, core.name, f"{head}\n);\n{declaration}{lossy}"), tmp_path)
    assert not check.passed and "which is not the nearest" in check.summary, check
