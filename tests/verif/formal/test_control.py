"""The proofs of a core's control pass on real designs, and name the broken rule on damaged ones."""

import copy
import re
from dataclasses import replace

import pytest
from amaranth import Module, Signal

from sspu_golden.spec.catalogue import make_spec
from sspu_hdl.cores.gbmv.accumulator import Accumulator
from sspu_hdl.cores.gbmv.ring import Ring
from sspu_hdl.cores.sum.control import Control
from sspu_hdl.cores.sum.reply_queue import ReplyQueue
from sspu_hdl.cores.sum.unpacker import Unpacker
from sspu_hdl.design import Design
from sspu_hdl.parts import queue, rows
from sspu_hdl.parts.rows import RowBuffer, RowFramer
from sspu_hdl.parts.streams import SkidBuffer
from sspu_verif.formal import control, model_checker, prove
from sspu_verif.formal.rows import address_taps
from sspu_verif.testplan import checks_for
from support import design
from support.damage import edited, rewired

CORES = {
    "norm": ("rmsnorm", {"n": 8, "b": 4, "length": 4, "user_bits": 2}),
    "softmax": ("softmax", {"n": 8, "b": 4, "d": 3, "lanes": 2}),
    "sum": ("sum", {"dtype": "int8", "lanes": 2}),
    "gbmv": ("gbmv", {"lanes": 1}),
}


def long(*values):
    return pytest.param(*values, marks=pytest.mark.long)


def fresh(core):
    kind, options = CORES[core]
    return Design(make_spec(kind, **options))


def proof_of(core, index=0):
    return checks_for(core.spec).proofs(core)[index]


def assert_proved(proof, folder, whose="The shipped Verilog"):
    check = prove(proof, folder / "proof")
    assert check.passed and check.summary.startswith(whose), check.summary
    assert "proved for all time" in check.summary
    return check


def assert_refuted(proof, folder, rule):
    # A fault can make other assertions too hard, and they would use up all of the effort.
    check = prove(replace(proof, effort=proof.effort // 6), folder / "proof")
    assert not check.passed and "a trace from reset breaks" in check.summary, check.summary
    assert re.search(rule, check.summary), check.summary
    assert "in_valid" in (folder / check.summary.split("see ")[1]).read_text()


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        CORES["norm"],
        long("rmsnorm", {"n": 8, "b": 4, "length": 2, "lanes": 2}),
        long("layernorm", {"n": 16, "b": 4, "length": 768, "lanes": 4, "user_bits": 8}),
        long("softmax", {"n": 16, "b": 12, "d": 3, "mask": True}),
        long("softmax", {"n": 16, "b": 12, "d": 13, "lanes": 4}),
        long("sum", {"dtype": "int8", "accumulate": "int32"}),
        long("sum", {"dtype": "fp32", "lanes": 4}),
        long("sum", {"dtype": "fp32", "lanes": 16}),
        long("gbmv", {"lanes": 4}),
        long("softmax", {"n": 8, "b": 4, "d": 5}),  # Its queue is in banks, with many read stages.
        long("softmax", {"in_format": "int8:0.09:5", "out_format": "u8/8", "length": 10}),
    ],
)
def test_a_core_is_proved_at_its_own_size(kind, options, tmp_path):
    assert_proved(proof_of(design(kind, **options)), tmp_path)


# Each fault adds statements to a finished module, where the last assignment wins.


def has_room_a_cycle_too_long(part, m):
    queues = m.submodules.beats, m.submodules.summaries
    had_room = Signal()
    m.d.sync += had_room.eq(queues[0].has_room)
    m.d.sync += part.i.ready.eq((had_room | queues[0].has_room) & queues[1].has_room)


def ends_rows_only_at_tlast(part, m):
    m.d.comb += part.o.payload.marks.end.eq(part.o.payload.marks.sideband.last)


def ignores_the_stall(part, m):
    m.d.comb += part.o.payload.eq(part.i.payload)


def repeats_a_beat(part, m):
    with m.If(part.o.payload.beat.marks.end):
        m.d.comb += m.submodules.beats.o.ready.eq(0)


def drops_a_summary_early(part, m):
    m.d.comb += m.submodules.summaries.o.ready.eq(part.o.valid & part.o.ready)


def always_has_room(part, m):
    m.d.sync += part.room.eq(1)


def is_never_full(part, m):
    m.d.comb += part.has_room.eq(1)


def concludes_while_busy(part, m):
    with m.If(part.finished):
        m.d.sync += part.status.valid.eq(1)


def misses_the_last_step(part, m):
    with m.If(part.room):
        m.d.sync += part.finished.eq(0)


def sees_no_credit(part, m):
    with m.If(part.credit.oldest == 1):
        m.d.comb += part.credit.available.eq(0)


def writes_a_result_twice(part, m):
    with m.If(part.reply.written):
        m.d.sync += part.reply.written.eq(1)


@pytest.mark.long
@pytest.mark.parametrize(
    ("core", "component", "fault", "rule"),
    [
        ("norm", RowBuffer, has_room_a_cycle_too_long, "never_overflows"),
        ("norm", RowFramer, ends_rows_only_at_tlast, r"rows_marks\[0\]"),
        ("softmax", SkidBuffer, ignores_the_stall, "payload_holds|stays_with_its_beat"),
        ("softmax", RowBuffer, repeats_a_beat, "never_repeats|never_loses|stays_for_its_row"),
        ("softmax", RowBuffer, drops_a_summary_early, "summary_stays_for_its_row"),
        ("sum", ReplyQueue, always_has_room, "reply_queue_keeps_room"),
        ("sum", queue.RunOnQueue, is_never_full, "pair_queue_never_overflows"),
        ("sum", Control, concludes_while_busy, "one_status_for_each_request"),
        ("sum", Unpacker, misses_the_last_step, "the_last_step_ends_the_tile"),
        ("gbmv", Accumulator, writes_a_result_twice, "each_beat_is_written_once"),
        ("gbmv", Ring, sees_no_credit, "never_stands_still"),
    ],
)
def test_a_damaged_part_is_refuted(core, component, fault, rule, monkeypatch, tmp_path):
    elaborate = component.elaborate

    def damaged(self, platform):
        m = elaborate(self, platform)
        fault(self, m)
        return m

    monkeypatch.setattr(component, "elaborate", damaged)
    assert_refuted(proof_of(fresh(core)), tmp_path, rule)


@pytest.mark.long
def test_a_buffer_that_cannot_hold_a_row_is_refuted(monkeypatch, tmp_path):
    monkeypatch.setattr(rows, "ceil_log2", lambda words: 2)
    core = Design(make_spec("rmsnorm", n=8, b=4, length=8))
    assert_refuted(proof_of(core), tmp_path, "wakes_in_a_cycle")


@pytest.mark.long
@pytest.mark.parametrize(
    ("core", "pattern", "replacement", "rule"),
    [
        ("norm", r"\bstage3__valid <= 1'h0", "stage3__valid <= stage3__valid", "never_repeats"),
        ("norm", r"(rows_beats_read_at <= )5'h00", r"\g<1>5'h01", "reads_in_order"),
        ("norm", r"(rows_beats_moving = )(.*);", r"\1m_axis_tvalid & (\2);", "never_stands_still"),
        ("sum", r"(assign reply_queue_moving = )", r"\1s_axis_tvalid & ", "never_stands_still"),
        ("gbmv", r"sender_sent <= 10'h000", "sender_sent <= sender_sent", "inductive_"),
        ("gbmv", r"(slot1__diagonal <= )\w+", r"\1sequencer_step__payload[25:19]", "each_diagonal"),
        ("gbmv", r"(slot2__group <= )[^;]+", r"\g<1>9'd0", "keep_their_group"),
        ("gbmv", r"(receiver_decoder_y_length <= )", r"\g<1>16'd2 ^ ", "header_gives_the_lengths"),
    ],
)
def test_an_edited_file_is_refuted(core, pattern, replacement, rule, tmp_path):
    assert_refuted(proof_of(edited(fresh(core), pattern, replacement)), tmp_path, rule)


def test_a_users_wrapper_that_drops_a_bit_of_tuser_is_refuted(tmp_path):
    core = rewired(fresh("norm"), s_axis_tuser="s_axis_tuser & 2'd1")
    assert_refuted(proof_of(core), tmp_path, r"rows_marks\[3\]")


@pytest.mark.long
def test_nothing_is_proved_of_a_core_on_another_clock(tmp_path):
    core = rewired(fresh("norm"), aclk="s_axis_tdata[7]")
    check = prove(proof_of(core), tmp_path / "proof")
    assert not check.passed and "has another clock" in check.summary, check.summary


@pytest.mark.long
def test_a_file_that_is_built_otherwise_is_not_claimed_to_be_proved(tmp_path):
    core = edited(fresh("norm"), "rows_reducing", "busy")
    check = prove(proof_of(core), tmp_path / "proof")
    assert not check.passed and check.summary.endswith("these are missing: rows_reducing")


@pytest.mark.parametrize(
    ("pattern", "replacement", "part"),
    [
        (r"(rows_beats_bank0) \[31:0\]", r"\1 [15:0]", "memory rows_beats_bank0"),
        (r"rows_summaries_bank0\[rows_summaries_read_at\]", "0", "memory rows_summaries_bank0"),
        (r"\b(?<!wire )(?<!assign )rows_beats_moving\b", "1'b1", "signal rows_beats_moving"),
    ],
)
def test_a_new_core_does_not_stand_in_for_a_damaged_file(pattern, replacement, part, tmp_path):
    check = prove(proof_of(edited(fresh("norm"), pattern, replacement)), tmp_path / "proof")
    assert not check.passed and f"because its {part} " in check.summary, check.summary


def test_gbmv_says_what_its_properties_take_on_trust():
    limits = proof_of(design("gbmv", lanes=1)).limits
    assert "while a request is still arriving" in limits and "which requests it refuses" in limits


@pytest.mark.long
def test_a_wide_tuser_is_proved_of_the_core_itself(tmp_path):
    core = design("rmsnorm", n=8, b=4, length=4, user_bits=32)
    assert proof_of(core).design is core
    assert prove(proof_of(core), tmp_path / "proof").passed


@pytest.mark.long
def test_a_prover_that_runs_out_of_effort_fails(tmp_path):
    check = prove(replace(proof_of(fresh("norm")), effort=10**9), tmp_path / "proof")
    assert not check.passed and check.summary.startswith("undecided"), check.summary


@pytest.mark.long
@pytest.mark.parametrize(
    ("statement", "verdict"),
    [
        ("zz : cover (waking && in_ready)", "vacuous: no trace was found that reaches zz"),
        ("zz : assert (age != 200)", "a trace from reset breaks zz"),
        ("inductive_zz : assert (age != 200)", "a trace from reset breaks inductive_zz"),
        ("inductive_zz : assert (age > 0)", "a trace from reset breaks inductive_zz"),
        ("inductive_zz : assert (age != 999)", "undecided"),
    ],
)
def test_a_false_statement_does_not_pass(statement, verdict, monkeypatch, tmp_path):
    harness = control.harness
    more = f"reg [9:0] age = 0; always @(posedge clk) age <= age + !(&age); always @* {statement};"

    def extended(*arguments, **values):
        return harness(*arguments, **values).replace("endmodule", f"{more} endmodule")

    monkeypatch.setattr(control, "harness", extended)
    depths = {"inductive_": 3} if "inductive_" in statement else {}
    check = prove(replace(proof_of(fresh("norm")), depths=depths), tmp_path / "proof")
    assert not check.passed and check.summary.startswith(verdict), check.summary


def test_an_induction_that_runs_out_of_effort_does_not_inherit_an_answer(monkeypatch, tmp_path):
    harness, run_abc, steps = control.harness, model_checker.run_abc, []
    more = """
        reg [9:0] age = 0, twin = 0;
        always @(posedge clk) {age, twin} <= {age + 10'd1, twin == 500 ? 10'd0 : twin + 10'd1};
        always @* begin
          first_is_true : assert (twin != 502);
          second_is_false : assert (age != 999);
        end
    """

    def extended(*arguments, **values):
        return harness(*arguments, **values).replace("endmodule", f"{more} endmodule")

    def gives_up_the_second_step(commands, folder, effort):
        steps.append("dsat" in commands)
        return run_abc(commands, folder, 1 if steps[-1] and sum(steps) == 2 else effort)

    monkeypatch.setattr(control, "harness", extended)
    monkeypatch.setattr(model_checker, "run_abc", gives_up_the_second_step)
    proof = replace(proof_of(fresh("norm")), depths={"first_": 3, "second_": 4})
    check = prove(proof, tmp_path / "proof")
    assert not check.passed and check.summary.endswith("refutes second_is_false"), check.summary


def test_addresses_that_repeat_too_soon_are_refused(monkeypatch):
    assert address_taps(4) == sum(1 << bit for bit in queue.feedback_taps(4))
    monkeypatch.setattr("sspu_verif.formal.rows.feedback_taps", lambda bits: [1, 3])
    with pytest.raises(ValueError, match="repeat too soon"):
        address_taps(4)


def test_the_proof_of_rows_finds_an_engines_buffers_under_any_names(tmp_path):
    class Nested(Design):
        def engine(self):
            m = Module()
            m.submodules.first_pass = inner = super().engine()
            outer = copy.copy(inner)  # It has the same ports.
            outer.elaborate = lambda platform: m
            return outer

    proof = proof_of(Nested(fresh("norm").spec))
    assert "first_pass_rows_reducing" in proof.probes
    assert_proved(proof, tmp_path)
