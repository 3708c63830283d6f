"""Time and memory of the commands that read large files."""

import gzip
import tempfile
from pathlib import Path

import numpy as np

import sspu
from sspu_verif import tools

from .rows import Figure
from .usage import of_command

_GELU = ["gelu", "--n", "16", "--b", "12"]
_BENCH = """
module bench;
  reg aclk = 0, aresetn = 0, valid = 0, ready = 0;
  reg [15:0] data = 0;
  integer sent = 0;
  wire taken;
  gelu dut (.aclk(aclk), .aresetn(aresetn), .s_axis_tdata(data), .s_axis_tlast(1'b0),
            .s_axis_tvalid(valid), .s_axis_tready(taken), .m_axis_tready(ready));
  always #5 aclk = !aclk;
  always @(posedge aclk) begin
    {aresetn, ready} <= {1'b1, $random % 4 != 0};
    if (valid && taken) sent = sent + 1;
    if (!valid || taken) {valid, data} <= {sent < `BEATS && $random % 4 != 0, 16'($random)};
  end
  initial begin
    $dumpfile("dump.vcd");
    $dumpvars(1, dut.aclk, dut.aresetn, dut.s_axis_tdata, dut.s_axis_tvalid, dut.s_axis_tready);
    $dumpvars(1, dut.m_axis_tdata, dut.m_axis_tvalid, dut.m_axis_tready);
    wait (sent == `BEATS) #1000 $finish;
  end
endmodule
"""


def run_memory() -> list[Figure]:
    """The growth of the peak from 2 to 12 million elements, with the output written."""
    figures, sizes = [], (2_000_000, 12_000_000)
    sspu.core("gelu", n=16, b=12).simulate([0])  # The compiler's memory is not the run's.
    with tempfile.TemporaryDirectory() as name:
        for dtype in ("float32", "float64"):
            peaks = []
            for size in sizes:
                np.save(
                    Path(name, "x.npy"), np.random.default_rng(1).normal(size=size).astype(dtype)
                )
                peaks.append(of_command(Path(name), "run", *_GELU, "x.npy", "-o", "y.npy")[1])
            growth = (peaks[1] - peaks[0]) / (sizes[1] - sizes[0])
            figures.append(Figure(f"Bytes an element, {dtype}", growth, 24))
    return figures


def compare_dump() -> list[Figure]:
    """Icarus writes both streams of a GeLU, with gaps and stalls, and `compare` takes both."""
    costs = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "bench.v").write_text(_BENCH)
        (folder / "gelu.v").write_text(sspu.core("gelu", n=16, b=12, name="gelu").verilog())
        for beats in (100_000, 1_000_000):
            build = [tools.require("iverilog"), "-g2012", f"-DBEATS={beats}", "bench.v", "gelu.v"]
            tools.run(build, folder)
            tools.run([tools.require("vvp"), "a.out"], folder)
            cost = of_command(folder, "compare", *_GELU, "--actual", "dump.vcd")
            costs.append((*cost, (folder / "dump.vcd").stat().st_size))
    (_, small_peak, small_file), (seconds, peak, size) = costs
    return [
        Figure("CPU s", seconds, 15),
        Figure("File, MB", size / 1e6),
        Figure("Peak memory, MB", peak / 1e6),
        Figure("Memory ratio, for ten times the beats", peak / small_peak, size / small_file),
    ]


def calibrate() -> list[Figure]:
    """The worst of 8 and 16 bits, on ten million values."""
    with tempfile.TemporaryDirectory() as name:
        np.save(Path(name, "x.npy"), np.random.default_rng(1).normal(size=10**7).astype("float32"))
        costs = [
            of_command(Path(name), "calibrate", "gelu", "x.npy", "--bits", b) for b in ("8", "16")
        ]
    seconds, peak = map(max, zip(*costs, strict=True))
    return [Figure("CPU s", seconds, 5), Figure("Peak memory, MB", peak / 1e6, 300)]


def refusal() -> list[Figure]:
    """The worst of three small files that unpack to too many lines, bytes in a line or elements."""
    costs = []
    texts = {"lines": b"1\n", "bytes": b"11", "elements": b"1," * 63 + b"1\n"}
    with tempfile.TemporaryDirectory() as name:
        for limit, text in texts.items():
            block = gzip.compress(text * ((1 << 20) // len(text)))
            Path(name, "x.txt.gz").write_bytes(block * 1024)
            words = "run", *_GELU, "x.txt.gz"
            costs.append(of_command(Path(name), *words, refusal=f"{1 << 28:,} {limit}"))
    seconds, peak = map(max, zip(*costs, strict=True))
    return [Figure("CPU s", seconds, 10), Figure("Peak memory, MB", peak / 1e6, 300)]
