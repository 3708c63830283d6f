import re
from dataclasses import replace

import pytest

from sspu_golden.errors import HardwareError, ToolError
from sspu_hdl.design import Design
from sspu_verif.signoff import soak
from sspu_verif.signoff.mutation import (
    Fate,
    Judgement,
    Mutants,
    campaign,
    equivalence,
    judge_faults,
    score,
)
from sspu_verif.signoff.mutation.equivalence import is_harmless, stays_unseen
from sspu_verif.signoff.mutation.inject import SWITCH, Mutation
from sspu_verif.sim.benches import run_bench, runner
from support import design
from support.damage import rewired

ADDER = design("add", n=8)

# It has an adder's ports. Bit 7 of the word read is masked whenever the output is valid.
WITH_MEMORY = """
module top(input aclk, aresetn, s_axis_tvalid, s_axis_tlast, m_axis_tready,
           input [15:0] s_axis_tdata, output [7:0] m_axis_tdata,
           output s_axis_tready, m_axis_tvalid, m_axis_tlast);
  reg [7:0] words [0:4095];
  reg [7:0] read;
  reg valid = 0;
  always @(posedge aclk) begin
    if (s_axis_tvalid) words[s_axis_tdata[15:4]] <= ~s_axis_tdata[7:0];
    read <= words[s_axis_tdata[11:0]];
    valid <= s_axis_tlast;
  end
  assign m_axis_tdata = read & {valid, 7'h7f} ^ 8'h80;
  assign {s_axis_tready, m_axis_tlast, m_axis_tvalid} = {2'b11, !valid};
endmodule
"""

# `count` starts odd, and so stays odd. The XOR is seen only three registers later.
WITH_DEPTH = """
module top(input aclk, aresetn, s_axis_tvalid, s_axis_tlast, m_axis_tready,
           input [15:0] s_axis_tdata, output [7:0] m_axis_tdata,
           output s_axis_tready, m_axis_tvalid, m_axis_tlast);
  reg [2:0] count = 3'd1;
  reg [7:0] first = 0, second = 0, third = 0;
  always @(posedge aclk) begin
    count <= count + 3'd2;
    first <= s_axis_tdata[7:0] ^ s_axis_tdata[15:8];
    {third, second} <= {second, first};
  end
  assign m_axis_tdata = third;
  assign {s_axis_tready, m_axis_tvalid, m_axis_tlast} = {2'b11, count[0] & count[2]};
endmodule
"""

# `odd` is 0 only at power-up, so what it does to the product is never valid.
WITH_PRODUCT = """
module top(input aclk, aresetn, s_axis_tvalid, s_axis_tlast, m_axis_tready,
           input [15:0] s_axis_tdata, output [7:0] m_axis_tdata,
           output s_axis_tready, m_axis_tvalid, m_axis_tlast);
  reg [15:0] x = 0;
  reg [31:0] product = 0;
  reg odd = 0, early = 0, valid = 0;
  always @(posedge aclk) if (m_axis_tready) begin
    {x, odd, early, valid} <= {s_axis_tdata, 1'b1, s_axis_tvalid, early};
    product <= x * {x[14:0], odd | x[15]};
  end
  assign m_axis_tdata = product[19:12];
  assign {s_axis_tready, m_axis_tlast, m_axis_tvalid} = {m_axis_tready, 1'b1, valid};
endmodule
"""


def in_window(mutants, fault, *size):
    cells = mutants.netlist.around(fault.pin, *size)
    assert len(cells) < len(mutants.netlist.cells)
    return equivalence._attempt(mutants, fault, cells)


def fault_on(mutants, kind, port, bit, mode):
    (cell,) = (name for name, cell in mutants.netlist.cells.items() if cell["type"] == f"${kind}")
    place = f"-module {mutants.original.name} -cell {cell} -port {port} -portbit {bit}"
    return Mutation(1, f"mutate -mode {mode} {place}", kind)


def test_faults_follow_the_seed_and_spare_the_clock():
    first, second = (Mutants(ADDER, 8, seed).faults for seed in (1, 2))
    assert len(first) == len(second) == 8 and first != second
    assert not any("CLK" in fault.command for fault in first + second)


def test_the_prover_tells_a_harmless_fault_from_a_harmful_one():
    mutants = Mutants(ADDER, 8, 1)
    assert is_harmless(mutants, fault_on(mutants, "add", "Y", 0, "const0")) is False
    keep = next(
        name
        for name, cell in mutants.netlist.cells.items()
        if cell["type"] == "$mux" and len(cell["connections"]["Y"]) == 10
    )
    # With one lane there is no tkeep, so nothing reads that bit of the skid buffer.
    unread = f"mutate -mode inv -module {ADDER.name} -cell {keep} -port Y -portbit 8"
    assert is_harmless(mutants, Mutation(1, unread, "mux")) is True


@pytest.mark.long
def test_a_large_memory_is_cut_out_without_hiding_what_is_written_to_it():
    mutants = Mutants(Design(ADDER.spec, "top", WITH_MEMORY), 1, 1)
    assert is_harmless(mutants, fault_on(mutants, "mem_v2", "RD_DATA", 7, "inv")) is True
    for port in ("WR_DATA", "WR_ADDR", "WR_EN", "RD_ADDR"):
        assert is_harmless(mutants, fault_on(mutants, "mem_v2", port, 0, "inv")) is None


@pytest.mark.long
def test_a_window_proves_only_what_holds_whatever_is_outside_it():
    mutants = Mutants(Design(ADDER.spec, "top", WITH_DEPTH), 1, 1)
    assert in_window(mutants, fault_on(mutants, "xor", "Y", 3, "inv"), 2, 0) is False
    always_one = fault_on(mutants, "and", "A", 0, "const1")
    assert in_window(mutants, always_one, 1, 1) is False
    assert in_window(mutants, always_one, 1, 2) is True
    assert in_window(mutants, always_one, 1, 2, 1) is False  # The counter is too wide for this one.
    assert in_window(mutants, fault_on(mutants, "and", "B", 0, "const1"), 1, 2) is False


@pytest.mark.long
@pytest.mark.parametrize(("kind", "options"), [("fadd", {"dtype": "fp16"}), ("gbmv", {"lanes": 2})])
def test_no_window_excuses_a_fault_that_the_bench_catches(kind, options, tmp_path):
    mutants = Mutants(design(kind, **options), 64, 1)
    judge = campaign._Judge(mutants, tmp_path, 1)
    caught = [fault for fault in mutants.faults[:32] if judge.replay(fault.number)]
    assert len(caught) > 20
    assert [fault for fault in caught if in_window(mutants, fault, 6, 30)] == []


@pytest.mark.long
def test_an_unknown_bit_is_harmless_only_in_data_that_is_not_valid():
    mutants = Mutants(Design(ADDER.spec, "top", WITH_PRODUCT), 1, 1)
    assert stays_unseen(mutants, fault_on(mutants, "or", "Y", 0, "const1"))
    for kind, port, mode in [("or", "Y", "const0"), ("mul", "A", "inv"), ("mul", "B", "inv")]:
        assert not stays_unseen(mutants, fault_on(mutants, kind, port, 0, mode))
    source = WITH_PRODUCT.replace("early = 0", "early = 1")
    sooner = Mutants(Design(ADDER.spec, "top", source), 1, 1)
    assert not stays_unseen(sooner, fault_on(sooner, "or", "Y", 0, "const1"))


@pytest.mark.parametrize("operator", ["===", "!=="])
def test_a_case_equality_does_not_make_an_unknown_bit_known(operator):
    source = WITH_DEPTH.replace(
        "first <= s_axis_tdata[7:0] ^ s_axis_tdata[15:8];",
        f"first <= {{mixed {operator} 8'd5, count[0] ? 1'b0 : mixed[0]}};",
    ).replace("  always", "  wire [7:0] mixed = s_axis_tdata[7:0] ^ s_axis_tdata[15:8];\n  always")
    mutants = Mutants(Design(ADDER.spec, "top", source), 1, 1)
    assert stays_unseen(mutants, fault_on(mutants, "and", "A", 0, "const1"))
    assert not stays_unseen(mutants, fault_on(mutants, "xor", "Y", 0, "inv"))


@pytest.mark.long
def test_no_unknown_bit_may_reach_a_memory_that_counts():
    source = WITH_MEMORY.replace("reg [7:0] read;", "reg [7:0] read = 0;")
    mutants = Mutants(Design(ADDER.spec, "top", source), 1, 1)
    assert stays_unseen(mutants, fault_on(mutants, "mem_v2", "RD_DATA", 7, "inv"))
    for port in ("WR_DATA", "WR_ADDR", "WR_EN", "RD_ADDR", "RD_DATA"):
        assert not stays_unseen(mutants, fault_on(mutants, "mem_v2", port, 0, "inv"))


@pytest.mark.long
def test_unknown_bits_excuse_no_fault_that_the_bench_catches(tmp_path):
    mutants = Mutants(design("gelu", n=16, b=12), 32, 1)
    judge = campaign._Judge(mutants, tmp_path, 1)
    caught = [fault for fault in mutants.faults if judge.replay(fault.number)]
    assert len(caught) > 20
    assert [fault for fault in caught if stays_unseen(mutants, fault)] == []


def test_a_fault_that_only_lets_out_undefined_state_is_not_harmless():
    # The fault stops the writes of a bit that is only ever 0.
    small = WITH_MEMORY.replace("[0:4095]", "[0:3]").replace("[15:4]", "[5:4]")
    small = small.replace("[11:0]", "[1:0]").replace(
        "~s_axis_tdata[7:0]", "s_axis_tdata[15:8] << 1"
    )
    mutants = Mutants(Design(ADDER.spec, "top", small), 1, 1)
    assert not is_harmless(mutants, fault_on(mutants, "mem_v2", "WR_EN", 0, "const0"))


@pytest.mark.long
def test_a_proof_may_rest_on_what_a_table_holds():
    table = """// Every word is odd.
      reg [7:0] words [0:3];
      initial begin words[0] = 8'h13; words[1] = 8'h21; words[2] = 8'hcd; words[3] = 8'h05; end
      reg [7:0] read;
      always @(posedge aclk) read <= words[s_axis_tdata[1:0]];
      reg valid = 0;
      always @(posedge aclk) valid <= s_axis_tlast;
      assign m_axis_tdata = read & s_axis_tdata[15:8];
      assign {s_axis_tready, m_axis_tlast, m_axis_tvalid} = {2'b11, valid};
    endmodule"""
    mutants = Mutants(Design(ADDER.spec, "top", WITH_MEMORY.split("reg")[0] + table), 1, 1)
    assert is_harmless(mutants, fault_on(mutants, "and", "A", 0, "const1")) is True
    assert is_harmless(mutants, fault_on(mutants, "and", "A", 1, "const1")) is None
    assert is_harmless(mutants, fault_on(mutants, "mem_v2", "RD_ADDR", 0, "inv")) is None


@pytest.mark.long
def test_a_survivor_of_the_replay_goes_to_the_soak_and_cocotb(tmp_path, monkeypatch):
    mutants = Mutants(ADDER, 8, 1)
    assert next(judge_faults(mutants, tmp_path, 1)).reason.endswith("replayed")
    monkeypatch.setattr(campaign._Judge, "replay", lambda self, number: None)
    assert next(judge_faults(mutants, tmp_path, 1)).reason.endswith("on seed 2, replayed")
    monkeypatch.setattr(campaign._Judge, "soak", lambda self, number: None)
    assert next(judge_faults(mutants, tmp_path, 1)).reason.endswith("in cocotb")
    monkeypatch.setattr(campaign._Judge, "cocotb", lambda self, number: None)
    assert next(judge_faults(mutants, tmp_path, 1)).fate is Fate.MISSED


def test_a_register_with_a_fault_on_its_output_keeps_its_power_up_value():
    mutants = Mutants(ADDER, 64, 1)
    assert sum(fault.pin[1] == "Q" for fault in mutants.faults) > 5
    registers = re.findall(r"^ *reg .*", mutants.design.verilog, re.MULTILINE)
    assert registers and not [line for line in registers if not re.search(r"= \d+'h\w+;", line)]
    assert not [line for line in registers if re.search(r"'h\w*x", line)]


def test_no_fault_goes_on_a_pin_that_a_read_port_lacks():
    source = WITH_MEMORY.replace("read <= words[s_axis_tdata[11:0]];", "").replace(
        "reg [7:0] read;", "wire [7:0] read = words[s_axis_tdata[11:0]];"
    )
    mutants = Mutants(Design(ADDER.spec, "top", source), 1000, 1)
    ports = {fault.pin[1] for fault in mutants.faults}
    assert "RD_ADDR" in ports and not ports & {"RD_EN", "RD_SRST"}


def test_a_stray_write_lands_where_the_address_points():
    mutants = Mutants(Design(ADDER.spec, "top", WITH_MEMORY), 1000, 1)
    assert any(fault.pin[1] == "WR_EN" for fault in mutants.faults)
    assert not re.search(r"\? .*12'hxxx", mutants.design.verilog)


@pytest.mark.long
def test_a_memory_with_a_bit_that_nothing_reads_can_be_scored(tmp_path):
    mutants = Mutants(design("sum", dtype="fp16", lanes=2), 1, 1)
    assert len(list(judge_faults(mutants, tmp_path, 1))) == 1


def test_a_tool_that_falls_over_catches_no_fault(tmp_path, monkeypatch):
    def out_of_memory(simulator):
        raise MemoryError

    mutants = Mutants(ADDER, 8, 1)
    monkeypatch.setattr(soak, "replays", lambda *given, **more: {"test": out_of_memory})
    with pytest.raises(MemoryError):
        next(judge_faults(mutants, tmp_path, 1))
    monkeypatch.setattr(soak, "replays", lambda *given, **more: {})
    monkeypatch.setattr(runner, "VARIABLE", "UNREAD")  # The bench dies as it starts.
    with pytest.raises(ToolError, match="no verdict on fault 1"):
        next(judge_faults(mutants, tmp_path, 1))


def test_a_core_that_fails_as_it_is_gets_no_score(tmp_path):
    mutants = Mutants(rewired(ADDER, m_axis_tready="1'b1"), 1, 1)
    with pytest.raises(HardwareError, match="with no fault in it"):
        next(judge_faults(mutants, tmp_path, 1))


@pytest.mark.parametrize(
    ("caught", "missed", "harmless", "passed"),
    [(19, 1, 0, True), (18, 1, 0, False), (18, 1, 40, False), (0, 0, 5, False), (3, 0, 9, True)],
)
def test_harmless_faults_count_for_nothing(caught, missed, harmless, passed):
    outcome = Judgement(Mutation(1, "mutate -mode inv -port A -portbit 0", "add"), Fate.CAUGHT, "")
    fates = [Fate.CAUGHT] * caught + [Fate.MISSED] * missed + [Fate.HARMLESS] * harmless
    assert score([replace(outcome, fate=fate) for fate in fates]).passed is passed


@pytest.mark.long
def test_cocotb_catches_what_the_replay_catches(tmp_path):
    mutants = Mutants(design("mul", n=10, k=15, lanes=2), 64, 1)
    for outcome in judge_faults(mutants, tmp_path, 1):
        ties = {SWITCH: outcome.fault.number}
        result = run_bench(mutants.design, tmp_path, ties=ties, stop_at_failure=True)
        assert result.passed == (outcome.fate is not Fate.CAUGHT), outcome
