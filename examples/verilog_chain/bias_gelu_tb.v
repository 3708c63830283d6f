// Feeds x.hex and bias.hex through bias_gelu, with stalls, and captures the results in y.hex.
module bias_gelu_tb;
  localparam COUNT = 8;

  reg [15:0] x[0:COUNT-1], bias[0:COUNT-1], captured[0:COUNT-1];
  reg clk = 0, resetn = 0;
  integer cycle = 0, sent = 0, received = 0;

  wire [15:0] y;
  wire in_ready, out_valid;
  wire in_valid = resetn && sent < COUNT;
  wire out_ready = resetn && cycle % 3 != 0;

  bias_gelu dut (
      .clk      (clk),
      .resetn   (resetn),
      .x        (x[sent]),
      .bias     (bias[sent]),
      .in_last  (sent == COUNT - 1),
      .in_valid (in_valid),
      .in_ready (in_ready),
      .y        (y),
      .out_last (),
      .out_valid(out_valid),
      .out_ready(out_ready)
  );

  initial begin
    $readmemh("x.hex", x);
    $readmemh("bias.hex", bias);
    repeat (200) #5 clk = !clk;
    $writememh("y.hex", captured);
    $finish;
  end

  always @(posedge clk) begin
    resetn <= 1;
    cycle  <= cycle + 1;
    if (in_valid && in_ready) sent <= sent + 1;
    if (out_valid && out_ready) begin
      captured[received] <= y;
      received <= received + 1;
    end
  end
endmodule
