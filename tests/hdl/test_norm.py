"""The norms' RTL against their model."""

import numpy as np
import pytest
from amaranth import Const, signed, unsigned
from amaranth.sim import Simulator as AmaranthSimulator

import sspu
from sspu_golden.cores.norm.plan import truncated_product
from sspu_golden.errors import HardwareError
from sspu_golden.spec.catalogue import catalogue
from sspu_golden.target import ECP5
from sspu_hdl.cores.norm.truncated import TruncatedMultiplier
from sspu_hdl.parts.constant_multiplier import ConstantMultiplier
from sspu_verif import tools
from sspu_verif.cores.norm.stimulus import short_rows, some_rows
from sspu_verif.signoff.lint import check_structure, check_verilator
from sspu_verif.sim.compiled import Simulator
from sspu_verif.sim.replay import CompiledDriver, replays
from support import assert_bench_passes, assert_rtl_matches, design
from support.norm_cases import BIAS, GPT2, STREAM, TRUNCATIONS, WEIGHT, hard_rows, learned

REAL = GPT2 | {"weight": tuple(WEIGHT.tolist()), "bias": tuple(BIAS.tolist())}
SMALL = catalogue()["layernorm"].examples[1] | {"user_bits": 3}
CORES = {
    "small": ("layernorm", SMALL),
    "bytes": ("rmsnorm", {"n": 8, "b": 4, "length": 64}),
}
MORE_CORES = {
    "real": ("layernorm", REAL),
    "least": ("layernorm", {"in_format": "2/0", "out_format": "2/0", "length": 2, "eps": 0}),
    "least rms": ("rmsnorm", {"in_format": "u2/1", "out_format": "u2/1", "length": 2, "lanes": 2}),
    "widest": ("layernorm", {"in_format": "u24/3", "out_format": "24/18", **learned(8191)}),
    "longest": (
        "rmsnorm",
        {"in_format": "24/20", "out_format": "24/20", "length": 8192, "lanes": 2, "eps": 0},
    ),
    "one beat": (
        "layernorm",
        {"n": 6, "b": 2, "out_format": "6/2", "lanes": 16, "container": 8, **learned(16)},
    ),
    "zero points": (
        "rmsnorm",
        {"in_format": "uint8:0.02:200", "out_format": "uint8:0.04:99", "lanes": 4, **learned(100)},
    ),
    "narrow blocks": (
        "rmsnorm",
        {"in_format": "u16/4", "out_format": "u18/14", "target": "ice40", **learned(12)},
    ),
    "oblong blocks": (
        "layernorm",
        {"in_format": "20/4", "out_format": "20/16", "target": "xilinx", **learned(12)},
    ),
    "huge eps": ("layernorm", {"in_format": "12/40", "out_format": "12/30", "length": 11}),
    "huge weights": (
        "layernorm",
        {"in_format": "24/0", "out_format": "24/20", "length": 3, "weight": (1e300, 1e-3, -1)},
    ),
    "negated": (
        "rmsnorm",
        {"in_format": "7/2", "out_format": "u20/4", "length": 3, "weight": (-0.3,) * 3},
    ),
    "all saturates": ("rmsnorm", {"in_format": "24/0", "out_format": "24/64", "length": 2}),
    "no weight": (
        "rmsnorm",
        {"n": 8, "b": 4, "out_format": "8/4", "length": 2, "weight": (0, 0), "bias": (1, -2)},
    ),
}


def cores(usual=CORES, more=MORE_CORES):
    params = [pytest.param(*core, id=name) for name, core in usual.items()]
    params += [pytest.param(*core, id=name, marks=pytest.mark.long) for name, core in more.items()]
    return pytest.mark.parametrize(("kind", "options"), params)


@cores()
def test_every_scenario_passes(kind, options):
    core = design(kind, **options)
    simulator = Simulator(core)
    for replay in replays(core.spec, 1).values():
        replay(simulator)
    output = assert_rtl_matches(core, rows := hard_rows(core.spec), stalls=True).output
    assert np.abs(core.spec.error(core.spec.job(rows), output)).max() < 1


@cores()
def test_rows_back_to_back_take_a_beat_a_cycle(kind, options):
    core = design(kind, **options)
    beats = core.spec.length // core.spec.lanes
    count = max(3, 2000 // beats)
    rows = some_rows(core.spec, 2 * count, np.random.default_rng(0))
    few, many = (assert_rtl_matches(core, some).cycles for some in (rows[:count], rows))
    assert count * beats / (many - few) >= (1 if beats < 2000 else 0.98)


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (lambda reply: np.append(reply[:-1], ~reply[-1]), None),
        (lambda reply: np.append(~reply[0], reply[1:]), "beside a short row"),
        (lambda reply: np.append(reply, reply[-1]), "bytes where"),
    ],
    ids=["a short row's value", "a whole row's value", "the count"],
)
def test_short_rows_are_held_to_their_promise_and_no_more(damage, fault):
    class Damaging(CompiledDriver):
        async def receive(self, *patience):
            return damage(await super().receive(*patience))

    core = design("layernorm", **SMALL)
    bench = Damaging(Simulator(core), core.spec, np.random.default_rng(0), quick=True)
    with pytest.raises((AssertionError, HardwareError) if fault else StopIteration, match=fault):
        short_rows(bench).send(None)


def test_the_real_tensor_matches():
    codes = sspu.quantize(STREAM, n=16, b=4)
    assert_rtl_matches(design("layernorm", **REAL), codes, stalls=True)


@pytest.mark.parametrize(("kind", "blocks"), [("rmsnorm", 4), ("layernorm", 5)])
def test_each_product_of_a_16_bit_norm_takes_one_block(kind, blocks):
    assert design(kind, **REAL).hard_blocks.dsp == blocks


def test_results_do_not_depend_on_lanes():
    wide, narrow = design("layernorm", **SMALL), sspu.core("layernorm", **SMALL | {"lanes": 1})
    rows = hard_rows(wide.spec, each=20)
    np.testing.assert_array_equal(assert_rtl_matches(wide, rows).output, narrow.model(rows))


@cores({}, {"small": CORES["small"], "bytes": CORES["bytes"], "least": MORE_CORES["least"]})
def test_the_bench_passes_on_the_verilog(kind, options):
    assert_bench_passes(design(kind, **options))


@cores({"small": CORES["small"]}, MORE_CORES)
def test_the_verilog_is_clean(kind, options, tmp_path):
    core = design(kind, **options)
    checks = [check_verilator(core, tmp_path), *check_structure(core, tmp_path)]
    assert [f"{check.name}: {check.summary}" for check in checks if not check.passed] == []


@pytest.mark.parametrize("shape", [signed(3), unsigned(3)])
@pytest.mark.parametrize("constant", [0, 1, -1, 64, 7, -7, 768, 2731, 8191, -1365])
def test_a_product_with_a_constant_is_exact(shape, constant):
    unit = ConstantMultiplier(shape, constant)

    async def bench(ctx):
        for a in range(-4, 4) if shape.signed else range(8):
            ctx.set(unit.a, a)
            for _ in range(unit.latency):
                await ctx.tick()
            assert ctx.get(unit.result) == a * constant

    simulator = AmaranthSimulator(unit)
    simulator.add_clock(1e-6, if_exists=True)
    simulator.add_testbench(bench)
    simulator.run()


@pytest.mark.parametrize("truncation", TRUNCATIONS)
@pytest.mark.parametrize("shape", [signed(7), unsigned(7), signed(1), unsigned(2)], ids=str)
def test_a_truncated_product_is_the_models(truncation, shape):
    """A shared core's member can have gains that are narrower than their edge."""
    cut = truncation.column + 1
    unit = TruncatedMultiplier(
        a=signed(8), b=shape, truncation=truncation, cut=cut, result=signed(16), target=ECP5
    )
    a, b = np.random.default_rng(0).integers(-128, 128, (2, 100))
    b = np.array([Const(int(value), shape).value for value in b])
    results = []

    async def bench(ctx):
        for x, y in [*zip(a.tolist(), b.tolist(), strict=True), *[(0, 0)] * unit.latency]:
            ctx.set(unit.a, x)
            ctx.set(unit.b, y)
            results.append(ctx.get(unit.result))
            await ctx.tick()

    latency = unit.latency
    simulator = AmaranthSimulator(unit)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run()
    assert results[latency:] == truncated_product(a, b, truncation, bits=16, cut=cut).tolist()


@pytest.mark.parametrize("in_format", ["u8/4", "bf16"])
def test_no_lone_register_lies_between_two_products(in_format, tmp_path):
    """synth_ice40 can pack such a register into both blocks, and then loses the first product."""
    formats = {"in_format": in_format, "out_format": in_format, "target": "ice40"}
    core = design("rmsnorm", length=4, weight=(1.5, 0.75, 0.1, 2.2), **formats)
    (tmp_path / "core.v").write_text(core.verilog)
    after_one_register = "t:$mul %co2 t:$dffe %i %co2 t:$mul %i"
    script = f"read_verilog core.v; proc; opt -purge; select -assert-none {after_one_register}"
    tools.yosys(script, tmp_path)
