"""The device's rates for the formats that take other paths than 16-bit codes do."""

import numpy as np
import pytest
from device_support import built, rtl

from sspu_golden.cores.device import registers
from sspu_golden.cores.device.codes import Op, State
from sspu_golden.cores.device.task import Task
from sspu_golden.cores.sum.types import ALL_SUM_TYPES
from sspu_verif.cores.device.stimulus.lockstep import Lockstep
from sspu_verif.cores.device.stimulus.pages import fixed_point_page, sum_pages
from sspu_verif.cores.sum.stimulus import plain_tile
from support import long

START_AND_END = 400
each_build = pytest.mark.parametrize("build", ["default", long("4 lanes")])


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
        tile = plain_tile(types.element, rng, 64, 64)
        (page,) = sum_pages(spec, types, tile, dim)
        words = 2 if types.element.bits == 64 else 1
        assert_takes(build, page, words * tile.size // spec.lanes)
