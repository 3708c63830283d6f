-- A strobe and an acknowledgement for each operand, and for the result, in records.
library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;
use work.sums.all;

entity strobe_ack is
  generic (FAULT : string := "");
  port (clk, rst, z_ack : in std_logic; a, b : in beat;
        a_ack, b_ack : out std_logic; z : out beat);
end entity;

architecture rtl of strobe_ack is
  signal p, q : beat;
begin
  a_ack <= not p.valid;
  b_ack <= not q.valid;
  z <= (p.valid and q.valid, plus(p.data, q.data));
  process (clk) begin
    if rising_edge(clk) then
      if a_ack then p <= a; end if;
      if b_ack then q <= b; end if;
      if FAULT = "takes_b_with_a" then q.data <= b.data when a_ack else q.data; end if;
      if rst or (z.valid and z_ack) then
        p.valid <= '0';
        q.valid <= '0';
      end if;
    end if;
  end process;
end architecture;
