"""The commands serve a formula: with channels, lanes, tuser, any interface and any names."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest

import sspu
from sspu_golden.spec.catalogue import make_spec
from sspu_golden.spec.wire import carry_out
from sspu_verif.compare import chunks
from support import sspu_cli

CHANNELS = ["formula", "--expr", "x + k", "--in-format", "6/0", "--out-format", "8/0"]
CHANNELS += ["--constant", "k=5,-9,20"]
OWN = """
module own (input clk, rst, valid, last, input signed [5:0] x, output reg signed [7:0] y);
  reg [1:0] channel;
  always @(posedge clk) begin
    y <= x + (channel == 0 ? 5 : channel == 1 ? -9 : 20);
    if (rst) channel <= 0;
    else if (valid) channel <= channel == 2 || last ? 0 : channel + 1;
  end
endmodule
"""
ROLES = ["clock=clk", "reset=rst", "in_valid=valid", "x=x", "out_data=y"]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def passes(*words):
    outcome = sspu_cli(*words)
    assert outcome.status == 0, outcome
    return outcome


def ports(*roles):
    return [word for role in roles for word in ("--port", role)]


def test_the_header_s_command_makes_the_same_core_from_the_files_beside_it(monkeypatch):
    np.save("bias.npy", np.linspace(-3, 3, 20))
    words = ["--expr", "(result + bias) * en * gain", "--in-format", "en=6/2,result=u5/1"]
    words += ["--out-format", "9/2", "--constant", "bias=bias.npy", "--constant", "gain=0.3"]
    passes("generate", "formula", *words, "--lanes", "2", "--user-bits", "3", "-o", "first")
    verilog = Path("first/sspu_formula.v").read_text()
    assert "[4:0] operand result: unsigned 5/1, [13:8] en: signed 6/2" in verilog
    monkeypatch.chdir("first")
    passes(*shlex.split(verilog.partition(" with: sspu ")[2].partition("\n")[0]), "-o", "second")
    assert Path("second/sspu_formula.v").read_text() == verilog
    passes("verify", "sspu_formula.json", "--quick")


def test_a_plain_pipeline_counts_channels_from_reset():
    passes("verify", *CHANNELS, "--interface", "plain", "--quick")


def test_a_sweep_tries_every_input_in_every_channel():
    assert "all 192 inputs: 0 mismatches" in passes("sweep", *CHANNELS).out


def test_a_module_with_channels_must_begin_each_packet_with_the_first():
    Path("own.v").write_text(OWN)
    Path("bad.v").write_text(OWN.replace(" || last", ""))
    np.save("x.npy", np.arange(-32, 32))
    words = ["run", *CHANNELS, "x.npy", "--latency", "1", *ports(*ROLES)]
    passes(*words, "--rtl", "own.v", "--port", "in_last=last", "--range=-20,11")
    assert sspu_cli(*words, "--rtl", "bad.v", "--port", "in_last=last").status == 1
    assert "give the role in_last" in sspu_cli(*words, "--rtl", "bad.v", "--tie", "last=0").err
    passes(*words, "--rtl", "bad.v", "--tie", "last=0", "--interface", "plain")


def test_each_operand_s_name_is_a_role():
    Path("mac.v").write_text(
        "module mac (input signed [2:0] p, q, r, output signed [7:0] y);\n"
        "  assign y = p - q * r;\nendmodule\n"
    )
    words = ["sweep", "formula", "--expr", "b - a * reset", "--n", "3", "--b", "0"]
    words += ["--out-format", "8/0", "--rtl", "mac.v", "--latency", "0", "--port", "out_data=y"]
    passes(*words, *ports("b=p", "a=q", "operand_reset=r"))
    assert sspu_cli(*words, *ports("a=p", "b=q", "operand_reset=r")).status == 1
    refused = sspu_cli(*words, *ports("b=p", "a=q"), "--tie", "r=0")
    assert "b needs the role operand_reset" in refused.err


def test_a_capture_s_channels_begin_again_after_tlast():
    rows = ["ok,last,x,y", "1,0,1,6", "0,0,0,0", "1,1,1,-8", "1,0,1,6", "1,0,1,-8", "1,1,1,21"]
    roles = ports("in_valid=ok", "in_last=last", "x=x", "out_valid=ok", "out_data=y")

    def compared(rows):
        names, *samples = (row.split(",") for row in rows)
        widths = dict(zip(names, (1, 1, 6, 8), strict=True))
        lines = ["$timescale 1ns $end", "$scope module top $end", "$var wire 1 clk clk $end"]
        lines += [f"$var wire {bits} {name} {name} $end" for name, bits in widths.items()]
        lines += ["$upscope $end", "$enddefinitions $end"]
        for at, sample in enumerate(samples):
            lines += [f"#{2 * at}", "0clk"]
            lines += [
                f"b{int(v) % (1 << widths[n]):b} {n}" for n, v in zip(names, sample, strict=True)
            ]
            lines += [f"#{2 * at + 1}", "1clk"]
        Path("dump.vcd").write_text("\n".join(lines) + "\n")
        return sspu_cli("compare", *CHANNELS, "--actual", "dump.vcd", "--port", "clock=clk", *roles)

    assert (outcome := compared(rows)).status == 0, outcome
    assert compared([*rows[:4], "1,0,1,21", "1,0,1,6", "1,1,1,-8"]).status == 1


@pytest.mark.parametrize("interface", ["axis", "plain"])
def test_cutting_and_shuffling_keep_each_element_in_its_channel(interface, monkeypatch):
    options = {"in_format": "6/0", "out_format": "8/0", "constant": {"k": [5, -9, 20]}}
    spec = make_spec("formula", expr="x + k", interface=interface, **options)
    x = np.random.default_rng(0).integers(-32, 32, 50)
    job, expected = spec.job(x), x + np.resize([5, -9, 20], 50)

    def answer(packets):
        codes = [spec.operands["x"].from_bits(packet) for packet in packets]
        assert all(x.size % spec.packet_multiple == 0 for x in codes)
        return [spec.output.encode(x + np.resize([5, -9, 20], x.size)) for x in codes]

    monkeypatch.setattr(chunks, "BEATS", 8)
    for index in (slice(None), slice(4, 30), x > 0, np.random.default_rng(1).permutation(50)):
        part = spec.picked(job, index)
        assert np.array_equal(chunks.model_in_chunks(spec, part), expected[index])
        assert np.array_equal(
            carry_out(chunks.exchange_in_chunks(spec, part), answer), expected[index]
        )


def test_calibration_chooses_each_operand_s_format():
    rng = np.random.default_rng(0)
    gate, up, gain = rng.normal(0, 2, (400, 4)), rng.normal(0, 50, (400, 4)), [1, 0.01, 2, 0.5]
    for name, values in {"gate": gate, "up": up, "gain": gain}.items():
        np.save(f"{name}.npy", values)
    words = ["formula", "--expr", "silu(gate) * up * gain", "--constant", "gain=gain.npy"]
    found = json.loads(
        passes("calibrate", *words, "gate.npy", "up.npy", "--bits", "12", "--json").out
    )
    core = sspu.calibrate(
        "formula", {"up": up, "gate": gate}, 12, expr=words[2], constant={"gain": gain}
    )
    assert found["options"]["in_format"] == core.options["in_format"]
    true = gate / (1 + np.exp(-gate)) * up * gain
    errors = core.dequantize(core.model(*core.quantize(gate, up))) - true
    assert np.sqrt(np.mean(errors**2)) < 0.005 * np.sqrt(np.mean(true**2))
    assert set(found["clipped"].values()) == {0}


def test_calibration_keeps_the_formats_that_are_named_and_chooses_the_rest():
    a, b = np.random.default_rng(0).normal(0, [[1], [50]], (2, 400))
    core = sspu.calibrate("formula", [a, b], 12, expr="a * b", in_format="a=8/4")
    assert core.options["in_format"].startswith("a=8/4,b=")
    errors = core.dequantize(core.model(*core.quantize(a, b))) - a * b
    assert np.sqrt(np.mean(errors**2)) < 0.03 * np.sqrt(np.mean((a * b) ** 2))
    with pytest.raises(ValueError, match="names 'c', but the operands are a, b"):
        sspu.calibrate("formula", [a, b], 12, expr="a * b", in_format="c=8/4")
