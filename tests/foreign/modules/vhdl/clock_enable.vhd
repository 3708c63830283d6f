-- Two stages under one enable, in VHDL-93 with Synopsys's arithmetic.
library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;
use ieee.std_logic_unsigned.all;
use work.sums.all;

entity clock_enable is
  generic (FAULT : string := "");
  port (CLK, CE : in std_logic; A, B : in std_logic_vector(0 to 4);
        S : out std_logic_vector(5 downto 1));
end entity;

architecture rtl of clock_enable is
  signal default, force : word;  -- VHDL-2008 reserves both names.
begin
  process (CLK) begin
    if CLK'event and CLK = '1' then
      if CE = '1' then
        default <= word(A + 0);
        force <= word(B);
      end if;
      if CE = '1' or FAULT = "runs_on" then S <= std_logic_vector(plus(default, force)); end if;
    end if;
  end process;
end architecture;
