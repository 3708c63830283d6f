// Module:   gelu_1
// Function: GeLU, int8:0.03026:-39 to int8:0.02095:-105, within 1 LSB.
// Formats:  x is int8:0.03026:-39; result is int8:0.02095:-105
// Timing:   The latency is 1 cycle, and the core takes a beat every cycle.
// Made by SSPU 0.1.0 with: sspu generate gelu --in-format int8:0.03026:-39 --out-format int8:0.02095:-105 --lanes 1 --name gelu_1
// SPDX-License-Identifier: Apache-2.0

/* verilator lint_save */
/* verilator lint_off WIDTH */ // operands are extended by Verilog's rules, and results cut to their range
/* verilator lint_off CASEINCOMPLETE */ // a default is assigned before each case
/* verilator lint_off DECLFILENAME */ // the file may have any name
/* verilator lint_off UNUSEDSIGNAL */ // spare input bits and rounded-off bits are ignored on purpose
/* verilator lint_off UNOPTFLAT */ // some bits of a vector feed others, which is no loop
/* verilator lint_off TIMESCALEMOD */ // there is no delay here, so other files may have a timescale or none

module gelu_1 (
  input  wire       aclk,           // Clock, rising edge
  input  wire       aresetn,        // Synchronous reset, active low
  input  wire [7:0] s_axis_tdata,   // [7:0] x: int8:0.03026:-39
  input  wire       s_axis_tlast,   // Ends a packet
  input  wire       s_axis_tvalid,  // A beat is offered
  output wire       s_axis_tready,  // The beat is taken; low in reset
  output wire [7:0] m_axis_tdata,   // [7:0] result: int8:0.02095:-105
  output wire       m_axis_tlast,   // Ends a packet
  output wire       m_axis_tvalid,  // A beat is offered
  input  wire       m_axis_tready   // The beat is taken
);
  // Registers. STAGE__VALUE holds a value at the start of a stage.
  reg [7:0] lane0_value_table_output;
  reg out_of_reset;
  reg [9:0] skid_caught;
  reg skid_empty;
  reg [1:0] stage1__sideband;
  reg stage1__valid;

  // Tables and memories
  (* rom_block = "logic" *)
  (* rom_style = "distributed" *)
  (* romstyle = "logic" *)
  (* syn_romstyle = "logic" *)
  reg [7:0] lane0_value_table [255:0];

  // Wires
  wire _00_;
  wire [1:0] _01_;
  wire _02_;
  wire _03_;
  wire _04_;
  wire [7:0] i__payload_12_data;
  wire [7:0] lane0_index;
  wire [9:0] o__payload;

  // Logic, from the inputs to the outputs
  always @(posedge aclk)
    out_of_reset <= aresetn;
  assign _00_ = aresetn & out_of_reset;
  always @(posedge aclk)
    if (!_00_) stage1__valid <= 1'h0;
    else if (skid_empty) stage1__valid <= s_axis_tvalid;
  assign _04_ = ~ skid_empty;
  assign m_axis_tvalid = stage1__valid | _04_;
  assign _02_ = ~ m_axis_tvalid;
  assign _03_ = m_axis_tready | _02_;
  always @(posedge aclk)
    if (!_00_) skid_empty <= 1'h1;
    else skid_empty <= _03_;
  assign s_axis_tready = skid_empty & out_of_reset;
  always @(posedge aclk)
    if (skid_empty) stage1__sideband <= { s_axis_tlast, 1'h1 };
  assign lane0_index[6:0] = s_axis_tdata[6:0];
  assign _01_[0] = lane0_index[7];
  assign { _01_[1], lane0_index[7] } = $signed(s_axis_tdata[7]) - $signed(1'h1);
  always @(posedge aclk) begin
    if (skid_empty) begin
      lane0_value_table_output <= lane0_value_table[{ lane0_index[7], s_axis_tdata[6:0] }];
    end
  end
  assign i__payload_12_data = lane0_value_table_output;
  always @(posedge aclk)
    skid_caught <= o__payload;
  assign o__payload = skid_empty ? { stage1__sideband, i__payload_12_data } : skid_caught;
  assign m_axis_tdata = o__payload[7:0];
  assign m_axis_tlast = o__payload[9];

  // Values at power-up
  initial skid_caught = 10'h000;
  initial skid_empty = 1'h1;
  initial stage1__sideband = 2'h0;
  initial stage1__valid = 1'h0;
  initial out_of_reset = 1'h0;
  initial begin
    lane0_value_table[0] = 8'h97;
    lane0_value_table[1] = 8'h97;
    lane0_value_table[2] = 8'h96;
    lane0_value_table[3] = 8'h96;
    lane0_value_table[4] = 8'h96;
    lane0_value_table[5] = 8'h96;
    lane0_value_table[6] = 8'h96;
    lane0_value_table[7] = 8'h96;
    lane0_value_table[8] = 8'h96;
    lane0_value_table[9] = 8'h96;
    lane0_value_table[10] = 8'h96;
    lane0_value_table[11] = 8'h96;
    lane0_value_table[12] = 8'h96;
    lane0_value_table[13] = 8'h96;
    lane0_value_table[14] = 8'h96;
    lane0_value_table[15] = 8'h96;
    lane0_value_table[16] = 8'h96;
    lane0_value_table[17] = 8'h95;
    lane0_value_table[18] = 8'h95;
    lane0_value_table[19] = 8'h95;
    lane0_value_table[20] = 8'h95;
    lane0_value_table[21] = 8'h95;
    lane0_value_table[22] = 8'h95;
    lane0_value_table[23] = 8'h95;
    lane0_value_table[24] = 8'h95;
    lane0_value_table[25] = 8'h95;
    lane0_value_table[26] = 8'h94;
    lane0_value_table[27] = 8'h94;
    lane0_value_table[28] = 8'h94;
    lane0_value_table[29] = 8'h94;
    lane0_value_table[30] = 8'h94;
    lane0_value_table[31] = 8'h94;
    lane0_value_table[32] = 8'h94;
    lane0_value_table[33] = 8'h93;
    lane0_value_table[34] = 8'h93;
    lane0_value_table[35] = 8'h93;
    lane0_value_table[36] = 8'h93;
    lane0_value_table[37] = 8'h93;
    lane0_value_table[38] = 8'h92;
    lane0_value_table[39] = 8'h92;
    lane0_value_table[40] = 8'h92;
    lane0_value_table[41] = 8'h92;
    lane0_value_table[42] = 8'h92;
    lane0_value_table[43] = 8'h92;
    lane0_value_table[44] = 8'h91;
    lane0_value_table[45] = 8'h91;
    lane0_value_table[46] = 8'h91;
    lane0_value_table[47] = 8'h91;
    lane0_value_table[48] = 8'h91;
    lane0_value_table[49] = 8'h90;
    lane0_value_table[50] = 8'h90;
    lane0_value_table[51] = 8'h90;
    lane0_value_table[52] = 8'h90;
    lane0_value_table[53] = 8'h90;
    lane0_value_table[54] = 8'h90;
    lane0_value_table[55] = 8'h90;
    lane0_value_table[56] = 8'h8f;
    lane0_value_table[57] = 8'h8f;
    lane0_value_table[58] = 8'h8f;
    lane0_value_table[59] = 8'h8f;
    lane0_value_table[60] = 8'h8f;
    lane0_value_table[61] = 8'h8f;
    lane0_value_table[62] = 8'h8f;
    lane0_value_table[63] = 8'h8f;
    lane0_value_table[64] = 8'h8f;
    lane0_value_table[65] = 8'h8f;
    lane0_value_table[66] = 8'h8f;
    lane0_value_table[67] = 8'h8f;
    lane0_value_table[68] = 8'h8f;
    lane0_value_table[69] = 8'h8f;
    lane0_value_table[70] = 8'h8f;
    lane0_value_table[71] = 8'h8f;
    lane0_value_table[72] = 8'h90;
    lane0_value_table[73] = 8'h90;
    lane0_value_table[74] = 8'h90;
    lane0_value_table[75] = 8'h90;
    lane0_value_table[76] = 8'h90;
    lane0_value_table[77] = 8'h91;
    lane0_value_table[78] = 8'h91;
    lane0_value_table[79] = 8'h91;
    lane0_value_table[80] = 8'h92;
    lane0_value_table[81] = 8'h92;
    lane0_value_table[82] = 8'h93;
    lane0_value_table[83] = 8'h93;
    lane0_value_table[84] = 8'h94;
    lane0_value_table[85] = 8'h94;
    lane0_value_table[86] = 8'h95;
    lane0_value_table[87] = 8'h96;
    lane0_value_table[88] = 8'h96;
    lane0_value_table[89] = 8'h97;
    lane0_value_table[90] = 8'h98;
    lane0_value_table[91] = 8'h99;
    lane0_value_table[92] = 8'h99;
    lane0_value_table[93] = 8'h9a;
    lane0_value_table[94] = 8'h9b;
    lane0_value_table[95] = 8'h9c;
    lane0_value_table[96] = 8'h9d;
    lane0_value_table[97] = 8'h9e;
    lane0_value_table[98] = 8'h9f;
    lane0_value_table[99] = 8'ha0;
    lane0_value_table[100] = 8'ha1;
    lane0_value_table[101] = 8'ha2;
    lane0_value_table[102] = 8'ha3;
    lane0_value_table[103] = 8'ha4;
    lane0_value_table[104] = 8'ha6;
    lane0_value_table[105] = 8'ha7;
    lane0_value_table[106] = 8'ha8;
    lane0_value_table[107] = 8'ha9;
    lane0_value_table[108] = 8'hab;
    lane0_value_table[109] = 8'hac;
    lane0_value_table[110] = 8'had;
    lane0_value_table[111] = 8'haf;
    lane0_value_table[112] = 8'hb0;
    lane0_value_table[113] = 8'hb2;
    lane0_value_table[114] = 8'hb3;
    lane0_value_table[115] = 8'hb4;
    lane0_value_table[116] = 8'hb6;
    lane0_value_table[117] = 8'hb7;
    lane0_value_table[118] = 8'hb9;
    lane0_value_table[119] = 8'hba;
    lane0_value_table[120] = 8'hbc;
    lane0_value_table[121] = 8'hbe;
    lane0_value_table[122] = 8'hbf;
    lane0_value_table[123] = 8'hc1;
    lane0_value_table[124] = 8'hc2;
    lane0_value_table[125] = 8'hc4;
    lane0_value_table[126] = 8'hc5;
    lane0_value_table[127] = 8'hc7;
    lane0_value_table[128] = 8'hc9;
    lane0_value_table[129] = 8'hca;
    lane0_value_table[130] = 8'hcc;
    lane0_value_table[131] = 8'hcd;
    lane0_value_table[132] = 8'hcf;
    lane0_value_table[133] = 8'hd1;
    lane0_value_table[134] = 8'hd2;
    lane0_value_table[135] = 8'hd4;
    lane0_value_table[136] = 8'hd6;
    lane0_value_table[137] = 8'hd7;
    lane0_value_table[138] = 8'hd9;
    lane0_value_table[139] = 8'hdb;
    lane0_value_table[140] = 8'hdc;
    lane0_value_table[141] = 8'hde;
    lane0_value_table[142] = 8'hdf;
    lane0_value_table[143] = 8'he1;
    lane0_value_table[144] = 8'he3;
    lane0_value_table[145] = 8'he4;
    lane0_value_table[146] = 8'he6;
    lane0_value_table[147] = 8'he7;
    lane0_value_table[148] = 8'he9;
    lane0_value_table[149] = 8'heb;
    lane0_value_table[150] = 8'hec;
    lane0_value_table[151] = 8'hee;
    lane0_value_table[152] = 8'hef;
    lane0_value_table[153] = 8'hf1;
    lane0_value_table[154] = 8'hf3;
    lane0_value_table[155] = 8'hf4;
    lane0_value_table[156] = 8'hf6;
    lane0_value_table[157] = 8'hf7;
    lane0_value_table[158] = 8'hf9;
    lane0_value_table[159] = 8'hfa;
    lane0_value_table[160] = 8'hfc;
    lane0_value_table[161] = 8'hfd;
    lane0_value_table[162] = 8'hff;
    lane0_value_table[163] = 8'h01;
    lane0_value_table[164] = 8'h02;
    lane0_value_table[165] = 8'h04;
    lane0_value_table[166] = 8'h05;
    lane0_value_table[167] = 8'h07;
    lane0_value_table[168] = 8'h08;
    lane0_value_table[169] = 8'h0a;
    lane0_value_table[170] = 8'h0b;
    lane0_value_table[171] = 8'h0d;
    lane0_value_table[172] = 8'h0e;
    lane0_value_table[173] = 8'h10;
    lane0_value_table[174] = 8'h11;
    lane0_value_table[175] = 8'h13;
    lane0_value_table[176] = 8'h14;
    lane0_value_table[177] = 8'h16;
    lane0_value_table[178] = 8'h17;
    lane0_value_table[179] = 8'h19;
    lane0_value_table[180] = 8'h1a;
    lane0_value_table[181] = 8'h1c;
    lane0_value_table[182] = 8'h1d;
    lane0_value_table[183] = 8'h1e;
    lane0_value_table[184] = 8'h20;
    lane0_value_table[185] = 8'h21;
    lane0_value_table[186] = 8'h23;
    lane0_value_table[187] = 8'h24;
    lane0_value_table[188] = 8'h26;
    lane0_value_table[189] = 8'h27;
    lane0_value_table[190] = 8'h29;
    lane0_value_table[191] = 8'h2a;
    lane0_value_table[192] = 8'h2c;
    lane0_value_table[193] = 8'h2d;
    lane0_value_table[194] = 8'h2f;
    lane0_value_table[195] = 8'h30;
    lane0_value_table[196] = 8'h31;
    lane0_value_table[197] = 8'h33;
    lane0_value_table[198] = 8'h34;
    lane0_value_table[199] = 8'h36;
    lane0_value_table[200] = 8'h37;
    lane0_value_table[201] = 8'h39;
    lane0_value_table[202] = 8'h3a;
    lane0_value_table[203] = 8'h3c;
    lane0_value_table[204] = 8'h3d;
    lane0_value_table[205] = 8'h3f;
    lane0_value_table[206] = 8'h40;
    lane0_value_table[207] = 8'h41;
    lane0_value_table[208] = 8'h43;
    lane0_value_table[209] = 8'h44;
    lane0_value_table[210] = 8'h46;
    lane0_value_table[211] = 8'h47;
    lane0_value_table[212] = 8'h49;
    lane0_value_table[213] = 8'h4a;
    lane0_value_table[214] = 8'h4c;
    lane0_value_table[215] = 8'h4d;
    lane0_value_table[216] = 8'h4e;
    lane0_value_table[217] = 8'h50;
    lane0_value_table[218] = 8'h51;
    lane0_value_table[219] = 8'h53;
    lane0_value_table[220] = 8'h54;
    lane0_value_table[221] = 8'h56;
    lane0_value_table[222] = 8'h57;
    lane0_value_table[223] = 8'h59;
    lane0_value_table[224] = 8'h5a;
    lane0_value_table[225] = 8'h5b;
    lane0_value_table[226] = 8'h5d;
    lane0_value_table[227] = 8'h5e;
    lane0_value_table[228] = 8'h60;
    lane0_value_table[229] = 8'h61;
    lane0_value_table[230] = 8'h63;
    lane0_value_table[231] = 8'h64;
    lane0_value_table[232] = 8'h66;
    lane0_value_table[233] = 8'h67;
    lane0_value_table[234] = 8'h68;
    lane0_value_table[235] = 8'h6a;
    lane0_value_table[236] = 8'h6b;
    lane0_value_table[237] = 8'h6d;
    lane0_value_table[238] = 8'h6e;
    lane0_value_table[239] = 8'h70;
    lane0_value_table[240] = 8'h71;
    lane0_value_table[241] = 8'h73;
    lane0_value_table[242] = 8'h74;
    lane0_value_table[243] = 8'h75;
    lane0_value_table[244] = 8'h77;
    lane0_value_table[245] = 8'h78;
    lane0_value_table[246] = 8'h7a;
    lane0_value_table[247] = 8'h7b;
    lane0_value_table[248] = 8'h7d;
    lane0_value_table[249] = 8'h7e;
    lane0_value_table[250] = 8'h7f;
    lane0_value_table[251] = 8'h7f;
    lane0_value_table[252] = 8'h7f;
    lane0_value_table[253] = 8'h7f;
    lane0_value_table[254] = 8'h7f;
    lane0_value_table[255] = 8'h7f;
  end
endmodule
/* verilator lint_restore */
