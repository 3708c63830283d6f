from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from sspu_golden.errors import HardwareError, InputError
from sspu_hdl.design import Design
from sspu_verif.sim.compiled import Simulator
from support import assert_rtl_matches, design

SUB = design("sub", n=12, lanes=4, container=16)
A, B = np.random.default_rng(1).integers(-2048, 2048, (2, 1001))


def edited(old, new):
    assert old in SUB.verilog
    return Design(SUB.spec, own_verilog=SUB.verilog.replace(old, new))


def run(simulator, **options):
    return simulator.run(SUB.spec.exchange(SUB.spec.job(A, B)), **options)


def test_every_backend_gives_the_same_output_in_the_same_cycles():
    expected = np.clip(A - B, -2048, 2047).tolist()
    own = Design(SUB.spec, own_verilog=SUB.verilog)
    for simulator in (Simulator(SUB), Simulator(SUB, "verilator"), Simulator(own)):
        result = run(simulator)
        assert (result.output.tolist(), result.cycles) == (expected, 251 + SUB.latency)


def test_it_is_the_given_verilog_that_runs():
    result = run(Simulator(edited(") - $signed(", ") + $signed(")))
    assert result.output.tolist() == np.clip(A + B, -2048, 2047).tolist()


def test_stalls_cost_cycles_and_change_nothing_else():
    assert assert_rtl_matches(SUB, A, B, stalls=True).cycles > 350


def test_a_hang_is_reported_and_reset_recovers():
    simulator = Simulator(SUB)
    simulator.stall(source=0, sink=1)
    with pytest.raises(HardwareError, match="hung"):
        run(simulator, patience=1000)
    simulator.stall(source=0, sink=0)
    simulator.reset()
    assert run(simulator).cycles == 251 + SUB.latency


def test_instances_in_several_threads_are_independent():
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda k: assert_rtl_matches(SUB, A[k:], B[k:]), range(8)))
    assert [run.output.size for run in runs] == [1001 - k for k in range(8)]


@pytest.mark.parametrize(
    ("options", "name", "message"),
    [
        ({"n": 12, "lanes": 4, "container": 16}, "other", "no module other; it has sspu_sub"),
        ({"n": 12, "lanes": 2}, None, "module sspu_sub: s_axis_tdata has 128 bits.* 64"),
    ],
)
def test_verilog_made_for_other_options_is_refused(options, name, message):
    with pytest.raises(InputError, match=message):
        Simulator(Design(design("sub", **options).spec, name, SUB.verilog))
