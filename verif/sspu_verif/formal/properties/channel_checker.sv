// The valid/ready rule of one AXI channel: an offer stands, unchanged, until it is taken.
// It is asserted of a channel that the design drives, and assumed of any other.
module channel_checker #(
    parameter WIDTH = 1,
    parameter DESIGN_DRIVES = 1
) (
    input clk,
    input resetn,
    input checking,
    input valid,
    input ready,
    input [WIDTH-1:0] payload
);
  reg was_reset, was_stalled;
  reg [WIDTH-1:0] offered;

  always @(posedge clk) begin
    was_reset   <= !resetn;
    was_stalled <= resetn && valid && !ready;
    offered     <= valid ? payload : 0;
  end

  wire quiet = !was_reset || !valid;
  wire standing = !was_stalled || valid;
  wire unchanged = !was_stalled || payload == offered;

  if (DESIGN_DRIVES) begin : rule
    always @*
      if (checking) begin
        quiet_after_reset : assert (quiet);
        valid_holds_under_stall : assert (standing);
        payload_holds_under_stall : assert (unchanged);
      end
  end else begin : rule
    always @* if (checking) assume (quiet && standing && unchanged);
  end

  always @* if (checking) taken_after_a_stall : cover (resetn && was_stalled && valid && ready);
endmodule
