from collections import Counter

import pytest

from benchmarks.survey.cliffs import Area, cliffs
from benchmarks.survey.drawing import ROUND, Configuration, Step, draws
from benchmarks.survey.spaces import FAMILIES
from sspu_golden.spec import catalogue
from sspu_golden.target import TARGETS


def test_a_round_draws_every_family_of_the_catalogue():
    assert Counter(draw.family for draw in draws(1)) == {n: f.turns for n, f in FAMILIES.items()}
    assert {entry.family for entry in catalogue.catalogue().values()} <= set(FAMILIES)
    for draw in draws(1):
        assert draw.family == "shared" or catalogue.entry(draw.core.kind).family == draw.family


def test_the_seed_alone_decides_a_draw():
    many = list(draws(3, 3 * ROUND))
    assert list(draws(3, 5)) == many[:5]
    assert list(draws(3, 6, ["norm"])) == [draw for draw in many if draw.family == "norm"][:6]
    assert list(draws(4, 5)) != many[:5]


def test_draws_reach_every_target_and_several_lane_counts():
    cores = [draw.core for draw in draws(1, 5 * ROUND)]
    assert {core.target for core in cores} == set(TARGETS)
    assert {core.options.get("lanes") for core in cores} >= {1, 2, 4}


def test_each_step_joins_the_drawn_core_to_another_that_can_be_asked_for():
    for draw in draws(2, 5 * ROUND):
        for step in draw.steps:
            assert draw.core in (step.narrow, step.wide)
            assert str(step.narrow) != str(step.wide)
            assert step.growth >= 1
            if draw.family != "shared":
                narrow, wide = (
                    catalogue.make_spec(core.kind, **core.options)
                    for core in (step.narrow, step.wide)
                )
                assert narrow != wide


def step_between(narrow, wide, growth=1.0, target="ecp5"):
    cores = [
        Configuration("gelu", {"cells": area[0], "dsp": area[1]}, target) for area in (narrow, wide)
    ]
    ends = {str(core): Area(*area) for core, area in zip(cores, (narrow, wide), strict=True)}
    return Step("bits", *cores, growth), ends


@pytest.mark.parametrize(
    ("narrow", "wide", "growth", "ratio", "is_inversion"),
    [
        ((391, 1, 2), (562, 2, 1), 1, 822 / 701, False),
        ((1000, 0, 0), (1140, 0, 0), 1, None, None),
        ((100, 0, 0), (101, 1, 1), 1, 2.91, False),
        ((100, 0, 0), (225, 0, 0), 2, None, None),
        ((100, 0, 0), (300, 0, 0), 2, 1.5, False),
        ((100, 0, 0), (900, 0, 0), float("inf"), None, None),
        ((130, 1, 0), (100, 0, 0), float("inf"), 2, True),
        ((1040, 0, 0), (1000, 0, 0), 1, None, None),
        ((20, 0, 0), (35, 0, 0), 1, None, None),
        ((35, 0, 0), (20, 0, 0), 1, None, None),
    ],
)
def test_what_is_a_cliff(narrow, wide, growth, ratio, is_inversion):
    step, areas = step_between(narrow, wide, growth)
    found = [(cliff.ratio, cliff.is_inversion) for cliff in cliffs([step], areas)]
    assert found == ([(pytest.approx(ratio), is_inversion)] if ratio else [])


def test_blocks_weigh_what_they_do_on_the_core_s_target():
    assert [Area(10, 1, 2).cost(target) for target in ("ecp5", "ice40")] == [320, 220]


def test_the_worst_cliff_is_first_and_a_refused_core_has_none():
    pairs = (100, 150), (603, 201), (102, 204), (103, 999)
    steps, ends = zip(*(step_between((a, 0, 0), (b, 0, 0)) for a, b in pairs), strict=True)
    areas = {words: area for each in ends for words, area in each.items()}
    del areas[str(steps[3].wide)]
    found = cliffs(steps, areas)
    assert [cliff.ratio for cliff in found] == [3, 2, 1.5]
    assert [cliff.dear for cliff in found] == [steps[1].narrow, steps[2].wide, steps[0].wide]
