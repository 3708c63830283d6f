-- Takes an operand a cycle, in turns that it counts from reset.
library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;
use work.sums.all;

entity two_turns is
  generic (FAULT : string := "");
  port (clk, rst : in std_logic; a, b : in unsigned(4 downto 0); y : out unsigned(4 downto 0));
end entity;

architecture rtl of two_turns is
  signal turn : natural range 0 to 2;
  signal p, q : word;
begin
  process (clk) begin
    if rising_edge(clk) then
      turn <= 0 when rst = '1' or turn = 2 else turn + 1;
      if turn = 0 then p <= signed(a); end if;
      if turn = 1 or (turn = 2 and FAULT /= "") then q <= signed(b); end if;
      if turn = 2 then y <= unsigned(plus(p, q)); end if;
      if turn = 1 and FAULT = "stale" then q <= q; end if;
    end if;
  end process;
end architecture;
