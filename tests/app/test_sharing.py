"""Shared and loadable cores from Python: members' promises, on the model and on RTL."""

import json
import pickle

import numpy as np
import pytest

import sspu
from sspu_golden.manifest.schema import checksum
from sspu_verif.compare.grading import grade
from support import long
from support.sharing import random_operands, run_mixed

Q = {"in_format": "16/12", "out_format": "16/12"}
SMOOTH = ("sigmoid", "tanh", "silu", "gelu")
ACTIVATIONS = (*SMOOTH, "gelu_tanh", "softplus", "mish", "hardswish", "elu")


def assert_promise(member, operands, output=None):
    """The bound, and the order where there is one."""
    spec = member._spec
    job = spec.job(*operands)
    found = grade(spec, job, spec.model(job) if output is None else output, spec.error_bound)
    assert found.passed, (member, found.lines())


def every_input(member):
    (fmt,) = member._spec.operands.values()
    return [fmt.from_bits(np.arange(1 << fmt.bits))]


def inputs_for(member, rng):
    spec = member._spec
    few = len(spec.operands) == 1 and spec.operands["x"].bits <= 16
    return every_input(member) if few else random_operands(member, rng, 4000)


def random_fixed(rng, bits, reach, *, binary=False):
    """A format whose range is about `reach`."""
    unsigned = "u" if rng.random() < 0.3 else ""
    step = reach * 2.0 ** (1 - bits + rng.uniform(-1, 1))
    if binary or rng.random() < 0.3:
        return f"{unsigned}{bits}/{-round(np.log2(step))}"
    zero = rng.integers(-1 << bits - 2, 1 << bits - 2) + (1 << bits - 1 if unsigned else 0)
    return f"{unsigned}int{bits}:{step:.4g}:{zero}"


def random_format(rng, width, reach):
    return width if isinstance(width, str) else random_fixed(rng, width, reach)


def random_member(rng, kind, operand, result, **options):
    if kind == "function":
        kind, reach = str(rng.choice((*SMOOTH, "softplus", "mish"))), 4
    else:
        reach = 16 if kind == "mul" else 6
    inputs = [random_format(rng, operand, 5) for _ in range(1 + (kind in ("add", "sub", "mul")))]
    out_format = random_format(rng, result, reach)
    return sspu.core(kind, in_format=",".join(inputs), out_format=out_format, **options)


GROUPS = [
    ("function", 8, 8, {"container": 16, "lanes": 2}),
    ("function", 12, 10, {}),
    long("function", 12, 12, {"max_error": 0.5}),
    long("function", 14, 14, {"max_error": 3}),
    long("function", 20, 16, {"user_bits": 3}),
    long("function", "fp8_e4m3", "bf16", {}),
    long("function", "bf16", "bf16", {}),
    long("function", "bf16", 8, {}),
    long("function", 12, "fp16", {}),
    ("add", 8, 8, {}),
    long("sub", 16, 12, {"lanes": 3}),
    long("mul", 12, 16, {}),
    long("convert", 32, 8, {}),
    long("convert", "fp16", 12, {}),
    long("convert", "fp32", 24, {"container": 32}),
    long("convert", 20, "fp16", {}),
    long("convert", 8, "fp8_e4m3", {}),
    long("convert", "fp32", "bf16", {}),
]


@pytest.mark.parametrize("loadable", [False, True])
@pytest.mark.parametrize(("kind", "operand", "result", "options"), GROUPS)
def test_a_random_group_keeps_its_promises_at_a_beat_a_cycle(
    kind, operand, result, options, loadable, tmp_path
):
    rng = np.random.default_rng(33)
    layers = [random_member(rng, kind, operand, result, **options) for _ in range(3)]
    core = sspu.share(layers, loadable=loadable, contexts=3)
    for member, layer in zip(core.members, layers, strict=True):
        assert member.options == layer.options
        assert_promise(member, inputs_for(member, rng))
    assert run_mixed(core, core.members, beats=2000) == 2000 + core.latency

    (tmp_path / "core.json").write_text(core.manifest())
    assert sspu.load(tmp_path / "core.json") == core == pickle.loads(pickle.dumps(core))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", ["add", "sub", "mul", "convert"])
def test_arithmetic_of_any_scales_keeps_its_promises(kind, seed):
    """Nearest results stay nearest, beside members whose gains are not exact."""
    rng = np.random.default_rng(seed)
    operand, result = rng.integers(4, 25, 2).tolist()

    def member(binary):
        count = 1 if kind == "convert" else 2
        reaches = 2.0 ** rng.uniform(-12, 12, 3)
        formats = [random_fixed(rng, operand, reach, binary=binary) for reach in reaches[:count]]
        out_format = random_fixed(rng, result, reaches[2], binary=binary)
        return sspu.core(kind, in_format=",".join(formats), out_format=out_format)

    layers = [member(binary) for binary in (seed == 0, False, False, seed == 1)]
    for loadable in (False, True):
        for each in sspu.share(layers, loadable=loadable).members:
            assert_promise(each, random_operands(each, rng, 2000))


@pytest.mark.parametrize("kinds", [SMOOTH, long(ACTIVATIONS)])
def test_one_core_runs_the_activations_and_then_an_expression_on_every_input(kinds):
    core = sspu.share([sspu.core(kind, **Q) for kind in kinds], loadable=True, contexts=1)
    later = core.fit(sspu.core("function", expr="x / sqrt(1 + x * x / 2)", **Q))
    assert later.verilog() == core.verilog()
    for member in (*core.members, later):
        x = every_input(member)
        result = member.simulate(*x)
        np.testing.assert_array_equal(result.output, member.model(*x))
        assert_promise(member, x, result.output)
        assert result.cycles == x[0].size + core.latency


@pytest.mark.long
def test_one_core_in_rom_runs_every_named_function_on_every_input():
    kinds = (*ACTIVATIONS, "exp", "log", "reciprocal", "sqrt", "rsqrt")
    for member in sspu.share([sspu.core(kind, **Q) for kind in kinds]).members:
        x = every_input(member)
        assert_promise(member, x, member.simulate(*x).output)


@pytest.mark.parametrize(("bits", "count"), [(12, 8), long(16, 40), long(20, 4)])
def test_any_function_as_smooth_as_the_members_fits(bits, count):
    formats, rng = {"n": bits, "b": bits - 4}, np.random.default_rng(bits)
    core = sspu.share([sspu.core("gelu", **formats)], loadable=True)
    slope, bend = 1.128, 0.797  # GeLU's greatest.
    for _ in range(count):
        pace = 2 ** rng.uniform(-0.5, 5)
        size = min(slope / pace, bend / pace**2)
        tilt = rng.choice([0, rng.uniform(0, slope - size * pace)])
        expr = f"{size:.8f} * sin({pace:.5f} * x + 1) + {tilt:.5f} * x + {rng.uniform(-8, 8):.4f}"
        member = core.fit(
            sspu.core("function", expr=expr, **formats, out_format=f"{bits}/{bits - 4}")
        )
        assert_promise(member, inputs_for(member, rng))


def test_members_that_would_leave_no_such_room_share_only_in_rom():
    corner = sspu.core("function", expr="abs(x) / 2", n=20, b=12)
    with pytest.raises(ValueError, match=r"over 65,536 rows; share them without"):
        sspu.share([corner], loadable=True)
    (member,) = sspu.share([corner]).members
    assert_promise(member, inputs_for(member, np.random.default_rng(1)))


def test_any_function_of_8_bits_fits():
    core = sspu.share([sspu.core("function", expr="x / 2", n=8, b=4)], loadable=True)
    rough = sspu.core("function", expr="sin(40 * x)", in_format="u8/5", out_format="uint8:0.01:99")
    x = every_input(rough)
    np.testing.assert_array_equal(core.fit(rough).model(*x), rough.model(*x))


@pytest.mark.parametrize("kind", ["add", "mul", "convert"])
def test_arithmetic_has_room_for_other_ratios_and_zero_points(kind):
    def layer(in_format, out_format):
        return sspu.core(kind, in_format=in_format, out_format=out_format)

    core, rng = sspu.share([layer("12/8", "10/5")], loadable=True), np.random.default_rng(1)
    for step in (2**-7, 0.0079, 0.03, 0.124, 2**-3):
        member = core.fit(layer("uint12:0.00390625:4095", f"int10:{step}:-512"))
        assert_promise(member, random_operands(member, rng, 2000))
    with pytest.raises(ValueError, match=r"does not fit the loadable core: it needs"):
        core.fit(layer("12/8", "10/12"))


def test_a_core_that_does_not_fit_is_refused_with_the_cause():
    core = sspu.share([sspu.core("tanh", **Q)], loadable=True)
    refusals = {
        "it bends too sharply for segments of 64 inputs": ("function", {"expr": "sin(40 * x)"}),
        "it needs .* as c1 in the table coefficients": ("function", {"expr": "9 * x"}),
        "it has max_error 0.5, and no member": ("tanh", {"max_error": 0.5}),
        "lanes is 1 in one and 2 in the other": ("tanh", {"lanes": 2}),
    }
    for cause, (kind, options) in refusals.items():
        with pytest.raises(ValueError, match=cause):
            core.fit(sspu.core(kind, **Q, **options))


@pytest.mark.parametrize(
    ("kind", "options", "cause"),
    [
        ("add", {"n": 8}, r"member 0 \(a\) and member 1 \(b\) .* kind is function in one and add"),
        ("gelu", {"n": 9, "b": 4}, "the type of x is 8-bit codes in one and 9-bit codes in"),
        ("gelu", {"in_format": "fp8_e4m3"}, "x is 8-bit codes in one and fp8_e4m3 in the other"),
        ("gelu", {"n": 8, "b": 4, "user_bits": 2}, "user_bits is not set in one and 2 in"),
        ("gelu", {"n": 8, "b": 4, "target": "ice40"}, "target is ecp5 in one and ice40"),
        ("gelu", {"n": 8, "b": 4, "interface": "plain"}, r"\(b\) has interface plain.* axis or sp"),
        ("gelu", {"n": 8, "b": 4, "interface": "split"}, "interface is axis in one and split"),
        ("fadd", {}, "fadd cores cannot be members"),
    ],
)
def test_members_that_cannot_share_are_named(kind, options, cause):
    with pytest.raises(ValueError, match=cause):
        sspu.share([sspu.core("silu", n=8, b=4, name="a"), sspu.core(kind, name="b", **options)])


def test_what_is_no_member_or_no_loadable_core_says_so():
    layer = sspu.core("add", n=8)
    in_rom, loadable = sspu.share([layer]), sspu.share([layer], loadable=True)
    calls = {
        "number of members": lambda: sspu.share([]),
        "from 1 to 256, not 257": lambda: sspu.share([layer] * 257),
        "list of cores": lambda: sspu.share(layer),
        "contexts must be": lambda: sspu.share([layer], loadable=True, contexts=0),
        "members must be as": lambda: sspu.core("shared", members=[layer]),
        "shared core already": lambda: sspu.share([in_rom]),
        "as one of its members": lambda: in_rom.model([1], [2]),
        "only a loadable core can": lambda: in_rom.fit(layer),
        "only a loadable core takes": lambda: in_rom.members[0].image(0),
        "only a member": lambda: layer.image(0),
        "not a shared one": lambda: layer.fit(layer),
        "context must be": lambda: loadable.members[0].image(2),
    }
    for cause, call in calls.items():
        with pytest.raises(ValueError, match=cause):
            call()


def test_a_shared_core_is_described_by_its_kind_and_options():
    core = sspu.share([sspu.core("add", n=8), sspu.core("add", n=8, b=3)], loadable=True)
    assert sspu.core(core.kind, **core.options) == core
    assert sspu.share(core.members, loadable=True) == core
    assert core.members[0] != sspu.core("add", n=8, name=core.name)


def _scale_a_gain(plan):
    plan["members"][0]["terms"][0]["gain"] *= 2


def _narrow_a_column(plan):
    column = plan["geometry"]["tables"][0]["columns"][-1]
    column["high"] = column["low"]


def _change_the_shift(plan):
    plan["geometry"]["gains"]["shift"] += 1


def _drop_a_column(plan):
    plan["geometry"]["tables"][0]["columns"].pop()


def _drop_the_table(plan):
    plan["geometry"]["tables"].pop()


@pytest.mark.parametrize(
    "damage", [_scale_a_gain, _narrow_a_column, _change_the_shift, _drop_a_column, _drop_the_table]
)
def test_each_member_is_checked_on_loading(damage, tmp_path):
    layers = [sspu.core("convert", in_format=f"int16:{s}", out_format="8/0") for s in (0.01, 0.03)]
    fields = json.loads(sspu.share(layers).manifest())
    damage(fields["plan"])
    fields["checksum"] = checksum(fields["core"], fields["options"], fields["plan"])
    (tmp_path / "core.json").write_text(json.dumps(fields))
    with pytest.raises(ValueError, match="damaged manifest"):
        sspu.load(tmp_path / "core.json")


def test_an_image_is_as_the_manual_says():
    layer = sspu.core("add", in_format="uint16:0.003:7,int16:0.001:-2", out_format="16/7")
    core = sspu.share([layer], loadable=True, contexts=3)
    plan, image = json.loads(core.manifest())["plan"], core.members[0].image(2)
    assert int.from_bytes(image[:4], "little") == 1 << 28 | plan["hardware_id"] << 8 | 2

    (table,), row, values = plan["geometry"]["tables"], int.from_bytes(image[4:], "little"), {}
    for column in table["columns"]:
        bits = (column["high"] - column["low"]).bit_length()
        value, row = row % (1 << bits), row >> bits
        values[column["name"]] = value - (1 << bits) if value > column["high"] else value
    assert row == 0
    assert (values["a_unsigned"], values["a_zero"], values["b_zero"]) == (1, 7 - 32768, -2)
    assert values["factor1"] == plan["members"][0]["terms"][1]["gain"]


@pytest.mark.parametrize("no_bram", [False, True])
def test_a_loadable_core_demands_lut_ram_only_if_asked_since_ice40_has_none(no_bram):
    member = sspu.core("tanh", in_format="5/2", out_format="6/5", no_bram=no_bram)
    assert ('ram_style = "distributed"' in sspu.share([member], loadable=True).verilog()) == no_bram
