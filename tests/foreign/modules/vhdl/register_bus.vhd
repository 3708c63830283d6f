-- Operands, a mode and flags share two words, one of them numbered from its top.
library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;
use work.sums.all;

entity register_bus is
  generic (FAULT : string := "");
  port (command : in std_logic_vector(0 to 13);
        status : out std_logic_vector(16 downto 1); gain : out real);
end entity;

architecture rtl of register_bus is
  alias a is command(4 to 8);
  alias b is command(9 to 13);
begin
  status(13 downto 9) <= std_logic_vector(plus(signed(a), signed(b)))
    when command(0 to 3) = "1100" and FAULT = "" else a xor b;
end architecture;
