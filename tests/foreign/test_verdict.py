"""Wrong hardware that once passed or hung, and builds that were stale or damaged."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from sspu_hdl.design import Design
from sspu_verif import tools
from sspu_verif.sim import watchdog
from support import design, long, sspu_cli
from support.foreign_cases import MODULES, words

ADD = ("add", "--n", 8)
COMMANDS = {
    "run": ("a.npy", "b.npy", "--codes"),
    "sweep": ("--state", "state"),
    "verify": ("--quick", "--test", "steady"),
}


@pytest.fixture(autouse=True)
def little_patience(monkeypatch):
    monkeypatch.setattr(watchdog, "SECONDS", 2.0)


def around_an_adder(name):
    Path("inner.v").write_text(Design(design("add", n=8).spec, "inner").verilog)
    return (*ADD, "--rtl", "inner.v", "--rtl", MODULES / f"{name}.v")


def check(command, *words):
    command, *more = command.split()
    given = ("x.npy", "--codes") if (command, words[0]) == ("run", "tanh") else COMMANDS[command]
    return sspu_cli(command, *words, *given, *more)


def assert_fails(outcome, cause):
    assert outcome.status == 1 and cause in outcome.out + outcome.err, outcome


def test_cxxrtl_refuses_a_falling_edge_by_name():
    outcome = check("run --sim cxxrtl", *around_an_adder("inverted_on_falling_edge"))
    outcome.assert_refused("netlist.v:", "falling edge", "--sim verilator")


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "fault", "construct"),
    [
        ("half_clock", "", "has another clock"),
        ("latches", "", "latch"),
        ("synchronised_reset", "", "asynchronous input that is not the reset"),
        ("real_table", "", "Yosys cannot read it"),
    ],
)
def test_cxxrtl_refuses_the_rest_of_that_kind(name, fault, construct):
    check("sweep --sim cxxrtl", *words(name, fault)).assert_refused(construct)


@pytest.mark.long
@pytest.mark.parametrize("command", ["run", "sweep"])
def test_a_falling_edge_is_simulated_by_default(command):
    assert_fails(check(command, *around_an_adder("inverted_on_falling_edge")), "65")


@pytest.mark.parametrize("command", ["run", long("sweep"), long("run --sim verilator")])
def test_a_beat_after_the_last_fails(command):
    assert_fails(check(command, *around_an_adder("beat_after_last")), "nothing asked for")


@pytest.mark.parametrize(
    "command", ["verify", long("run"), long("sweep"), long("verify --sim verilator")]
)
def test_a_combinational_loop_ends_by_itself(command):
    assert_fails(check(command, *around_an_adder("combinational_loop")), "combinational loop")


@pytest.mark.long
def test_a_pin_that_floats_fails():
    Path("top.v").write_text(
        "module part(input [7:0] a, b, input carry, output [7:0] y); assign y = a + b + carry;\n"
        "endmodule module top(input [7:0] a, b, output [7:0] y); part u(.a(a), .b(b), .y(y));\n"
        "endmodule"
    )
    ports = ("--port=a=a", "--port=b=b", "--port=out_data=y", "--latency=0")
    assert check("run", *ADD, "--rtl", "top.v", *ports).status == 1
    assert_fails(check("run", *ADD, "--rtl", "top.v", *ports, "--reading=simulation"), "is X")


ENDLESS = (
    *(*ADD, "--rtl", MODULES / "endless_loop.v", "--latency", 1),
    *("--port=clock=clk", "--port=a=a", "--port=b=b", "--port=out_data=y"),
)


@pytest.mark.long
@pytest.mark.parametrize("command", ["run", "sweep", "verify", "verify --sim verilator"])
def test_a_loop_statement_that_never_ends_does_too(command):
    assert_fails(check(command, *ENDLESS), "a loop that never ends")


@pytest.mark.long
@pytest.mark.parametrize("command", ["run", "verify"])
def test_ctrl_c_ends_a_stuck_simulator_and_all_its_processes(command):
    check(command, *ENDLESS)  # So that nothing is left to build.
    never = (
        "import signal, sspu.cli, sspu_verif.sim.watchdog as s; s.SECONDS = 1e6; "
        "signal.signal(signal.SIGINT, signal.default_int_handler); sspu.cli.main()"
    )
    line = [sys.executable, "-c", never, command, *map(str, (*ENDLESS, *COMMANDS[command]))]
    with subprocess.Popen(line, start_new_session=True) as process:
        try:
            time.sleep(15)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
            with pytest.raises(ProcessLookupError):
                for _ in range(100):  # A killed process stays in its group until it is reaped.
                    os.killpg(process.pid, 0)
                    time.sleep(0.1)
        except BaseException:
            os.killpg(process.pid, signal.SIGKILL)
            raise


@pytest.mark.parametrize("levels", ["111", long("000"), long("110"), long("011")])
def test_a_stub_with_constant_outputs_fails(levels):
    outcome = check("run", *ADD, "--rtl", MODULES / "constant_outputs.v", "-D", f"LEVELS={levels}")
    assert outcome.status == 1, outcome


@pytest.mark.long
@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("name", "file", "old", "new"),
    [
        ("combinational", "include/saturate.vh", "} + {", "} - {"),
        ("loaded_table", "tables/tanh.hex", "00 01 02 03 04", "09 09 09 09 09"),
    ],
)
def test_an_edit_to_an_include_or_a_table_is_seen(command, name, file, old, new):
    copy = shutil.copytree(MODULES, "copy")
    given = [str(word).replace(str(MODULES), copy) for word in words(name)]
    assert check(command, *given).status == 0
    Path(copy, file).write_text(Path(copy, file).read_text().replace(old, new))
    assert check(command, *given).status == 1


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    """With a space in its name."""
    monkeypatch.setenv("SSPU_TOOLS", str(tools.prefix()))
    monkeypatch.setenv("CCACHE_DIR", tools.environment().get("CCACHE_DIR", str(tmp_path)))
    monkeypatch.setenv("SSPU_CACHE", str(tmp_path / "my cache"))
    return tmp_path / "my cache"


@pytest.mark.long
@pytest.mark.parametrize(("command", "file"), [("run", "core.so"), ("verify", "sim.vvp")])
def test_a_build_that_was_cut_short_is_made_again(command, file, own_cache):
    line = [sys.executable, "-m", "sspu", command, *map(str, ADD), *COMMANDS[command]]
    subprocess.run(line, check=True)
    built = list(own_cache.rglob(file))
    assert built
    for path in built:
        os.truncate(path, path.stat().st_size // 3)
    subprocess.run(line, check=True)


@pytest.mark.long
@pytest.mark.parametrize("command", ["run", "verify"])
def test_verilator_bears_a_space_in_the_cache_and_a_launcher_in_cxx(
    command, own_cache, monkeypatch
):
    monkeypatch.setenv("CXX", "ccache g++")
    outcome = check(f"{command} --sim verilator", *ADD)
    assert outcome.status == 0, outcome


def test_cxx_may_be_a_command(monkeypatch):
    monkeypatch.setenv("CXX", "env g++ -pipe")
    assert tools.require("c++").name == "g++" and tools.compiler() == ["env", "g++", "-pipe"]
    assert "CXX=env\\ g++\\ -pipe" in tools.environment()["MAKEFLAGS"]
