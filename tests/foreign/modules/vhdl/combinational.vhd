-- Has no clock.
library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;
use work.sums.all;

entity combinational is
  generic (FAULT : string := "");
  port (a, b : in word; y : out word);
end entity;

architecture rtl of combinational is
begin
  y <= a + b when FAULT = "wraps" else
       (others => 'U') when FAULT = "undefined" and a = 0 and b = 3 else
       (others => 'Z') when FAULT = "floats" and a = 0 and b = 0 else
       plus(a, b);
end architecture;
