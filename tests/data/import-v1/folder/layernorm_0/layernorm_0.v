// Module:   layernorm_0
// Function: LayerNorm over rows of 6 elements, with its own weight and bias, from int8:0.02174 to int8:0.0363:-6.
// Formats:  x is int8:0.02174; result is int8:0.0363:-6
// Timing:   The latency depends on the job; `sspu run` counts the cycles for yours.
// Made by SSPU 0.1.0 with: sspu generate layernorm --in-format int8:0.02174 --out-format int8:0.0363:-6 --length 6 --eps 1e-05 --weight -0.43233999609947205,-1.1300967931747437,0.6738436818122864,-1.1078145503997803,2.013915538787842,0.9241120219230652 --bias -0.35926294326782227,0.5705157518386841,1.6115890741348267,2.8339693546295166,-0.9232646822929382,1.0650737285614014 --lanes 1 --name layernorm_0
// SPDX-License-Identifier: Apache-2.0

/* verilator lint_save */
/* verilator lint_off WIDTH */ // operands are extended by Verilog's rules, and results cut to their range
/* verilator lint_off CASEINCOMPLETE */ // a default is assigned before each case
/* verilator lint_off DECLFILENAME */ // the file may have any name
/* verilator lint_off UNUSEDSIGNAL */ // spare input bits and rounded-off bits are ignored on purpose
/* verilator lint_off UNOPTFLAT */ // some bits of a vector feed others, which is no loop
/* verilator lint_off TIMESCALEMOD */ // there is no delay here, so other files may have a timescale or none

module layernorm_0 (
  input  wire       aclk,           // Clock, rising edge
  input  wire       aresetn,        // Synchronous reset, active low
  input  wire [7:0] s_axis_tdata,   // [7:0] x: int8:0.02174
  input  wire       s_axis_tlast,   // Ends a packet
  input  wire       s_axis_tvalid,  // A beat is offered
  output wire       s_axis_tready,  // The beat is taken; low in reset
  output wire [7:0] m_axis_tdata,   // [7:0] result: int8:0.0363:-6
  output wire       m_axis_tlast,   // Ends a packet
  output wire       m_axis_tvalid,  // A beat is offered
  input  wire       m_axis_tready   // The beat is taken
);
  // Registers. STAGE__VALUE holds a value at the start of a stage.
  reg [1:0] framer_framed__marks;
  reg framer_framed__valid;
  reg [7:0] framer_framed__values;
  reg [2:0] framer_position;
  reg [12:0] normal0_aligned0__aligned;
  reg [25:0] normal0_aligned0__row;
  reg [12:0] normal0_aligned2__aligned;
  reg [25:0] normal0_aligned2__row;
  reg [11:0] normal0_deviation__aligned;
  reg [25:0] normal0_deviation__row;
  reg [10:0] normal0_multiple_sum1__part0;
  reg [23:0] normal0_product_sum1__part0_0;
  reg [25:0] normal0_stage1__row;
  reg out_of_reset;
  reg [23:0] places_output;
  reg [2:0] position;
  reg [7:0] result0_output__rounded;
  reg [24:0] result0_product_sum1__part0_0;
  reg [10:0] result0_rounded__rounded;
  reg result0_saturate__overflow;
  reg [10:0] result0_saturate__rounded;
  reg [11:0] result0_stage1__bias;
  reg [9:0] rows_beats_bank0_output;
  reg rows_beats_read0__valid;
  reg [9:0] rows_beats_read1__bank0;
  reg rows_beats_read1__valid;
  reg [4:0] rows_beats_read_at;
  reg [5:0] rows_beats_spare;
  reg [4:0] rows_beats_write_at;
  reg rows_i__ready;
  reg rows_reducing;
  reg rows_stage10__valid;
  reg rows_stage11__valid;
  reg rows_stage12__valid;
  reg rows_stage13__valid;
  reg rows_stage14__valid;
  reg rows_stage15__valid;
  reg rows_stage16__valid;
  reg rows_stage1__valid;
  reg rows_stage2__valid;
  reg rows_stage3__valid;
  reg rows_stage4__valid;
  reg rows_stage5__valid;
  reg rows_stage6__valid;
  reg rows_stage7__valid;
  reg rows_stage8__valid;
  reg rows_stage9__valid;
  reg [25:0] rows_summaries_bank0_output;
  reg rows_summaries_read0__valid;
  reg [3:0] rows_summaries_read_at;
  reg [4:0] rows_summaries_spare;
  reg [3:0] rows_summaries_write_at;
  reg [11:0] rows_summary_both_sums__both_sums;
  reg rows_summary_both_sums__end;
  reg [9:0] rows_summary_both_sums__multiple0_10_1_reg;
  reg [10:0] rows_summary_both_sums__sum;
  reg rows_summary_both_sums__valid;
  reg [7:0] rows_summary_both_sums__values;
  reg [10:0] rows_summary_by16__sum;
  reg [27:0] rows_summary_by16__total;
  reg rows_summary_by16__zeros;
  reg [10:0] rows_summary_by1__sum;
  reg [26:0] rows_summary_by1__total_27_1_reg;
  reg [4:0] rows_summary_by1__zeros;
  reg [10:0] rows_summary_by2__sum;
  reg [27:0] rows_summary_by2__total;
  reg [3:0] rows_summary_by2__zeros;
  reg [10:0] rows_summary_by4__sum;
  reg [27:0] rows_summary_by4__total;
  reg [2:0] rows_summary_by4__zeros;
  reg [10:0] rows_summary_by8__sum;
  reg [27:0] rows_summary_by8__total;
  reg [1:0] rows_summary_by8__zeros;
  reg [10:0] rows_summary_eps__sum;
  reg [23:0] rows_summary_eps__total_27_6_reg;
  reg [12:0] rows_summary_inverse_horner0__total;
  reg [6:0] rows_summary_inverse_product0_rows__a;
  reg [4:0] rows_summary_inverse_product0_rows__b;
  reg [4:0] rows_summary_inverse_product0_rows__digits;
  reg [9:0] rows_summary_inverse_product0_sum2__part1_0;
  reg [7:0] rows_summary_inverse_product0_sum2__part1_1;
  reg rows_summary_inverse_product0_sum2__part1_1_carry;
  reg [11:0] rows_summary_inverse_product0_sum3__part2_0;
  reg [4:0] rows_summary_inverse_read__t;
  reg [12:0] rows_summary_inverse_stage2__c0;
  reg [12:0] rows_summary_inverse_stage3__c0;
  reg [12:0] rows_summary_inverse_stage4__c0;
  reg [19:0] rows_summary_inverse_table_output;
  reg [10:0] rows_summary_multiple0_sum1__part0;
  reg rows_summary_row__end;
  reg [19:0] rows_summary_row__spread;
  reg [10:0] rows_summary_row__sum;
  reg [10:0] rows_summary_row__sum_74;
  reg rows_summary_row__valid;
  reg rows_summary_row__valid_60;
  reg [7:0] rows_summary_row__values;
  reg [19:0] rows_summary_spread_so_far;
  reg rows_summary_square__end;
  reg [12:0] rows_summary_square__factor0;
  reg [10:0] rows_summary_square__sum;
  reg rows_summary_square__valid;
  reg [7:0] rows_summary_square__values;
  reg [10:0] rows_summary_stage12__sum;
  reg [4:0] rows_summary_stage12__zeros;
  reg [10:0] rows_summary_stage13__sum;
  reg [4:0] rows_summary_stage13__zeros;
  reg [10:0] rows_summary_stage14__sum;
  reg [4:0] rows_summary_stage14__zeros;
  reg [10:0] rows_summary_stage15__sum;
  reg [4:0] rows_summary_stage15__zeros;
  reg [10:0] rows_summary_stage16__sum;
  reg [4:0] rows_summary_stage16__zeros;
  reg rows_summary_stage4__end;
  reg [10:0] rows_summary_stage4__sum;
  reg rows_summary_stage4__valid;
  reg [10:0] rows_summary_sum_before;
  reg [10:0] rows_summary_sum_so_far;
  reg [20:0] rows_summary_term0_sum1__part0_0;
  reg [9:0] skid_caught;
  reg skid_empty;
  reg [1:0] stage1__marks;
  reg stage1__valid;
  reg stage1__valid_54;
  reg [1:0] stage2__marks;
  reg stage2__valid;
  reg stage2__valid_55;
  reg [1:0] stage3__marks;
  reg stage3__valid;
  reg stage3__valid_56;
  reg [1:0] stage4__marks;
  reg stage4__valid;
  reg [1:0] stage5__marks;
  reg [23:0] stage5__places;
  reg stage5__valid;
  reg [1:0] stage6__marks;
  reg stage6__valid;
  reg [1:0] stage7__marks;
  reg stage7__valid;
  reg [1:0] stage8__marks;
  reg stage8__valid;
  reg [1:0] stage9__marks;
  reg stage9__valid;

  // Tables and memories
  (* rom_block = "logic" *)
  (* rom_style = "distributed" *)
  (* romstyle = "logic" *)
  (* syn_romstyle = "logic" *)
  reg [23:0] places [5:0];
  (* no_rw_check = 32'h00000001 *)
  reg [9:0] rows_beats_bank0 [31:0];
  (* no_rw_check = 32'h00000001 *)
  reg [25:0] rows_summaries_bank0 [15:0];
  (* rom_block = "logic" *)
  (* rom_style = "distributed" *)
  (* romstyle = "logic" *)
  (* syn_romstyle = "logic" *)
  reg [19:0] rows_summary_inverse_table [31:0];

  // Wires
  wire _000_;
  wire _001_;
  wire _002_;
  wire _003_;
  wire _004_;
  wire _005_;
  wire _006_;
  wire _007_;
  wire _008_;
  wire _009_;
  wire [3:0] _010_;
  wire _011_;
  wire _012_;
  wire [3:0] _013_;
  wire _014_;
  wire _015_;
  wire [26:0] _016_;
  wire [15:0] _017_;
  wire [14:0] _018_;
  wire _019_;
  wire _020_;
  wire _021_;
  wire _022_;
  wire _023_;
  wire _024_;
  wire _025_;
  wire _026_;
  wire _027_;
  wire _028_;
  wire _029_;
  wire _030_;
  wire _031_;
  wire [1:0] _032_;
  wire [6:0] _033_;
  wire _034_;
  wire _035_;
  wire _036_;
  wire _037_;
  wire _038_;
  wire _039_;
  wire _040_;
  wire _041_;
  wire _042_;
  wire _043_;
  wire _044_;
  wire _045_;
  wire _046_;
  wire [1:0] _047_;
  wire [5:0] _048_;
  wire _049_;
  wire _050_;
  wire _051_;
  wire _052_;
  wire _053_;
  wire _054_;
  wire _055_;
  wire [11:0] _056_;
  wire _057_;
  wire _058_;
  wire [21:0] _059_;
  wire _060_;
  wire _061_;
  wire _062_;
  wire [10:0] _063_;
  wire _064_;
  wire _065_;
  wire _066_;
  wire _067_;
  wire [14:0] _068_;
  wire _069_;
  wire _070_;
  wire [6:0] _071_;
  wire [7:0] _072_;
  wire [7:0] _073_;
  wire [7:0] _074_;
  wire [8:0] _075_;
  wire [9:0] _076_;
  wire [7:0] _077_;
  wire [7:0] _078_;
  wire [8:0] _079_;
  wire [9:0] _080_;
  wire _081_;
  wire _082_;
  wire _083_;
  wire framer_end;
  wire [11:0] normal0_aligned;
  wire [12:0] normal0_aligned_10;
  wire [12:0] normal0_aligned_7;
  wire [10:0] normal0_multiple_part0;
  wire [23:0] normal0_product_part0_0;
  wire [25:0] normal0_row;
  wire [9:0] o__payload_33;
  wire o__valid_42;
  wire [23:0] read__places;
  wire result0_overflow;
  wire [24:0] result0_product_part0_0;
  wire [10:0] result0_rounded;
  wire [7:0] result0_rounded_11;
  wire rows_beats_has_room;
  wire rows_beats_moving;
  wire rows_beats_o__ready;
  wire rows_beats_push;
  wire rows_beats_read;
  wire [9:0] rows_beats_read__bank0;
  wire rows_has_room;
  wire rows_o__ready_24;
  wire rows_push_14;
  wire rows_summaries_moving;
  wire rows_summaries_read;
  wire [11:0] rows_summary_both_sums;
  wire [10:0] rows_summary_both_sums__multiple0;
  wire [27:0] rows_summary_by1__total;
  wire [27:0] rows_summary_eps__total;
  wire [12:0] rows_summary_factor0;
  wire [4:0] rows_summary_inverse_product0_digits_2;
  wire [9:0] rows_summary_inverse_product0_part1_0;
  wire [7:0] rows_summary_inverse_product0_part1_1;
  wire [11:0] rows_summary_inverse_product0_part2_0;
  wire [19:0] rows_summary_inverse_read__word;
  wire [4:0] rows_summary_inverse_t;
  wire [12:0] rows_summary_inverse_total;
  wire [10:0] rows_summary_multiple0_part0;
  wire [19:0] rows_summary_spread;
  wire [10:0] rows_summary_sum;
  wire [20:0] rows_summary_term0_part0_0;
  wire [27:0] rows_summary_total_25;
  wire [27:0] rows_summary_total_29;
  wire [27:0] rows_summary_total_33;
  wire [27:0] rows_summary_total_37;
  wire [27:0] rows_summary_total_41;
  wire rows_summary_zeros_23;
  wire [1:0] rows_summary_zeros_26;
  wire [2:0] rows_summary_zeros_30;
  wire [3:0] rows_summary_zeros_34;
  wire [4:0] rows_summary_zeros_38;

  // Logic, from the inputs to the outputs
  always @(posedge aclk)
    out_of_reset <= aresetn;
  assign _000_ = aresetn & out_of_reset;
  always @(posedge aclk)
    if (!_000_) rows_reducing <= 1'h0;
    else rows_reducing <= rows_has_room;
  always @(posedge aclk)
    if (!_000_) framer_framed__valid <= 1'h0;
    else if (rows_i__ready) framer_framed__valid <= s_axis_tvalid;
  assign rows_beats_push = framer_framed__valid & rows_i__ready;
  assign _012_ = s_axis_tvalid & rows_i__ready;
  assign _014_ = _012_ & framer_end;
  assign _008_ = ~ _000_;
  assign _004_ = | { _014_, _008_ };
  assign _013_ = framer_position + 1'h1;
  always @(posedge aclk)
    if (_004_) framer_position <= 3'h0;
    else if (_012_) framer_position <= _013_[2:0];
  assign _015_ = framer_position == 3'h5;
  assign framer_end = s_axis_tlast | _015_;
  always @(posedge aclk)
    if (rows_i__ready) framer_framed__marks <= { s_axis_tlast, framer_end };
  assign _025_ = rows_beats_push & framer_framed__marks[0];
  always @(posedge aclk)
    if (!_000_) rows_stage1__valid <= 1'h0;
    else if (rows_reducing) rows_stage1__valid <= _025_;
  always @(posedge aclk)
    if (!_000_) rows_stage2__valid <= 1'h0;
    else if (rows_reducing) rows_stage2__valid <= rows_stage1__valid;
  always @(posedge aclk)
    if (!_000_) rows_stage3__valid <= 1'h0;
    else if (rows_reducing) rows_stage3__valid <= rows_stage2__valid;
  always @(posedge aclk)
    if (!_000_) rows_stage4__valid <= 1'h0;
    else if (rows_reducing) rows_stage4__valid <= rows_stage3__valid;
  always @(posedge aclk)
    if (!_000_) rows_stage5__valid <= 1'h0;
    else if (rows_reducing) rows_stage5__valid <= rows_stage4__valid;
  always @(posedge aclk)
    if (!_000_) rows_stage6__valid <= 1'h0;
    else if (rows_reducing) rows_stage6__valid <= rows_stage5__valid;
  always @(posedge aclk)
    if (!_000_) rows_stage7__valid <= 1'h0;
    else if (rows_reducing) rows_stage7__valid <= rows_stage6__valid;
  always @(posedge aclk)
    if (!_000_) rows_stage8__valid <= 1'h0;
    else if (rows_reducing) rows_stage8__valid <= rows_stage7__valid;
  always @(posedge aclk)
    if (!_000_) rows_stage9__valid <= 1'h0;
    else if (rows_reducing) rows_stage9__valid <= rows_stage8__valid;
  always @(posedge aclk)
    if (!_000_) rows_stage10__valid <= 1'h0;
    else if (rows_reducing) rows_stage10__valid <= rows_stage9__valid;
  always @(posedge aclk)
    if (!_000_) rows_stage11__valid <= 1'h0;
    else if (rows_reducing) rows_stage11__valid <= rows_stage10__valid;
  always @(posedge aclk)
    if (!_000_) rows_stage12__valid <= 1'h0;
    else if (rows_reducing) rows_stage12__valid <= rows_stage11__valid;
  always @(posedge aclk)
    if (!_000_) rows_stage13__valid <= 1'h0;
    else if (rows_reducing) rows_stage13__valid <= rows_stage12__valid;
  always @(posedge aclk)
    if (!_000_) rows_stage14__valid <= 1'h0;
    else if (rows_reducing) rows_stage14__valid <= rows_stage13__valid;
  always @(posedge aclk)
    if (!_000_) rows_stage15__valid <= 1'h0;
    else if (rows_reducing) rows_stage15__valid <= rows_stage14__valid;
  always @(posedge aclk)
    if (!_000_) rows_stage16__valid <= 1'h0;
    else if (rows_reducing) rows_stage16__valid <= rows_stage15__valid;
  assign rows_push_14 = rows_stage16__valid & rows_reducing;
  assign _050_ = ~ rows_summaries_spare[4];
  always @(posedge aclk)
    if (!_000_) rows_summaries_read0__valid <= 1'h0;
    else if (rows_summaries_moving) rows_summaries_read0__valid <= _050_;
  assign _049_ = ~ rows_summaries_read0__valid;
  assign _034_ = ~ rows_beats_read1__valid;
  assign o__valid_42 = rows_beats_read1__valid & rows_summaries_read0__valid;
  always @(posedge aclk)
    if (!_000_) stage1__valid_54 <= 1'h0;
    else if (skid_empty) stage1__valid_54 <= o__valid_42;
  always @(posedge aclk)
    if (!_000_) stage2__valid_55 <= 1'h0;
    else if (skid_empty) stage2__valid_55 <= stage1__valid_54;
  always @(posedge aclk)
    if (!_000_) stage3__valid_56 <= 1'h0;
    else if (skid_empty) stage3__valid_56 <= stage2__valid_55;
  always @(posedge aclk)
    if (!_000_) stage4__valid <= 1'h0;
    else if (skid_empty) stage4__valid <= stage3__valid_56;
  always @(posedge aclk)
    if (!_000_) stage5__valid <= 1'h0;
    else if (skid_empty) stage5__valid <= stage4__valid;
  always @(posedge aclk)
    if (!_000_) stage6__valid <= 1'h0;
    else if (skid_empty) stage6__valid <= stage5__valid;
  always @(posedge aclk)
    if (!_000_) stage7__valid <= 1'h0;
    else if (skid_empty) stage7__valid <= stage6__valid;
  always @(posedge aclk)
    if (!_000_) stage8__valid <= 1'h0;
    else if (skid_empty) stage8__valid <= stage7__valid;
  always @(posedge aclk)
    if (!_000_) stage9__valid <= 1'h0;
    else if (skid_empty) stage9__valid <= stage8__valid;
  assign _083_ = ~ skid_empty;
  assign m_axis_tvalid = stage9__valid | _083_;
  assign _081_ = ~ m_axis_tvalid;
  assign _082_ = m_axis_tready | _081_;
  always @(posedge aclk)
    if (!_000_) skid_empty <= 1'h1;
    else skid_empty <= _082_;
  assign rows_beats_o__ready = rows_summaries_read0__valid & skid_empty;
  assign rows_beats_moving = _034_ | rows_beats_o__ready;
  assign rows_beats_read = rows_beats_moving & _035_;
  assign _031_ = rows_beats_push != rows_beats_read;
  assign _032_ = rows_beats_push ? 2'h1 : 2'h3;
  assign _033_ = $signed(rows_beats_spare) + $signed(_032_);
  always @(posedge aclk)
    if (!_000_) rows_beats_spare <= 6'h3f;
    else if (_031_) rows_beats_spare <= _033_[5:0];
  assign _035_ = ~ rows_beats_spare[5];
  always @(posedge aclk)
    if (!_000_) rows_beats_read0__valid <= 1'h0;
    else if (rows_beats_moving) rows_beats_read0__valid <= _035_;
  always @(posedge aclk)
    if (!_000_) rows_beats_read1__valid <= 1'h0;
    else if (rows_beats_moving) rows_beats_read1__valid <= rows_beats_read0__valid;
  assign _023_ = rows_beats_read1__valid & skid_empty;
  assign _038_ = ^ { rows_beats_write_at[4], rows_beats_write_at[1] };
  assign _039_ = | rows_beats_write_at[3:0];
  assign _040_ = ~ _039_;
  assign _026_ = _038_ ^ _040_;
  always @(posedge aclk)
    if (!_000_) rows_beats_write_at <= 5'h00;
    else if (rows_beats_push) rows_beats_write_at <= { rows_beats_write_at[3:0], _026_ };
  always @(posedge aclk)
    if (rows_i__ready) framer_framed__values <= s_axis_tdata;
  always @(posedge aclk) begin
    if (rows_beats_push)
      rows_beats_bank0[rows_beats_write_at] <= { framer_framed__marks, framer_framed__values };
  end
  assign _027_ = ^ { rows_beats_read_at[4], rows_beats_read_at[1] };
  assign _028_ = | rows_beats_read_at[3:0];
  assign _029_ = ~ _028_;
  assign _030_ = _027_ ^ _029_;
  always @(posedge aclk)
    if (!_000_) rows_beats_read_at <= 5'h00;
    else if (rows_beats_read) rows_beats_read_at <= { rows_beats_read_at[3:0], _030_ };
  always @(posedge aclk) begin
    if (rows_beats_moving) begin
      rows_beats_bank0_output <= rows_beats_bank0[rows_beats_read_at];
    end
  end
  assign rows_beats_read__bank0 = rows_beats_bank0_output;
  always @(posedge aclk)
    if (rows_beats_moving) rows_beats_read1__bank0 <= rows_beats_read__bank0;
  assign rows_o__ready_24 = _023_ & rows_beats_read1__bank0[8];
  assign rows_summaries_moving = _049_ | rows_o__ready_24;
  assign rows_summaries_read = rows_summaries_moving & _050_;
  assign _046_ = rows_push_14 != rows_summaries_read;
  assign _047_ = rows_push_14 ? 2'h1 : 2'h3;
  assign _048_ = $signed(rows_summaries_spare) + $signed(_047_);
  always @(posedge aclk)
    if (!_000_) rows_summaries_spare <= 5'h1f;
    else if (_046_) rows_summaries_spare <= _048_[4:0];
  assign _051_ = & rows_summaries_spare[3:1];
  assign _052_ = ~ _051_;
  assign rows_has_room = rows_summaries_spare[4] | _052_;
  assign _036_ = & rows_beats_spare[4:1];
  assign _037_ = ~ _036_;
  assign rows_beats_has_room = rows_beats_spare[5] | _037_;
  assign _024_ = rows_has_room & rows_beats_has_room;
  always @(posedge aclk)
    if (!_000_) rows_i__ready <= 1'h0;
    else rows_i__ready <= _024_;
  assign s_axis_tready = rows_i__ready & out_of_reset;
  always @(posedge aclk)
    if (skid_empty) stage1__marks <= rows_beats_read1__bank0[9:8];
  always @(posedge aclk)
    if (skid_empty) stage2__marks <= stage1__marks;
  always @(posedge aclk)
    if (skid_empty) stage3__marks <= stage2__marks;
  always @(posedge aclk)
    if (skid_empty) stage4__marks <= stage3__marks;
  always @(posedge aclk)
    if (skid_empty) stage5__marks <= stage4__marks;
  always @(posedge aclk)
    if (skid_empty) stage6__marks <= stage5__marks;
  always @(posedge aclk)
    if (skid_empty) stage7__marks <= stage6__marks;
  always @(posedge aclk)
    if (skid_empty) stage8__marks <= stage7__marks;
  always @(posedge aclk)
    if (skid_empty) stage9__marks <= stage8__marks;
  assign _018_[14:4] = result0_rounded;
  assign _017_[12:0] = normal0_aligned_10;
  assign _016_[12:0] = normal0_aligned_7;
  assign normal0_multiple_part0 = $signed({ rows_beats_read1__bank0[7:0], 2'h0 }) - $signed(rows_beats_read1__bank0[7:0]);
  always @(posedge aclk)
    if (skid_empty) normal0_multiple_sum1__part0 <= normal0_multiple_part0;
  assign _053_ = ^ { rows_summaries_write_at[3], rows_summaries_write_at[0] };
  assign _054_ = | rows_summaries_write_at[2:0];
  assign _055_ = ~ _054_;
  assign _041_ = _053_ ^ _055_;
  always @(posedge aclk)
    if (!_000_) rows_summaries_write_at <= 4'h0;
    else if (rows_push_14) rows_summaries_write_at <= { rows_summaries_write_at[2:0], _041_ };
  assign _056_[10:0] = rows_summary_sum;
  assign _060_ = rows_reducing & rows_beats_push;
  assign _061_ = _060_ & framer_framed__marks[0];
  assign _007_ = ~ _000_;
  assign _003_ = | { _061_, _007_ };
  always @(posedge aclk)
    if (_003_) rows_summary_sum_so_far <= 11'h000;
    else if (_060_) rows_summary_sum_so_far <= rows_summary_sum;
  assign { _056_[11], rows_summary_sum } = $signed(rows_summary_sum_so_far) + $signed(framer_framed__values);
  always @(posedge aclk)
    if (rows_reducing) rows_summary_row__sum <= rows_summary_sum;
  always @(posedge aclk)
    if (rows_reducing) rows_summary_both_sums__sum <= rows_summary_row__sum;
  always @(posedge aclk)
    if (rows_reducing) rows_summary_square__sum <= rows_summary_both_sums__sum;
  always @(posedge aclk)
    if (rows_reducing) rows_summary_stage4__sum <= rows_summary_square__sum;
  always @(posedge aclk)
    if (rows_reducing) rows_summary_row__sum_74 <= rows_summary_stage4__sum;
  always @(posedge aclk)
    if (rows_reducing) rows_summary_eps__sum <= rows_summary_row__sum_74;
  always @(posedge aclk)
    if (rows_reducing) rows_summary_by16__sum <= rows_summary_eps__sum;
  always @(posedge aclk)
    if (rows_reducing) rows_summary_by8__sum <= rows_summary_by16__sum;
  always @(posedge aclk)
    if (rows_reducing) rows_summary_by4__sum <= rows_summary_by8__sum;
  always @(posedge aclk)
    if (rows_reducing) rows_summary_by2__sum <= rows_summary_by4__sum;
  always @(posedge aclk)
    if (rows_reducing) rows_summary_by1__sum <= rows_summary_by2__sum;
  always @(posedge aclk)
    if (rows_reducing) rows_summary_stage12__sum <= rows_summary_by1__sum;
  always @(posedge aclk)
    if (rows_reducing) rows_summary_stage13__sum <= rows_summary_stage12__sum;
  always @(posedge aclk)
    if (rows_reducing) rows_summary_stage14__sum <= rows_summary_stage13__sum;
  always @(posedge aclk)
    if (rows_reducing) rows_summary_stage15__sum <= rows_summary_stage14__sum;
  always @(posedge aclk)
    if (rows_reducing) rows_summary_stage16__sum <= rows_summary_stage15__sum;
  assign rows_summary_eps__total[5:2] = 4'h0;
  assign _059_[19:0] = rows_summary_spread;
  always @(posedge aclk)
    if (!_000_) rows_summary_row__valid_60 <= 1'h0;
    else if (rows_reducing) rows_summary_row__valid_60 <= rows_beats_push;
  always @(posedge aclk)
    if (!_000_) rows_summary_both_sums__valid <= 1'h0;
    else if (rows_reducing) rows_summary_both_sums__valid <= rows_summary_row__valid_60;
  always @(posedge aclk)
    if (!_000_) rows_summary_square__valid <= 1'h0;
    else if (rows_reducing) rows_summary_square__valid <= rows_summary_both_sums__valid;
  always @(posedge aclk)
    if (!_000_) rows_summary_stage4__valid <= 1'h0;
    else if (rows_reducing) rows_summary_stage4__valid <= rows_summary_square__valid;
  assign _064_ = rows_reducing & rows_summary_stage4__valid;
  always @(posedge aclk)
    if (rows_reducing) rows_summary_row__end <= framer_framed__marks[0];
  always @(posedge aclk)
    if (rows_reducing) rows_summary_both_sums__end <= rows_summary_row__end;
  always @(posedge aclk)
    if (rows_reducing) rows_summary_square__end <= rows_summary_both_sums__end;
  always @(posedge aclk)
    if (rows_reducing) rows_summary_stage4__end <= rows_summary_square__end;
  assign _065_ = _064_ & rows_summary_stage4__end;
  assign _006_ = ~ _000_;
  assign _002_ = | { _065_, _006_ };
  always @(posedge aclk)
    if (_002_) rows_summary_spread_so_far <= 20'h00000;
    else if (_064_) rows_summary_spread_so_far <= rows_summary_spread;
  assign rows_summary_both_sums__multiple0[0] = 1'h0;
  assign rows_summary_multiple0_part0 = $signed({ framer_framed__values, 2'h0 }) - $signed(framer_framed__values);
  always @(posedge aclk)
    if (rows_reducing) rows_summary_multiple0_sum1__part0 <= rows_summary_multiple0_part0;
  always @(posedge aclk)
    if (rows_reducing) rows_summary_both_sums__multiple0_10_1_reg <= rows_summary_multiple0_sum1__part0[9:0];
  assign rows_summary_both_sums__multiple0[10:1] = rows_summary_both_sums__multiple0_10_1_reg;
  always @(posedge aclk)
    if (!_000_) rows_summary_row__valid <= 1'h0;
    else if (rows_reducing) rows_summary_row__valid <= rows_beats_push;
  assign _062_ = rows_reducing & rows_summary_row__valid;
  assign _063_ = rows_summary_row__end ? 11'h000 : rows_summary_row__sum;
  always @(posedge aclk)
    if (!_000_) rows_summary_sum_before <= 11'h000;
    else if (_062_) rows_summary_sum_before <= _063_;
  assign rows_summary_both_sums = $signed(rows_summary_sum_before) + $signed(rows_summary_row__sum);
  always @(posedge aclk)
    if (rows_reducing) rows_summary_both_sums__both_sums <= rows_summary_both_sums;
  assign rows_summary_factor0 = $signed({ rows_summary_both_sums__multiple0[10:1], 1'h0 }) - $signed(rows_summary_both_sums__both_sums);
  always @(posedge aclk)
    if (rows_reducing) rows_summary_square__factor0 <= rows_summary_factor0;
  always @(posedge aclk)
    if (rows_reducing) rows_summary_row__values <= framer_framed__values;
  always @(posedge aclk)
    if (rows_reducing) rows_summary_both_sums__values <= rows_summary_row__values;
  always @(posedge aclk)
    if (rows_reducing) rows_summary_square__values <= rows_summary_both_sums__values;
  assign rows_summary_term0_part0_0 = $signed(rows_summary_square__factor0) * $signed(rows_summary_square__values);
  always @(posedge aclk)
    if (rows_reducing) rows_summary_term0_sum1__part0_0 <= rows_summary_term0_part0_0;
  assign { _059_[21:20], rows_summary_spread } = $signed({ 1'h0, rows_summary_spread_so_far }) + $signed(rows_summary_term0_sum1__part0_0);
  always @(posedge aclk)
    if (rows_reducing) rows_summary_row__spread <= rows_summary_spread;
  always @(posedge aclk)
    if (rows_reducing) rows_summary_eps__total_27_6_reg <= { rows_summary_row__spread, 4'hf };
  assign { rows_summary_eps__total[27:6], rows_summary_eps__total[1:0] } = rows_summary_eps__total_27_6_reg;
  assign _066_ = | rows_summary_eps__total[27:12];
  assign rows_summary_zeros_23 = ~ _066_;
  always @(posedge aclk)
    if (rows_reducing) rows_summary_by16__zeros <= rows_summary_zeros_23;
  assign rows_summary_zeros_26[1] = rows_summary_by16__zeros;
  assign rows_summary_total_25 = _066_ ? { rows_summary_eps__total[27:6], 4'h0, rows_summary_eps__total[1:0] } : { rows_summary_eps__total[11:6], 4'h0, rows_summary_eps__total[1:0], 16'h0000 };
  always @(posedge aclk)
    if (rows_reducing) rows_summary_by16__total[27:16] <= rows_summary_total_25[27:16];
  always @(posedge aclk)
    if (rows_reducing)
      if (!_066_) rows_summary_by16__total[15:0] <= 16'h0000;
      else rows_summary_by16__total[15:0] <= { rows_summary_eps__total[15:6], 4'h0, rows_summary_eps__total[1:0] };
  assign _067_ = | rows_summary_by16__total[27:20];
  assign rows_summary_zeros_26[0] = ~ _067_;
  always @(posedge aclk)
    if (rows_reducing) rows_summary_by8__zeros <= { rows_summary_by16__zeros, rows_summary_zeros_26[0] };
  assign rows_summary_zeros_30[2:1] = rows_summary_by8__zeros;
  assign rows_summary_total_29 = _067_ ? rows_summary_by16__total : { rows_summary_by16__total[19:0], 8'h00 };
  always @(posedge aclk)
    if (rows_reducing) rows_summary_by8__total[27:8] <= rows_summary_total_29[27:8];
  always @(posedge aclk)
    if (rows_reducing)
      if (!_067_) rows_summary_by8__total[7:0] <= 8'h00;
      else rows_summary_by8__total[7:0] <= rows_summary_by16__total[7:0];
  assign _057_ = | rows_summary_by8__total[27:24];
  assign rows_summary_zeros_30[0] = ~ _057_;
  always @(posedge aclk)
    if (rows_reducing) rows_summary_by4__zeros <= { rows_summary_by8__zeros, rows_summary_zeros_30[0] };
  assign rows_summary_zeros_34[3:1] = rows_summary_by4__zeros;
  assign rows_summary_total_33 = _057_ ? rows_summary_by8__total : { rows_summary_by8__total[23:0], 4'h0 };
  always @(posedge aclk)
    if (rows_reducing) rows_summary_by4__total[27:4] <= rows_summary_total_33[27:4];
  always @(posedge aclk)
    if (rows_reducing)
      if (!_057_) rows_summary_by4__total[3:0] <= 4'h0;
      else rows_summary_by4__total[3:0] <= rows_summary_by8__total[3:0];
  assign _058_ = | rows_summary_by4__total[27:26];
  assign rows_summary_zeros_34[0] = ~ _058_;
  always @(posedge aclk)
    if (rows_reducing) rows_summary_by2__zeros <= { rows_summary_by4__zeros, rows_summary_zeros_34[0] };
  assign rows_summary_zeros_38[4:1] = rows_summary_by2__zeros;
  assign rows_summary_total_37 = _058_ ? rows_summary_by4__total : { rows_summary_by4__total[25:0], 2'h0 };
  always @(posedge aclk)
    if (rows_reducing) rows_summary_by2__total[27:2] <= rows_summary_total_37[27:2];
  always @(posedge aclk)
    if (rows_reducing)
      if (!_058_) rows_summary_by2__total[1:0] <= 2'h0;
      else rows_summary_by2__total[1:0] <= rows_summary_by4__total[1:0];
  assign rows_summary_zeros_38[0] = ~ rows_summary_by2__total[27];
  always @(posedge aclk)
    if (rows_reducing) rows_summary_by1__zeros <= { rows_summary_by2__zeros, rows_summary_zeros_38[0] };
  always @(posedge aclk)
    if (rows_reducing) rows_summary_stage12__zeros <= rows_summary_by1__zeros;
  always @(posedge aclk)
    if (rows_reducing) rows_summary_stage13__zeros <= rows_summary_stage12__zeros;
  always @(posedge aclk)
    if (rows_reducing) rows_summary_stage14__zeros <= rows_summary_stage13__zeros;
  always @(posedge aclk)
    if (rows_reducing) rows_summary_stage15__zeros <= rows_summary_stage14__zeros;
  always @(posedge aclk)
    if (rows_reducing) rows_summary_stage16__zeros <= rows_summary_stage15__zeros;
  assign _068_[12:0] = rows_summary_inverse_total;
  assign rows_summary_total_41 = rows_summary_by2__total[27] ? rows_summary_by2__total : { rows_summary_by2__total[26:0], 1'h0 };
  always @(posedge aclk)
    if (rows_reducing) rows_summary_by1__total_27_1_reg <= rows_summary_total_41[27:1];
  assign rows_summary_by1__total[27:1] = rows_summary_by1__total_27_1_reg;
  always @(posedge aclk) begin
    if (rows_reducing) begin
      rows_summary_inverse_table_output <= rows_summary_inverse_table[{ rows_summary_by1__zeros[0], rows_summary_by1__total[26:23] }];
    end
  end
  assign rows_summary_inverse_read__word = rows_summary_inverse_table_output;
  always @(posedge aclk)
    if (rows_reducing) rows_summary_inverse_stage2__c0 <= rows_summary_inverse_read__word[19:7];
  always @(posedge aclk)
    if (rows_reducing) rows_summary_inverse_stage3__c0 <= rows_summary_inverse_stage2__c0;
  always @(posedge aclk)
    if (rows_reducing) rows_summary_inverse_stage4__c0 <= rows_summary_inverse_stage3__c0;
  assign rows_summary_inverse_t[3:0] = rows_summary_by1__total[21:18];
  assign rows_summary_inverse_t[4] = ~ rows_summary_by1__total[22];
  always @(posedge aclk)
    if (rows_reducing) rows_summary_inverse_read__t <= { rows_summary_inverse_t[4], rows_summary_by1__total[21:18] };
  always @(posedge aclk)
    if (rows_reducing) rows_summary_inverse_product0_rows__b <= rows_summary_inverse_read__t;
  assign _076_[8:0] = rows_summary_inverse_product0_part1_0[9:1];
  assign rows_summary_inverse_product0_digits_2[1:0] = rows_summary_inverse_read__t[2:1];
  assign _069_ = rows_summary_inverse_read__t[3] & rows_summary_inverse_read__t[2];
  assign _070_ = rows_summary_inverse_read__t[4] & _069_;
  assign rows_summary_inverse_product0_digits_2[4] = rows_summary_inverse_read__t[4] ^ _070_;
  assign rows_summary_inverse_product0_digits_2[3] = rows_summary_inverse_read__t[4] ^ _069_;
  assign rows_summary_inverse_product0_digits_2[2] = rows_summary_inverse_read__t[3] ^ rows_summary_inverse_read__t[2];
  always @(posedge aclk)
    if (rows_reducing) rows_summary_inverse_product0_rows__digits <= { rows_summary_inverse_product0_digits_2[4:2], rows_summary_inverse_read__t[2:1] };
  always @(posedge aclk)
    if (rows_reducing) rows_summary_inverse_product0_rows__a <= rows_summary_inverse_read__word[6:0];
  assign _072_ = rows_summary_inverse_product0_rows__digits[1] ? { rows_summary_inverse_product0_rows__a, 1'h0 } : 8'h00;
  assign _073_ = rows_summary_inverse_product0_rows__digits[0] ? { rows_summary_inverse_product0_rows__a[6], rows_summary_inverse_product0_rows__a } : _072_;
  assign _074_ = _073_ ^ { rows_summary_inverse_product0_rows__digits[1], rows_summary_inverse_product0_rows__digits[1], rows_summary_inverse_product0_rows__digits[1], rows_summary_inverse_product0_rows__digits[1], rows_summary_inverse_product0_rows__digits[1], rows_summary_inverse_product0_rows__digits[1], rows_summary_inverse_product0_rows__digits[1], rows_summary_inverse_product0_rows__digits[1] };
  assign _075_ = $signed(_071_[6:1]) + $signed(_074_);
  assign { _076_[9], rows_summary_inverse_product0_part1_0[9:1] } = $signed(_075_) + $signed({ 1'h0, rows_summary_inverse_product0_rows__digits[1] });
  assign _071_[0] = rows_summary_inverse_product0_part1_0[0];
  assign { _071_[6:1], rows_summary_inverse_product0_part1_0[0] } = rows_summary_inverse_product0_rows__b[0] ? rows_summary_inverse_product0_rows__a : 7'h00;
  always @(posedge aclk)
    if (rows_reducing) rows_summary_inverse_product0_sum2__part1_0[9:1] <= rows_summary_inverse_product0_part1_0[9:1];
  always @(posedge aclk)
    if (rows_reducing)
      if (!rows_summary_inverse_product0_rows__b[0]) rows_summary_inverse_product0_sum2__part1_0[0] <= 1'h0;
      else rows_summary_inverse_product0_sum2__part1_0[0] <= rows_summary_inverse_product0_rows__a[0];
  assign rows_summary_inverse_product0_part2_0[2:0] = rows_summary_inverse_product0_sum2__part1_0[2:0];
  assign _080_[8:0] = rows_summary_inverse_product0_part2_0[11:3];
  assign _077_ = rows_summary_inverse_product0_rows__digits[3] ? { rows_summary_inverse_product0_rows__a, 1'h0 } : 8'h00;
  assign _078_ = rows_summary_inverse_product0_rows__digits[2] ? { rows_summary_inverse_product0_rows__a[6], rows_summary_inverse_product0_rows__a } : _077_;
  assign rows_summary_inverse_product0_part1_1 = _078_ ^ { rows_summary_inverse_product0_rows__digits[4], rows_summary_inverse_product0_rows__digits[4], rows_summary_inverse_product0_rows__digits[4], rows_summary_inverse_product0_rows__digits[4], rows_summary_inverse_product0_rows__digits[4], rows_summary_inverse_product0_rows__digits[4], rows_summary_inverse_product0_rows__digits[4], rows_summary_inverse_product0_rows__digits[4] };
  always @(posedge aclk)
    if (rows_reducing) rows_summary_inverse_product0_sum2__part1_1 <= rows_summary_inverse_product0_part1_1;
  assign _079_ = $signed(rows_summary_inverse_product0_sum2__part1_0[9:3]) + $signed(rows_summary_inverse_product0_sum2__part1_1);
  always @(posedge aclk)
    if (rows_reducing) rows_summary_inverse_product0_sum2__part1_1_carry <= rows_summary_inverse_product0_rows__digits[4];
  assign { _080_[9], rows_summary_inverse_product0_part2_0[11:3] } = $signed(_079_) + $signed({ 1'h0, rows_summary_inverse_product0_sum2__part1_1_carry });
  always @(posedge aclk)
    if (rows_reducing) rows_summary_inverse_product0_sum3__part2_0 <= { rows_summary_inverse_product0_part2_0[11:3], rows_summary_inverse_product0_sum2__part1_0[2:0] };
  assign { _068_[14:13], rows_summary_inverse_total } = $signed({ 1'h0, rows_summary_inverse_stage4__c0 }) + $signed(rows_summary_inverse_product0_sum3__part2_0[11:3]);
  always @(posedge aclk)
    if (rows_reducing) rows_summary_inverse_horner0__total <= rows_summary_inverse_total;
  always @(posedge aclk) begin
    if (rows_push_14)
      rows_summaries_bank0[rows_summaries_write_at] <= { rows_summary_stage16__sum, rows_summary_stage16__zeros[4:1], rows_summary_inverse_horner0__total[12:2] };
  end
  assign _042_ = ^ { rows_summaries_read_at[3], rows_summaries_read_at[0] };
  assign _043_ = | rows_summaries_read_at[2:0];
  assign _044_ = ~ _043_;
  assign _045_ = _042_ ^ _044_;
  always @(posedge aclk)
    if (!_000_) rows_summaries_read_at <= 4'h0;
    else if (rows_summaries_read) rows_summaries_read_at <= { rows_summaries_read_at[2:0], _045_ };
  always @(posedge aclk) begin
    if (rows_summaries_moving) begin
      rows_summaries_bank0_output <= rows_summaries_bank0[rows_summaries_read_at];
    end
  end
  assign normal0_row = rows_summaries_bank0_output;
  always @(posedge aclk)
    if (skid_empty) normal0_stage1__row <= normal0_row;
  assign normal0_aligned = $signed({ normal0_multiple_sum1__part0[9:0], 1'h0 }) - $signed(normal0_stage1__row[25:15]);
  always @(posedge aclk)
    if (skid_empty) normal0_deviation__aligned <= normal0_aligned;
  always @(posedge aclk)
    if (skid_empty) normal0_deviation__row <= normal0_stage1__row;
  assign { _016_[26:13], normal0_aligned_7 } = $signed(normal0_deviation__aligned) << { normal0_deviation__row[14:13], 2'h0 };
  always @(posedge aclk)
    if (skid_empty) normal0_aligned2__aligned <= normal0_aligned_7;
  always @(posedge aclk)
    if (skid_empty) normal0_aligned2__row <= normal0_deviation__row;
  assign { _017_[15:13], normal0_aligned_10 } = $signed(normal0_aligned2__aligned) << normal0_aligned2__row[12:11];
  always @(posedge aclk)
    if (skid_empty) normal0_aligned0__aligned <= normal0_aligned_10;
  always @(posedge aclk)
    if (skid_empty) normal0_aligned0__row <= normal0_aligned2__row;
  assign normal0_product_part0_0 = $signed(normal0_aligned0__aligned) * $signed({ 1'h0, normal0_aligned0__row[10:0] });
  always @(posedge aclk)
    if (skid_empty) normal0_product_sum1__part0_0 <= normal0_product_part0_0;
  always @(posedge aclk)
    if (!_000_) stage1__valid <= 1'h0;
    else if (skid_empty) stage1__valid <= o__valid_42;
  always @(posedge aclk)
    if (!_000_) stage2__valid <= 1'h0;
    else if (skid_empty) stage2__valid <= stage1__valid;
  always @(posedge aclk)
    if (!_000_) stage3__valid <= 1'h0;
    else if (skid_empty) stage3__valid <= stage2__valid;
  assign _009_ = skid_empty & stage3__valid;
  assign _011_ = _009_ & stage3__marks[0];
  assign _005_ = ~ _000_;
  assign _001_ = | { _011_, _005_ };
  assign _010_ = position + 1'h1;
  always @(posedge aclk)
    if (_001_) position <= 3'h0;
    else if (_009_) position <= _010_[2:0];
  always @(posedge aclk) begin
    if (skid_empty) begin
      places_output <= places[position];
    end
  end
  assign read__places = places_output;
  always @(posedge aclk)
    if (skid_empty) stage5__places <= read__places;
  assign result0_product_part0_0 = $signed(normal0_product_sum1__part0_0[22:10]) * $signed(stage5__places[11:0]);
  always @(posedge aclk)
    if (skid_empty) result0_product_sum1__part0_0 <= result0_product_part0_0;
  always @(posedge aclk)
    if (skid_empty) result0_stage1__bias <= stage5__places[23:12];
  assign { result0_rounded, _018_[3:0] } = $signed(result0_product_sum1__part0_0[24:11]) + $signed(result0_stage1__bias);
  always @(posedge aclk)
    if (skid_empty) result0_rounded__rounded <= result0_rounded;
  assign _020_ = | result0_rounded__rounded[10:7];
  assign _021_ = & result0_rounded__rounded[10:7];
  assign _022_ = ~ _021_;
  assign result0_overflow = _020_ & _022_;
  always @(posedge aclk)
    if (skid_empty) result0_saturate__overflow <= result0_overflow;
  always @(posedge aclk)
    if (skid_empty) result0_saturate__rounded <= result0_rounded__rounded;
  assign _019_ = ~ result0_saturate__rounded[10];
  assign result0_rounded_11 = result0_saturate__overflow ? { result0_saturate__rounded[10], _019_, _019_, _019_, _019_, _019_, _019_, _019_ } : result0_saturate__rounded[7:0];
  always @(posedge aclk)
    if (skid_empty) result0_output__rounded <= result0_rounded_11;
  always @(posedge aclk)
    skid_caught <= o__payload_33;
  assign o__payload_33 = skid_empty ? { stage9__marks[1], 1'h1, result0_output__rounded } : skid_caught;
  assign m_axis_tdata = o__payload_33[7:0];
  assign m_axis_tlast = o__payload_33[9];

  // Values at power-up
  initial framer_framed__marks = 2'h0;
  initial framer_framed__valid = 1'h0;
  initial framer_framed__values = 8'h00;
  initial framer_position = 3'h0;
  initial normal0_aligned0__aligned = 13'h0000;
  initial normal0_aligned0__row = 26'h0000000;
  initial normal0_aligned2__aligned = 13'h0000;
  initial normal0_aligned2__row = 26'h0000000;
  initial normal0_deviation__aligned = 12'h000;
  initial normal0_deviation__row = 26'h0000000;
  initial normal0_multiple_sum1__part0 = 11'h000;
  initial normal0_product_sum1__part0_0 = 24'h000000;
  initial normal0_stage1__row = 26'h0000000;
  initial position = 3'h0;
  initial result0_output__rounded = 8'h00;
  initial result0_product_sum1__part0_0 = 25'h0000000;
  initial result0_rounded__rounded = 11'h000;
  initial result0_saturate__overflow = 1'h0;
  initial result0_saturate__rounded = 11'h000;
  initial result0_stage1__bias = 12'h000;
  initial rows_beats_read0__valid = 1'h0;
  initial rows_beats_read1__bank0 = 10'h000;
  initial rows_beats_read1__valid = 1'h0;
  initial rows_beats_read_at = 5'h00;
  initial rows_beats_spare = 6'h3f;
  initial rows_beats_write_at = 5'h00;
  initial rows_i__ready = 1'h0;
  initial rows_reducing = 1'h0;
  initial rows_stage10__valid = 1'h0;
  initial rows_stage11__valid = 1'h0;
  initial rows_stage12__valid = 1'h0;
  initial rows_stage13__valid = 1'h0;
  initial rows_stage14__valid = 1'h0;
  initial rows_stage15__valid = 1'h0;
  initial rows_stage16__valid = 1'h0;
  initial rows_stage1__valid = 1'h0;
  initial rows_stage2__valid = 1'h0;
  initial rows_stage3__valid = 1'h0;
  initial rows_stage4__valid = 1'h0;
  initial rows_stage5__valid = 1'h0;
  initial rows_stage6__valid = 1'h0;
  initial rows_stage7__valid = 1'h0;
  initial rows_stage8__valid = 1'h0;
  initial rows_stage9__valid = 1'h0;
  initial rows_summaries_read0__valid = 1'h0;
  initial rows_summaries_read_at = 4'h0;
  initial rows_summaries_spare = 5'h1f;
  initial rows_summaries_write_at = 4'h0;
  initial rows_summary_both_sums__both_sums = 12'h000;
  initial rows_summary_both_sums__end = 1'h0;
  initial rows_summary_both_sums__sum = 11'h000;
  initial rows_summary_both_sums__valid = 1'h0;
  initial rows_summary_both_sums__values = 8'h00;
  initial rows_summary_by16__sum = 11'h000;
  initial rows_summary_by16__total = 28'h0000000;
  initial rows_summary_by16__zeros = 1'h0;
  initial rows_summary_by1__sum = 11'h000;
  initial rows_summary_by1__zeros = 5'h00;
  initial rows_summary_by2__sum = 11'h000;
  initial rows_summary_by2__total = 28'h0000000;
  initial rows_summary_by2__zeros = 4'h0;
  initial rows_summary_by4__sum = 11'h000;
  initial rows_summary_by4__total = 28'h0000000;
  initial rows_summary_by4__zeros = 3'h0;
  initial rows_summary_by8__sum = 11'h000;
  initial rows_summary_by8__total = 28'h0000000;
  initial rows_summary_by8__zeros = 2'h0;
  initial rows_summary_eps__sum = 11'h000;
  initial rows_summary_inverse_horner0__total = 13'h0000;
  initial rows_summary_inverse_product0_rows__a = 7'h00;
  initial rows_summary_inverse_product0_rows__b = 5'h00;
  initial rows_summary_inverse_product0_rows__digits = 5'h00;
  initial rows_summary_inverse_product0_sum2__part1_0 = 10'h000;
  initial rows_summary_inverse_product0_sum2__part1_1 = 8'h00;
  initial rows_summary_inverse_product0_sum2__part1_1_carry = 1'h0;
  initial rows_summary_inverse_product0_sum3__part2_0 = 12'h000;
  initial rows_summary_inverse_read__t = 5'h00;
  initial rows_summary_inverse_stage2__c0 = 13'h0000;
  initial rows_summary_inverse_stage3__c0 = 13'h0000;
  initial rows_summary_inverse_stage4__c0 = 13'h0000;
  initial rows_summary_multiple0_sum1__part0 = 11'h000;
  initial rows_summary_row__end = 1'h0;
  initial rows_summary_row__spread = 20'h00000;
  initial rows_summary_row__sum = 11'h000;
  initial rows_summary_row__sum_74 = 11'h000;
  initial rows_summary_row__valid = 1'h0;
  initial rows_summary_row__valid_60 = 1'h0;
  initial rows_summary_row__values = 8'h00;
  initial rows_summary_spread_so_far = 20'h00000;
  initial rows_summary_square__end = 1'h0;
  initial rows_summary_square__factor0 = 13'h0000;
  initial rows_summary_square__sum = 11'h000;
  initial rows_summary_square__valid = 1'h0;
  initial rows_summary_square__values = 8'h00;
  initial rows_summary_stage12__sum = 11'h000;
  initial rows_summary_stage12__zeros = 5'h00;
  initial rows_summary_stage13__sum = 11'h000;
  initial rows_summary_stage13__zeros = 5'h00;
  initial rows_summary_stage14__sum = 11'h000;
  initial rows_summary_stage14__zeros = 5'h00;
  initial rows_summary_stage15__sum = 11'h000;
  initial rows_summary_stage15__zeros = 5'h00;
  initial rows_summary_stage16__sum = 11'h000;
  initial rows_summary_stage16__zeros = 5'h00;
  initial rows_summary_stage4__end = 1'h0;
  initial rows_summary_stage4__sum = 11'h000;
  initial rows_summary_stage4__valid = 1'h0;
  initial rows_summary_sum_before = 11'h000;
  initial rows_summary_sum_so_far = 11'h000;
  initial rows_summary_term0_sum1__part0_0 = 21'h000000;
  initial skid_caught = 10'h000;
  initial skid_empty = 1'h1;
  initial stage1__marks = 2'h0;
  initial stage1__valid = 1'h0;
  initial stage1__valid_54 = 1'h0;
  initial stage2__marks = 2'h0;
  initial stage2__valid = 1'h0;
  initial stage2__valid_55 = 1'h0;
  initial stage3__marks = 2'h0;
  initial stage3__valid = 1'h0;
  initial stage3__valid_56 = 1'h0;
  initial stage4__marks = 2'h0;
  initial stage4__valid = 1'h0;
  initial stage5__marks = 2'h0;
  initial stage5__places = 24'h000000;
  initial stage5__valid = 1'h0;
  initial stage6__marks = 2'h0;
  initial stage6__valid = 1'h0;
  initial stage7__marks = 2'h0;
  initial stage7__valid = 1'h0;
  initial stage8__marks = 2'h0;
  initial stage8__valid = 1'h0;
  initial stage9__marks = 2'h0;
  initial stage9__valid = 1'h0;
  initial out_of_reset = 1'h0;
  initial rows_summary_by1__total_27_1_reg = 27'h0000000;
  initial rows_summary_both_sums__multiple0_10_1_reg = 10'h000;
  initial rows_summary_eps__total_27_6_reg = 24'h000000;
  initial begin
    places[0] = 24'hf09e83;
    places[1] = 24'h0a3c1c;
    places[2] = 24'h26e252;
    places[3] = 24'h489c2f;
    places[4] = 24'he116ef;
    places[5] = 24'h17d32f;
  end
  initial begin
    rows_summary_inverse_table[0] = 20'hb2455;
    rows_summary_inverse_table[1] = 20'had1d8;
    rows_summary_inverse_table[2] = 20'ha85dc;
    rows_summary_inverse_table[3] = 20'ha405e;
    rows_summary_inverse_table[4] = 20'h9ff61;
    rows_summary_inverse_table[5] = 20'h9c363;
    rows_summary_inverse_table[6] = 20'h98b65;
    rows_summary_inverse_table[7] = 20'h956e7;
    rows_summary_inverse_table[8] = 20'h92568;
    rows_summary_inverse_table[9] = 20'h8f6ea;
    rows_summary_inverse_table[10] = 20'h8cb6b;
    rows_summary_inverse_table[11] = 20'h8a1ec;
    rows_summary_inverse_table[12] = 20'h87aed;
    rows_summary_inverse_table[13] = 20'h855ee;
    rows_summary_inverse_table[14] = 20'h832ef;
    rows_summary_inverse_table[15] = 20'h81170;
    rows_summary_inverse_table[16] = 20'hfc143;
    rows_summary_inverse_table[17] = 20'hf4cc8;
    rows_summary_inverse_table[18] = 20'hee14d;
    rows_summary_inverse_table[19] = 20'he7e50;
    rows_summary_inverse_table[20] = 20'he22d4;
    rows_summary_inverse_table[21] = 20'hdcdd7;
    rows_summary_inverse_table[22] = 20'hd7e5a;
    rows_summary_inverse_table[23] = 20'hd345c;
    rows_summary_inverse_table[24] = 20'hceede;
    rows_summary_inverse_table[25] = 20'hcad60;
    rows_summary_inverse_table[26] = 20'hc6f62;
    rows_summary_inverse_table[27] = 20'hc34e4;
    rows_summary_inverse_table[28] = 20'hbfde5;
    rows_summary_inverse_table[29] = 20'hbc966;
    rows_summary_inverse_table[30] = 20'hb9768;
    rows_summary_inverse_table[31] = 20'hb67e9;
  end
endmodule
/* verilator lint_restore */
