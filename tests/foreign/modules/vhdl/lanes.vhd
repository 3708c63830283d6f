-- Arrays of vectors that run either way, and an instance of another file's entity for each lane.
library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;
use work.sums.all;

entity lanes is
  generic (FAULT : string := ""; COUNT : positive := 8);
  port (clk : in std_logic; mode : in bit_vector(1 downto 0);
        a : in words(0 to COUNT - 1);
        b : in words(COUNT - 1 downto 0);
        y : out words(1 to COUNT));
end entity;

architecture rtl of lanes is
  component combinational is
    port (a, b : in word; y : out word);
  end component;
  signal found : words(y'range);
begin
  each : for lane in a'range generate
    constant other : natural := lane + boolean'pos(FAULT = "reversed") * (COUNT - 1 - 2 * lane);
  begin
    adder : combinational port map (a(lane), b(other), found(lane + 1));
  end generate;
  y <= found when rising_edge(clk) and mode = "01";
end architecture;
