-- tanh 8/4, from a table in a file, on fixed-point ports.
library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;
use ieee.fixed_pkg.all;
use std.textio.all;
use work.sums.all;

entity loaded_table is
  generic (NAME : string := "tanh.hex");
  port (clk : in std_logic; x : in sfixed(3 downto -4); y : out sfixed(3 downto -4));
end entity;

architecture rtl of loaded_table is
  type table is array (0 to 255) of std_logic_vector(7 downto 0);
  impure function loaded return table is
    file source : text open read_mode is NAME;
    variable row : line;
    variable rom : table;
  begin
    for at in rom'range loop
      if at mod 16 = 0 then
        exit when endfile(source);
        readline(source, row);
      end if;
      hread(row, rom(at));
    end loop;
    return rom;
  end;
  constant rom : table := loaded;
begin
  y <= to_sfixed(rom(to_integer(unsigned(to_slv(x)))), y) when rising_edge(clk);
end architecture;
