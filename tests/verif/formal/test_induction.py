"""Each proof passes on the real design, and names the broken rule on a damaged one."""

from dataclasses import replace

import pytest
from amaranth import Mux, Value

from sspu_golden.cores.device.codes import Command, State
from sspu_golden.spec.catalogue import make_spec
from sspu_hdl.cores.alu.saturating import SaturatingAdder
from sspu_hdl.cores.device.axi_lite import AxiLiteFrontEnd
from sspu_hdl.cores.device.controller import BankController
from sspu_hdl.design import Design
from sspu_hdl.parts.pipeline import Pipeline
from sspu_hdl.parts.register_slice import RegisterSlice
from sspu_hdl.parts.streams import Lanes, SkidBuffer
from sspu_verif.cores.alu.proofs import definition
from sspu_verif.cores.device import proofs as device
from sspu_verif.formal import induction, prove, streams
from sspu_verif.formal.streams import handshake
from sspu_verif.signoff.proofs import check_formal, proofs_for
from support import design
from support.damage import rewired

SMALL_DEVICE = {"max_n": 8, "ops": ("add",)}


def long(*values):
    return pytest.param(*values, marks=pytest.mark.long)


def assert_proved(checks):
    for check in checks:
        assert check.passed and "proved for all time" in check.summary, check.summary


def fresh(kind, **options):
    return Design(make_spec(kind, **options))


@pytest.mark.long
def test_the_adder_the_pipeline_and_the_skid_buffer(tmp_path):
    checks = check_formal(design("add", n=32), tmp_path)
    assert [check.name for check in checks] == ["add at n = 32", "pipeline", "skid buffer"]
    assert_proved(checks)


def test_the_register_slice(tmp_path):
    assert_proved([prove(streams.register_slice(), tmp_path / "proof")])


@pytest.mark.parametrize("banks", [2, long(1), long(3), long(8)])
def test_the_bank_controller(banks, tmp_path):
    assert_proved([prove(device.bank_controller(banks), tmp_path / "proof")])


@pytest.mark.long
@pytest.mark.parametrize(
    ("kind", "options", "names"),
    [
        ("sub", {"n": 12, "lanes": 4, "container": 16}, ["sub at n = 12", "sub at n = 32"]),
        ("add", {"n": 2, "lanes": 2}, ["add at n = 2"]),
        ("gelu", {"n": 32, "b": 26}, ["handshake"]),
        ("fmul", {"dtype": "fp32", "lanes": 2}, ["handshake"]),
        ("device", {}, ["AXI4-Lite port", "AXI4-Lite front end", "register slice"]),
    ],
)
def test_proofs_of_particular_cores(kind, options, names, tmp_path):
    proofs = {proof.name: proof for proof in proofs_for(design(kind, **options))}
    assert_proved(prove(proofs[name], tmp_path / str(i)) for i, name in enumerate(names))


# Each fault adds statements to a finished module, where the last assignment wins.


def ignores_the_stall(part, m):
    m.d.comb += Value.cast(part.o.payload).eq(part.i.payload)


def is_always_ready(part, m):
    m.d.comb += part.i.ready.eq(1)


def forgets_a_stalled_beat(part, m):
    with m.If(part.o.valid & ~part.o.ready):
        m.d.sync += part.o.valid.eq(0)


def drops_tlast(part, m):
    m.d.comb += part.o.payload.last.eq(0)


def grants_a_held_bank(part, m):
    claim = part.command.valid & (part.command.code == Command.CLAIM) & (part.command.bank == 0)
    with m.If(claim & (part.status[0].state == State.HELD)):
        m.d.sync += part.status[0].error.eq(0)


def aborts_any_load(part, m):
    with m.If(part.command.valid & (part.command.code == Command.ABORT)):
        m.d.sync += part.load.active.eq(0)


def withdraws_a_response(part, m):
    with m.If(part.axil.bvalid):
        m.d.sync += part.axil.bvalid.eq(0)


def changes_read_data(part, m):
    m.d.sync += part.axil.rdata.eq(part.bus.read_data)


def hangs_on_one_address(part, m):
    with m.If(part.axil.araddr == 0x7FC):
        m.d.sync += part.axil.arready.eq(0)


PROOFS = {
    "skid": streams.skid_buffer,
    "slice": streams.register_slice,
    "banks": lambda: device.bank_controller(2),
    "front end": lambda: device.front_end(12),
    "port": lambda: device.control_port(fresh("device", **SMALL_DEVICE)),
    "handshake": lambda: handshake(fresh("mul", n=8)),
}


def assert_refuted(proof, folder, rule):
    check = prove(proof, folder / "proof")
    assert not check.passed and "a trace from reset breaks" in check.summary, check.summary
    assert any(name in check.summary for name in rule.split("|")), check.summary
    assert (folder / check.summary.split("see ")[1]).is_file()


@pytest.mark.parametrize(
    ("proof", "component", "fault", "rule"),
    [
        ("skid", SkidBuffer, ignores_the_stall, "payload_holds|right_beat"),
        long("skid", SkidBuffer, is_always_ready, "one_beat_a_cycle"),
        long("slice", RegisterSlice, forgets_a_stalled_beat, "offers_what_it_holds|valid_holds"),
        long("slice", SkidBuffer, ignores_the_stall, "right_beat"),
        long("slice", SkidBuffer, is_always_ready, "one_beat_a_cycle"),
        long("handshake", Lanes, drops_tlast, "due_beat_is_as_expected"),
        ("banks", BankController, grants_a_held_bank, "claim_succeeds_only_if_free"),
        long("banks", BankController, aborts_any_load, "lent_only_to_the_unit"),
        long("front end", AxiLiteFrontEnd, withdraws_a_response, "valid_holds_under_stall"),
        long("front end", AxiLiteFrontEnd, hangs_on_one_address, "reads_never_hang"),
        long("port", AxiLiteFrontEnd, withdraws_a_response, "valid_holds_under_stall"),
        long("port", AxiLiteFrontEnd, changes_read_data, "payload_holds_under_stall"),
    ],
)
def test_a_damaged_part_is_refuted(proof, component, fault, rule, monkeypatch, tmp_path):
    elaborate = component.elaborate

    def damaged(self, platform):
        m = elaborate(self, platform)
        fault(self, m)
        return m

    monkeypatch.setattr(component, "elaborate", damaged)
    assert_refuted(PROOFS[proof](), tmp_path, rule)


def test_a_users_adder_that_errs_on_one_pair_in_2_to_the_64_is_refuted(monkeypatch, tmp_path):
    build = SaturatingAdder.build

    def damaged(self, m, p):
        p.b = Mux((p.a == 0x1234_5678) & (p.b == -99), -98, p.b)
        return build(self, m, p)

    with monkeypatch.context() as patch:
        patch.setattr(SaturatingAdder, "build", damaged)
        text = Design(make_spec("add", n=32), "scoreboard").verilog
    # The name is also that of a checker, which must not matter.
    own = Design(make_spec("add", n=32), "scoreboard", own_verilog=text)
    assert_refuted(proofs_for(own)[0], tmp_path, "right_beat_in_its_turn")


@pytest.mark.long
def test_a_table_that_is_read_during_a_stall_is_refuted(monkeypatch, tmp_path):
    lookup = Pipeline.lookup

    def damaged(self, *arguments):
        enable, vars(self)["enable"] = self.enable, 1
        lookup(self, *arguments)
        vars(self)["enable"] = enable

    monkeypatch.setattr(Pipeline, "lookup", damaged)
    assert_refuted(streams.pipeline(), tmp_path, "right_beat_in_its_turn")


@pytest.mark.long
def test_a_proof_that_assumes_too_much_fails_as_vacuous(tmp_path):
    proof = streams.skid_buffer()
    never_stalled = proof.harness.replace("endmodule", "always @* assume (out_ready); endmodule")
    check = prove(replace(proof, harness=never_stalled), tmp_path / "proof")
    assert not check.passed and "vacuous" in check.summary, check.summary
    assert "taken_after_a_stall" in check.summary


@pytest.mark.long
def test_a_bounded_result_is_not_a_pass(tmp_path):
    check = prove(replace(streams.pipeline(), depth=2), tmp_path / "proof")
    assert not check.passed and "induction does not establish" in check.summary, check.summary


def test_a_crash_after_a_failed_induction_does_not_hide_the_trace(monkeypatch, tmp_path):
    sby = induction._sby
    crash = "engine_0.induction: ## Assert failed in proof: never\nDONE (ERROR, rc=16)"
    monkeypatch.setattr(
        induction,
        "_sby",
        lambda task, folder: (False, crash) if task == "prove" else sby(task, folder),
    )
    sound = streams.skid_buffer()
    assert "does not establish never" in prove(sound, tmp_path / "sound").summary
    head, end, tail = sound.harness.rpartition("endmodule")
    false = replace(sound, harness=f"{head}always @* is_false : assert (0);\n{end}{tail}")
    assert_refuted(false, tmp_path, "is_false")


def test_verilog_that_cannot_be_read_fails_with_the_cause(tmp_path):
    check = prove(replace(streams.skid_buffer(), verilog="module part(;"), tmp_path / "proof")
    assert not check.passed and "syntax error" in check.summary


def test_nothing_is_proved_of_a_core_on_another_clock(tmp_path):
    core = rewired(design("add", n=4), aclk="s_axis_tdata[7]")
    check = prove(definition(core), tmp_path / "proof")
    assert not check.passed and "has another clock" in check.summary, check.summary
