from functools import partial

import numpy as np
import pytest

from sspu_golden.cores.softmax import fraction as softmax_model
from sspu_golden.cores.softmax import softmax_codes, softmax_plan
from sspu_golden.formats import Fixed
from sspu_hdl.design import Design
from sspu_verif.cores.softmax.stimulus import tipping_rows
from sspu_verif.signoff import soak
from sspu_verif.sim.compiled import Simulator
from sspu_verif.sim.replay import replays
from support import design
from support.damage import edited

ADDER = design("add", n=8)


def test_it_ends_at_its_last_seed_or_once_it_has_had_enough_cycles(monkeypatch):
    monkeypatch.setattr(soak, "MOST_SEEDS", 2)
    check = soak.check_soak(ADDER, 5)
    assert check.passed and "on seeds 6 to 7," in check.summary
    monkeypatch.setattr(soak, "ENOUGH_CYCLES", 1000)
    assert "on seed 6," in soak.check_soak(ADDER, 5).summary


def test_a_failure_names_its_test_and_seed(monkeypatch):
    def rare(spec, seed, long):
        def test(simulator):
            assert seed != 4, "a wrong sum"

        return {"rare": test}

    monkeypatch.setattr(soak, "replays", rare)
    check = soak.check_soak(ADDER, 1)
    assert not check.passed and check.summary == "rare fails on seed 4"
    assert check.detail.startswith("a wrong sum")
    assert "Replay: sspu signoff add " in check.detail
    assert check.detail.endswith("--only soak --seed 3")


@pytest.mark.long
def test_it_finds_what_only_a_job_too_long_for_cocotb_shows():
    core = design("sum", dtype="int8", accumulate="int32")
    rows = "control_header_bits[15:0]"
    shallow = Design(core.spec, core.name, core.verilog.replace(rows, "control_header_bits[14:0]"))
    assert shallow.verilog != core.verilog
    assert soak.first_failure(shallow, Simulator(shallow), 1) is None
    assert soak.check_soak(shallow, 1).summary == "long_data fails on seed 2"


@pytest.mark.long
@pytest.mark.parametrize(("kind", "options"), [("sum", {"dtype": "int8"}), ("gbmv", {})])
def test_it_finds_a_core_that_is_right_but_slow(kind, options):
    core = edited(design(kind, **options), r"else (\w+_room) <= ", r"else \1 <= !\1 & ")
    assert soak.check_soak(core, 1).summary == "keeps_its_rate fails on seed 2"


@pytest.mark.long
@pytest.mark.parametrize("lanes", [4, 8, 16])
def test_a_float_sum_keeps_its_rate_behind_a_deep_tree_of_lanes(lanes):
    core = design("sum", dtype="fp16", lanes=lanes)
    simulator = Simulator(core)
    for seed in range(150):  # These have every length of row up to 20 beats.
        replays(core.spec, seed, long=True)["keeps_its_rate"](simulator)


@pytest.mark.long
def test_it_stalls_the_longest_replies():
    # The row that brings out the column sums is parked too, on top of sums that wait to leave.
    parks = r"(columns_parking__store = \(.*\)) & !\S+;"
    core = edited(design("sum", dtype="fp16", lanes=2), parks, r"\1;")
    assert soak.check_soak(core, 1).summary == "thorough_data_with_stalls fails on seed 2"


def test_tipping_rows_show_an_error_in_the_last_bit_of_a_sum(monkeypatch):
    plan, scales = softmax_plan(out_bits=32, d=13), softmax_model._scales
    model = partial(softmax_codes, plan, n=32, b=26, mask=False, out_bits=32)
    rows = tipping_rows(model, Fixed(32, 26), 100, np.random.default_rng(1))
    due = model(rows)
    for error in (1, -1):
        monkeypatch.setattr(softmax_model, "_scales", lambda p, sums, e=error: scales(p, sums + e))
        assert np.count_nonzero(model(rows)[:, 0] != due[:, 0]) >= 90


@pytest.mark.long
def test_it_backs_up_the_softmax_of_a_device():
    core = design("device", ops=("softmax",), max_n=24)  # Such long rows need wide results.
    deaf = edited(core, r"if \(\w+\) (\w+_ranks_slice_held <=)", r"\1")
    backs_up = replays(core.spec, 1, long=True)["softmax_backs_up"]
    backs_up(Simulator(core))
    with pytest.raises(AssertionError, match="expected"):
        backs_up(Simulator(deaf))
