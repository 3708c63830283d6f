// Module:   softmax_2
// Function: Softmax over rows of up to 6 elements, from int8:0.02074:-117, where -128 is masked, to unsigned 8/8.
// Formats:  x is int8:0.02074:-117; result is unsigned 8/8
// Timing:   The latency depends on the job; `sspu run` counts the cycles for yours.
// Made by SSPU 0.1.0 with: sspu generate softmax --in-format int8:0.02074:-117 --d 3 --length 6 --out-bits 8 --mask --lanes 1 --name softmax_2
// SPDX-License-Identifier: Apache-2.0

/* verilator lint_save */
/* verilator lint_off WIDTH */ // operands are extended by Verilog's rules, and results cut to their range
/* verilator lint_off CASEINCOMPLETE */ // a default is assigned before each case
/* verilator lint_off DECLFILENAME */ // the file may have any name
/* verilator lint_off UNUSEDSIGNAL */ // spare input bits and rounded-off bits are ignored on purpose
/* verilator lint_off UNOPTFLAT */ // some bits of a vector feed others, which is no loop
/* verilator lint_off TIMESCALEMOD */ // there is no delay here, so other files may have a timescale or none

module softmax_2 (
  input  wire       aclk,           // Clock, rising edge
  input  wire       aresetn,        // Synchronous reset, active low
  input  wire [7:0] s_axis_tdata,   // [7:0] x: int8:0.02074:-117
  input  wire       s_axis_tlast,   // Ends a packet
  input  wire       s_axis_tvalid,  // A beat is offered
  output wire       s_axis_tready,  // The beat is taken; low in reset
  output wire [7:0] m_axis_tdata,   // [7:0] result: unsigned 8/8
  output wire       m_axis_tlast,   // Ends a packet
  output wire       m_axis_tvalid,  // A beat is offered
  input  wire       m_axis_tready   // The beat is taken
);
  // Registers. STAGE__VALUE holds a value at the start of a stage.
  reg [1:0] framer_framed__marks;
  reg framer_framed__valid;
  reg [7:0] framer_framed__values;
  reg [2:0] framer_position;
  reg out_of_reset;
  reg [9:0] ranks_beats_bank0_output;
  reg ranks_beats_read0__valid;
  reg [9:0] ranks_beats_read1__bank0;
  reg ranks_beats_read1__valid;
  reg [3:0] ranks_beats_read_at;
  reg [4:0] ranks_beats_spare;
  reg [3:0] ranks_beats_write_at;
  reg ranks_i__ready;
  reg ranks_reducing;
  reg ranks_stage1__valid;
  reg [7:0] ranks_summaries_bank0_output;
  reg ranks_summaries_read0__valid;
  reg [3:0] ranks_summaries_read_at;
  reg [4:0] ranks_summaries_spare;
  reg [3:0] ranks_summaries_write_at;
  reg ranks_summary_is_first;
  reg [7:0] ranks_summary_largest;
  reg [12:0] result0_multiply__inverse;
  reg [14:0] result0_multiply__term;
  reg [7:0] result0_output__code;
  reg [20:0] result0_product_sum1__part0_0;
  reg [9:0] result0_saturate__rank;
  reg [9:0] result0_shifted2__halves;
  reg [3:0] result0_shifted2__places;
  reg result0_shifted2__vanishes;
  reg [9:0] result0_shifted3__halves;
  reg result0_shifted3__vanishes;
  reg [5:0] result0_stage2__places;
  reg [9:0] skid_caught;
  reg skid_empty;
  reg [1:0] stage1__sideband;
  reg stage1__valid;
  reg [1:0] stage2__marks;
  reg [1:0] stage2__sideband;
  reg stage2__valid;
  reg stage2__valid_62;
  reg [1:0] stage3__marks;
  reg [1:0] stage3__sideband;
  reg stage3__valid;
  reg stage3__valid_63;
  reg [1:0] stage4__marks;
  reg [1:0] stage4__sideband;
  reg stage4__valid;
  reg stage4__valid_64;
  reg [1:0] stage5__sideband;
  reg stage5__valid;
  reg [1:0] stage6__sideband;
  reg stage6__valid;
  reg subtracted__absent0;
  reg [7:0] subtracted__distance0;
  reg [1:0] subtracted__marks;
  reg subtracted__valid;
  reg term0_stage1__vanishes;
  reg term0_stage2__vanishes;
  reg [14:0] term0_term__term;
  reg [13:0] term0_word_coefficients__c0;
  reg [15:0] term0_word_table_output;
  reg [16:0] terms_beats_bank0_output;
  reg terms_beats_read0__valid;
  reg [16:0] terms_beats_read1__bank0;
  reg terms_beats_read1__valid;
  reg [4:0] terms_beats_read_at;
  reg [5:0] terms_beats_spare;
  reg [4:0] terms_beats_write_at;
  reg terms_i__ready;
  reg terms_reducing;
  reg terms_stage1__valid;
  reg terms_stage2__valid;
  reg terms_stage3__valid;
  reg terms_stage4__valid;
  reg terms_stage5__valid;
  reg terms_stage6__valid;
  reg terms_stage7__valid;
  reg terms_stage8__valid;
  reg terms_stage9__valid;
  reg [12:0] terms_summaries_bank0_output;
  reg terms_summaries_read0__valid;
  reg [3:0] terms_summaries_read_at;
  reg [4:0] terms_summaries_spare;
  reg [3:0] terms_summaries_write_at;
  reg [4:0] terms_summary_aligned0_shifted0__places;
  reg [15:0] terms_summary_aligned0_shifted0__value;
  reg [4:0] terms_summary_aligned0_shifted1__places;
  reg [15:0] terms_summary_aligned0_shifted1__value;
  reg [15:0] terms_summary_aligned0_shifted2__value;
  reg [11:0] terms_summary_inverse_horner0__total;
  reg [14:0] terms_summary_inverse_product0_sum1__part0_0;
  reg [6:0] terms_summary_inverse_read__t;
  reg [11:0] terms_summary_inverse_stage2__c0;
  reg [19:0] terms_summary_inverse_table_output;
  reg [12:0] terms_summary_normalise__fraction;
  reg [1:0] terms_summary_normalise__octave;
  reg [17:0] terms_summary_row__total;
  reg [12:0] terms_summary_shifted5__fraction;
  reg [1:0] terms_summary_shifted5__octave;
  reg terms_summary_stage1__end;
  reg terms_summary_stage1__valid;
  reg terms_summary_stage2__end;
  reg terms_summary_stage2__valid;
  reg terms_summary_stage3__end;
  reg terms_summary_stage3__valid;
  reg [1:0] terms_summary_stage7__octave;
  reg [1:0] terms_summary_stage8__octave;
  reg [1:0] terms_summary_stage9__octave;
  reg [17:0] terms_summary_total_so_far;

  // Tables and memories
  (* no_rw_check = 32'h00000001 *)
  reg [9:0] ranks_beats_bank0 [15:0];
  (* no_rw_check = 32'h00000001 *)
  reg [7:0] ranks_summaries_bank0 [15:0];
  (* rom_block = "block" *)
  (* rom_style = "block" *)
  (* romstyle = "M10K" *)
  (* syn_romstyle = "EBR" *)
  reg [15:0] term0_word_table [255:0];
  (* no_rw_check = 32'h00000001 *)
  reg [16:0] terms_beats_bank0 [31:0];
  (* no_rw_check = 32'h00000001 *)
  reg [12:0] terms_summaries_bank0 [15:0];
  (* rom_block = "logic" *)
  (* rom_style = "distributed" *)
  (* romstyle = "logic" *)
  (* syn_romstyle = "logic" *)
  reg [19:0] terms_summary_inverse_table [15:0];

  // Wires
  wire _000_;
  wire _001_;
  wire _002_;
  wire _003_;
  wire _004_;
  wire _005_;
  wire [8:0] _006_;
  wire _007_;
  wire [3:0] _008_;
  wire _009_;
  wire _010_;
  wire _011_;
  wire _012_;
  wire _013_;
  wire _014_;
  wire _015_;
  wire _016_;
  wire _017_;
  wire _018_;
  wire _019_;
  wire [1:0] _020_;
  wire [5:0] _021_;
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
  wire _032_;
  wire _033_;
  wire _034_;
  wire [1:0] _035_;
  wire [5:0] _036_;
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
  wire [9:0] _047_;
  wire _048_;
  wire [10:0] _049_;
  wire _050_;
  wire _051_;
  wire _052_;
  wire _053_;
  wire _054_;
  wire _055_;
  wire _056_;
  wire _057_;
  wire _058_;
  wire _059_;
  wire _060_;
  wire _061_;
  wire [1:0] _062_;
  wire [6:0] _063_;
  wire _064_;
  wire _065_;
  wire _066_;
  wire _067_;
  wire _068_;
  wire _069_;
  wire _070_;
  wire _071_;
  wire _072_;
  wire _073_;
  wire _074_;
  wire _075_;
  wire _076_;
  wire [1:0] _077_;
  wire [5:0] _078_;
  wire _079_;
  wire _080_;
  wire _081_;
  wire _082_;
  wire _083_;
  wire _084_;
  wire _085_;
  wire [18:0] _086_;
  wire _087_;
  wire _088_;
  wire [1:0] _089_;
  wire [13:0] _090_;
  wire absent0;
  wire [7:0] distance0;
  wire framer_end;
  wire [9:0] framer_i__payload;
  wire [12:0] inverse;
  wire [7:0] o__payload_13_summary;
  wire [9:0] o__payload_28;
  wire o__valid_49;
  wire o__valid_61;
  wire ranks_beats_has_room;
  wire ranks_beats_moving;
  wire ranks_beats_o__ready;
  wire ranks_beats_push;
  wire ranks_beats_read;
  wire [9:0] ranks_beats_read__bank0;
  wire ranks_has_room;
  wire ranks_o__ready_24;
  wire ranks_push_14;
  wire ranks_summaries_moving;
  wire ranks_summaries_read;
  wire [7:0] result0_code;
  wire [9:0] result0_halves;
  wire [9:0] result0_halves_17;
  wire [5:0] result0_places;
  wire [20:0] result0_product_part0_0;
  wire [9:0] result0_rank;
  wire result0_vanishes;
  wire [14:0] term0_term;
  wire [15:0] term0_word_read__word;
  wire terms_beats_has_room;
  wire terms_beats_moving;
  wire terms_beats_o__ready;
  wire terms_beats_push;
  wire terms_beats_read;
  wire [16:0] terms_beats_read__bank0;
  wire terms_has_room;
  wire terms_o__ready_24;
  wire terms_push_14;
  wire terms_summaries_moving;
  wire terms_summaries_read;
  wire [15:0] terms_summary_aligned0_value;
  wire [15:0] terms_summary_aligned0_value_3;
  wire [15:0] terms_summary_aligned0_value_6;
  wire [12:0] terms_summary_fraction_11;
  wire [14:0] terms_summary_inverse_product0_part0_0;
  wire [19:0] terms_summary_inverse_read__word;
  wire [6:0] terms_summary_inverse_t;
  wire [11:0] terms_summary_inverse_total;
  wire [17:0] terms_summary_total;

  // Logic, from the inputs to the outputs
  always @(posedge aclk)
    out_of_reset <= aresetn;
  assign _000_ = aresetn & out_of_reset;
  always @(posedge aclk)
    if (!_000_) ranks_reducing <= 1'h0;
    else ranks_reducing <= ranks_has_room;
  always @(posedge aclk)
    if (!_000_) framer_framed__valid <= 1'h0;
    else if (ranks_i__ready) framer_framed__valid <= s_axis_tvalid;
  assign ranks_beats_push = framer_framed__valid & ranks_i__ready;
  assign _007_ = s_axis_tvalid & ranks_i__ready;
  assign _009_ = _007_ & framer_end;
  assign _005_ = ~ _000_;
  assign _003_ = | { _009_, _005_ };
  assign _008_ = framer_position + 1'h1;
  always @(posedge aclk)
    if (_003_) framer_position <= 3'h0;
    else if (_007_) framer_position <= _008_[2:0];
  assign _010_ = framer_position == 3'h5;
  assign framer_end = s_axis_tlast | _010_;
  always @(posedge aclk)
    if (ranks_i__ready) framer_framed__marks <= { s_axis_tlast, framer_end };
  assign _013_ = ranks_beats_push & framer_framed__marks[0];
  always @(posedge aclk)
    if (!_000_) ranks_stage1__valid <= 1'h0;
    else if (ranks_reducing) ranks_stage1__valid <= _013_;
  assign ranks_push_14 = ranks_stage1__valid & ranks_reducing;
  assign _038_ = ~ ranks_summaries_spare[4];
  always @(posedge aclk)
    if (!_000_) ranks_summaries_read0__valid <= 1'h0;
    else if (ranks_summaries_moving) ranks_summaries_read0__valid <= _038_;
  assign _037_ = ~ ranks_summaries_read0__valid;
  assign _022_ = ~ ranks_beats_read1__valid;
  always @(posedge aclk)
    if (!_000_) terms_reducing <= 1'h0;
    else terms_reducing <= terms_has_room;
  assign o__valid_49 = ranks_beats_read1__valid & ranks_summaries_read0__valid;
  always @(posedge aclk)
    if (!_000_) subtracted__valid <= 1'h0;
    else if (terms_i__ready) subtracted__valid <= o__valid_49;
  always @(posedge aclk)
    if (!_000_) stage2__valid <= 1'h0;
    else if (terms_i__ready) stage2__valid <= subtracted__valid;
  always @(posedge aclk)
    if (!_000_) stage3__valid <= 1'h0;
    else if (terms_i__ready) stage3__valid <= stage2__valid;
  always @(posedge aclk)
    if (!_000_) stage4__valid <= 1'h0;
    else if (terms_i__ready) stage4__valid <= stage3__valid;
  assign terms_beats_push = stage4__valid & terms_i__ready;
  assign _026_ = ^ { ranks_beats_write_at[3], ranks_beats_write_at[0] };
  assign _027_ = | ranks_beats_write_at[2:0];
  assign _028_ = ~ _027_;
  assign _014_ = _026_ ^ _028_;
  always @(posedge aclk)
    if (!_000_) ranks_beats_write_at <= 4'h0;
    else if (ranks_beats_push) ranks_beats_write_at <= { ranks_beats_write_at[2:0], _014_ };
  assign { framer_i__payload[9:8], framer_i__payload[6:0] } = { s_axis_tlast, 1'h1, s_axis_tdata[6:0] };
  assign framer_i__payload[7] = ~ s_axis_tdata[7];
  always @(posedge aclk)
    if (ranks_i__ready) framer_framed__values <= { framer_i__payload[7], s_axis_tdata[6:0] };
  always @(posedge aclk) begin
    if (ranks_beats_push)
      ranks_beats_bank0[ranks_beats_write_at] <= { framer_framed__marks, framer_framed__values };
  end
  assign _019_ = ranks_beats_push != ranks_beats_read;
  assign _020_ = ranks_beats_push ? 2'h1 : 2'h3;
  assign _021_ = $signed(ranks_beats_spare) + $signed(_020_);
  always @(posedge aclk)
    if (!_000_) ranks_beats_spare <= 5'h1f;
    else if (_019_) ranks_beats_spare <= _021_[4:0];
  assign _023_ = ~ ranks_beats_spare[4];
  assign ranks_beats_read = ranks_beats_moving & _023_;
  assign _015_ = ^ { ranks_beats_read_at[3], ranks_beats_read_at[0] };
  assign _016_ = | ranks_beats_read_at[2:0];
  assign _017_ = ~ _016_;
  assign _018_ = _015_ ^ _017_;
  always @(posedge aclk)
    if (!_000_) ranks_beats_read_at <= 4'h0;
    else if (ranks_beats_read) ranks_beats_read_at <= { ranks_beats_read_at[2:0], _018_ };
  always @(posedge aclk) begin
    if (ranks_beats_moving) begin
      ranks_beats_bank0_output <= ranks_beats_bank0[ranks_beats_read_at];
    end
  end
  assign ranks_beats_read__bank0 = ranks_beats_bank0_output;
  always @(posedge aclk)
    if (ranks_beats_moving) ranks_beats_read1__bank0 <= ranks_beats_read__bank0;
  always @(posedge aclk)
    if (terms_i__ready) subtracted__marks <= ranks_beats_read1__bank0[9:8];
  always @(posedge aclk)
    if (terms_i__ready) stage2__marks <= subtracted__marks;
  always @(posedge aclk)
    if (terms_i__ready) stage3__marks <= stage2__marks;
  always @(posedge aclk)
    if (terms_i__ready) stage4__marks <= stage3__marks;
  assign _055_ = terms_beats_push & stage4__marks[0];
  always @(posedge aclk)
    if (!_000_) terms_stage1__valid <= 1'h0;
    else if (terms_reducing) terms_stage1__valid <= _055_;
  always @(posedge aclk)
    if (!_000_) terms_stage2__valid <= 1'h0;
    else if (terms_reducing) terms_stage2__valid <= terms_stage1__valid;
  always @(posedge aclk)
    if (!_000_) terms_stage3__valid <= 1'h0;
    else if (terms_reducing) terms_stage3__valid <= terms_stage2__valid;
  always @(posedge aclk)
    if (!_000_) terms_stage4__valid <= 1'h0;
    else if (terms_reducing) terms_stage4__valid <= terms_stage3__valid;
  always @(posedge aclk)
    if (!_000_) terms_stage5__valid <= 1'h0;
    else if (terms_reducing) terms_stage5__valid <= terms_stage4__valid;
  always @(posedge aclk)
    if (!_000_) terms_stage6__valid <= 1'h0;
    else if (terms_reducing) terms_stage6__valid <= terms_stage5__valid;
  always @(posedge aclk)
    if (!_000_) terms_stage7__valid <= 1'h0;
    else if (terms_reducing) terms_stage7__valid <= terms_stage6__valid;
  always @(posedge aclk)
    if (!_000_) terms_stage8__valid <= 1'h0;
    else if (terms_reducing) terms_stage8__valid <= terms_stage7__valid;
  always @(posedge aclk)
    if (!_000_) terms_stage9__valid <= 1'h0;
    else if (terms_reducing) terms_stage9__valid <= terms_stage8__valid;
  assign terms_push_14 = terms_stage9__valid & terms_reducing;
  assign _080_ = ~ terms_summaries_spare[4];
  always @(posedge aclk)
    if (!_000_) terms_summaries_read0__valid <= 1'h0;
    else if (terms_summaries_moving) terms_summaries_read0__valid <= _080_;
  assign _079_ = ~ terms_summaries_read0__valid;
  assign _064_ = ~ terms_beats_read1__valid;
  assign o__valid_61 = terms_beats_read1__valid & terms_summaries_read0__valid;
  always @(posedge aclk)
    if (!_000_) stage1__valid <= 1'h0;
    else if (skid_empty) stage1__valid <= o__valid_61;
  always @(posedge aclk)
    if (!_000_) stage2__valid_62 <= 1'h0;
    else if (skid_empty) stage2__valid_62 <= stage1__valid;
  always @(posedge aclk)
    if (!_000_) stage3__valid_63 <= 1'h0;
    else if (skid_empty) stage3__valid_63 <= stage2__valid_62;
  always @(posedge aclk)
    if (!_000_) stage4__valid_64 <= 1'h0;
    else if (skid_empty) stage4__valid_64 <= stage3__valid_63;
  always @(posedge aclk)
    if (!_000_) stage5__valid <= 1'h0;
    else if (skid_empty) stage5__valid <= stage4__valid_64;
  always @(posedge aclk)
    if (!_000_) stage6__valid <= 1'h0;
    else if (skid_empty) stage6__valid <= stage5__valid;
  assign _052_ = ~ skid_empty;
  assign m_axis_tvalid = stage6__valid | _052_;
  assign _050_ = ~ m_axis_tvalid;
  assign _051_ = m_axis_tready | _050_;
  always @(posedge aclk)
    if (!_000_) skid_empty <= 1'h1;
    else skid_empty <= _051_;
  assign terms_beats_o__ready = terms_summaries_read0__valid & skid_empty;
  assign terms_beats_moving = _064_ | terms_beats_o__ready;
  assign terms_beats_read = terms_beats_moving & _065_;
  assign _061_ = terms_beats_push != terms_beats_read;
  assign _062_ = terms_beats_push ? 2'h1 : 2'h3;
  assign _063_ = $signed(terms_beats_spare) + $signed(_062_);
  always @(posedge aclk)
    if (!_000_) terms_beats_spare <= 6'h3f;
    else if (_061_) terms_beats_spare <= _063_[5:0];
  assign _065_ = ~ terms_beats_spare[5];
  always @(posedge aclk)
    if (!_000_) terms_beats_read0__valid <= 1'h0;
    else if (terms_beats_moving) terms_beats_read0__valid <= _065_;
  always @(posedge aclk)
    if (!_000_) terms_beats_read1__valid <= 1'h0;
    else if (terms_beats_moving) terms_beats_read1__valid <= terms_beats_read0__valid;
  assign _053_ = terms_beats_read1__valid & skid_empty;
  assign _068_ = ^ { terms_beats_write_at[4], terms_beats_write_at[1] };
  assign _069_ = | terms_beats_write_at[3:0];
  assign _070_ = ~ _069_;
  assign _056_ = _068_ ^ _070_;
  always @(posedge aclk)
    if (!_000_) terms_beats_write_at <= 5'h00;
    else if (terms_beats_push) terms_beats_write_at <= { terms_beats_write_at[3:0], _056_ };
  assign _006_[7:0] = distance0;
  assign _041_ = ^ { ranks_summaries_write_at[3], ranks_summaries_write_at[0] };
  assign _042_ = | ranks_summaries_write_at[2:0];
  assign _043_ = ~ _042_;
  assign _029_ = _041_ ^ _043_;
  always @(posedge aclk)
    if (!_000_) ranks_summaries_write_at <= 4'h0;
    else if (ranks_push_14) ranks_summaries_write_at <= { ranks_summaries_write_at[2:0], _029_ };
  assign _044_ = ranks_reducing & ranks_beats_push;
  always @(posedge aclk)
    if (!_000_) ranks_summary_is_first <= 1'h1;
    else if (_044_) ranks_summary_is_first <= framer_framed__marks[0];
  assign _045_ = ranks_summary_largest < framer_framed__values;
  assign _046_ = ranks_summary_is_first | _045_;
  assign _001_ = & { _044_, _046_ };
  always @(posedge aclk)
    if (_001_) ranks_summary_largest <= framer_framed__values;
  always @(posedge aclk) begin
    if (ranks_push_14)
      ranks_summaries_bank0[ranks_summaries_write_at] <= ranks_summary_largest;
  end
  assign _030_ = ^ { ranks_summaries_read_at[3], ranks_summaries_read_at[0] };
  assign _031_ = | ranks_summaries_read_at[2:0];
  assign _032_ = ~ _031_;
  assign _033_ = _030_ ^ _032_;
  always @(posedge aclk)
    if (!_000_) ranks_summaries_read_at <= 4'h0;
    else if (ranks_summaries_read) ranks_summaries_read_at <= { ranks_summaries_read_at[2:0], _033_ };
  always @(posedge aclk) begin
    if (ranks_summaries_moving) begin
      ranks_summaries_bank0_output <= ranks_summaries_bank0[ranks_summaries_read_at];
    end
  end
  assign o__payload_13_summary = ranks_summaries_bank0_output;
  assign { _006_[8], distance0 } = o__payload_13_summary - ranks_beats_read1__bank0[7:0];
  always @(posedge aclk)
    if (terms_i__ready) subtracted__distance0 <= distance0;
  always @(posedge aclk) begin
    if (terms_i__ready) begin
      term0_word_table_output <= term0_word_table[subtracted__distance0];
    end
  end
  assign term0_word_read__word = term0_word_table_output;
  always @(posedge aclk)
    if (terms_i__ready) term0_word_coefficients__c0 <= term0_word_read__word[13:0];
  assign term0_term[9:0] = term0_word_coefficients__c0[9:0];
  assign absent0 = ! ranks_beats_read1__bank0[7:0];
  always @(posedge aclk)
    if (terms_i__ready) subtracted__absent0 <= absent0;
  always @(posedge aclk)
    if (terms_i__ready) term0_stage1__vanishes <= subtracted__absent0;
  always @(posedge aclk)
    if (terms_i__ready) term0_stage2__vanishes <= term0_stage1__vanishes;
  assign term0_term[14:10] = { 1'h0, term0_word_coefficients__c0[13:10] } | { term0_stage2__vanishes, term0_stage2__vanishes, term0_stage2__vanishes, term0_stage2__vanishes, term0_stage2__vanishes };
  always @(posedge aclk)
    if (terms_i__ready) term0_term__term <= { term0_term[14:10], term0_word_coefficients__c0[9:0] };
  always @(posedge aclk) begin
    if (terms_beats_push)
      terms_beats_bank0[terms_beats_write_at] <= { stage4__marks, term0_term__term };
  end
  assign _057_ = ^ { terms_beats_read_at[4], terms_beats_read_at[1] };
  assign _058_ = | terms_beats_read_at[3:0];
  assign _059_ = ~ _058_;
  assign _060_ = _057_ ^ _059_;
  always @(posedge aclk)
    if (!_000_) terms_beats_read_at <= 5'h00;
    else if (terms_beats_read) terms_beats_read_at <= { terms_beats_read_at[3:0], _060_ };
  always @(posedge aclk) begin
    if (terms_beats_moving) begin
      terms_beats_bank0_output <= terms_beats_bank0[terms_beats_read_at];
    end
  end
  assign terms_beats_read__bank0 = terms_beats_bank0_output;
  always @(posedge aclk)
    if (terms_beats_moving) terms_beats_read1__bank0 <= terms_beats_read__bank0;
  assign terms_o__ready_24 = _053_ & terms_beats_read1__bank0[15];
  assign terms_summaries_moving = _079_ | terms_o__ready_24;
  assign terms_summaries_read = terms_summaries_moving & _080_;
  assign _076_ = terms_push_14 != terms_summaries_read;
  assign _077_ = terms_push_14 ? 2'h1 : 2'h3;
  assign _078_ = $signed(terms_summaries_spare) + $signed(_077_);
  always @(posedge aclk)
    if (!_000_) terms_summaries_spare <= 5'h1f;
    else if (_076_) terms_summaries_spare <= _078_[4:0];
  assign _081_ = & terms_summaries_spare[3:1];
  assign _082_ = ~ _081_;
  assign terms_has_room = terms_summaries_spare[4] | _082_;
  assign _066_ = & terms_beats_spare[4:1];
  assign _067_ = ~ _066_;
  assign terms_beats_has_room = terms_beats_spare[5] | _067_;
  assign _054_ = terms_has_room & terms_beats_has_room;
  always @(posedge aclk)
    if (!_000_) terms_i__ready <= 1'h0;
    else terms_i__ready <= _054_;
  assign ranks_beats_o__ready = ranks_summaries_read0__valid & terms_i__ready;
  assign ranks_beats_moving = _022_ | ranks_beats_o__ready;
  always @(posedge aclk)
    if (!_000_) ranks_beats_read0__valid <= 1'h0;
    else if (ranks_beats_moving) ranks_beats_read0__valid <= _023_;
  always @(posedge aclk)
    if (!_000_) ranks_beats_read1__valid <= 1'h0;
    else if (ranks_beats_moving) ranks_beats_read1__valid <= ranks_beats_read0__valid;
  assign _011_ = ranks_beats_read1__valid & terms_i__ready;
  assign ranks_o__ready_24 = _011_ & ranks_beats_read1__bank0[8];
  assign ranks_summaries_moving = _037_ | ranks_o__ready_24;
  assign ranks_summaries_read = ranks_summaries_moving & _038_;
  assign _034_ = ranks_push_14 != ranks_summaries_read;
  assign _035_ = ranks_push_14 ? 2'h1 : 2'h3;
  assign _036_ = $signed(ranks_summaries_spare) + $signed(_035_);
  always @(posedge aclk)
    if (!_000_) ranks_summaries_spare <= 5'h1f;
    else if (_034_) ranks_summaries_spare <= _036_[4:0];
  assign _039_ = & ranks_summaries_spare[3:1];
  assign _040_ = ~ _039_;
  assign ranks_has_room = ranks_summaries_spare[4] | _040_;
  assign _024_ = & ranks_beats_spare[3:1];
  assign _025_ = ~ _024_;
  assign ranks_beats_has_room = ranks_beats_spare[4] | _025_;
  assign _012_ = ranks_has_room & ranks_beats_has_room;
  always @(posedge aclk)
    if (!_000_) ranks_i__ready <= 1'h0;
    else ranks_i__ready <= _012_;
  assign s_axis_tready = ranks_i__ready & out_of_reset;
  always @(posedge aclk)
    if (skid_empty) stage1__sideband <= { terms_beats_read1__bank0[16], 1'h1 };
  always @(posedge aclk)
    if (skid_empty) stage2__sideband <= stage1__sideband;
  always @(posedge aclk)
    if (skid_empty) stage3__sideband <= stage2__sideband;
  always @(posedge aclk)
    if (skid_empty) stage4__sideband <= stage3__sideband;
  always @(posedge aclk)
    if (skid_empty) stage5__sideband <= stage4__sideband;
  always @(posedge aclk)
    if (skid_empty) stage6__sideband <= stage5__sideband;
  assign _049_[10:1] = result0_rank;
  always @(posedge aclk)
    if (skid_empty) result0_multiply__term <= terms_beats_read1__bank0[14:0];
  assign _083_ = ^ { terms_summaries_write_at[3], terms_summaries_write_at[0] };
  assign _084_ = | terms_summaries_write_at[2:0];
  assign _085_ = ~ _084_;
  assign _071_ = _083_ ^ _085_;
  always @(posedge aclk)
    if (!_000_) terms_summaries_write_at <= 4'h0;
    else if (terms_push_14) terms_summaries_write_at <= { terms_summaries_write_at[2:0], _071_ };
  assign _086_[17:0] = terms_summary_total;
  always @(posedge aclk)
    if (!_000_) terms_summary_stage1__valid <= 1'h0;
    else if (terms_reducing) terms_summary_stage1__valid <= terms_beats_push;
  always @(posedge aclk)
    if (!_000_) terms_summary_stage2__valid <= 1'h0;
    else if (terms_reducing) terms_summary_stage2__valid <= terms_summary_stage1__valid;
  always @(posedge aclk)
    if (!_000_) terms_summary_stage3__valid <= 1'h0;
    else if (terms_reducing) terms_summary_stage3__valid <= terms_summary_stage2__valid;
  assign _087_ = terms_reducing & terms_summary_stage3__valid;
  always @(posedge aclk)
    if (terms_reducing) terms_summary_stage1__end <= stage4__marks[0];
  always @(posedge aclk)
    if (terms_reducing) terms_summary_stage2__end <= terms_summary_stage1__end;
  always @(posedge aclk)
    if (terms_reducing) terms_summary_stage3__end <= terms_summary_stage2__end;
  assign _088_ = _087_ & terms_summary_stage3__end;
  assign _004_ = ~ _000_;
  assign _002_ = | { _088_, _004_ };
  always @(posedge aclk)
    if (_002_) terms_summary_total_so_far <= 18'h00000;
    else if (_087_) terms_summary_total_so_far <= terms_summary_total;
  assign terms_summary_aligned0_value = { term0_term__term[9:0], 6'h00 } >> term0_term__term[11:10];
  always @(posedge aclk)
    if (terms_reducing) terms_summary_aligned0_shifted0__value <= terms_summary_aligned0_value;
  always @(posedge aclk)
    if (terms_reducing) terms_summary_aligned0_shifted0__places <= term0_term__term[14:10];
  assign terms_summary_aligned0_value_3 = terms_summary_aligned0_shifted0__value >> { terms_summary_aligned0_shifted0__places[3:2], 2'h0 };
  always @(posedge aclk)
    if (terms_reducing) terms_summary_aligned0_shifted1__value <= terms_summary_aligned0_value_3;
  always @(posedge aclk)
    if (terms_reducing) terms_summary_aligned0_shifted1__places <= terms_summary_aligned0_shifted0__places;
  assign terms_summary_aligned0_value_6 = terms_summary_aligned0_shifted1__value >> { terms_summary_aligned0_shifted1__places[4], 4'h0 };
  always @(posedge aclk)
    if (terms_reducing) terms_summary_aligned0_shifted2__value <= terms_summary_aligned0_value_6;
  assign { _086_[18], terms_summary_total } = terms_summary_total_so_far + terms_summary_aligned0_shifted2__value;
  always @(posedge aclk)
    if (terms_reducing) terms_summary_row__total <= terms_summary_total;
  assign _089_ = terms_summary_row__total[16] ? 2'h1 : 2'h0;
  always @(posedge aclk)
    if (terms_reducing)
      if (terms_summary_row__total[17]) terms_summary_normalise__octave <= 2'h2;
      else terms_summary_normalise__octave <= _089_;
  always @(posedge aclk)
    if (terms_reducing) terms_summary_shifted5__octave <= terms_summary_normalise__octave;
  always @(posedge aclk)
    if (terms_reducing) terms_summary_stage7__octave <= terms_summary_shifted5__octave;
  always @(posedge aclk)
    if (terms_reducing) terms_summary_stage8__octave <= terms_summary_stage7__octave;
  always @(posedge aclk)
    if (terms_reducing) terms_summary_stage9__octave <= terms_summary_stage8__octave;
  assign _090_[11:0] = terms_summary_inverse_total;
  always @(posedge aclk)
    if (terms_reducing) terms_summary_normalise__fraction <= terms_summary_row__total[16:4];
  assign terms_summary_fraction_11 = terms_summary_normalise__fraction >> terms_summary_normalise__octave;
  always @(posedge aclk)
    if (terms_reducing) terms_summary_shifted5__fraction <= terms_summary_fraction_11;
  always @(posedge aclk) begin
    if (terms_reducing) begin
      terms_summary_inverse_table_output <= terms_summary_inverse_table[terms_summary_shifted5__fraction[10:7]];
    end
  end
  assign terms_summary_inverse_read__word = terms_summary_inverse_table_output;
  always @(posedge aclk)
    if (terms_reducing) terms_summary_inverse_stage2__c0 <= terms_summary_inverse_read__word[19:8];
  assign terms_summary_inverse_t[5:0] = terms_summary_shifted5__fraction[5:0];
  assign terms_summary_inverse_t[6] = ~ terms_summary_shifted5__fraction[6];
  always @(posedge aclk)
    if (terms_reducing) terms_summary_inverse_read__t <= { terms_summary_inverse_t[6], terms_summary_shifted5__fraction[5:0] };
  assign terms_summary_inverse_product0_part0_0 = $signed(terms_summary_inverse_read__word[7:0]) * $signed(terms_summary_inverse_read__t);
  always @(posedge aclk)
    if (terms_reducing) terms_summary_inverse_product0_sum1__part0_0 <= terms_summary_inverse_product0_part0_0;
  assign { _090_[13:12], terms_summary_inverse_total } = $signed({ 1'h0, terms_summary_inverse_stage2__c0 }) + $signed(terms_summary_inverse_product0_sum1__part0_0[14:6]);
  always @(posedge aclk)
    if (terms_reducing) terms_summary_inverse_horner0__total <= terms_summary_inverse_total;
  always @(posedge aclk) begin
    if (terms_push_14)
      terms_summaries_bank0[terms_summaries_write_at] <= { terms_summary_stage9__octave, terms_summary_inverse_horner0__total[11:1] };
  end
  assign _072_ = ^ { terms_summaries_read_at[3], terms_summaries_read_at[0] };
  assign _073_ = | terms_summaries_read_at[2:0];
  assign _074_ = ~ _073_;
  assign _075_ = _072_ ^ _074_;
  always @(posedge aclk)
    if (!_000_) terms_summaries_read_at <= 4'h0;
    else if (terms_summaries_read) terms_summaries_read_at <= { terms_summaries_read_at[2:0], _075_ };
  always @(posedge aclk) begin
    if (terms_summaries_moving) begin
      terms_summaries_bank0_output <= terms_summaries_bank0[terms_summaries_read_at];
    end
  end
  assign inverse = terms_summaries_bank0_output;
  always @(posedge aclk)
    if (skid_empty) result0_multiply__inverse <= inverse;
  assign result0_places = result0_multiply__term[14:10] + result0_multiply__inverse[12:11];
  always @(posedge aclk)
    if (skid_empty) result0_stage2__places <= result0_places;
  assign result0_vanishes = | result0_stage2__places[5:4];
  always @(posedge aclk)
    if (skid_empty) result0_shifted2__vanishes <= result0_vanishes;
  always @(posedge aclk)
    if (skid_empty) result0_shifted3__vanishes <= result0_shifted2__vanishes;
  assign result0_product_part0_0 = result0_multiply__inverse[10:0] * result0_multiply__term[9:0];
  always @(posedge aclk)
    if (skid_empty) result0_product_sum1__part0_0 <= result0_product_part0_0;
  assign result0_halves = result0_product_sum1__part0_0[20:11] >> result0_stage2__places[1:0];
  always @(posedge aclk)
    if (skid_empty) result0_shifted2__halves <= result0_halves;
  always @(posedge aclk)
    if (skid_empty) result0_shifted2__places <= result0_stage2__places[3:0];
  assign result0_halves_17 = result0_shifted2__halves >> { result0_shifted2__places[3:2], 2'h0 };
  always @(posedge aclk)
    if (skid_empty) result0_shifted3__halves <= result0_halves_17;
  assign _047_ = result0_shifted3__vanishes ? 10'h000 : result0_shifted3__halves;
  assign { result0_rank, _049_[0] } = _047_ + 1'h1;
  always @(posedge aclk)
    if (skid_empty) result0_saturate__rank <= result0_rank;
  assign _048_ = | result0_saturate__rank[9:8];
  assign result0_code = result0_saturate__rank[7:0] | { _048_, _048_, _048_, _048_, _048_, _048_, _048_, _048_ };
  always @(posedge aclk)
    if (skid_empty) result0_output__code <= result0_code;
  always @(posedge aclk)
    skid_caught <= o__payload_28;
  assign o__payload_28 = skid_empty ? { stage6__sideband, result0_output__code } : skid_caught;
  assign m_axis_tdata = o__payload_28[7:0];
  assign m_axis_tlast = o__payload_28[9];

  // Values at power-up
  initial framer_framed__marks = 2'h0;
  initial framer_framed__valid = 1'h0;
  initial framer_framed__values = 8'h00;
  initial framer_position = 3'h0;
  initial ranks_beats_read0__valid = 1'h0;
  initial ranks_beats_read1__bank0 = 10'h000;
  initial ranks_beats_read1__valid = 1'h0;
  initial ranks_beats_read_at = 4'h0;
  initial ranks_beats_spare = 5'h1f;
  initial ranks_beats_write_at = 4'h0;
  initial ranks_i__ready = 1'h0;
  initial ranks_reducing = 1'h0;
  initial ranks_stage1__valid = 1'h0;
  initial ranks_summaries_read0__valid = 1'h0;
  initial ranks_summaries_read_at = 4'h0;
  initial ranks_summaries_spare = 5'h1f;
  initial ranks_summaries_write_at = 4'h0;
  initial ranks_summary_is_first = 1'h1;
  initial ranks_summary_largest = 8'h00;
  initial result0_multiply__inverse = 13'h0000;
  initial result0_multiply__term = 15'h0000;
  initial result0_output__code = 8'h00;
  initial result0_product_sum1__part0_0 = 21'h000000;
  initial result0_saturate__rank = 10'h000;
  initial result0_shifted2__halves = 10'h000;
  initial result0_shifted2__places = 4'h0;
  initial result0_shifted2__vanishes = 1'h0;
  initial result0_shifted3__halves = 10'h000;
  initial result0_shifted3__vanishes = 1'h0;
  initial result0_stage2__places = 6'h00;
  initial skid_caught = 10'h000;
  initial skid_empty = 1'h1;
  initial stage1__sideband = 2'h0;
  initial stage1__valid = 1'h0;
  initial stage2__marks = 2'h0;
  initial stage2__sideband = 2'h0;
  initial stage2__valid = 1'h0;
  initial stage2__valid_62 = 1'h0;
  initial stage3__marks = 2'h0;
  initial stage3__sideband = 2'h0;
  initial stage3__valid = 1'h0;
  initial stage3__valid_63 = 1'h0;
  initial stage4__marks = 2'h0;
  initial stage4__sideband = 2'h0;
  initial stage4__valid = 1'h0;
  initial stage4__valid_64 = 1'h0;
  initial stage5__sideband = 2'h0;
  initial stage5__valid = 1'h0;
  initial stage6__sideband = 2'h0;
  initial stage6__valid = 1'h0;
  initial subtracted__absent0 = 1'h0;
  initial subtracted__distance0 = 8'h00;
  initial subtracted__marks = 2'h0;
  initial subtracted__valid = 1'h0;
  initial term0_stage1__vanishes = 1'h0;
  initial term0_stage2__vanishes = 1'h0;
  initial term0_term__term = 15'h0000;
  initial term0_word_coefficients__c0 = 14'h0000;
  initial terms_beats_read0__valid = 1'h0;
  initial terms_beats_read1__bank0 = 17'h00000;
  initial terms_beats_read1__valid = 1'h0;
  initial terms_beats_read_at = 5'h00;
  initial terms_beats_spare = 6'h3f;
  initial terms_beats_write_at = 5'h00;
  initial terms_i__ready = 1'h0;
  initial terms_reducing = 1'h0;
  initial terms_stage1__valid = 1'h0;
  initial terms_stage2__valid = 1'h0;
  initial terms_stage3__valid = 1'h0;
  initial terms_stage4__valid = 1'h0;
  initial terms_stage5__valid = 1'h0;
  initial terms_stage6__valid = 1'h0;
  initial terms_stage7__valid = 1'h0;
  initial terms_stage8__valid = 1'h0;
  initial terms_stage9__valid = 1'h0;
  initial terms_summaries_read0__valid = 1'h0;
  initial terms_summaries_read_at = 4'h0;
  initial terms_summaries_spare = 5'h1f;
  initial terms_summaries_write_at = 4'h0;
  initial terms_summary_aligned0_shifted0__places = 5'h00;
  initial terms_summary_aligned0_shifted0__value = 16'h0000;
  initial terms_summary_aligned0_shifted1__places = 5'h00;
  initial terms_summary_aligned0_shifted1__value = 16'h0000;
  initial terms_summary_aligned0_shifted2__value = 16'h0000;
  initial terms_summary_inverse_horner0__total = 12'h000;
  initial terms_summary_inverse_product0_sum1__part0_0 = 15'h0000;
  initial terms_summary_inverse_read__t = 7'h00;
  initial terms_summary_inverse_stage2__c0 = 12'h000;
  initial terms_summary_normalise__fraction = 13'h0000;
  initial terms_summary_normalise__octave = 2'h0;
  initial terms_summary_row__total = 18'h00000;
  initial terms_summary_shifted5__fraction = 13'h0000;
  initial terms_summary_shifted5__octave = 2'h0;
  initial terms_summary_stage1__end = 1'h0;
  initial terms_summary_stage1__valid = 1'h0;
  initial terms_summary_stage2__end = 1'h0;
  initial terms_summary_stage2__valid = 1'h0;
  initial terms_summary_stage3__end = 1'h0;
  initial terms_summary_stage3__valid = 1'h0;
  initial terms_summary_stage7__octave = 2'h0;
  initial terms_summary_stage8__octave = 2'h0;
  initial terms_summary_stage9__octave = 2'h0;
  initial terms_summary_total_so_far = 18'h00000;
  initial out_of_reset = 1'h0;
  initial begin
    term0_word_table[0] = 16'h0200;
    term0_word_table[1] = 16'hc7eb;
    term0_word_table[2] = 16'h87d6;
    term0_word_table[3] = 16'h87c2;
    term0_word_table[4] = 16'h87ae;
    term0_word_table[5] = 16'hc79b;
    term0_word_table[6] = 16'h0788;
    term0_word_table[7] = 16'h8776;
    term0_word_table[8] = 16'hc763;
    term0_word_table[9] = 16'h8752;
    term0_word_table[10] = 16'h0740;
    term0_word_table[11] = 16'hc72f;
    term0_word_table[12] = 16'h871e;
    term0_word_table[13] = 16'h870e;
    term0_word_table[14] = 16'h86fe;
    term0_word_table[15] = 16'h86ee;
    term0_word_table[16] = 16'hc6df;
    term0_word_table[17] = 16'h06d0;
    term0_word_table[18] = 16'h46c1;
    term0_word_table[19] = 16'h86b2;
    term0_word_table[20] = 16'h06a4;
    term0_word_table[21] = 16'h8696;
    term0_word_table[22] = 16'h4689;
    term0_word_table[23] = 16'h067c;
    term0_word_table[24] = 16'h866e;
    term0_word_table[25] = 16'h8662;
    term0_word_table[26] = 16'h4655;
    term0_word_table[27] = 16'h4649;
    term0_word_table[28] = 16'h463d;
    term0_word_table[29] = 16'h4631;
    term0_word_table[30] = 16'h8626;
    term0_word_table[31] = 16'h861a;
    term0_word_table[32] = 16'hc60f;
    term0_word_table[33] = 16'h0604;
    term0_word_table[34] = 16'h0bf4;
    term0_word_table[35] = 16'hcbdf;
    term0_word_table[36] = 16'hcbcb;
    term0_word_table[37] = 16'hcbb7;
    term0_word_table[38] = 16'hcba3;
    term0_word_table[39] = 16'h0b90;
    term0_word_table[40] = 16'h4b7d;
    term0_word_table[41] = 16'hcb6b;
    term0_word_table[42] = 16'h4b59;
    term0_word_table[43] = 16'hcb47;
    term0_word_table[44] = 16'h8b36;
    term0_word_table[45] = 16'h4b25;
    term0_word_table[46] = 16'h4b15;
    term0_word_table[47] = 16'h4b05;
    term0_word_table[48] = 16'h4af5;
    term0_word_table[49] = 16'h4ae5;
    term0_word_table[50] = 16'h8ad6;
    term0_word_table[51] = 16'hcac7;
    term0_word_table[52] = 16'h4ab9;
    term0_word_table[53] = 16'h8aaa;
    term0_word_table[54] = 16'h0a9c;
    term0_word_table[55] = 16'hca8f;
    term0_word_table[56] = 16'h4a81;
    term0_word_table[57] = 16'h0a74;
    term0_word_table[58] = 16'hca67;
    term0_word_table[59] = 16'h8a5a;
    term0_word_table[60] = 16'h8a4e;
    term0_word_table[61] = 16'h8a42;
    term0_word_table[62] = 16'h8a36;
    term0_word_table[63] = 16'h8a2a;
    term0_word_table[64] = 16'hca1f;
    term0_word_table[65] = 16'h0a14;
    term0_word_table[66] = 16'h4a09;
    term0_word_table[67] = 16'h4ffd;
    term0_word_table[68] = 16'h0fe8;
    term0_word_table[69] = 16'hcfd3;
    term0_word_table[70] = 16'hcfbf;
    term0_word_table[71] = 16'hcfab;
    term0_word_table[72] = 16'h0f98;
    term0_word_table[73] = 16'h4f85;
    term0_word_table[74] = 16'hcf73;
    term0_word_table[75] = 16'h4f61;
    term0_word_table[76] = 16'hcf4f;
    term0_word_table[77] = 16'h4f3d;
    term0_word_table[78] = 16'h0f2c;
    term0_word_table[79] = 16'h0f1c;
    term0_word_table[80] = 16'hcf0b;
    term0_word_table[81] = 16'hcefb;
    term0_word_table[82] = 16'h0eec;
    term0_word_table[83] = 16'h0edc;
    term0_word_table[84] = 16'h4ecd;
    term0_word_table[85] = 16'hcebf;
    term0_word_table[86] = 16'h0eb0;
    term0_word_table[87] = 16'h8ea2;
    term0_word_table[88] = 16'h0e94;
    term0_word_table[89] = 16'hce87;
    term0_word_table[90] = 16'h4e79;
    term0_word_table[91] = 16'h0e6c;
    term0_word_table[92] = 16'h0e60;
    term0_word_table[93] = 16'hce53;
    term0_word_table[94] = 16'hce47;
    term0_word_table[95] = 16'hce3b;
    term0_word_table[96] = 16'hce2f;
    term0_word_table[97] = 16'h0e24;
    term0_word_table[98] = 16'h4e19;
    term0_word_table[99] = 16'h8e0e;
    term0_word_table[100] = 16'hce03;
    term0_word_table[101] = 16'h13f0;
    term0_word_table[102] = 16'h13dc;
    term0_word_table[103] = 16'hd3c7;
    term0_word_table[104] = 16'h13b4;
    term0_word_table[105] = 16'h13a0;
    term0_word_table[106] = 16'h538d;
    term0_word_table[107] = 16'h937a;
    term0_word_table[108] = 16'h1368;
    term0_word_table[109] = 16'h9356;
    term0_word_table[110] = 16'h5345;
    term0_word_table[111] = 16'h1334;
    term0_word_table[112] = 16'hd323;
    term0_word_table[113] = 16'h9312;
    term0_word_table[114] = 16'h9302;
    term0_word_table[115] = 16'h92f2;
    term0_word_table[116] = 16'hd2e3;
    term0_word_table[117] = 16'h12d4;
    term0_word_table[118] = 16'h52c5;
    term0_word_table[119] = 16'h92b6;
    term0_word_table[120] = 16'h12a8;
    term0_word_table[121] = 16'h929a;
    term0_word_table[122] = 16'h128c;
    term0_word_table[123] = 16'hd27f;
    term0_word_table[124] = 16'h9272;
    term0_word_table[125] = 16'h5265;
    term0_word_table[126] = 16'h1258;
    term0_word_table[127] = 16'h124c;
    term0_word_table[128] = 16'h1240;
    term0_word_table[129] = 16'h1234;
    term0_word_table[130] = 16'h5229;
    term0_word_table[131] = 16'h521d;
    term0_word_table[132] = 16'h9212;
    term0_word_table[133] = 16'hd207;
    term0_word_table[134] = 16'h57f9;
    term0_word_table[135] = 16'h17e4;
    term0_word_table[136] = 16'h17d0;
    term0_word_table[137] = 16'h17bc;
    term0_word_table[138] = 16'h17a8;
    term0_word_table[139] = 16'h5795;
    term0_word_table[140] = 16'h9782;
    term0_word_table[141] = 16'h1770;
    term0_word_table[142] = 16'h975e;
    term0_word_table[143] = 16'h174c;
    term0_word_table[144] = 16'hd73b;
    term0_word_table[145] = 16'h972a;
    term0_word_table[146] = 16'h5719;
    term0_word_table[147] = 16'h5709;
    term0_word_table[148] = 16'h56f9;
    term0_word_table[149] = 16'h56e9;
    term0_word_table[150] = 16'h96da;
    term0_word_table[151] = 16'hd6cb;
    term0_word_table[152] = 16'h16bc;
    term0_word_table[153] = 16'h96ae;
    term0_word_table[154] = 16'h16a0;
    term0_word_table[155] = 16'h9692;
    term0_word_table[156] = 16'h5685;
    term0_word_table[157] = 16'hd677;
    term0_word_table[158] = 16'h966a;
    term0_word_table[159] = 16'h965e;
    term0_word_table[160] = 16'h5651;
    term0_word_table[161] = 16'h5645;
    term0_word_table[162] = 16'h5639;
    term0_word_table[163] = 16'h562d;
    term0_word_table[164] = 16'h9622;
    term0_word_table[165] = 16'hd617;
    term0_word_table[166] = 16'h160c;
    term0_word_table[167] = 16'h5601;
    term0_word_table[168] = 16'h5bed;
    term0_word_table[169] = 16'h5bd9;
    term0_word_table[170] = 16'h1bc4;
    term0_word_table[171] = 16'h5bb1;
    term0_word_table[172] = 16'h5b9d;
    term0_word_table[173] = 16'h9b8a;
    term0_word_table[174] = 16'h1b78;
    term0_word_table[175] = 16'h5b65;
    term0_word_table[176] = 16'hdb53;
    term0_word_table[177] = 16'h9b42;
    term0_word_table[178] = 16'h5b31;
    term0_word_table[179] = 16'h1b20;
    term0_word_table[180] = 16'h1b10;
    term0_word_table[181] = 16'h1b00;
    term0_word_table[182] = 16'h1af0;
    term0_word_table[183] = 16'h1ae0;
    term0_word_table[184] = 16'h5ad1;
    term0_word_table[185] = 16'h9ac2;
    term0_word_table[186] = 16'h1ab4;
    term0_word_table[187] = 16'h9aa6;
    term0_word_table[188] = 16'h1a98;
    term0_word_table[189] = 16'h9a8a;
    term0_word_table[190] = 16'h5a7d;
    term0_word_table[191] = 16'h1a70;
    term0_word_table[192] = 16'hda63;
    term0_word_table[193] = 16'h9a56;
    term0_word_table[194] = 16'h9a4a;
    term0_word_table[195] = 16'h9a3e;
    term0_word_table[196] = 16'h9a32;
    term0_word_table[197] = 16'hda27;
    term0_word_table[198] = 16'h1a1c;
    term0_word_table[199] = 16'h1a10;
    term0_word_table[200] = 16'h9a06;
    term0_word_table[201] = 16'h9ff6;
    term0_word_table[202] = 16'h5fe1;
    term0_word_table[203] = 16'h5fcd;
    term0_word_table[204] = 16'h5fb9;
    term0_word_table[205] = 16'h5fa5;
    term0_word_table[206] = 16'h9f92;
    term0_word_table[207] = 16'hdf7f;
    term0_word_table[208] = 16'h5f6d;
    term0_word_table[209] = 16'hdf5b;
    term0_word_table[210] = 16'h5f49;
    term0_word_table[211] = 16'h1f38;
    term0_word_table[212] = 16'hdf27;
    term0_word_table[213] = 16'hdf17;
    term0_word_table[214] = 16'h9f06;
    term0_word_table[215] = 16'h9ef6;
    term0_word_table[216] = 16'hdee7;
    term0_word_table[217] = 16'h1ed8;
    term0_word_table[218] = 16'h5ec9;
    term0_word_table[219] = 16'h9eba;
    term0_word_table[220] = 16'h1eac;
    term0_word_table[221] = 16'h9e9e;
    term0_word_table[222] = 16'h1e90;
    term0_word_table[223] = 16'h9e82;
    term0_word_table[224] = 16'h5e75;
    term0_word_table[225] = 16'h1e68;
    term0_word_table[226] = 16'h1e5c;
    term0_word_table[227] = 16'hde4f;
    term0_word_table[228] = 16'hde43;
    term0_word_table[229] = 16'hde37;
    term0_word_table[230] = 16'h1e2c;
    term0_word_table[231] = 16'h1e20;
    term0_word_table[232] = 16'h5e15;
    term0_word_table[233] = 16'h9e0a;
    term0_word_table[234] = 16'he3ff;
    term0_word_table[235] = 16'ha3ea;
    term0_word_table[236] = 16'h63d5;
    term0_word_table[237] = 16'h63c1;
    term0_word_table[238] = 16'h63ad;
    term0_word_table[239] = 16'ha39a;
    term0_word_table[240] = 16'he387;
    term0_word_table[241] = 16'h6375;
    term0_word_table[242] = 16'ha362;
    term0_word_table[243] = 16'h6351;
    term0_word_table[244] = 16'he33f;
    term0_word_table[245] = 16'ha32e;
    term0_word_table[246] = 16'h631d;
    term0_word_table[247] = 16'h630d;
    term0_word_table[248] = 16'h62fd;
    term0_word_table[249] = 16'h62ed;
    term0_word_table[250] = 16'ha2de;
    term0_word_table[251] = 16'he2cf;
    term0_word_table[252] = 16'h22c0;
    term0_word_table[253] = 16'ha2b2;
    term0_word_table[254] = 16'h22a4;
    term0_word_table[255] = 16'ha296;
  end
  initial begin
    terms_summary_inverse_table[0] = 20'hf8688;
    terms_summary_inverse_table[1] = 20'hea395;
    terms_summary_inverse_table[2] = 20'hdd8a0;
    terms_summary_inverse_table[3] = 20'hd22aa;
    terms_summary_inverse_table[4] = 20'hc7eb2;
    terms_summary_inverse_table[5] = 20'hbe9b9;
    terms_summary_inverse_table[6] = 20'hb62bf;
    terms_summary_inverse_table[7] = 20'hae6c5;
    terms_summary_inverse_table[8] = 20'ha74c9;
    terms_summary_inverse_table[9] = 20'ha0bce;
    terms_summary_inverse_table[10] = 20'h9aad1;
    terms_summary_inverse_table[11] = 20'h950d5;
    terms_summary_inverse_table[12] = 20'h8fdd8;
    terms_summary_inverse_table[13] = 20'h8afda;
    terms_summary_inverse_table[14] = 20'h866dd;
    terms_summary_inverse_table[15] = 20'h822df;
  end
endmodule
/* verilator lint_restore */
