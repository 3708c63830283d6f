"""Recovery from a failure at any point of a paged job."""

import itertools
import subprocess
import sys

import numpy as np
import pytest

import sspu
from sspu_golden.cores.device import registers
from sspu_golden.cores.device.codes import Command, Op, State
from sspu_golden.cores.device.task import Task
from sspu_host.driver import Driver, Page
from sspu_verif.cores.device.stimulus.pages import check_pages
from support.device import Faulty, built, free_banks, rtl, transport_to

PAGES = [Page(Task(Op.ADD, 8), 60, (bytes([index] * 60), bytes(range(60)))) for index in range(3)]
RESULTS = [bytes(range(index, index + 60)) for index in range(3)]


def failing(first, last, error, after_the_call):
    count = itertools.count()

    def fault(name, arguments, call):
        if not first <= next(count) <= last:
            return call(*arguments)
        if after_the_call:
            call(*arguments)
        raise error

    return fault


@pytest.mark.parametrize("backend", ["golden", "rtl"])
@pytest.mark.parametrize(
    ("error", "raised"), [(OSError(), sspu.DeviceError), (KeyboardInterrupt(), KeyboardInterrupt)]
)
@pytest.mark.parametrize("after_the_call", [False, True])
@pytest.mark.parametrize("outage", [0, 1000])
def test_any_call_may_fail(backend, error, raised, after_the_call, outage):
    faulty = Faulty(transport_to(backend))
    driver, calls = Driver(faulty), []
    faulty.fault = lambda name, arguments, call: calls.append(name) or call(*arguments)
    assert driver.run(PAGES) == RESULTS
    # How often the driver polls depends a little on the timing.
    for first in range(len(calls) - 2):
        faulty.fault = failing(first, first + outage, error, after_the_call)
        with pytest.raises(raised):
            driver.run(PAGES)
        faulty.fault = None
        assert outage or free_banks(faulty) == 0b11
        assert driver.run(PAGES) == RESULTS and free_banks(faulty) == 0b11


def test_a_transfer_that_dies_inside_a_packet():
    transport = rtl()
    faulty, simulator = Faulty(transport), transport.simulator
    driver = Driver(faulty)

    def half_sent(name, arguments, call):
        if name != "send":
            return call(*arguments)
        simulator.send(*arguments)
        simulator.tick(5)
        simulator.discard()
        raise TimeoutError

    faulty.fault = half_sent
    with pytest.raises(sspu.DeviceError, match="SetDataDMA failed: TimeoutError") as failure:
        driver.run(PAGES)
    assert failure.value.status == -3
    faulty.fault = None
    assert driver.run(PAGES) == RESULTS


def test_a_transport_may_take_output_before_it_is_asked_for():
    transport = rtl()
    transport._set_sink = lambda open: None
    transport.simulator.stall(0, 0)
    faulty = Faulty(transport)
    driver = Driver(faulty)
    for first in range(50):
        faulty.fault = failing(first, first, OSError(), after_the_call=True)
        with pytest.raises(sspu.DeviceError):
            driver.run(PAGES)
        assert driver.run(PAGES) == RESULTS


def test_a_stopped_cycle_counter_still_times_out(monkeypatch):
    monkeypatch.setattr("sspu_host.driver.PATIENCE", 10_000)
    faulty = Faulty(transport_to("golden"))
    driver = Driver(faulty)
    faulty.fault = lambda name, arguments, call: None if name == "send" else call(*arguments)
    with pytest.raises(sspu.DeviceError, match=f"timed out in state {State.LOADING.name}"):
        driver.run(PAGES)


def test_the_bench_soon_gives_up_on_a_small_job_that_hangs():
    faulty, calls = Faulty(transport_to("golden")), []
    driver = Driver(faulty)
    faulty.fault = lambda name, args, call: calls.append(name) or name == "send" or call(*args)
    with pytest.raises(sspu.DeviceError, match="timed out"):
        check_pages(built().spec, driver, PAGES[:1])
    assert len(calls) < 1000


@pytest.mark.parametrize("backend", ["golden", "rtl"])
def test_a_new_driver_takes_over_from_one_that_died(backend):
    faulty = Faulty(transport_to(backend))
    driver, unload = Driver(faulty), (registers.COMMAND.address(), Command.UNLOAD)

    def die_at_unload(name, arguments, call):
        if arguments == unload:
            faulty.fault = failing(0, 1000, OSError(), after_the_call=False)
        return call(*arguments)

    faulty.fault = die_at_unload
    with pytest.raises(sspu.DeviceError):
        driver.run(PAGES)
    assert free_banks(faulty.inner) == 0
    assert Driver(faulty.inner).run(PAGES) == RESULTS


def test_the_driver_and_the_golden_backend_need_no_hdl_tools():
    program = """
import sys
sys.modules["amaranth"] = sys.modules["cocotb"] = None
import sspu_host.vendor
from sspu_golden.cores.device.spec import DeviceSpec
from sspu_host.arrays import ArrayDevice
from sspu_host.transport import GoldenTransport
print(ArrayDevice(GoldenTransport(DeviceSpec(ops="add"))).add([100, 1], [100, 2], n=8))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.strip() == str(np.array([127, 3])), done.stderr
