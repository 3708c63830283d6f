-- One stage with valid, ready and last, and an asynchronous reset.
library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;
use work.sums.all;

entity async_handshake is
  generic (FAULT : string := "");
  port (i_Clk, i_Rst_n, i_Valid, i_Last, i_Ready : in std_ulogic; i_A, i_B : in word;
        o_Ready, o_Valid, o_Last : buffer std_ulogic; o_Sum : out word);
end entity;

architecture rtl of async_handshake is
begin
  o_Ready <= '1' when FAULT = "ignores_ready" else i_Ready or not o_Valid;
  process (i_Clk, i_Rst_n) begin
    if i_Rst_n = '0' then
      o_Valid <= '0';
    elsif rising_edge(i_Clk) and o_Ready = '1' then
      o_Valid <= i_Valid;
      o_Last <= '0' when FAULT = "loses_last" else i_Last;
      o_Sum <= plus(i_A, i_B);
    end if;
  end process;
end architecture;
