-- One sum at a time, on ports that are not of std_logic.
library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;
use work.sums.all;

entity start_done is
  generic (FAULT : string := "");
  port (clk : in bit; reset, start : in boolean; a, b : in integer range -16 to 15;
        done : out boolean; y : out integer range -16 to 15);
end entity;

architecture rtl of start_done is
  signal left : natural;
begin
  process (clk) begin
    if rising_edge(clk) then
      if reset then left <= 0;
      elsif start then left <= 2 + a mod 4;
      elsif left > 0 then left <= left - 1;
      end if;
      if left = 1 then y <= maximum(-16, minimum(15, a + b)); end if;
    end if;
  end process;
  done <= left <= 1 when FAULT = "too_soon" else left = 0;
end architecture;
