"""The proved bound of wide inputs, held to damaged plans and to every input."""

import numpy as np
import pytest
from msgspec.structs import replace

from sspu_golden.cores.function.plan import LinearMap
from sspu_golden.cores.function.proof import UnprovedError
from sspu_golden.spec.catalogue import make_spec
from sspu_hdl.design import Design
from sspu_verif.signoff import parts
from support import long


def with_coefficient(spec, column, row, change):
    columns = [list(values) for values in spec.plan.polynomial.coefficients]
    columns[column][row] += change
    polynomial = replace(spec.plan.polynomial, coefficients=tuple(map(tuple, columns)))
    return spec.with_plan(replace(spec.plan, polynomial=polynomial))


def swept(spec, first, last):
    blocks = (
        np.arange(at, min(at + (1 << 16), last + 1)) for at in range(first, last + 1, 1 << 16)
    )
    return max(np.abs(spec.error(job, spec.model(job))).max() for job in map(spec.job, blocks))


@pytest.mark.parametrize(
    ("kind", "in_format", "out_format"),
    [
        ("log", "20/14", "20/16"),
        ("gelu", "20/16", "int8:1/32:-120"),
        long("gelu", "24/18", "24/18"),
        long("tanh", "24/20", "24/23"),
        long("rsqrt", "u24/8", "u24/20"),
        long("hardswish", "int24:1e-6:5", "int24:7e-7"),
    ],
)
def test_the_bound_agrees_with_a_full_sweep(kind, in_format, out_format):
    spec = make_spec(kind, in_format=in_format, out_format=out_format)
    worst, bound = swept(spec, spec.operand.min, spec.operand.max), spec.proved_error()
    assert worst <= bound < 1
    assert worst > bound - 0.3


def test_one_damaged_coefficient_is_rejected():
    spec = make_spec("gelu", n=32, b=26)
    polynomial = spec.plan.polynomial
    for column in range(len(polynomial.coefficients)):
        with pytest.raises(UnprovedError, match="input code"):
            with_coefficient(spec, column, 3, 2 << polynomial.guard_bits + 2).proved_error()


@pytest.mark.parametrize("damage", [0, 4])
def test_a_sign_off_proves_the_plan_again(damage, tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "_sweep", lambda design, folder, choices: [])
    spec = make_spec("gelu", n=32, b=26)
    spec = with_coefficient(spec, -1, 3, damage << spec.plan.polynomial.guard_bits)
    (check,) = parts.PARTS["sweep"].run(Design(spec), tmp_path, parts.Choices())
    assert check.passed == (not damage)


def test_no_small_damage_is_proved_unless_it_is_harmless():
    spec, verdicts = make_spec("exp", in_format="u18/18", out_format="u20/18"), set()
    first, last = spec.plan.polynomial.segments
    for column in (-1, -2):
        for change in (-3, -1, 1, 2):
            damaged = with_coefficient(spec, column, 0, change)
            worst = swept(damaged, int(first[0]), int(last[0]))
            try:
                assert worst <= damaged.proved_error() < 1
                verdicts.add("proved")
            except UnprovedError:
                assert worst >= 1
                verdicts.add("rejected")
    assert verdicts == {"proved", "rejected"}


@pytest.mark.parametrize(
    ("kind", "damage"),
    [("gelu", {"below": LinearMap(1)}), ("tanh", {"clamp_high": False})],
    ids=["a tail", "a clamp"],
)
def test_a_damaged_layout_is_rejected(kind, damage):
    spec = make_spec(kind, n=32, b=26)
    damaged = replace(spec.plan, layout=replace(spec.plan.layout, **damage))
    with pytest.raises(UnprovedError):
        spec.with_plan(damaged).proved_error()


def test_a_spike_between_any_samples_is_rejected():
    formats = {"in_format": "u32/32", "out_format": "u12/10"}
    plain = make_spec("function", expr="exp(x)", **formats)
    spiked = make_spec("function", expr="exp(x) + exp(-1e18 * (x - 0.3) ** 2)", **formats)
    with pytest.raises(UnprovedError, match="code 12884901"):
        spiked.with_plan(plain.plan).proved_error()
    assert spiked.proved_error() < 1
