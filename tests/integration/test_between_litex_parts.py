"""Each streaming core works between parts that we did not write."""

import json
from pathlib import Path

import pytest

from sspu_verif import tools
from sspu_verif.sim.benches.build import cocotb_runner
from support import design
from support.damage import edited

pytestmark = pytest.mark.integration

CORES = {
    "gelu": {"n": 16, "b": 12, "lanes": 4},
    "add": {"n": 8, "lanes": 2},
    "convert": {"in_format": "12/6", "out_format": "8/2", "lanes": 4},
    "fmul": {"dtype": "bf16", "lanes": 2},
    "softmax": {"n": 8, "b": 4, "d": 3, "lanes": 4},
    "layernorm": {"n": 8, "b": 4, "length": 8, "lanes": 2},
    "gbmv": {"lanes": 2},
    "sum": {"dtype": "int8", "lanes": 2},
    "device": {"max_n": 8, "ops": ("add",)},
}
# LiteX's FIFO takes and drops beats while it is in reset, so it is never long behind the core.
ORDERS = {
    "source first": {"front": 3, "core": 20, "back": 21},
    "source last": {"back": 2, "core": 5, "front": 11},
}


@pytest.fixture
def passes(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    from cocotb_tools.check_results import get_results
    from litex_system import system_verilog

    def run(core, releases):
        files = {"system.v": system_verilog(core), "core.v": core.verilog}
        for name, text in (files | {"core.json": core.manifest()}).items():
            (tmp_path / name).write_text(text)
        # Migen's combinational blocks wake each other for ever under Icarus; as gates they do not.
        tools.yosys("read_verilog system.v; proc -norom; write_verilog -noattr system.v", tmp_path)
        env = {"MANIFEST": str(tmp_path / "core.json"), "RELEASES": json.dumps(releases)}
        with cocotb_runner("icarus") as runner:
            runner.build(
                sources=[tmp_path / name for name in files],
                hdl_toplevel="system",
                build_args=["-g2005"],
                build_dir=tmp_path,
                timescale=("1ns", "1ps"),
            )
            results = runner.test("litex_bench", "system", extra_env=env)
        return get_results(results) == (1, 0)

    return run


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("kind", CORES)
def test_a_core_works_between_converters_and_fifos(kind, order, passes):
    assert passes(design(kind, **CORES[kind]), ORDERS[order])


def test_a_core_that_is_ready_in_reset_loses_beats_there(passes):
    core = edited(design("add", **CORES["add"]), "skid_empty & out_of_reset", "skid_empty")
    assert not passes(core, ORDERS["source first"])
    assert passes(core, ORDERS["source last"])
