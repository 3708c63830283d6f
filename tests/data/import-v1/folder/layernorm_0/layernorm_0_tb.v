// A self-checking test bench for layernorm_0. It needs only a Verilog simulator.
// Made by SSPU 0.1.0 with: sspu generate layernorm --in-format int8:0.02174 --out-format int8:0.0363:-6 --length 6 --eps 1e-05 --weight -0.43233999609947205,-1.1300967931747437,0.6738436818122864,-1.1078145503997803,2.013915538787842,0.9241120219230652 --bias -0.35926294326782227,0.5705157518386841,1.6115890741348267,2.8339693546295166,-0.9232646822929382,1.0650737285614014 --lanes 1 --name layernorm_0
// SPDX-License-Identifier: Apache-2.0
//
//   iverilog -o layernorm_0.vvp layernorm_0_tb.v layernorm_0.v && vvp layernorm_0.vvp
//
// It prints PASS, or prints FAIL and ends with an error. The vectors are read
// from layernorm_0_vectors.hex in the working folder, or from +vectors=FILE.

/* verilator lint_off TIMESCALEMOD */  // Any unit of time will do.
module layernorm_0_tb;
  localparam STEPS = 33362;
  localparam DATA_BITS = 8;
  localparam STEP_BITS = 12;
  localparam [DATA_BITS-1:0] VECTORS_VERSION = 1;
  localparam [3:0] START = 1, SEND = 2, SEND_LAST = 3, EXPECT = 4, EXPECT_LAST = 5, WRITE = 6, POLL = 7, STOP = 8;
  localparam PATIENCE = 50000;  // Cycles with no progress that count as a hang.
  localparam RESET_CYCLES = 4;
  localparam AFTERMATH = 200;  // Cycles after the last step, in which no beat may appear.

  reg  aclk = 0;
  reg  aresetn = 0;
  reg  [7:0] s_axis_tdata = 0;
  reg  s_axis_tlast = 0;
  reg  s_axis_tvalid = 0;
  wire s_axis_tready;
  wire [7:0] m_axis_tdata;
  wire m_axis_tlast;
  wire m_axis_tvalid;
  reg  m_axis_tready = 0;

  layernorm_0 dut (
      .aclk         (aclk),
      .aresetn      (aresetn),
      .s_axis_tdata (s_axis_tdata),
      .s_axis_tlast (s_axis_tlast),
      .s_axis_tvalid(s_axis_tvalid),
      .s_axis_tready(s_axis_tready),
      .m_axis_tdata (m_axis_tdata),
      .m_axis_tlast (m_axis_tlast),
      .m_axis_tvalid(m_axis_tvalid),
      .m_axis_tready(m_axis_tready)
  );

  reg [STEP_BITS-1:0] steps[0:STEPS-1];
  reg [8*1024-1:0] path;
  reg failed = 0;

  // The source, the sink and the register master each walk the steps, taking only their own.
  integer sending, expecting, controlling;

  function [3:0] op(input integer at);
    op = steps[at][STEP_BITS-1-:4];
  endfunction

  function integer next(input integer after, input [3:0] one, input [3:0] other);
    integer at;
    begin
      at = after + 1;
      while (at < STEPS - 1 && op(at) != one && op(at) != other) at = at + 1;
      next = at;
    end
  endfunction

  task fail(input [8*48-1:0] cause);
    begin
      if (!failed) $display("FAIL layernorm_0: %0s", cause);
      failed = 1;
      $fatal(1);
    end
  endtask

  initial begin
    if (!$value$plusargs("vectors=%s", path)) path = "layernorm_0_vectors.hex";
    $readmemh(path, steps);
    if (op(0) !== START || op(STEPS - 1) !== STOP) fail("the vectors are missing or incomplete");
    if (steps[0][DATA_BITS-1:0] !== VECTORS_VERSION) fail("the vectors are of another version");
    sending = next(0, SEND, SEND_LAST);
    expecting = next(0, EXPECT, EXPECT_LAST);
    controlling = next(0, WRITE, POLL);
    forever #5 aclk = !aclk;
  end

  // Spells of 256 cycles take turns: gaps and stalls, stalls, gaps, and neither.
  integer cycle = 0;
  reg [31:0] noise = 32'h5eed_c0de;
  wire gap = !cycle[8] && noise[29:28] == 0;
  wire stall = !cycle[9] && noise[31];

  integer idle = 0, sent = 0, checked = 0;
  reg held = 0;
  reg [DATA_BITS-1:0] due, mask;

  task source;
    begin
      if (s_axis_tready === 1'bx || s_axis_tready === 1'bz) fail("s_axis_tready is X");
      if (s_axis_tvalid && s_axis_tready) begin
        sending = next(sending, SEND, SEND_LAST);
        sent = sent + 1;
        idle = 0;
      end
      if (!s_axis_tvalid || s_axis_tready) begin
        s_axis_tvalid <= !gap && sending < controlling;
        s_axis_tdata <= steps[sending][7:0];
        s_axis_tlast <= op(sending) == SEND_LAST;
      end
    end
  endtask

  task sink;
    begin
      if (m_axis_tvalid === 1'bx || m_axis_tvalid === 1'bz) fail("m_axis_tvalid is X");
      if (held && !m_axis_tvalid) fail("a stalled beat was withdrawn");
      if (m_axis_tvalid) begin
        if (op(expecting) == STOP) fail("a beat came after the last that was due");
        due = steps[expecting][DATA_BITS-1:0];
        mask = {DATA_BITS{1'b1}};
        if ((m_axis_tdata & mask[7:0]) !== due[7:0]) begin
          $display("line %0d of the vectors: expected %h, got %h", expecting + 3,
                   due[7:0], m_axis_tdata);
          fail("wrong m_axis_tdata");
        end
        if (m_axis_tlast !== (op(expecting) == EXPECT_LAST)) fail("wrong m_axis_tlast");
        if (m_axis_tready) begin
          expecting = next(expecting, EXPECT, EXPECT_LAST);
          checked = checked + 1;
          idle = 0;
        end
      end
      held = m_axis_tvalid && !m_axis_tready;
      m_axis_tready <= !stall;
    end
  endtask

  always @(posedge aclk) begin
    cycle <= cycle + 1;
    noise <= noise * 32'd1664525 + 32'd1013904223;
    aresetn <= cycle >= RESET_CYCLES - 1;
    if (cycle <= RESET_CYCLES && s_axis_tready !== 0) fail("s_axis_tready is not low in reset");
    source;  // It does not wait for the core's reset to end.
    if (cycle >= RESET_CYCLES) begin
      idle = idle + 1;
      sink;
      if (idle > PATIENCE) begin
        $display("waiting to send line %0d of the vectors, and to receive line %0d",
                 sending + 3, expecting + 3);
        fail("the core hangs");
      end
      if (idle == AFTERMATH && !failed && op(sending) == STOP && op(expecting) == STOP
          && op(controlling) == STOP) begin
        $display("PASS layernorm_0: %0d beats checked in %0d cycles", checked, cycle);
        $finish;
      end
    end
  end
endmodule
