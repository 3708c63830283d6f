import json
import re
from collections import Counter

import numpy as np
import pytest

from sspu_golden.cores.device import registers
from sspu_golden.cores.device.codes import Command, Op, State
from sspu_golden.spec.catalogue import make_spec
from sspu_hdl.design import Design
from sspu_verif.cores.device.cover_points import DevicePoints
from sspu_verif.signoff.coverage import code_checks, constants, functional_check, measure
from sspu_verif.signoff.coverage.waivers import written_waiver
from sspu_verif.testplan.jobs import job_checks
from sspu_verif.testplan.stimulus import Stimulus
from support import design

COUNTER = """module top(input aclk, output [2:0] out);
  reg [2:0] even = 0;
  wire odd;
  assign {out, odd} = {even, even[0]};
  always @(posedge aclk)
    if (odd) even <= 1;
    else even <= even + 2;
endmodule
"""
WITH_BLOCKS = """module top(input aclk, input [3:0] d, output [15:0] out);
  reg [3:0] ram [15:0];
  reg [3:0] rom [1:0];
  initial begin rom[0] = 4'h1; rom[1] = 4'h2; end
  reg [3:0] stored = 0;
  reg [3:0] looked_up = 0;
  reg [3:0] product = 0;
  reg [3:0] even = 0;
  always @(posedge aclk) begin
    ram[d] <= ~d;
    {stored, looked_up, even} <= {ram[even], rom[d[0]], even + 4'd2};
    product <= d * even;
  end
  assign out = {stored, looked_up, product, even};
endmodule
"""


def points_of(spec, job):
    return job_checks(spec).count_points(spec, job, spec.model(job))


def hit(spec, *operands, **arguments):
    job = spec.job(*operands, **arguments)
    return {name for name, count in points_of(spec, job).items() if count}


def test_a_job_hits_only_its_own_points():
    assert hit(make_spec("add", n=8), [127, 1], [1, 1]) == {
        "saturates upwards",
        "the exact result is one past the highest code",
    }
    assert hit(make_spec("fadd", dtype="fp16"), *np.float16([[2048, 65504], [1, 65504]])) == {
        "a tie rounds down",
        "overflow to infinity",
        "the result is infinite",
    }
    assert hit(make_spec("softmax", n=4, b=1, d=2, mask=True), [[-8, 2, 2]]) == {
        "tlast ends a short row",
        "the maximum is tied",
        "a partly masked row",
    }
    assert hit(make_spec("sum", dtype="int8"), np.int8([[100, 100]]), dim=0) == {
        "dim 0: one row",
        "a sum wraps",
    }


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        *(("mul", {"n": n, "k": k}) for n, k in ((2, 2), (2, 3), (16, 16), (16, 31), (16, 32))),
        *((kind, {"n": n}) for kind in ("add", "sub") for n in (2, 32)),
        *((kind, {"dtype": t}) for kind in ("fadd", "fmul") for t in ("fp16", "bf16", "fp32")),
        ("tanh", {"n": 3, "b": 0}),
        ("silu", {"n": 22, "b": 16}),
        ("softmax", {"n": 3, "b": 2, "d": 1, "mask": True}),
        ("softmax", {"n": 8, "b": 4, "d": 2, "length": 1, "mask": True}),
        ("softmax", {"n": 16, "b": 9, "d": 8, "length": 196, "lanes": 4}),
        ("softmax", {"n": 16, "b": 12, "d": 13}),
        ("gbmv", {"lanes": 1}),
        *(("sum", {"dtype": t, "lanes": n}) for t, n in (("uint64", 1), ("int8", 4), ("fp32", 2))),
        ("sum", {"dtype": "bf16", "accumulate": "fp32"}),
    ],
)
def test_the_stimulus_reaches_every_point_of_its_family(kind, options):
    spec, hits = make_spec(kind, **options), Counter()
    stimulus = Stimulus(spec, np.random.default_rng(1))
    for job in (*stimulus.corner_jobs(), *stimulus.random_jobs(48), *stimulus.thorough_jobs()):
        hits.update(points_of(spec, job))
    del hits["a packet of one beat"]  # A scenario of its own sends those.
    assert len(hits) >= 3 and [name for name, count in hits.items() if not count] == []


def test_a_device_job_counts_when_it_is_done():
    hits = Counter()
    points = DevicePoints(make_spec("device", ops="add,mul"), hits)
    points.write(registers.OPERATION.address(), registers.OPERATION.pack(op=Op.MUL))
    points.write(registers.COMMAND.address(1), Command.START)
    assert set(+hits) == {"command START"}
    points.read(registers.STATUS.address(1), State.DONE)
    assert hits["mul finishes"] == hits["bank 1 finishes a job"] == 1
    assert hits["add finishes"] == 0 and "add finishes" in hits and "sum finishes" not in hits


def test_one_point_never_hit_fails_and_so_does_none_at_all(tmp_path):
    assert not functional_check(tmp_path).passed
    (tmp_path / "cover.json").write_text(json.dumps({"often": 900, "rare": 0}))
    check = functional_check(tmp_path)
    assert not check.passed and check.summary == "1 of 2 hit; never: rare"


def test_only_what_is_proved_unreachable_is_waived(tmp_path):
    points = [
        ("toggle", 2, "even[0]:0->1", 0),
        ("toggle", 2, "even[1]:0->1", 7),
        ("toggle", 2, "even[2]:0->1", 0),
        ("branch", 6, "if", 0),
        ("branch", 6, "else", 0),
        ("line", 5, "block", 9),
    ]
    (tmp_path / "coverage.dat").write_text(
        "".join(
            f"C '\1l\2{line}\1page\2v_{page}/top\1o\2{what}' {count}\n"
            for page, line, what, count in points
        )
    )
    lines, toggles = code_checks(Design(make_spec("add", n=2), "top", COUNTER), tmp_path)
    for check, left, waived in ((lines, "(else)", "(if)"), (toggles, "even[2]", "even[0]")):
        assert not check.passed and check.summary.startswith("1 of 2 points (50.0%")
        unreached, excused = check.detail.split("Waived.")
        assert left in unreached and waived in excused


@pytest.mark.parametrize(
    ("large", "proved"), [(10**6, {"even[0]", "looked_up[3]", "product[0]"}), (0, {"even[0]"})]
)
def test_what_is_cut_out_of_a_proof_is_not_taken_for_zero(large, proved, monkeypatch):
    monkeypatch.setattr(constants, "_LARGE_VERILOG", large)
    bits = [f"{name}[{bit}]" for name in ("stored", "product", "even") for bit in (0, 1)]
    core = Design(make_spec("add", n=2), "top", WITH_BLOCKS)
    found = constants.constant_bits(core, [*bits, "looked_up[1]", "looked_up[3]"])
    assert found == dict.fromkeys(proved, False)


def test_the_words_of_a_table_are_waived_and_those_of_a_ram_are_not():
    core = design("softmax", n=8, b=4, d=6)  # Its table has two ports, so Yosys gets an array.
    arrays = re.findall(r"reg \[.*\] (\w+) \[\d+:0\];", core.verilog)
    waived = {name for name in arrays if written_waiver(core, f"{name}[1][0]")}
    assert waived == {name for name in arrays if "table" in name} != set(arrays) and waived


@pytest.mark.long
def test_a_bus_of_over_256_bits_is_counted(tmp_path):
    core = design("sigmoid", n=3, b=0, lanes=16, container=32)
    assert measure(core, tmp_path, 1).passed
    assert "s_axis_tdata[511]" in (tmp_path / "coverage.dat").read_text()
    assert all(check.passed for check in code_checks(core, tmp_path))
