"""The boards: the device that each holds by default, its pins, and its family's tools."""

import importlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from sspu_golden.cores.device import DeviceSpec
from sspu_golden.errors import ToolError


@dataclass(frozen=True)
class Toolchain:
    """`constraint` gives a line for a port, from its pin and attributes. `placer` gives the
    command for a platform, which reads pins.txt and writes placed.txt."""

    synthesis: str
    constraints_suffix: str
    constraint: Callable[[str, str, Mapping[str, str]], str]
    placer: Callable[[Any], list[str]]
    packer: tuple[str, ...]
    bitstream_suffix: str


def _ecp5_constraint(port: str, pin: str, attributes: Mapping[str, str]) -> str:
    settings = " ".join(f"{name}={value}" for name, value in attributes.items())
    return f'LOCATE COMP "{port}" SITE "{pin}";\nIOBUF PORT "{port}" {settings};'


def _ecp5_placer(platform: Any) -> list[str]:
    size = platform.device.removeprefix("LFE5U-").replace("F", "k")
    part = [f"--{size}", "--package", f"CABGA{platform.package[2:]}", "--speed", platform.speed]
    return ["nextpnr-ecp5", *part, "--lpf", "pins.txt", "--textcfg", "placed.txt"]


def _ice40_constraint(port: str, pin: str, attributes: Mapping[str, str]) -> str:
    return f"set_io -pullup yes {port} {pin}" if "PULLUP" in attributes else f"set_io {port} {pin}"


def _ice40_placer(platform: Any) -> list[str]:
    size = platform.device.removeprefix("iCE40").lower()
    part = [f"--{size}", "--package", platform.package.lower()]
    return ["nextpnr-ice40", *part, "--pcf", "pins.txt", "--asc", "placed.txt"]


ECP5 = Toolchain(
    "synth_ecp5", ".lpf", _ecp5_constraint, _ecp5_placer, ("ecppack", "--compress"), ".bit"
)
# The part is nearly full, and the clock slow. Carry chains and rare enables only hinder the placer.
_ICE40_SYNTHESIS = "synth_ice40 -dsp -nocarry -dffe_min_ce_use 4"
ICE40 = Toolchain(_ICE40_SYNTHESIS, ".pcf", _ice40_constraint, _ice40_placer, ("icepack",), ".bin")


@dataclass(frozen=True)
class Board:
    """`platform_name` is a class of amaranth-boards. `loader` is followed by the bitstream.

    `pulled_up` gives the pin of each further port, which is only there to be held high.
    """

    name: str
    platform_name: str
    toolchain: Toolchain
    loader: tuple[str, ...]
    defaults: Mapping[str, Any]
    pulled_up: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def platform(self) -> Any:
        module, _, name = self.platform_name.partition(".")
        try:
            return getattr(importlib.import_module(f"amaranth_boards.{module}"), name)()
        except ModuleNotFoundError:
            raise ToolError(
                "amaranth-boards is not installed; install sspu's [board] extra"
            ) from None

    @property
    def module(self) -> str:
        """The device's name in this board's Verilog."""
        return f"sspu_{self.name.replace('-', '_')}"

    @property
    def hertz(self) -> int:
        return round(self.platform.default_clk_frequency)

    @property
    def constraints(self) -> str:
        clock, uart = self.platform.lookup(self.platform.default_clk), self.platform.lookup("uart")
        signals = {signal.name: signal for signal in uart.ios}
        ports = {
            "clk": (clock, clock.attrs),
            "uart_rx": (signals["rx"], uart.attrs),
            "uart_tx": (signals["tx"], uart.attrs),
        }
        line = self.toolchain.constraint
        lines = [
            line(port, s.ios[0].names[0], attributes) for port, (s, attributes) in ports.items()
        ]
        lines += [line(port, pin, _PULL_UP) for port, pin in self.pulled_up.items()]
        return "\n".join(lines) + "\n"

    def device(self, **options: Any) -> DeviceSpec:
        return DeviceSpec(**{**self.defaults, **options})


_ELEMENTWISE = "sigmoid,tanh,silu,gelu,add,sub,mul"
_PULL_UP = {"PULLMODE": "UP", "IO_TYPE": "LVCMOS33"}
# If its GPIO0 is low, the ESP32's stock firmware loads its own bitstream over ours. That pin moved
# after board v3.0.x, and on each revision the other one is something that may be driven low: the
# ESP32's enable, or its GPIO22. So both are pulled up, and neither is driven.
_ESP32_GPIO0 = {"wifi_gpio0": "L2", "wifi_gpio0_v316": "F1"}
_ULX3S_LOADER = ("openFPGALoader", "-b", "ulx3s")

BOARDS = {
    board.name: board
    for board in (
        Board(
            "icebreaker",
            "icebreaker.ICEBreakerPlatform",
            ICE40,
            ("iceprog",),
            {"banks": 1, "max_n": 8, "ops": _ELEMENTWISE, "page": 2048},
        ),
        Board(
            "ulx3s-25f",
            "ulx3s.ULX3S_25F_Platform",
            ECP5,
            _ULX3S_LOADER,
            {"max_n": 16, "ops": f"{_ELEMENTWISE},softmax", "page": 4096},
            _ESP32_GPIO0,
        ),
        Board("ulx3s-85f", "ulx3s.ULX3S_85F_Platform", ECP5, _ULX3S_LOADER, {}, _ESP32_GPIO0),
    )
}
