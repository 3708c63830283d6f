// The only thing assumed of reset: it is low in the first cycle. It may fall again at any time.
// The design starts in an arbitrary state, so `checking` rises only after that cycle.
module reset_first (
    input clk,
    input resetn,
    output reg checking = 0
);
  always @(posedge clk) checking <= 1;
  always @* assume (checking || !resetn);
endmodule
