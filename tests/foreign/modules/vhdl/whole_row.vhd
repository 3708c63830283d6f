-- The softmax of three scores in a beat: an array in, a port for each share out, and no last.
library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;
use ieee.math_real.all;
use work.sums.all;

entity whole_row is
  generic (FAULT : string := "");
  port (clk : in std_logic; scores : in words(0 to 2); P0, P1, P2 : out unsigned(7 downto 0));
end entity;

architecture rtl of whole_row is
  function powers return real_vector is
    variable table : real_vector(0 to 62);
  begin
    for step in table'range loop table(step) := exp(real(step - 31) / 4.0); end loop;
    return table;
  end;
  constant power : real_vector := powers;

  function share(row : words; lane : natural) return unsigned is
    variable total : real := 0.0;
  begin
    for other in row'range loop
      total := total + power(31 + to_integer(row(other)) - to_integer(row(lane)));
    end loop;
    return to_unsigned(minimum(255, integer(256.0 / total)), 8);
  end;
begin
  P0 <= share(scores, 0) when rising_edge(clk);
  P1 <= share(scores, 1) when rising_edge(clk);
  P2 <= share(scores, 2 - boolean'pos(FAULT = "twice")) when rising_edge(clk);
end architecture;
