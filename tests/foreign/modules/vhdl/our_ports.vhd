-- Has the ports of `add --n 8`, and so needs no description.
library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;
use work.sums.all;

entity our_ports is
  generic (FAULT : string := "");
  port (aclk, aresetn, s_axis_tvalid, s_axis_tlast, m_axis_tready : in std_logic;
        s_axis_tdata : in std_logic_vector(15 downto 0);
        s_axis_tready, m_axis_tvalid, m_axis_tlast : out std_logic;
        m_axis_tdata : out std_logic_vector(7 downto 0));
end entity;

architecture rtl of our_ports is
  signal awake : std_logic;
begin
  s_axis_tready <= awake and (m_axis_tready or not m_axis_tvalid);
  process (aclk)
    variable sum : integer;
  begin
    if rising_edge(aclk) then
      if s_axis_tready then
        sum := to_integer(signed(s_axis_tdata(7 downto 0)));
        sum := sum + to_integer(signed(s_axis_tdata(15 downto 8)));
        if FAULT /= "wraps" then sum := maximum(-128, minimum(127, sum)); end if;
        m_axis_tdata <= std_logic_vector(to_unsigned(sum mod 256, 8));
        m_axis_tvalid <= s_axis_tvalid;
        m_axis_tlast <= s_axis_tlast;
      end if;
      awake <= aresetn;
      if not aresetn then m_axis_tvalid <= '0'; end if;
    end if;
  end process;
end architecture;
