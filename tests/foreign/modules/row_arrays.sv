// row_softmax.v with unpacked arrays, which are declared in opposite directions.
module row_arrays (
    input logic clk, v,
    input logic signed [3:0] x[3],
    output logic yv,
    output logic [7:0] y[2:0]
);
  wire first = x[0] >= x[1] && x[0] >= x[2], second = !first && x[1] >= x[2];
  logic [2:0] winner;
  always_ff @(posedge clk) {yv, winner} <= {v, !first && !second, second, first};
  for (genvar i = 0; i < 3; i++) assign y[i] = {8{winner[i]}};
endmodule : row_arrays
