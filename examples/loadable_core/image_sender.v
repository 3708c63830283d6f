// Sends one image to a loadable core's s_axis_load port, after each pulse on start.
// FILE is what `sspu image -o FILE.hex` wrote, and WORDS is its number of lines.
module image_sender #(
    parameter FILE  = "image.hex",
    parameter WORDS = 2
) (
    input             aclk,
    input             aresetn,
    input             start,   // Ignored while an image is on its way.
    output reg [31:0] tdata,
    output reg        tvalid,
    input             tready,
    output reg        tlast
);
  reg [31:0] image[0:WORDS-1];
  initial $readmemh(FILE, image);

  reg [$clog2(WORDS)-1:0] next;  // The word after the one on offer.
  wire advance = tvalid ? tready && !tlast : start;

  always @(posedge aclk) begin
    if (advance) begin
      tdata  <= image[next];
      tlast  <= next == WORDS - 1;
      tvalid <= 1;
      next   <= next == WORDS - 1 ? 0 : next + 1;
    end else if (tready) begin
      tvalid <= 0;
    end
    if (!aresetn) begin
      tvalid <= 0;
      next   <= 0;
    end
  end
endmodule
