-- Ends the simulation, or never lets it go on, at one input.
library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;
use work.sums.all;

entity stops is
  generic (FAULT : string := "");
  port (a, b : in word; y : out word);
end entity;

architecture rtl of stops is
  signal ring : boolean;
begin
  y <= plus(a, b);
  ring <= not ring when FAULT = "loop" and a = 7 else false;
  process (a)
    variable small : natural range 0 to 3;
  begin
    if a = 7 then
      assert FAULT /= "assert" report "seven is unlucky" severity failure;
      if FAULT = "finish" then std.env.finish; end if;
      if FAULT = "range" then small := to_integer(a); end if;
    end if;
  end process;
end architecture;
