"""The device keeps the manual's rates, and the scenarios that say so notice a slow one."""

import numpy as np
import pytest

from sspu_golden.cores.device import registers
from sspu_golden.cores.device.codes import Op, State
from sspu_golden.cores.device.spec import DeviceSpec
from sspu_golden.cores.device.task import Task
from sspu_golden.cores.sum.types import ALL_SUM_TYPES
from sspu_hdl.cores.device import engines
from sspu_hdl.design import Design
from sspu_verif.cores.device.stimulus import RATES, rates
from sspu_verif.cores.device.stimulus.lockstep import Lockstep
from sspu_verif.cores.device.stimulus.pages import fixed_point_page, sum_pages
from sspu_verif.cores.sum.stimulus import ordinary_tile
from sspu_verif.sim.compiled import Simulator
from sspu_verif.sim.replay import replays
from support import design, long
from support.damage import edited
from support.device import BUILDS, LONG_BUILDS, built, rtl

START_AND_END = 400
each_build = pytest.mark.parametrize("build", ["default", long("4 lanes")])


def replay(core, scenario):
    replays(core.spec, 1, long=True)[scenario](Simulator(core))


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


def assert_takes(build, page, cycles):
    transport = rtl(build)
    Lockstep(built(build).spec, transport).start(0, page)
    for wait, state in ((cycles - 20, State.COMPUTING), (START_AND_END, State.DONE)):
        transport.simulator.tick(wait)
        status = transport.read(registers.STATUS.address(0))
        assert registers.STATUS.unpack(status)["state"] == state


@each_build
def test_five_byte_results_take_a_quarter_longer(build):
    page = fixed_point_page(Task(Op.SIGMOID, 32, 31), 12_000, np.random.default_rng(1))
    assert_takes(build, page, 15_000 // built(build).spec.lanes)


@each_build
@pytest.mark.parametrize("dim", [0, 1])
def test_sums_of_every_type_take_a_word_a_lane_a_cycle(build, dim):
    spec, rng = built(build).spec, np.random.default_rng(1)
    for types in ALL_SUM_TYPES:
        tile = ordinary_tile(types.element, rng, 64, 64)
        (page,) = sum_pages(spec, types, tile, dim)
        words = 2 if types.element.bits == 64 else 1
        assert_takes(build, page, words * tile.size // spec.lanes)
