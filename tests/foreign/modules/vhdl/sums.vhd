-- What the twins share. Each adds numbers of five bits, and has a fault for each value of FAULT.
library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;

package sums is
  subtype word is signed(4 downto 0);
  type words is array (natural range <>) of word;
  type beat is record
    valid : std_logic;
    data : word;
  end record;
  function plus(a, b : word) return word;
end package;

package body sums is
  function plus(a, b : word) return word is
    constant wide : signed(5 downto 0) := resize(a, 6) + b;
  begin
    if wide(5) = wide(4) then return wide(4 downto 0); end if;
    return (4 => wide(5), others => wide(4));
  end;
end package body;
