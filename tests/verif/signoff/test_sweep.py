import json
from pathlib import Path

import msgspec
import numpy as np
import pytest

from sspu_golden.cache import source_digest
from sspu_golden.cores.function.plan import LinearMap
from sspu_golden.errors import InputError
from sspu_golden.spec.catalogue import make_spec
from sspu_hdl.design import Design
from sspu_verif.signoff.sweep import Sweep, Tally, campaign, run_sweep
from sspu_verif.signoff.sweep.inputs import input_bits, numbered_job, short_row_jobs
from sspu_verif.signoff.sweep.tally import judge
from support import design
from support.damage import rewired

ADDER = design("add", n=8)


@pytest.mark.parametrize("scatter", [False, True])
@pytest.mark.parametrize(
    ("kind", "options", "bits"),
    [
        ("mul", {"n": 5}, 10),
        ("tanh", {"n": 7, "b": 3}, 7),
        ("softmax", {"n": 3, "b": 1, "d": 2, "length": 3, "out_bits": 3}, 9),
    ],
)
def test_the_numbers_name_each_input_once(kind, options, bits, scatter):
    spec = make_spec(kind, **options)
    assert input_bits(spec) == bits
    job = numbered_job(spec, 0, 1 << bits, scatter=scatter)
    assert len(np.unique(np.column_stack(job.operands), axis=0)) == 1 << bits


def test_float_inputs_are_numbered_by_their_patterns():
    job = numbered_job(make_spec("fadd", dtype="fp16"), 0x3C00_FFFF, 0x3C01_0001)
    assert [x.view(np.uint16).tolist() for x in job.operands] == [[0x3C00, 0x3C01], [0xFFFF, 0]]


def test_a_sample_spreads_over_both_operands():
    job = numbered_job(make_spec("add", n=32), 0, 4096, scatter=True)
    assert len(np.unique(np.column_stack(job.operands) >> 29, axis=0)) == 64


@pytest.mark.parametrize("n", [12, 22, 32])
def test_a_small_sample_leaves_no_wide_gap(n):
    (codes,) = numbered_job(make_spec("tanh", n=n, b=4), 0, 100, scatter=True).operands
    assert np.diff(np.sort(codes)).max() < 3 * 2**n / 100


def test_each_shorter_row_has_one_number():
    spec = make_spec("softmax", n=3, b=1, d=2, out_bits=3)
    jobs = [job for start in range(0, 4096, 32) for job in short_row_jobs(spec, start, start + 32)]
    rows = [tuple(row) for job in jobs for row in job.operands[0]]
    assert len(rows) == len(set(rows)) == 8 + 64 + 512


def test_every_lane_gets_every_input(tmp_path):
    # 5 + 3 has an odd number, so in plain order it would never come to lane 0.
    wrong = rewired(
        design("add", n=8, lanes=2), s_axis_tdata="s_axis_tdata ^ (s_axis_tdata[15:0] == 16'h0305)"
    )
    sweep = Sweep(wrong, state=tmp_path)
    tally, _ = run_sweep(sweep)
    assert tally.examples[0] == "input a=5 b=3 in lane 0: expected 8, actual 7"
    assert sweep.describe(tally).startswith("all 65,536 inputs in each of 2 lanes: 1 mismatches")


def test_a_fault_that_only_a_short_row_shows_is_found(tmp_path):
    # Rows of two stand back to back. A lone 5 with tlast is changed into the masked code.
    core = design("softmax", n=3, b=1, d=1, mask=True)
    wrong = rewired(core, s_axis_tdata="s_axis_tlast && s_axis_tdata == 5 ? 4 : s_axis_tdata")
    tally, _ = run_sweep(Sweep(wrong, state=tmp_path))
    assert tally.examples[0] == "input x=[-3]: expected 7, actual 0" and tally.mismatches == 1


def test_a_sound_core_is_clean(tmp_path):
    tally, resumed = run_sweep(Sweep(ADDER, state=tmp_path))
    assert (tally.inputs, tally.clean, tally.worst_error, resumed) == (1 << 16, True, 0, 0)


def test_a_core_that_hangs_fails(tmp_path):
    tally, _ = run_sweep(Sweep(rewired(ADDER, s_axis_tlast="1'b0"), sample=9, state=tmp_path))
    assert not tally.clean and tally.inputs == 0 and "hung" in tally.examples[0]


def with_wrong_tail(spec, code):
    layout = msgspec.structs.replace(spec.plan.layout, below=LinearMap(code))
    return spec.with_plan(msgspec.structs.replace(spec.plan, layout=layout))


def test_a_bad_plan_is_seen_although_the_model_agrees():
    spec = make_spec("sigmoid", n=10, b=4)
    spec = with_wrong_tail(spec, 2)
    job = numbered_job(spec, 0, 1 << 10)
    tally = judge(spec, job, spec.model(job))
    assert tally.mismatches == 0 and tally.beyond_bound > 0 and not tally.clean


def test_an_infinite_error_can_be_recorded():
    spec = make_spec("fadd", dtype="fp16")
    job = numbered_job(spec, 0, 4)
    tally = judge(spec, job, np.full(4, np.nan, np.float16))
    assert tally.beyond_bound == 4
    assert msgspec.json.decode(msgspec.json.encode(tally), type=Tally) == tally


def test_an_interrupted_sweep_runs_only_what_is_left(tmp_path):
    def interrupt(fraction):
        if fraction == 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_sweep(Sweep(ADDER, state=tmp_path), on_progress=interrupt)
    steps = []
    tally, resumed = run_sweep(Sweep(ADDER, state=tmp_path), on_progress=steps.append)
    assert (tally.inputs, resumed, steps) == (1 << 16, 2, [0.75, 1])


def test_a_damaged_or_foreign_record_is_run_again(tmp_path):
    run_sweep(Sweep(ADDER, state=tmp_path))
    cut, newer, moved, kept = sorted(tmp_path.glob("*/*.json"))
    cut.write_text(cut.read_text()[:20])
    newer.write_text(json.dumps(json.loads(newer.read_text()) | {"version": 2}))
    moved.write_text(kept.read_text())
    tally, resumed = run_sweep(Sweep(ADDER, state=tmp_path))
    assert (tally.inputs, resumed) == (1 << 16, 1)
    kept.write_text(json.dumps(json.loads(kept.read_text()) | {"tally": {}}))
    tally, resumed = run_sweep(Sweep(ADDER, state=tmp_path))
    assert (tally.inputs, resumed) == (1 << 16, 3)


def test_records_are_kept_apart_by_verilog_plan_and_scope():
    first, second = (make_spec("sigmoid", n=10, b=4) for _ in range(2))
    second = with_wrong_tail(second, 1)
    sweeps = [
        Sweep(Design(first, "top", "one text")),
        Sweep(Design(first, "top", "another text")),
        Sweep(Design(second, "top", "one text")),
        Sweep(Design(first, "top", "one text"), sample=100),
    ]
    assert len({sweep.key for sweep in sweeps}) == len(sweeps)


@pytest.mark.parametrize("package", ["sspu_golden", "sspu_verif.sim"])
def test_a_record_does_not_outlive_the_code_that_passed_it(package, tmp_path, monkeypatch):
    run_sweep(Sweep(ADDER, state=tmp_path))
    assert run_sweep(Sweep(ADDER, state=tmp_path))[1] == 4
    edited = {package: "edited"}
    monkeypatch.setattr(
        campaign, "source_digest", lambda name: edited.get(name, source_digest(name))
    )
    assert run_sweep(Sweep(ADDER, state=tmp_path))[1] == 0


def test_state_that_cannot_be_written_is_refused(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot keep state"):
        run_sweep(Sweep(ADDER, state=tmp_path / "file" / "state"))


def test_a_record_of_release_0_1_decodes_whole():
    (path,) = (Path(__file__).parents[2] / "data" / "sweep-v1").glob("*/0.json")
    stored = json.loads(path.read_bytes())
    sweep = Sweep(design("tanh", n=8, b=4), state=path.parents[1])
    sweep.key = stored["key"]  # A key covers the code, so no other release arrives at this one.
    tally = sweep.recorded(0)
    assert tally.clean and json.loads(msgspec.json.encode(tally)).items() >= stored["tally"].items()
