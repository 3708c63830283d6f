// Runs x.hex through two layers on one loadable core, and writes y0.hex and y1.hex.
// The second layer's image loads into context 1 while the first layer computes in context 0.
module two_layers_tb;
  parameter WORDS = 2;
  parameter ELEMENTS = 2;

  reg aclk = 0, aresetn = 0;
  always #5 aclk = !aclk;

  reg  [ 1:0] start = 0;
  wire [ 1:0] load_valid, load_last;
  wire [31:0] load_data[0:1];
  wire        load_ready;
  wire        sender = load_valid[1];  // Only one sends at a time.

  image_sender #("layer0.hex", WORDS) image0 (
      aclk, aresetn, start[0], load_data[0], load_valid[0], load_ready, load_last[0]);
  image_sender #("layer1.hex", WORDS) image1 (
      aclk, aresetn, start[1], load_data[1], load_valid[1], load_ready, load_last[1]);

  reg [15:0] x[0:ELEMENTS-1];
  integer sent = 0, received = 0, file0, file1;
  wire x_ready, y_valid, y_last, y_context, fault;
  wire [15:0] y;
  wire x_valid = aresetn && sent < 2 * ELEMENTS;

  activation core (
      .aclk              (aclk),
      .aresetn           (aresetn),
      .s_axis_tdata      (x[sent%ELEMENTS]),
      .s_axis_tid        (sent >= ELEMENTS),
      .s_axis_tlast      (sent % ELEMENTS == ELEMENTS - 1),
      .s_axis_tvalid     (x_valid),
      .s_axis_tready     (x_ready),
      .m_axis_tdata      (y),
      .m_axis_tid        (y_context),
      .m_axis_tlast      (y_last),
      .m_axis_tvalid     (y_valid),
      .m_axis_tready     (1'b1),
      .s_axis_load_tdata (load_data[sender]),
      .s_axis_load_tlast (load_last[sender]),
      .s_axis_load_tvalid(load_valid[sender]),
      .s_axis_load_tready(load_ready),
      .fault             (fault)
  );

  // The data need no signal that an image has arrived: a beat waits inside until it has.
  initial begin
    $readmemh("x.hex", x);
    file0 = $fopen("y0.hex");
    file1 = $fopen("y1.hex");
    repeat (2) @(posedge aclk);
    aresetn <= 1;
    start   <= 2'b01;
    @(posedge aclk) start <= 0;
    @(negedge load_valid[0]) start <= 2'b10;
    @(posedge aclk) start <= 0;
  end

  always @(posedge aclk) begin
    if (x_valid && x_ready) sent <= sent + 1;
    if (aresetn && y_valid) begin
      $fdisplay(y_context ? file1 : file0, "%h", y);
      received <= received + 1;
    end
    if (aresetn && fault) $fatal(1, "the core refused an image");
    if (received == 2 * ELEMENTS) $finish;
  end
endmodule
