"""The device keeps the manual's rates, and the scenarios that say so notice a slow one."""

import numpy as np
import pytest
from damage import edited
from device_support import BUILDS, LONG_BUILDS, built, rtl

from sspu_golden.cores.device.spec import DeviceSpec
from sspu_hdl.cores.device import engines
from sspu_hdl.design import Design
from sspu_verif.checks import checks_for
from sspu_verif.compiled import Simulator
from sspu_verif.cores.device.stimulus import RATES, rates
from support import design, long


def replay(core, scenario):
    checks_for(core.spec).long_replays(core.spec, 1)[scenario](Simulator(core))


@pytest.mark.parametrize("build", [*BUILDS, *map(long, LONG_BUILDS)])
@pytest.mark.parametrize("scenario", RATES)
def test_every_engine_keeps_its_rate(build, scenario):
    scenario(built(build).spec, rtl(build), np.random.default_rng(1))


@pytest.mark.long
def test_too_many_rests_between_five_byte_results_are_noticed(monkeypatch):
    spec = design("device", ops=("sigmoid",)).spec
    monkeypatch.setattr(engines, "BEATS_BETWEEN_RESTS", 2)
    with pytest.raises(AssertionError, match=r"b=31.* took over"):
        replay(Design(spec), "a_beat_a_cycle")


@pytest.mark.long
@pytest.mark.parametrize("op", ["sum", "gbmv"])
def test_a_reader_at_half_its_speed_is_noticed(op):
    slow = edited(
        design("device", ops=(op,)), r"(\w*worker\w*request) <= (?!1'h0)", r"\1 <= ~\1 & "
    )
    with pytest.raises(AssertionError, match="took over"):
        replay(slow, f"{op}_keeps_its_rate")


@pytest.mark.parametrize("lanes", [4, 16])
def test_every_tile_fits_a_page_that_ends_within_a_beat(lanes, monkeypatch):
    spec, timed = DeviceSpec(lanes=lanes, page=257, ops=("sum",)), []
    monkeypatch.setattr(rates, "_check_time", lambda both, _, page, cycles: timed.append(page))
    for seed in range(20):
        rates.sum_keeps_its_rate(spec, None, np.random.default_rng(seed))
    assert 100 < max(page.count for page in timed) <= spec.page
