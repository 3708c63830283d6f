"""The softmax model against the true function, and the core's description."""

from collections import Counter

import mpmath
import msgspec
import numpy as np
import pytest

from sspu_golden.cores.softmax import MAX_D, softmax_codes, softmax_plan, true_softmax
from sspu_golden.errors import InputError
from sspu_golden.formats import Fixed
from sspu_golden.spec.catalogue import make_spec
from sspu_verif.cores.softmax.stimulus import extreme_rows, hostile_rows
from support.softmax_cases import KNOWN_ANSWERS, VENDOR_FORMATS


def worst_error(plan, rows, **format_):
    """Hold the model to every promise on these rows."""
    output = softmax_codes(plan, rows, **format_)
    worst = np.abs(output - true_softmax(rows, **format_)).max()
    assert worst < 1, (format_, plan.d)

    order = np.argsort(rows, axis=1)
    inputs, outputs = (np.take_along_axis(array, order, axis=1) for array in (rows, output))
    assert not np.diff(outputs)[np.diff(inputs) == 0].any(), "equal inputs, unequal outputs"
    assert (outputs[:, -1] == outputs.max(axis=1)).all(), "an output above the largest input's"
    if format_["mask"]:
        assert not output[rows == Fixed(format_["n"]).min].any()
    return worst


def hostile(n, b, out_bits, length, elements):
    rng = np.random.default_rng([n, b, out_bits, length])
    each = max(2, elements // (12 * length))
    fmt = Fixed(n, b)
    return np.vstack([extreme_rows(fmt, length), hostile_rows(fmt, out_bits, length, rng, each)])


@pytest.mark.parametrize(("options", "rows", "allowed"), KNOWN_ANSWERS.values(), ids=KNOWN_ANSWERS)
def test_known_answers(options, rows, allowed):
    spec = make_spec("softmax", **options)
    for code, (low, high) in zip(spec.model(spec.job(rows)).flat, allowed, strict=True):
        assert low <= code <= high


def test_the_true_function_agrees_with_arbitrary_precision():
    rows = hostile(32, 27, 32, 16, 0)
    truth = true_softmax(rows, n=32, b=27, mask=False, out_bits=32)
    with mpmath.workprec(120):
        for row, found in zip(rows.tolist(), truth, strict=True):
            terms = [mpmath.exp(mpmath.ldexp(code, -27)) for code in row]
            exact = [float(min(term / sum(terms) * 2**32, 2**32 - 1)) for term in terms]
            assert np.abs(found - exact).max() < 1e-5


@pytest.mark.parametrize("n", [3, 4, 7, 8, 13, 16, 17, 24, 31, 32])
def test_corner_formats_keep_the_promises(n):
    for d in (1, 2, 6, 13):
        for b in {0, max(n - 7, 1), n - 1}:
            rows = hostile(n, b, n, 1 << d, 10_000)
            worst_error(softmax_plan(out_bits=n, d=d), rows, n=n, b=b, mask=b % 2 == 1, out_bits=n)


def check_any_options(seed, count, widths):
    rng = np.random.default_rng(seed)
    for _ in range(count):
        n, d, out_bits = (int(rng.choice(among)) for among in (range(3, 33), range(1, 14), widths))
        b, length, mask = int(rng.integers(n)), int(rng.integers(1 << d)) + 1, rng.random() < 0.5
        rows = hostile(n, b, out_bits, length, 10_000)
        for plan in (softmax_plan(out_bits=out_bits, d=d), softmax_plan(out_bits=32, d=MAX_D)):
            worst_error(plan, rows, n=n, b=b, mask=mask, out_bits=out_bits)


def test_any_length_mask_and_output_width_keep_the_promises():
    check_any_options(1, 60, [1, 2, 3, 8, 16, 24, 32])


@pytest.mark.parametrize("b", range(3))
@pytest.mark.parametrize("mask", [False, True])
def test_every_row_of_the_smallest_format(b, mask):
    rows = np.indices((8,) * 4).reshape(4, -1).T - 4
    worst_error(softmax_plan(out_bits=3, d=2), rows, n=3, b=b, mask=mask, out_bits=3)


def test_every_pair_of_16_bit_codes():
    rows = np.column_stack([np.full(1 << 16, 32767), np.arange(-32768, 32768)])
    worst_error(softmax_plan(out_bits=16, d=1), rows, n=16, b=12, mask=False, out_bits=16)


def tiny_terms(b):
    """One dominant element over 8,191 that are each worth less than an LSB of 16 bits."""
    rows = np.repeat(np.linspace(-11.1, -24, 40) * 2**b, 8192).reshape(40, -1).astype(int)
    rows[:, 0] = 0
    return rows


def test_tiny_terms_add_up():
    plan = softmax_plan(out_bits=16, d=13)
    format_ = {"n": 16, "b": 10, "mask": False, "out_bits": 16}
    worst_error(plan, tiny_terms(10), **format_)
    # A sum only as wide as a short row needs would lose them.
    narrow = msgspec.structs.replace(plan, term_fraction=plan.term_fraction - 7)
    assert sum(narrow.error_budget().values()) > 1
    with pytest.raises(AssertionError):
        worst_error(narrow, tiny_terms(10), **format_)


@pytest.mark.parametrize("out_bits", [3, 8, 16, 32])
def test_the_budget_is_under_one_lsb_and_bounds_what_is_seen(out_bits):
    for d in range(1, MAX_D + 1):
        plan = softmax_plan(out_bits=out_bits, d=d)
        rows = hostile(32, 27, out_bits, 1 << min(d, 8), 20_000)
        seen = worst_error(plan, rows, n=32, b=27, mask=False, out_bits=out_bits)
        assert seen <= sum(plan.error_budget().values()) < 1


def test_rounding_has_no_bias():
    spec = make_spec("softmax", n=16, b=12, d=4)
    job = spec.job(np.random.default_rng(2).integers(-4096, 4096, (8000, 16)))
    assert abs(spec.error(job, spec.model(job)).mean()) < 0.02


def test_a_masked_element_counts_for_nothing():
    spec = make_spec("softmax", n=8, b=6, d=2, mask=True)
    output = spec.model(spec.job([[-127, -128, -127, -128], [-128] * 4, [-128, -128, -127, -128]]))
    assert output.tolist() == [[128, 0, 128, 0], [0, 0, 0, 0], [0, 0, 255, 0]]
    unmasked = make_spec("softmax", n=8, b=6, d=2)
    assert unmasked.model(unmasked.job([-128] * 4)).tolist() == [64] * 4


def test_rows_of_varied_lengths_are_independent_and_end_their_packets():
    spec = make_spec("softmax", n=8, b=4, d=2)
    lengths = [4, 4, 1, 3, 4, 2, 4]
    codes = np.random.default_rng(3).integers(-128, 128, sum(lengths))
    job = spec.job(codes, lengths=lengths)
    alone = [spec.model(spec.job(row)) for row in np.split(codes, np.cumsum(lengths)[:-1])]
    assert spec.model(job).tolist() == np.concatenate(alone).tolist()
    assert [packet.size for packet in next(spec.exchange(job))] == [9, 3, 6, 4]
    assert np.concatenate(spec.replies(job)).tolist() == spec.model(job).tolist()
    assert spec.inputs_at(job, 9) == {"x": codes[9], "place": 0, "row": codes[9:12].tolist()}


@pytest.mark.parametrize("shape", [(0,), (0, 4), (3, 0), (2, 3, 4), (5, 1)])
def test_the_result_has_the_operands_shape(shape):
    spec = make_spec("softmax", n=8, b=4, d=2)
    job = spec.job(np.zeros(shape, np.int8))
    assert spec.model(job).shape == spec.error(job, spec.model(job)).shape == shape


def test_row_sums_leave_out_wholly_masked_rows():
    spec = make_spec("softmax", n=8, b=4, d=2, mask=True)
    job = spec.job([[0, 0, 0, 0], [-128] * 4, [5, -128, -128, -128]])
    assert spec.figures(job, spec.model(job)) == {
        "smallest row sum": 255 / 256,
        "largest row sum": 1.0,
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n": 2}, "n must be from 3 to 32"),
        ({"b": 8}, "b must be from 0 to 7"),
        ({"d": 0}, "d must be from 1 to 18"),
        ({"d": 19}, "d must be from 1 to 18"),
        ({"length": 0}, "length must be from 1 to 262144"),
        ({"length": 197}, "it needs d = 8$"),
        ({"out_bits": 33}, "out_bits must be from 1 to 32"),
        ({"mask": 1}, "mask must be"),
        ({"length": 6, "lanes": 4}, "4 does not divide 6"),
        ({"out_bits": 9, "container": 8}, "container 8 cannot hold 9-bit"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        make_spec("softmax", **{"n": 8, "b": 4, "d": 3, **options})


@pytest.mark.parametrize(
    ("shape", "lengths", "message"),
    [
        ((2, 9), None, "is 9, but this core has length = 6"),
        ((7,), None, "is 7, but this core has length = 6"),
        ((), None, "rows on its last axis"),
        ((10,), [1, 9], "is 9, but this core has length = 6"),
        ((4,), [2, 1], "lengths add up to 3"),
        ((2, 2), [2, 2], r"must have shape \(4,\)"),
        ((4,), [4, 0], "positive integers"),
        ((4,), [2.0, 2.0], "positive integers"),
        ((4,), 4, "positive integers"),
    ],
)
def test_bad_rows_are_refused(shape, lengths, message):
    with pytest.raises(InputError, match=message):
        make_spec("softmax", n=8, b=4, d=3, length=6).job(np.zeros(shape, int), lengths=lengths)


def test_a_plan_that_does_not_fit_is_refused():
    plan = softmax_plan(out_bits=8, d=3)
    for options in ({"d": 4}, {"d": 3, "out_bits": 9}):
        with pytest.raises(ValueError, match="plan is not for"):
            make_spec("softmax", n=8, b=4, **options).with_plan(plan)
    for damage in ({"term_fraction": 70}, {"factor_bits": 8}, {"log2e": 0}):
        with pytest.raises(ValueError, match="softmax plan"):
            msgspec.convert(msgspec.to_builtins(plan) | damage, type(plan))


def test_the_vendor_grid_has_both_modes_corners():
    assert Counter(d for _, _, d in VENDOR_FORMATS)[1] == 26
    assert {(3, 1, 2), (3, 0, 2), (7, 4, 1), (32, 17, 13), (32, 30, 13)} <= set(VENDOR_FORMATS)
    assert not {(3, 1, 1), (32, 16, 13), (32, 31, 5), (7, 3, 2)} & set(VENDOR_FORMATS)


@pytest.mark.long
@pytest.mark.parametrize("d", range(1, MAX_D + 1))
def test_every_vendor_format_fixed_and_at_run_time(d, record_property):
    worst = Counter()
    for n, b, _ in filter(lambda found: found[2] == d, VENDOR_FORMATS):
        rows = hostile(n, b, n, 1 << d, 40_000)
        plans = {
            "fixed": make_spec("softmax", n=n, b=b, d=d, out_bits=n).plan,
            "general": softmax_plan(out_bits=n, d=d),
            "any": softmax_plan(out_bits=32, d=MAX_D),
        }
        for name, plan in plans.items():
            error = worst_error(plan, rows, n=n, b=b, mask=False, out_bits=n)
            worst[name] = max(worst[name], float(error))
    record_property("worst error", dict(worst))


@pytest.mark.long
def test_many_formats_outside_the_vendor_modes():
    check_any_options(4, 1000, range(1, 33))
