"""CPU time and memory of commands that start with an empty cache."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from . import usage
from .rows import Figure, Row

_WIDE = {
    "softmax": ["--n 16 --b 12 --length 1024", "--in-format bf16 --length 1024"],
    "rmsnorm": ["--n 16 --b 4 --out-format 16/12 --length 768", "--in-format bf16 --length 768"],
}
_WIDE["layernorm"] = _WIDE["rmsnorm"]
_TANH = """
module own_tanh (input clk, input x_valid, input signed [15:0] x,
                 output reg y_valid = 0, output reg signed [15:0] y);
  reg signed [15:0] knots[0:512];
  initial $readmemh("knots.hex", knots);
  wire [9:0] place = {1'b0, !x[15], x[14:7]};
  reg signed [15:0] left, right;
  reg signed [7:0] along;
  reg valid = 0;
  wire signed [23:0] rise = (right - left) * along + 64;
  always @(posedge clk) begin
    {left, right, along} <= {knots[place], knots[place + 10'd1], 1'b0, x[6:0]};
    y <= left + (rise >>> 7);
    {valid, y_valid} <= {x_valid, valid};
  end
endmodule
"""
_ROLES = "clock=clk in_valid=x_valid in_data=x out_valid=y_valid out_data=y"


def _cold(words: str) -> usage.Usage:
    with usage.empty_cache() as folder:
        return usage.of_command(folder, *words.split())


def _help() -> list[Figure]:
    return [Figure("CPU s", min(_cold("--help").seconds for _ in range(3)), 0.3)]


def _gbmv() -> list[Figure]:
    seconds, peak = _cold("generate gbmv --lanes 16 -o core")
    return [Figure("CPU s", seconds, 12), Figure("Peak memory, MB", peak / 1e6, 400)]


def _wide(kind: str) -> list[Figure]:
    fixed, floats = (_cold(f"generate {kind} {each} --lanes 64 -o core") for each in _WIDE[kind])
    return [Figure("16 bits, CPU s", fixed.seconds, 15), Figure("bf16", floats.seconds, 15)]


def _sweep() -> list[Figure]:
    knots = np.rint(4096 * np.tanh(np.linspace(-8, 8, 513))).astype(np.int16).view(np.uint16)
    ports = "".join(f" --port {role}" for role in _ROLES.split())
    words = f"sweep tanh --n 16 --b 12 --out-format 16/12 --rtl own_tanh.v --within 2{ports}"
    with usage.empty_cache() as folder:
        (folder / "own_tanh.v").write_text(_TANH)
        np.savetxt(folder / "knots.hex", knots, "%04x")
        return [Figure("CPU s", usage.of_command(folder, *words.split()).seconds, 40)]


def rows() -> Iterator[Row]:
    yield Row("host", "sspu --help", _help)
    yield Row("host", "generate gbmv, 16 lanes", _gbmv)
    for kind in _WIDE:
        yield Row("host", f"generate {kind}, 64 lanes", partial(_wide, kind))
    yield Row("host", "sweep of a user's 16-bit tanh, under both readings", _sweep)
