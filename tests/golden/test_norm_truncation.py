"""The norms' truncated products, and the plans that use them."""

import numpy as np
import pytest
from msgspec.structs import replace

import sspu
from sspu_golden.cores.norm import Budget
from sspu_golden.cores.norm.plan import truncated_product
from sspu_golden.cores.norm.planner import ROOM, plan_like, roomy_plan
from sspu_golden.cores.norm.truncation import Edge, Truncation
from sspu_golden.spec.catalogue import make_spec
from sspu_golden.target import TARGETS
from support.norm_cases import BIAS, GPT2, TRUNCATIONS, WEIGHT, hard_rows, learned

A, B = np.meshgrid(np.arange(-128, 128), np.arange(-64, 64))


@pytest.mark.parametrize("truncation", TRUNCATIONS)
@pytest.mark.parametrize("bits", [15, 200], ids=["in words", "in Python's integers"])
def test_every_product_is_within_the_stated_error(truncation, bits):
    (low, high), cut = truncation.error, truncation.column
    got = truncated_product(A, B, truncation, bits=bits, cut=cut)
    assert (got >= A * B + low >> cut).all() and (got <= A * B + high >> cut).all()
    # The bound is not idle: some product is outside a range that is half as wide.
    assert (got < A * B + (low + high) // 2 >> cut).any()
    assert (got[A * B == 0] == truncation.offset).all()


def random_options(rng):
    bits, out_bits, length = rng.integers([8, 10, 2], [25, 25, 40]).tolist()
    options = learned(length, 2 ** rng.uniform(-4, 3), seed=rng.integers(1000))
    options = {
        name: value for name, value in options.items() if name == "length" or rng.random() < 0.8
    }
    return options | {
        "in_format": f"{rng.choice(['', 'u'])}{bits}/{rng.integers(bits)}",
        "out_format": f"{rng.choice(['', 'u'])}{out_bits}/{out_bits - rng.integers(6)}",
        "eps": float(rng.choice([0, 1e-5, 0.3])),
        "target": str(rng.choice(list(TARGETS))),
    }


@pytest.mark.parametrize("count", [16, pytest.param(300, marks=pytest.mark.long)])
def test_what_the_planner_spends_is_within_the_budget(count):
    rng, truncated = np.random.default_rng(count), 0
    for index in range(count):
        spec = make_spec(("layernorm", "rmsnorm")[index % 2], **random_options(rng))
        job = spec.job(hard_rows(spec, each=200))
        worst = np.abs(spec.error(job, spec.model(job))).max()
        assert worst <= Budget(spec.exact, spec.plan).total < 1, spec
        truncated += bool(spec.plan.normal_truncation and spec.plan.product_truncation)
    assert truncated >= count // 8


@pytest.mark.parametrize("count", [4, pytest.param(100, marks=pytest.mark.long)])
def test_what_a_loadable_core_spends_leaves_the_room_that_it_promises(count):
    rng = np.random.default_rng(count)
    for index in range(count):
        kind, options = ("layernorm", "rmsnorm")[index % 2], random_options(rng)
        first = make_spec(kind, **options)
        common = roomy_plan([first.exact], first.fpga).common
        for name, values in (("weight", first.weights), ("bias", first.biases)):
            shares = np.append(rng.uniform(-1, 1, first.length - 1), 1)
            options[name] = ROOM * np.abs(values).max() * shares
        later = make_spec(kind, **options).exact
        Budget(later, plan_like(common, later)).require_kept()


def test_a_row_with_no_deviation_still_gives_the_nearest_code_to_the_bias():
    core, plan = sspu.core("layernorm", **GPT2), make_spec("layernorm", **GPT2).plan
    assert plan.normal_truncation.offset and plan.product_truncation.offset
    assert np.array_equal(core.model([77] * 768), np.rint(BIAS * 4096))


def test_products_that_fit_a_block_stay_exact():
    plan = make_spec("rmsnorm", n=8, b=4, out_format="8/6", length=64, weight=WEIGHT[:64]).plan
    assert plan.normal_truncation is plan.product_truncation is None


@pytest.mark.parametrize("name", ["normal_truncation", "product_truncation"])
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda old: {"a": Edge(old.a.bits + 9, dsp=False)}, "not within 1 LSB"),
        (lambda old: {"offset": 0}, "not within 1 LSB"),
        (lambda old: {"offset": 1 << 12}, "beyond its cuts"),
        (lambda old: {"column": 40}, "beyond its cuts"),
    ],
)
def test_the_budget_refuses_a_truncation_that_breaks_the_promise(name, change, cause):
    spec = make_spec("layernorm", **GPT2)
    old = getattr(spec.plan, name)
    with pytest.raises(ValueError, match=cause):
        spec.with_plan(replace(spec.plan, **{name: replace(old, **change(old))}))


@pytest.mark.parametrize(("low", "column"), [(0, 3), (-1, 3), (10**9, 3), (2, -1), (2, 10**12)])
def test_a_truncation_out_of_range_is_refused(low, column):
    with pytest.raises(ValueError, match="out of range"):
        Truncation(Edge(low, dsp=False), Edge(0, dsp=False), column, offset=0)
