"""Modules in styles unlike ours: the words that describe each, and those that make it faulty."""

from dataclasses import dataclass, field
from pathlib import Path

MODULES = Path(__file__).parents[1] / "foreign/modules"
ADD, TANH = "add --n 8", "tanh --n 8 --b 4"


@dataclass(frozen=True)
class Module:
    """`ports` are ROLE=NAME. `compiler` is what `run` must choose for synthesis's reading."""

    ports: str
    more: str = ""
    faults: tuple[str, ...] = ()
    core: str = ADD
    files: tuple[str, ...] = field(default=())
    compiler: str = "cxxrtl"


def _defines(*names):
    return tuple(f"-D {name}" for name in names)


_AB = "a=a b=b out_data=y"
CASES = {
    "combinational": Module(
        "a=bit b=byte out_data=final", "--latency 0", _defines("WRAPS", "UNKNOWN_AT_ZERO")
    ),
    "valid_only": Module(
        "clock=clk reset=rst in_valid=vi in_data=d out_valid=vo out_data=q",
        faults=(
            *_defines("KEEPS_A_STAGE_IN_RESET", "STICKY_VALID", "REMEMBERS_THE_LAST_SUM"),
            "--latency 2",
        ),
    ),
    "async_handshake": Module(
        "clock=i_clk reset_n=i_rst_n in_valid=i_valid in_last=i_last a=i_a b=i_b in_ready=o_ready "
        "out_valid=o_valid out_last=o_last out_data=o_sum out_ready=i_ready",
        faults=_defines("IGNORES_READY", "SPEAKS_MUCH_LATER", "LOSES_LAST", "WAITS_FOR_READY"),
    ),
    "synchronised_reset": Module(
        f"clock=clk reset=arst in_valid=go out_valid=ok {_AB}",
        faults=_defines("CLEARS_ITSELF"),
        compiler="verilator",
    ),
    "clock_enable": Module(
        "clock=CLK enable=CE a=A b=B out_data=S", "--latency 2", _defines("LAST_STAGE_RUNS_ON")
    ),
    "start_done": Module(
        f"clock=clk reset=reset start=start done=done {_AB}",
        faults=_defines("DONE_TOO_SOON", "NEVER_DONE"),
    ),
    "two_nibbles": Module(
        f"clock=clk reset=rst {_AB}", "--hold 3 --latency 3", _defines("DROPS_THE_CARRY")
    ),
    "strobe_ack": Module(
        "clock=clk reset=rst a=a a_valid=a_stb a_ready=a_ack b=b b_valid=b_stb b_ready=b_ack "
        "out_data=z out_valid=z_stb out_ready=z_ack",
        faults=_defines("TAKES_B_WITH_A"),
    ),
    "packed_lanes": Module(
        "clock=clk in_data=pairs out_data=sums",
        "--latency 1 --param LANES=4 --tie mode=1",
        _defines("REVERSED"),
        "add --n 5 --lanes 4",
        ("pairs_pkg.sv", "packed_lanes.sv"),
    ),
    "register_bus": Module(
        "a=command[4:11] b=command[12:19] out_data=status[16:9]",
        "--latency 0 --tie spare=0x3 --tie command[0:3]=4'b1001",
    ),
    "sign_magnitude": Module(
        _AB, "--latency 0 --sign-magnitude --range -63,127", _defines("KEEPS_THE_FIRST_SIGN")
    ),
    "small_angles": Module(
        "clock=clk in_data=x out_data=y",
        "--latency 1 --within 1 --range -0.5,0.5",
        ("--range -1,1 --param REACH=16", "--param REACH=7"),
        TANH,
        compiler="verilator",
    ),
    "loaded_table": Module(
        "clock=clk in_data=x out_data=y",
        f"--latency 1 --within 0.51 -I {MODULES / 'tables'}",
        ("--param FILE=cut_short.hex", "-D SPOILS_A_SPARE_BIT"),
        TANH,
    ),
    "real_table": Module(
        "in_data=x out_data=y",
        "--latency 0 --within 0.51",
        ("--param GAIN=17.0",),
        f"{TANH} --out-format 8/4",
        compiler="verilator",
    ),
    "both_edges": Module(
        f"clock=clk {_AB}", "--latency 1", _defines("ADDS_THE_NEXT_INPUT"), compiler="verilator"
    ),
    "half_clock": Module(
        f"clock=clk reset=rst {_AB}",
        "--hold 4 --latency 4",
        _defines("SPOILT_BY_IT"),
        compiler="verilator",
    ),
    "latches": Module(
        f"clock=clk {_AB}", "--latency 1", _defines("ONE_LATCH"), compiler="verilator"
    ),
    "shared_bus": Module(_AB, "--latency 0", _defines("FLOATS_AT_ZERO")),
}


def words(name, fault=""):
    """The core and its hardware, as a command takes them."""
    module = CASES[name]
    files = [word for file in module.files or [f"{name}.v"] for word in ("--rtl", MODULES / file)]
    ports = [word for pair in module.ports.split() for word in ("--port", pair)]
    return [*module.core.split(), *files, *ports, *module.more.split(), *fault.split()]
