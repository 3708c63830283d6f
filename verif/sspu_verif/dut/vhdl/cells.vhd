-- What the cells of a netlist do. An unknown input is never taken for a 0 or a 1.
library ieee;
use ieee.std_logic_1164.all;

package sspu_cells is
  subtype bits is std_ulogic_vector;
  function any_high(a : bits) return std_ulogic;
  function all_high(a : bits) return std_ulogic;
  function pick(s, a, b : std_ulogic) return std_ulogic;
  function pick(s : std_ulogic; a, b : bits) return bits;
  function sum(a, b : bits; carry_in : std_ulogic) return bits;
  function whole(a : bits; is_signed : boolean) return integer;
  function bits_of(value : integer; width : positive) return bits;
  function level(value : boolean) return std_ulogic;
end package;

package body sspu_cells is
  function any_high(a : bits) return std_ulogic is
    variable y : std_ulogic := '0';
  begin
    for i in a'range loop
      if a(i) = '1' then return '1'; elsif a(i) /= '0' then y := 'X'; end if;
    end loop;
    return y;
  end;

  function all_high(a : bits) return std_ulogic is
  begin
    return not any_high(not a);
  end;

  function pick(s, a, b : std_ulogic) return std_ulogic is
  begin
    if s = '1' then return b; elsif s = '0' or a = b then return a; else return 'X'; end if;
  end;

  function pick(s : std_ulogic; a, b : bits) return bits is
  begin
    if s = '1' then return b; elsif s = '0' then return a; end if;
    return (a and b) or ((a or b) and bits'(a'range => 'X'));
  end;

  function sum(a, b : bits; carry_in : std_ulogic) return bits is
    alias left : bits(a'length - 1 downto 0) is a;
    alias right : bits(left'range) is b;
    variable y : bits(left'range);
    variable carry : std_ulogic := carry_in;
  begin
    for i in y'reverse_range loop
      y(i) := left(i) xor right(i) xor carry;
      carry := (left(i) and right(i)) or (carry and (left(i) or right(i)));
    end loop;
    return y;
  end;

  function whole(a : bits; is_signed : boolean) return integer is
    variable y : integer := 0;
  begin
    if is_signed and a(a'left) = '1' then y := -1; end if;
    for i in a'range loop
      y := 2 * y + boolean'pos(a(i) = '1');
    end loop;
    return y;
  end;

  function bits_of(value : integer; width : positive) return bits is
    variable y : bits(width - 1 downto 0);
    variable rest : integer := value;
  begin
    for i in y'reverse_range loop
      y(i) := level(rest mod 2 = 1);
      rest := (rest - rest mod 2) / 2;
    end loop;
    return y;
  end;

  function level(value : boolean) return std_ulogic is
  begin
    if value then return '1'; else return '0'; end if;
  end;
end package body;
