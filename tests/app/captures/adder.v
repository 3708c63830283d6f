// `add --n 8 --lanes 2` with one register, and a fault for each value of `fault`.
module adder (
    input             aclk,
    input             aresetn,
    input      [ 3:0] fault,
    input      [31:0] s_axis_tdata,
    input      [ 3:0] s_axis_tkeep,
    input             s_axis_tlast,
    input             s_axis_tvalid,
    output            s_axis_tready,
    output reg [15:0] m_axis_tdata,
    output reg [ 1:0] m_axis_tkeep,
    output reg        m_axis_tlast,
    output reg        m_axis_tvalid,
    input             m_axis_tready
);
  localparam OFF_BY_ONE = 1, CHANGES = 2, WITHDRAWS = 3, NO_LAST = 4, UNKNOWN_DATA = 5;
  localparam DROPS_LAST = 6, REPEATS_LAST = 7, KEEPS_ALL = 8, UNKNOWN_VALID = 9, DEAF = 10;

  function automatic [7:0] sum(input [15:0] pair);
    reg [8:0] wide;
    begin
      wide = {pair[7], pair[7:0]} + {pair[15], pair[15:8]};
      sum  = wide[8] == wide[7] ? wide[7:0] : {wide[8], {7{~wide[8]}}};
    end
  endfunction

  reg [15:0] held;
  reg full, stalled, repeated;
  wire again = fault == REPEATS_LAST && full && m_axis_tlast && !repeated;
  wire moves = !full || (m_axis_tvalid === 1'b1 && m_axis_tready);
  assign s_axis_tready = aresetn && moves && !again && fault != DEAF;

  always @* begin
    m_axis_tvalid = full && !(fault == WITHDRAWS && stalled);
    if (fault == UNKNOWN_VALID && !full) m_axis_tvalid = 1'bx;
    m_axis_tdata = held ^ {15'd0, fault == OFF_BY_ONE || (fault == CHANGES && !m_axis_tready)};
    if (fault == UNKNOWN_DATA) m_axis_tdata[3] = 1'bx;
  end

  always @(posedge aclk) begin
    stalled <= m_axis_tvalid && !m_axis_tready;
    if (moves && again) repeated <= 1;
    else if (moves) begin
      full <= s_axis_tvalid && fault != DEAF && !(fault == DROPS_LAST && s_axis_tlast);
      held <= {sum(s_axis_tdata[31:16]), sum(s_axis_tdata[15:0])};
      m_axis_tkeep <= fault == KEEPS_ALL ? 2'b11 : {s_axis_tkeep[2], s_axis_tkeep[0]};
      m_axis_tlast <= s_axis_tlast && fault != NO_LAST;
    end
    if (!aresetn) {full, stalled, repeated} <= 0;
  end
endmodule
