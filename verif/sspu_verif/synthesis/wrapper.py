"""The frame that a core is measured in: one register on every port, and a live handshake."""

from sspu_golden.spec.ports import Port
from sspu_hdl.design import Design

INSTANCE = "core"


def top_name(design: Design) -> str:
    return f"{design.name}_measured"


def wrapper(top: str, module: str, ports: list[Port], *, few_pins: bool = False) -> str:
    """With `few_pins`, the input registers form a chain and the outputs shift out through another.

    That fits any core into a small package, and keeps all of its logic alive.
    """
    clock = next(port.name for port in ports if port.role == "clock")
    inputs = [port for port in ports if port.is_input and port.name != clock]
    outputs = [port for port in ports if not port.is_input]
    connections, width = [f".{clock}({clock})"], {}
    for bus, group in (("to_core", inputs), ("from_core", outputs)):
        width[bus] = 0
        for port in group:
            connections.append(f".{port.name}({bus}[{width[bus]} +: {port.width}])")
            width[bus] += port.width
    top_in, top_out = width["to_core"] - 1, width["from_core"] - 1
    if few_pins:
        pins = "input serial_in, input capture, output serial_out"
        body = f"""
  reg [{top_out}:0] outputs, shifting;
  always @(posedge {clock}) begin
    to_core <= {{to_core, serial_in}};
    shifting <= capture ? outputs : shifting >> 1;
  end
  assign serial_out = shifting[0];"""
    else:
        pins = f"input [{top_in}:0] inputs, output reg [{top_out}:0] outputs"
        body = f"\n  always @(posedge {clock}) to_core <= inputs;"
    return f"""module {top}(input {clock}, {pins});
  reg [{top_in}:0] to_core;
  wire [{top_out}:0] from_core;{body}
  always @(posedge {clock}) outputs <= from_core;
  {module} {INSTANCE}({", ".join(connections)});
endmodule
"""
