// gelu(x + bias) in format 16/12, from two generated cores. run.sh makes them and checks this.
module bias_gelu (
    input         clk,
    input         resetn,
    input  [15:0] x,
    input  [15:0] bias,
    input         in_last,
    input         in_valid,
    output        in_ready,
    output [15:0] y,
    output        out_last,
    output        out_valid,
    input         out_ready
);
  wire [15:0] sum;
  wire sum_last, sum_valid, sum_ready;

  add16 adder (
      .aclk         (clk),
      .aresetn      (resetn),
      .s_axis_tdata ({bias, x}),  // The first operand is in the low bytes.
      .s_axis_tlast (in_last),
      .s_axis_tvalid(in_valid),
      .s_axis_tready(in_ready),
      .m_axis_tdata (sum),
      .m_axis_tlast (sum_last),
      .m_axis_tvalid(sum_valid),
      .m_axis_tready(sum_ready)
  );

  gelu16 activation (
      .aclk         (clk),
      .aresetn      (resetn),
      .s_axis_tdata (sum),
      .s_axis_tlast (sum_last),
      .s_axis_tvalid(sum_valid),
      .s_axis_tready(sum_ready),
      .m_axis_tdata (y),
      .m_axis_tlast (out_last),
      .m_axis_tvalid(out_valid),
      .m_axis_tready(out_ready)
  );
endmodule
