// The rules of AXI4-Lite for a subordinate, given a manager that keeps them.
//
// The subordinate has one write and one read outstanding at most, takes a write's address and data
// together, and never lets PATIENCE cycles pass without its next step.
module axi_lite_checker #(
    parameter ADDRESS_BITS = 12,
    parameter PATIENCE = 4
) (
    input clk, resetn, checking,
    input awvalid, awready, wvalid, wready, bvalid, bready, arvalid, arready, rvalid, rready,
    input [ADDRESS_BITS-1:0] awaddr, araddr,
    input [2:0] awprot, arprot,
    input [31:0] wdata, rdata,
    input [3:0] wstrb,
    input [1:0] bresp, rresp
);
  localparam OKAY = 0, EXOKAY = 1, SLVERR = 2;

  channel_checker #(.WIDTH(ADDRESS_BITS + 3), .DESIGN_DRIVES(0))
      aw (.valid(awvalid), .ready(awready), .payload({awprot, awaddr}), .*),
      ar (.valid(arvalid), .ready(arready), .payload({arprot, araddr}), .*);
  channel_checker #(.WIDTH(36), .DESIGN_DRIVES(0))
      w (.valid(wvalid), .ready(wready), .payload({wstrb, wdata}), .*);
  channel_checker #(.WIDTH(2)) b (.valid(bvalid), .ready(bready), .payload(bresp), .*);
  channel_checker #(.WIDTH(34)) r (.valid(rvalid), .ready(rready), .payload({rresp, rdata}), .*);

  wire address_taken = awvalid && awready, data_taken = wvalid && wready;
  wire read_taken = arvalid && arready;
  wire write_answered = bvalid && bready, read_answered = rvalid && rready;

  reg [1:0] writes, reads;
  reg [$clog2(PATIENCE+1)-1:0] write_delay, read_delay;
  wire write_owed = writes ? !bvalid : awvalid && wvalid && !address_taken;
  wire read_owed = reads ? !rvalid : arvalid && !read_taken;

  always @(posedge clk)
    if (!resetn) {writes, reads, write_delay, read_delay} <= 0;
    else begin
      writes <= writes + address_taken - write_answered;
      reads <= reads + read_taken - read_answered;
      write_delay <= write_owed ? write_delay + 1 : 0;
      read_delay <= read_owed ? read_delay + 1 : 0;
    end

  always @*
    if (checking) begin
      address_and_data_together : assert (address_taken == data_taken);
      one_of_each_outstanding : assert (writes <= 1 && reads <= 1);
      write_response_follows_a_write : assert (!bvalid || writes);
      read_response_follows_a_read : assert (!rvalid || reads);
      never_exclusive : assert (!(bvalid && bresp == EXOKAY) && !(rvalid && rresp == EXOKAY));
      writes_never_hang : assert (write_delay < PATIENCE);
      reads_never_hang : assert (read_delay < PATIENCE);

      write_succeeds : cover (write_answered && bresp == OKAY);
      write_is_refused : cover (write_answered && bresp == SLVERR);
      read_is_refused : cover (read_answered && rresp == SLVERR);
      data_come_before_address : cover (wvalid && !awvalid);
      read_and_write_overlap : cover (read_answered && rresp == OKAY && write_answered);
    end
endmodule
