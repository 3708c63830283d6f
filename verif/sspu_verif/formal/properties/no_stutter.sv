// Leaves out of a proof every cycle in which no register at all changes.
//
// Such a cycle reaches no new state, so nothing is lost: cut them out of any failing trace, and it
// still fails. But induction can no longer sit out its whole window in a stall, so it converges
// with no knowledge of the design's insides. `state` is every register of design and checkers.
module no_stutter #(
    parameter WIDTH = 1
) (
    input clk,
    input [WIDTH-1:0] state
);
  reg moved = 0;
  reg [WIDTH-1:0] previous;

  always @(posedge clk) {moved, previous} <= {1'b1, state};
  always @* if (moved) assume (state != previous);
endmodule
