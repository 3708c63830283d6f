"""Softmax and the norms as members of shared and loadable cores, on the model and on RTL."""

import json
import pickle

import numpy as np
import pytest

import sspu
from sspu_golden.formats import Fixed
from sspu_golden.manifest.schema import checksum
from sspu_verif.compare.grading import grade
from sspu_verif.signoff.lint import check_verilator
from sspu_verif.sim.compiled import Simulator
from support import long


def random_rows(member, rng, count):
    """From all but constant to as wide as the format, and some with one element far out."""
    spec = member._spec
    fmt, shape = spec.in_format, (count, spec.length)
    if not isinstance(fmt, Fixed):
        sizes = 2.0 ** rng.uniform(-14, 6, (count, 1))
        return member.quantize((rng.normal(size=shape) + rng.choice([0, 3], (count, 1))) * sizes)
    sizes = 2.0 ** rng.uniform(-2, fmt.bits, (count, 1))
    rows = rng.choice([fmt.zero, fmt.min, fmt.max], (count, 1)) + rng.normal(size=shape) * sizes
    rows[::5, rng.integers(spec.length)] = rng.choice([fmt.min, fmt.max], len(rows[::5]))
    return np.clip(np.rint(rows), fmt.min, fmt.max).astype(np.int64)


def assert_promise(member, rng):
    spec = member._spec
    job = spec.job(random_rows(member, rng, 300))
    found = grade(spec, job, spec.model(job), spec.error_bound)
    assert found.passed, (member, found.lines())


def run_rows(core, members, rng, rounds):
    """The context changes with every row, and only a first beat names it. Gives beats a cycle."""
    simulator = Simulator(core._design)
    if core.options["loadable"]:
        for context, member in enumerate(members):
            simulator.load(member.image(context))
        simulator.flush()
        simulator.take_span()
    inputs = [random_rows(member, rng, rounds) for member in members]
    outputs = [member.model(rows) for member, rows in zip(members, inputs, strict=True)]
    request, due, ids, sent = [], [], [], []
    for row in range(rounds):
        for context, spec in enumerate(member._spec for member in members):
            request.append(spec.input.encode(inputs[context][row]))
            due.append(spec.output.encode(outputs[context][row]))
            ids += [context] * spec.row_beats
            sent += [context, *rng.integers(0, 1 << spec.input.id_bits, spec.row_beats - 1)]
    simulator.send(np.concatenate(request), ids=np.array(sent))
    np.testing.assert_array_equal(simulator.receive()[0], np.concatenate(due))
    np.testing.assert_array_equal(simulator.take_ids(), ids)
    assert not simulator.context_fault
    return len(ids) / simulator.take_span()


def random_format(rng, width, reach):
    """A float's name, or a fixed format whose range is about `reach`."""
    if isinstance(width, str):
        return width
    unsigned, step = "u" * (rng.random() < 0.4), reach * 2.0 ** (1 - width + rng.uniform(-2, 2))
    if rng.random() < 0.3:
        return f"{unsigned}{width}/{-round(np.log2(step))}"
    zero = rng.integers(-1 << width - 2, 1 << width - 2) + (1 << width - 1 if unsigned else 0)
    return f"{unsigned}int{width}:{step:.4g}:{zero}"


def random_layer(rng, kind, operand, result, *, length, biased=False, **options):
    options["in_format"] = random_format(rng, operand, 8)
    options["out_format"] = random_format(rng, result, 1 if kind == "softmax" else 4)
    if kind == "softmax":
        lanes = options.get("lanes", 1)
        options["length"] = lanes * int(rng.integers(length // lanes // 2, length // lanes) + 1)
        return sspu.core(kind, scale=round(2 ** rng.uniform(-3, 1), 3), **options)
    if rng.random() < 0.8:
        options["weight"] = rng.normal(size=length) * 2 ** rng.uniform(-4, 1)
    if biased:
        options["bias"] = rng.normal(size=length) * 2 ** rng.uniform(-4, 0)
    return sspu.core(kind, length=length, eps=float(rng.choice([0, 1e-6, 1e-5, 0.3])), **options)


FAMILIES = [
    ("rmsnorm", "bf16", "bf16", {"length": 12}),
    ("softmax", "bf16", "bf16", {"length": 12}),
    ("rmsnorm", 8, 8, {"length": 12, "lanes": 2, "container": 16}),
    ("softmax", 8, 8, {"length": 12, "mask": True}),
]


@pytest.mark.parametrize(
    ("kind", "operand", "result", "options", "loadable"),
    [
        (*FAMILIES[0], True),
        *(long(*group, True) for group in FAMILIES[1:]),
        long("layernorm", "bf16", "fp16", {"length": 6, "biased": True}, True),
        long("layernorm", 12, 10, {"length": 40, "biased": True}, True),
        long("rmsnorm", "fp16", "bf16", {"length": 2, "lanes": 2}, False),
        long("rmsnorm", 10, 8, {"length": 9, "biased": True}, False),
        long("layernorm", 16, 16, {"length": 12, "biased": True}, True),
        long("rmsnorm", 16, 16, {"length": 12}, False),
        long("softmax", "fp16", "fp16", {"length": 40, "user_bits": 2}, False),
        long("softmax", 14, 12, {"length": 24, "lanes": 2, "max_error": 9}, False),
    ],
)
def test_a_random_group_runs_at_full_rate(kind, operand, result, options, loadable, tmp_path):
    rng = np.random.default_rng(33)
    layers = [random_layer(rng, kind, operand, result, **options) for _ in range(3)]
    core = sspu.share(layers, loadable=loadable, contexts=3)
    for member, layer in zip(core.members, layers, strict=True):
        assert member.options == layer.options
        assert_promise(member, rng)
    rounds = 8000 * options.get("lanes", 1) // options["length"]
    assert run_rows(core, core.members, rng, rounds) >= 0.98

    (tmp_path / "core.json").write_text(core.manifest())
    assert sspu.load(tmp_path / "core.json") == core == pickle.loads(pickle.dumps(core))


@pytest.mark.parametrize("seed", [0, *map(long, range(1, 5))])
@pytest.mark.parametrize("kind", ["rmsnorm", "layernorm", "softmax"])
def test_fixed_layers_of_any_formats_keep_their_promises(kind, seed):
    rng = np.random.default_rng(seed)
    operand, result, length = rng.integers(4, 17), rng.integers(4, 11), rng.integers(2, 50)
    shape = {"length": int(length), "biased": kind == "layernorm"}
    layers = [random_layer(rng, kind, int(operand), int(result), **shape) for _ in range(4)]
    for loadable in (False, True):
        for member in sspu.share(layers, loadable=loadable).members:
            assert_promise(member, rng)


@pytest.mark.parametrize("kind", ["rmsnorm", "layernorm"])
@pytest.mark.parametrize("is_float", [False, True])
def test_a_norm_has_room_for_twice_the_weights_and_any_eps_between(kind, is_float):
    def layer(step, eps, weight, bias, zero=0):
        formats = (f"uint10:{step}:{zero}", f"int8:0.05:{zero // 4 - 128}")
        operand, result = ("bf16", "bf16") if is_float else formats
        given = {"eps": eps, "weight": weight, "bias": bias if kind == "layernorm" else None}
        return sspu.core(kind, in_format=operand, out_format=result, length=4, **given)

    rng, ones = np.random.default_rng(2), np.ones(4)
    members = [layer(0.001, 1e-6, ones, ones / 4, 512), layer(0.1, 1e-3, ones / 9, -ones / 2, 512)]
    core = sspu.share(members, loadable=True)
    for trial in range(40):
        step, eps = 10 ** rng.uniform(-3, -1), 10 ** rng.uniform(-6, -3)
        if trial < 4:
            step, eps = (0.001, 0.1)[trial % 2], (1e-6, 1e-3)[trial // 2]
        weight = rng.permutation([2, -2, rng.choice([0, 1e-30, 1e-3]), rng.uniform(-2, 2)])
        bias = rng.permutation([1, -1, 0, rng.uniform(-1, 1)])
        zero = int(rng.choice([0, 1023, 700]))
        assert_promise(core.fit(layer(step, eps, weight * (trial != 5), bias, zero)), rng)

    with pytest.raises(ValueError, match=r"does not fit .* it has an eps that.* not between"):
        core.fit(layer(0.001, 50.0, ones, ones))
    with pytest.raises(ValueError, match=r"does not fit .* it has larger weights"):
        core.fit(layer(0.01, 1e-5, ones * 1e200, ones))


@pytest.mark.parametrize("in_format", ["int8:0.1:3", "12/8", "bf16"])
def test_a_softmax_has_room_for_a_quarter_to_four_times_its_scale(in_format):
    def layer(scale, length=16, **options):
        out_format = "bf16" if in_format == "bf16" else "u8/8"
        given = {"in_format": in_format, "out_format": out_format} | options
        return sspu.core("softmax", length=length, scale=scale, **given)

    core, rng = sspu.share([layer(0.3, max_error=3)], loadable=True), np.random.default_rng(3)
    for scale in (0.075, 1.2, *(0.3 * 2 ** rng.uniform(-2, 2, 20)).tolist()):
        assert_promise(core.fit(layer(scale, int(rng.integers(1, 17)), max_error=3)), rng)
    refusals = {
        "not from a quarter to four times": layer(5, max_error=3),
        "rows of 17, and the hardware allows 16": layer(0.3, 17),
        "cannot be kept within its max_error of 1,": layer(0.3),
    }
    for cause, other in refusals.items():
        with pytest.raises(ValueError, match=cause):
            core.fit(other)


@pytest.mark.parametrize(("bits", "max_error"), [(8, 1), long(4, 1), long(12, 9), long(16, 1)])
def test_a_softmax_has_room_for_any_result_that_does_not_always_saturate(bits, max_error):
    def layer(out_format, scale=1.0):
        formats = {"in_format": "10/6", "out_format": out_format}
        return sspu.core("softmax", length=12, scale=scale, max_error=max_error, **formats)

    core = sspu.share([layer(f"u{bits}/{bits}")], loadable=True, contexts=8)
    rng, half, finest = np.random.default_rng(5), 1 << bits - 1, 2.0**-bits / 12
    formats = [f"uint{bits}:{finest!r}:0", f"int{bits}:3:{half - 1}", f"{bits}/{bits - 1}"]
    for step in (2 ** rng.uniform(np.log2(finest), 0, 40)).tolist():
        zero = rng.choice([-half, rng.integers(-half, half)])
        formats.append(f"int{bits}:{step!r}:{zero}")
    later = [core.fit(layer(fmt, float(rng.choice([0.25, 0.9, 4])))) for fmt in formats]
    for member in later:
        assert_promise(member, rng)
    run_rows(core, later[:8], rng, 40)
    with pytest.raises(ValueError, match="finer result step than the hardware allows"):
        core.fit(layer(f"uint{bits}:{finest / 8!r}:0"))


@pytest.mark.parametrize(
    ("operand", "result", "lanes", "loadable"),
    [("bf16", "bf16", 1, False), long("fp16", "bf16", 2, True), long("fp32", "fp32", 1, False)],
)
def test_a_float_rmsnorm_with_a_bias_shares_with_one_that_has_none(
    operand, result, lanes, loadable, tmp_path
):
    rng, shape = np.random.default_rng(6), {"length": 6, "lanes": lanes}
    layers = [
        random_layer(rng, "rmsnorm", operand, result, biased=biased, **shape)
        for biased in (False, True, False)
    ]
    core = sspu.share(layers, loadable=loadable, contexts=3)
    for member in core.members:
        assert_promise(member, rng)
    run_rows(core, core.members, rng, 200)

    # The bound of a norm with a bias would let the small elements' results be zero.
    row = core.members[0].quantize([[900, 1e-3, -3e-4, 2e-5, 1, 0]])
    ours, own = (each.dequantize(each.model(row)) for each in (core.members[0], layers[0]))
    np.testing.assert_allclose(ours, own, rtol=2**-6)
    (tmp_path / "core.json").write_text(core.manifest())
    assert sspu.load(tmp_path / "core.json") == core


def test_the_room_for_a_float_bias_includes_none_but_needs_a_member_that_has_one():
    def layer(bias):
        return sspu.core("rmsnorm", in_format="bf16", length=2, weight=[1, -3], bias=bias)

    core = sspu.share([layer([0.5, 1])], loadable=True)
    for bias in (None, [-2, 0]):
        assert_promise(core.fit(layer(bias)), np.random.default_rng(7))
    with pytest.raises(ValueError, match="it has a bias, and no member has one"):
        sspu.share([layer(None)], loadable=True).fit(layer([0.5, 1]))


def test_softmax_members_whose_steps_are_too_far_apart_are_refused():
    def layers(*formats):
        return [sspu.core("softmax", in_format=f, out_format="u8/8", length=4) for f in formats]

    for member in sspu.share(layers("32/0", "32/31")).members:
        assert_promise(member, np.random.default_rng(4))
    with pytest.raises(ValueError, match=r"steps times scale from 1e-13 to 1000: .* too far apart"):
        sspu.share(layers("int32:1000:0", "int32:1e-13:0"))


def test_a_row_with_no_context_has_the_greatest_length_and_results_of_zero():
    layers = [sspu.core("softmax", n=8, b=4, length=length) for length in (5, 3, 2)]
    core, x = sspu.share(layers), np.arange(8) * 9
    simulator = Simulator(core._design)
    simulator.send(layers[0]._spec.input.encode(x), ids=[3, 0, 0, 0, 0, 1, 3, 3])
    assert simulator.receive()[0].tolist() == [0] * 5 + core.members[1].model(x[5:]).tolist()
    assert simulator.take_ids().tolist() == [3] * 5 + [1] * 3
    assert simulator.context_fault


@pytest.mark.parametrize(
    ("kind", "options", "cause"),
    [
        ("rmsnorm", {"length": 8}, "length is 2 in one and 8 in the other"),
        ("layernorm", {"length": 2}, "kind is rmsnorm in one and layernorm"),
    ],
)
def test_norms_that_cannot_share_say_what_differs(kind, options, cause):
    first = sspu.core("rmsnorm", in_format="bf16", length=2)
    with pytest.raises(ValueError, match=cause):
        sspu.share([first, sspu.core(kind, in_format="bf16", **options)])


@pytest.mark.parametrize("where", ["member", "geometry"])
@pytest.mark.parametrize(("kind", "operand", "result", "options"), FAMILIES)
def test_each_member_is_checked_on_loading(kind, operand, result, options, where, tmp_path):
    rng = np.random.default_rng(33)
    layers = [random_layer(rng, kind, operand, result, **options) for _ in range(3)]
    fields = json.loads(sspu.share(layers, loadable=True).manifest())
    plans = fields["plan"]["members"]
    if where == "member":
        plans.reverse()
    else:
        width = "term_fraction" if kind == "softmax" else "total_bits"
        fields["plan"]["geometry"]["common"][width] += 2
    fields["checksum"] = checksum(fields["core"], fields["options"], fields["plan"])
    (tmp_path / "core.json").write_text(json.dumps(fields))
    with pytest.raises(ValueError, match="damaged manifest"):
        sspu.load(tmp_path / "core.json")


@pytest.mark.long
@pytest.mark.parametrize(("kind", "operand", "result", "options"), FAMILIES)
def test_the_verilog_of_a_loadable_core_is_clean(kind, operand, result, options, tmp_path):
    rng = np.random.default_rng(33)
    layers = [random_layer(rng, kind, operand, result, **options) for _ in range(3)]
    check = check_verilator(sspu.share(layers, loadable=True, contexts=3)._design, tmp_path)
    assert check.passed, check.summary
