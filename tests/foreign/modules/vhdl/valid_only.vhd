-- Three stages with a valid bit, on a copy of the clock, which comes delta cycles late.
library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;
use work.sums.all;

entity valid_only is
  generic (FAULT : string := "");
  port (clk, rst, vi : in std_logic; d : in std_logic_vector(9 downto 0);
        vo : out std_logic; q : out std_logic_vector(4 downto 0));
end entity;

architecture rtl of valid_only is
  signal copy, late : std_logic;
  signal v : std_logic_vector(2 downto 0);
  signal s1, s2 : word;
begin
  copy <= clk;
  late <= copy;
  process (late) begin
    if rising_edge(late) then
      s1 <= plus(signed(d(4 downto 0)), signed(d(9 downto 5)));
      s2 <= s1;
      q <= std_logic_vector(s2) after 1 ns;
      v <= v(1 downto 0) & vi;
      if rst = '1' and FAULT /= "no_reset" then v <= "000"; end if;
      if FAULT = "keeps_a_stage" then v(1) <= v(0); end if;
    end if;
  end process;
  vo <= 'X' when FAULT = "unknown_valid" and v = "010" else v(2);
end architecture;
