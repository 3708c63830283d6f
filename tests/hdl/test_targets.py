"""Cores that are planned for other FPGAs, and the shapes of those FPGAs' blocks."""

import json
from dataclasses import replace

import numpy as np
import pytest

import sspu
from sspu_golden.polynomial.cost import Resources, product_cost, table_cost
from sspu_golden.target import ECP5, ICE40, TARGETS, XILINX, Factor
from sspu_hdl.export.verilog import to_rtlil
from sspu_hdl.parts.memory import Rom
from sspu_hdl.parts.pipeline import Datapath
from sspu_verif import tools
from sspu_verif.sim.compiled import Simulator
from sspu_verif.synthesis import FAMILIES
from sspu_verif.testplan.stimulus import Stimulus
from support import design, long, sspu_cli

BLOCKS = {
    "ecp5": ("MULT18X18D", "DP16KD"),
    "ice40": ("SB_MAC16", "SB_RAM40_4K"),
    "xilinx": ("DSP48E1", "RAMB18E1"),
}


def test_an_oblong_block_is_turned_to_fit():
    fp32, short = Factor(24, False), Factor(18, True)
    assert XILINX.dsp_blocks(fp32, fp32) == 2 and ICE40.dsp_blocks(fp32, fp32) == 4
    assert XILINX.dsp_blocks(short, Factor(25, True)) == XILINX.dsp_blocks(fp32, short) == 1
    assert XILINX.dsp_blocks(Factor(25, False), short) == 2


def test_one_or_two_spare_bits_of_an_unsigned_product_take_no_block():
    factors = [Factor(bits, False) for bits in (16, 17, 18, 19)]
    assert [ICE40.dsp_blocks(factor, factor) for factor in factors] == [1, 1, 1, 4]


@pytest.mark.parametrize("target", ["ice40", "xilinx"])
def test_a_target_is_kept_in_the_manifest_and_shapes_the_plan(target, tmp_path):
    core, usual = (sspu.core("gelu", n=24, b=21, **more) for more in ({"target": target}, {}))
    assert usual.options["target"] == "ecp5" and core.options["target"] == target
    assert json.loads(core.manifest())["plan"] != json.loads(usual.manifest())["plan"]
    (tmp_path / "core.json").write_text(core.manifest())
    assert sspu.load(tmp_path / "core.json") == core
    codes = np.arange(-(1 << 23), 1 << 23, 97)
    assert np.abs(core.model(codes) - usual.model(codes)).max() <= 1


def test_an_unknown_target_is_refused():
    outcome = sspu_cli("generate", "add", "--n", 8, "--target", "altera", "-o", "nowhere")
    outcome.assert_refused("ecp5, ice40, xilinx")


WIDE = {"in_format": "int24:0.001:5", "out_format": "int24:0.003"}


@pytest.mark.long
@pytest.mark.parametrize("target", ["ice40", "xilinx"])
@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("gelu", {"n": 32, "b": 26}),
        ("exp", {"in_format": "fp16"}),
        ("mul", WIDE),
        ("layernorm", {**WIDE, "length": 6}),
        ("softmax", {"n": 24, "b": 16, "d": 3}),
        ("softmax", {"n": 16, "b": 12, "d": 3}),
        ("softmax", {"n": 16, "b": 7, "d": 3, "out_format": "u20/20", "max_error": 3}),
        ("fmul", {}),
        ("gbmv", {}),
    ],
)
def test_the_rtl_equals_the_model_and_keeps_its_bound(kind, options, target):
    core = design(kind, target=target, **options)
    spec, stimulus = core.spec, Stimulus(core.spec, np.random.default_rng(1))
    for job in [*stimulus.corner_jobs(), *stimulus.random_jobs(8)]:
        output = Simulator(core).run(spec.exchange(job)).output
        assert not spec.differs(spec.model(job), output).any()
        if spec.error_bound:
            assert (np.abs(spec.error(job, output)) < spec.error_bound).all()


def blocks_by_yosys(family, modules, folder):
    """The multipliers and block RAMs that Yosys maps each module to."""
    text = [f"(* keep_hierarchy *) module m{at}{body} endmodule" for at, body in enumerate(modules)]
    uses = [f"(* keep *) m{at} u{at}();" for at in range(len(modules))]
    (folder / "all.v").write_text("\n".join([*text, "module top;", *uses, "endmodule"]))
    script = f"read_verilog all.v; {FAMILIES[family].synthesis} -top top; write_json all.json"
    tools.yosys(script, folder)
    found = json.loads((folder / "all.json").read_text())["modules"]
    kinds = [[c["type"] for c in found[f"m{at}"]["cells"].values()] for at in range(len(modules))]
    return [tuple(cells.count(block) for block in BLOCKS[family]) for cells in kinds]


def product(a, b, signed):
    sign = "signed" * signed
    ports = f"input {sign} [{a}-1:0] a, input {sign} [{b}-1:0] b, output {sign} [{a + b}-1:0] y"
    return f"({ports}); assign y = a * b;"


def memory(depth, width):
    return f"""(input clk, write, input [$clog2({depth})-1:0] to, from, input [{width}-1:0] word,
        output reg [{width}-1:0] read);
      (* no_rw_check, ram_style = "block" *) reg [{width}-1:0] words [0:{depth}-1];
      always @(posedge clk) begin if (write) words[to] <= word; read <= words[from]; end"""


@pytest.mark.long
@pytest.mark.parametrize("target", TARGETS.values(), ids=TARGETS)
def test_each_shape_is_one_block_to_yosys_and_a_larger_one_is_not(target, tmp_path):
    (wide, narrow), zero = target.dsp_bits, not target.unsigned_dsp
    products = [(wide, narrow, True), (wide - zero, narrow - zero, False)]
    fitting = [*(product(*p) for p in products), *(memory(*s) for s in target.block_ram_shapes)]
    larger = [memory(depth, width + 1) for depth, width in target.block_ram_shapes]
    larger += [product(a + 4, b, signed) for a, b, signed in products]
    counts = blocks_by_yosys(target.name, fitting + larger, tmp_path)
    assert counts[: len(fitting)] == [(1, 0)] * 2 + [(0, 1)] * len(target.block_ram_shapes)
    assert not {(1, 0), (0, 1)} & set(counts[len(fitting) :])


@pytest.mark.parametrize("kind", ["gelu", long("silu"), long("tanh")])
def test_a_function_that_takes_blocks_on_ecp5_takes_them_on_xilinx(kind):
    blocks = {design(kind, n=16, b=12, target=target).hard_blocks for target in ("ecp5", "xilinx")}
    assert blocks == {(1, 1)}


def test_a_table_in_logic_costs_more_where_lookup_tables_must_join_it():
    """Yosys makes 204 cells of 128 rows of 14 bits on iCE40."""
    costs = [table_cost(128, 14, Resources(block_ram=False, target=t))[0] for t in (ECP5, ICE40)]
    assert costs == [112, 210]


def test_a_product_that_would_delay_much_on_ice40_takes_a_block():
    assert product_cost(8, 7, Resources(target=ICE40))[1]
    assert not product_cost(8, 7, Resources(target=replace(ICE40, spare_registers=True)))[1]


@pytest.mark.long
@pytest.mark.parametrize(
    ("rows", "bits"), [(448, 34), (448, 36), (512, 60), (1024, 16), (1024, 18)]
)
def test_a_padded_table_is_priced_at_the_blocks_that_it_takes_on_xilinx(rows, bits, tmp_path):
    class Lookup(Datapath):
        def build(self, m, p):
            words = np.random.default_rng(1).integers(1 << bits, size=rows)
            m.submodules.table = table = Rom(bits, words, block_ram=True)
            p.lookup("word", table, p.x)
            p.stage("read")
            return p.word

    (tmp_path / "top.il").write_text(to_rtlil(Lookup({"x": range(rows)}, bits), "top"))
    script = f"read_rtlil top.il; {FAMILIES['xilinx'].synthesis} -top top; write_json top.json"
    tools.yosys(script, tmp_path)
    cells = json.loads((tmp_path / "top.json").read_text())["modules"]["top"]["cells"].values()
    halves = sum({"RAMB18E1": 1, "RAMB36E1": 2}.get(cell["type"], 0) for cell in cells)
    assert halves == table_cost(rows, bits, Resources(target=XILINX))[0] // XILINX.block_ram_cost
