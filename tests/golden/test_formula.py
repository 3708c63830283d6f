"""A formula in fixed formats is under 1 LSB from the truth, or is refused by name."""

import pickle
import re

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

import sspu
from sspu_golden.cores.formula.fixed import plan as nodes
from sspu_golden.errors import InputError
from sspu_golden.spec.catalogue import make_spec
from support.formulas import EXAMPLES, WIDE, errors_by_mpmath, every_input, jobs_for, random_formula


def formula(expr, in_format="12/6", out_format="12/6", **options):
    return make_spec("formula", expr=expr, in_format=in_format, out_format=out_format, **options)


def assert_keeps_its_bound(spec, *, every_up_to=0, by_mpmath=60):
    bound, jobs = spec.proved_error(), jobs_for(spec)
    assert bound < 1
    for job in jobs:
        errors = errors_by_mpmath(spec, job, spec.model(job), by_mpmath)
        assert np.abs(errors).max() <= bound + 1e-6, spec
    count = spec.channels << sum(fmt.bits for fmt in spec.operands.values())
    for job in every_input(spec) if count <= every_up_to else jobs:
        assert np.abs(spec.error(job, spec.model(job))).max() <= bound + 2.0**-12, spec


@pytest.mark.parametrize("name", EXAMPLES | WIDE)
def test_the_examples_and_wide_graphs(name):
    assert_keeps_its_bound(make_spec("formula", **(EXAMPLES | WIDE)[name]))


@pytest.mark.parametrize("numerator", ["gelu(a)", "a * (erf(a) + 1)"])
def test_a_tail_of_erf_keeps_its_sign_over_zero(numerator):
    core = sspu.core("formula", expr=f"{numerator} / b", in_format="8/0", out_format="8/3")
    assert core.model([-128, -20, -10, 0], [0] * 4).tolist() == [-128, -128, -128, 0]


@pytest.mark.parametrize("seed", range(12))
def test_random_formulas(seed):
    assert_keeps_its_bound(random_formula(seed), every_up_to=1 << 18)


@pytest.mark.long
@pytest.mark.parametrize("first", range(0, 200, 50))
def test_more_random_formulas_on_every_input_and_few_are_refused(first):
    refused = []
    for spec in map(random_formula, range(first, first + 50)):
        try:
            spec.require_feasible()
        except InputError as error:
            refused.append(str(error))
            continue
        assert_keeps_its_bound(spec, every_up_to=1 << 24)
    assert len(refused) <= 2, refused


@pytest.mark.parametrize(
    "expr",
    [
        *("exp(a * b) + a", "min(exp(8 * a), b)", "sigmoid(exp(a) - 3 * b)", "sin(a * b) * 9"),
        *("log(abs(a) + 0.01) * b", "log2(abs(a * b) + 1)", "exp2(a - b) - 5", "(a + b)**3"),
        *("a * rsqrt(a*a + b*b + 0.1)", "a / sqrt(1 + b*b)", "sqrt(0.3 * a + b)", "a / exp(b / 8)"),
        *("(a + 0.1) / (b - 0.3)", "(2 + tanh(a)) / b", "0.1 * a * a / (3 * b)", "pi * a - b / 7"),
        *("silu(4 * a) / b", "-tanh(a) / (a - b)", "exp(-a * a) / b", "sigmoid(8 * a) / b"),
        *("1 if a + b > 0 else -2", "a * b * 1e-30"),
        *("abs(a + b)**0.5", "(a + 100) * (b - 50) / 1000", "1e9 * (a - b)", "a * b + 1e6"),
    ],
)
def test_saturation_poles_and_jumps_on_every_input(expr):
    assert_keeps_its_bound(formula(expr, "a=8/4,b=7/2", "10/5"), every_up_to=1 << 15)


def test_a_zero_divisor_saturates_and_a_negative_has_the_root_zero():
    divide = sspu.core("formula", expr="a / -b", in_format="8/4", out_format="int8:0.1:7")
    assert divide.model([1, -1, 0, 16], [0, 0, 0, -16]).tolist() == [127, -128, 7, 17]
    root = sspu.core("formula", expr="sqrt(a - b)", in_format="20/0", out_format="u10/0")
    assert root.model([0, 5, 81], [9, 5, 0]).tolist() == [0, 0, 9]
    sinc = sspu.core("formula", expr="sin(x) / x", in_format="8/4", out_format="8/6")
    assert sinc.model([0, 1]).tolist() == [0, 64]


def test_a_zero_divisor_shows_the_sign_of_a_function_however_small():
    core = sspu.core("formula", expr="silu(a) / b", in_format="16/9", out_format="16/5")
    a, zeros = np.arange(-32768, 32768), np.zeros(65536, int)
    assert np.array_equal(core.model(a, zeros), np.select([a < 0, a > 0], [-32768, 32767]))
    wave = sspu.core("formula", expr="sin(pi * a) / b", in_format="8/4", out_format="8/4")
    assert wave.model([15, 16, 17], [0, 0, 0]).tolist() == [127, 0, -128]


def kinds(spec):
    return [type(node) for node in spec.plan.nodes]


def test_a_part_that_occurs_twice_is_built_once():
    assert kinds(formula("sigmoid(z) * a + (1 - sigmoid(z)) * b")).count(nodes.Function) == 1
    assert kinds(formula("a*b + max(b*a, c)")).count(nodes.Product) == 1


def test_what_depends_on_one_value_is_one_table():
    assert kinds(formula("x * tanh(log(1 + exp(x))) / 3")) == [nodes.Operand, nodes.Function]


def test_scales_cost_no_gain_where_a_table_can_take_them():
    spec = formula("silu(g) * u", "g=int8:0.047:-3,u=int8:0.021", "int8:0.03:-20")
    assert {abs(tap.gain) for node in spec.plan.nodes for tap in node.taps} == {1}


def test_a_saturating_result_keeps_an_accumulator_s_multiplier_narrow():
    plan = make_spec("formula", **EXAMPLES["bias and gelu"]).plan
    (product,) = (node for node in plan.nodes if isinstance(node, nodes.Product))
    assert max(map(abs, product.span)).bit_length() <= 34


@pytest.mark.parametrize(
    ("expr", "options", "message"),
    [
        ("a / b + 1", {}, "the part 'a / b' has a divisor that may be zero"),
        ("silu(a) * c / b", {}, "the part 'silu(a)' is not exact"),
        ("b * log(a)", {}, "the part 'log(a)' has no value, or no bound, where a is"),
        ("log(a)", {}, "the part 'log(a)' has no value where a is -32"),
        ("exp(a * a) * b", {}, "the part 'exp(a * a)' has no bound"),
        ("exp(2 * a) * b", {}, "the part 'exp(2 * a)' would need"),
        ("a ** b", {}, "the part 'a ** b' depends on several values"),
        ("1 if tanh(a) * b < 1 else 0", {}, "cannot be proved: its slope has no bound"),
        ("a / (1 - 1)", {}, "divides by zero"),
        ("a / k", {"constant": {"k": [1, 0]}}, "the part 'k' is a divisor, and is 0 in channel 1"),
        ("a * log(k)", {"constant": {"k": [1, -1]}}, "'log(k)' has no value in channel 1"),
        ("relu(a)", {}, "relu is no function"),
        ("a + bias", {"in_format": "a=8/4"}, "bias is an unknown name"),
        ("a", {"in_format": "a=8/4,b=8/4"}, "in_format names 'b', but the operands are a"),
        ("a", {"in_format": "a=8/4,a=8/3"}, "gives a twice"),
        ("a+b+c+d+e", {}, "1 to 4 operands, and this one has 5: a, b, c, d, e"),
        ("2 * k", {"constant": {"k": [1, 2]}}, "has none"),
        ("a", {"constant": {"k": [1, 2]}}, "constant k is not in the expression"),
        ("a*j+k", {"constant": {"j": [1, 2], "k": [1, 2, 3]}}, "j has 2 and k has 3"),
        ("a * k", {"constant": {"k": [1, np.nan]}}, "constant k[1] is NaN"),
        ("a * k", {"constant": {"k": []}}, "constant k has no values"),
        ("a * k", {"constant": {"k": np.ones(65537)}}, "65,536 channels, not 65,537"),
        ("a * k", {"constant": {"k": [1, 2, 3]}, "lanes": 2}, "2 does not divide 3"),
        ("a * b", {"out_format": None}, "needs out_format"),
        ("a * b", {"in_format": "a=bf16,b=8/4"}, "fp16 or bf16 throughout"),
        ("+".join(f"a*(b+{n})" for n in range(20)), {}, "a formula may have 40 parts"),
    ],
)
def test_a_refusal_is_one_line_that_names_the_cause(expr, options, message):
    with pytest.raises(InputError, match=re.escape(message)):
        formula(expr, **options).require_feasible()


def test_operands_go_by_first_appearance_whatever_their_names():
    spec = formula(
        "up * (lambda - result) + en", {"en": "4/0", "result": "5/0", "lambda": "6/0", "up": "7/0"}
    )
    assert [(name, fmt.bits) for name, fmt in spec.operands.items()] == [
        *(("up", 7), ("lambda", 6), ("result", 5), ("en", 4))
    ]
    assert spec.model(spec.job([2], [5], [1], [-3])).tolist() == [5 * 64]
    assert len(spec.ends) == 5


def test_channels_lie_along_the_last_axis_and_a_flat_list_is_one_packet():
    constant = {"k": [1, 2, 3], "offset": 10}
    core = sspu.core("formula", expr="x*k+offset", n=8, b=0, out_format="12/0", constant=constant)
    assert core.model(np.ones((2, 3), int)).tolist() == [[11, 12, 13]] * 2
    assert core.model([1] * 5).tolist() == [11, 12, 13, 11, 12]
    assert core.model([1, 1], channels=[2, 2]).tolist() == [13, 13]
    with pytest.raises(InputError, match="last axis must hold the 3 channels"):
        core.model(np.ones((3, 2), int))
    assert pickle.loads(pickle.dumps(core)) == core


def with_node(plan, kind, **changes):
    place = next(at for at, node in enumerate(plan.nodes) if isinstance(node, kind))
    node = plan.nodes[place]
    fields = {name: change(getattr(node, name)) for name, change in changes.items()}
    return replace(
        plan, nodes=(*plan.nodes[:place], replace(node, **fields), *plan.nodes[place + 1 :])
    )


def first_tap(**changes):
    return lambda taps: (replace(taps[0], **changes), *taps[1:])


def with_moved_tables(plan):
    moved = (
        replace(t, polynomial=t.polynomial.moved([3 << t.polynomial.guard_bits]))
        for t in plan.tables
    )
    return replace(plan, tables=tuple(moved))


DAMAGE = {
    "bias and gelu": [
        lambda plan: with_node(plan, nodes.Constant, codes=lambda c: (c[0] + 40, *c[1:])),
        lambda plan: with_node(plan, nodes.Sum, taps=first_tap(bits=12)),
        lambda plan: with_node(plan, nodes.Product, span=lambda span: (span[0], span[1] // 2)),
        lambda plan: with_node(plan, nodes.Function, domain=lambda domain: (-1.0, domain[1])),
        lambda plan: replace(plan, result=replace(plan.result, offset=1)),
        with_moved_tables,
    ],
    "rotary": [
        lambda plan: with_node(plan, nodes.Sum, taps=first_tap(gain=-2)),
        lambda plan: with_node(plan, nodes.Operand, index=lambda index: 2),
        lambda plan: replace(plan, nodes=plan.nodes[:-1]),
    ],
    "quotient": [
        lambda plan: with_node(plan, nodes.Quotient, pole=lambda pole: None),
        lambda plan: with_node(plan, nodes.Quotient, lift=lambda lift: lift + 1),
        with_moved_tables,
    ],
    "magnitude": [with_moved_tables],
}


@pytest.mark.parametrize(("name", "damage"), [(n, d) for n, each in DAMAGE.items() for d in each])
def test_loading_proves_the_bound_again(name, damage):
    spec = make_spec("formula", **EXAMPLES[name])
    stored = msgspec.json.decode(msgspec.json.encode(spec.plan), type=type(spec.plan))
    assert spec.with_plan(stored) == spec
    with pytest.raises(ValueError, match=r"part|LSB|bound|nodes|true result"):
        spec.with_plan(damage(stored))


@pytest.mark.parametrize(
    ("call", "truth"),
    [
        ("log2(x + 9)", lambda x: np.log2(x + 9)),
        ("log10(x + 9)", lambda x: np.log10(x + 9)),
        ("exp2(x / 4)", lambda x: 2 ** (x / 4)),
        ("2 * silu(x - 1) / 3", lambda x: 2 / 3 * (x - 1) / (1 + np.exp(1 - x))),
    ],
)
def test_the_function_core_calls_them_too(call, truth):
    core, codes = sspu.core("function", expr=call, n=8, b=4), np.arange(-128, 128)
    assert np.abs(core.model(codes) - 16 * truth(codes / 16)).max() <= 0.5 + 1e-9
