-- Adds numbers that hold a sign and a magnitude.
library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;
use work.sums.all;

entity sign_magnitude is
  generic (FAULT : string := "");
  port (a, b : in word; y : out word);
end entity;

architecture rtl of sign_magnitude is
  function value(x : word) return integer is
  begin
    return to_integer('0' & x(3 downto 0)) * (1 - 2 * boolean'pos(x(4) = '1'));
  end;
begin
  process (all)
    variable sum : integer;
  begin
    sum := value(a) + value(b);
    y <= to_signed(minimum(abs sum, 15), 5);
    if sum < 0 and FAULT /= "no_sign" then y(4) <= '1'; end if;
  end process;
end architecture;
