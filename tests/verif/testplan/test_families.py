"""A family that lacks a check fails loudly, and a check that is left out has a reason."""

import pytest

from sspu_golden.spec.catalogue import IncompleteFamilyError, catalogue, families, make_spec
from sspu_verif.signoff.parts import PARTS, Choices
from sspu_verif.signoff.proofs import proofs_for
from sspu_verif.sim.replay import replays
from sspu_verif.testplan import checks_for, family_checks
from sspu_verif.testplan.shapes import ElementwiseChecks, RequestChecks, RowChecks
from support import design

FOR_JOBS = {"signoff_cores", "corner_jobs", "random_job", "thorough_jobs", "cover_points"}


@pytest.mark.parametrize("family", families())
def test_each_family_signs_off_a_core_of_its_own(family):
    kinds = {core.split()[0] for core in family_checks(family).signoff_cores}
    assert {make_spec(kind, **catalogue()[kind].examples[0]).family for kind in kinds} == {family}


def test_a_family_with_no_package_is_named():
    with pytest.raises(IncompleteFamilyError, match=r"no package sspu_verif\.cores\.absent"):
        family_checks("absent")


@pytest.mark.parametrize(
    ("base", "due"),
    [
        (ElementwiseChecks, FOR_JOBS),
        (RowChecks, FOR_JOBS),
        (
            RequestChecks,
            FOR_JOBS | {"malformed_packets", "thorough_packets", "rate_trials", "proofs"},
        ),
    ],
)
def test_a_base_names_each_check_that_a_family_owes(base, due):
    assert base.__abstractmethods__ == due
    with pytest.raises(TypeError, match="cover_points"):
        base()


def test_no_cover_points_and_no_proofs_are_faults(monkeypatch):
    core = design("add", n=8)
    checks, job = checks_for(core.spec), core.spec.job([1], [2])
    monkeypatch.setattr(checks, "cover_points", lambda spec, job, result: {})
    monkeypatch.setattr(checks, "proofs", lambda design: [])
    with pytest.raises(IncompleteFamilyError, match="no cover points"):
        checks.count_points(core.spec, job, core.spec.model(job))
    with pytest.raises(IncompleteFamilyError, match="no proof"):
        proofs_for(core)


@pytest.mark.parametrize(
    ("kind", "part", "words"),
    [
        ("device", "bench", "too long for Icarus"),
        ("gbmv", "netlist", "too large to simulate as gates"),
        ("sum", "sweep", "too many to enumerate"),
    ],
)
def test_a_part_that_is_left_out_gives_the_reason(kind, part, words, tmp_path):
    assert words in PARTS[part].run(design(kind), tmp_path, Choices()).reason


@pytest.mark.parametrize(
    ("kind", "options", "first", "last"),
    [
        ("add", {"n": 8}, ["short_packets"], []),
        ("softmax", {"n": 3, "b": 1, "d": 1}, [], ["rows_back_up"]),
        ("sum", {}, [], ["malformed_packets"]),
    ],
)
def test_each_shape_gets_its_scenarios(kind, options, first, last):
    spec = make_spec(kind, **options)
    paced = [f"random_data/pace={pace}" for pace in ("steady", "gaps", "stalls", "both")]
    usual = ["corner_data", "sink_waits_for_valid", "reset_mid_packet", "reset_when_backed_up"]
    quick = [*paced, *first, *usual, *last, "source_wakes_first"]
    assert list(replays(spec, 1, quick=True)) == quick
    slow = ["thorough_data", *["rows_at_full_rate"] * (kind == "softmax")]
    assert list(replays(spec, 1)) == [*quick, *slow]
