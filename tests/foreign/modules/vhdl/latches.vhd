-- A register made of two latches.
library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;
use work.sums.all;

entity latches is
  generic (FAULT : string := "");
  port (clk : in std_logic; a, b : in word; y : out word);
end entity;

architecture rtl of latches is
  signal first : word;
begin
  first <= plus(a, b) when clk = '0' or FAULT = "one_latch";
  y <= first when clk = '1';
end architecture;
