"""The FPGA families: how each is synthesised and placed, and how its cells are counted."""

from dataclasses import dataclass

AREA = ("cells", "registers", "dsp", "bram")


@dataclass(frozen=True)
class FpgaFamily:
    """`weights` maps each figure of `AREA` to cell-name patterns and what one such cell counts.

    The cells are the placer's, after packing, or Yosys's where there is no placer.
    """

    part: str
    synthesis: str
    weights: dict[str, dict[str, int]]
    placer: str = ""
    has_pins: bool = False
    """The placer has no out-of-context mode, so ports are reached through shift registers."""


_TIMING = "--freq 200 --timing-allow-fail"

FAMILIES = {
    "ecp5": FpgaFamily(
        "Lattice ECP5 85F, speed 8",
        "synth_ecp5",
        {
            "cells": {"TRELLIS_COMB": 1},
            "registers": {"TRELLIS_FF": 1},
            "dsp": {"MULT18X18D": 1},
            "bram": {"DP16KD": 1},
        },
        f"nextpnr-ecp5 --85k --package CABGA381 --speed 8 --out-of-context {_TIMING}",
    ),
    "ice40": FpgaFamily(
        "Lattice iCE40 UP5K",
        "synth_ice40 -dsp",
        {
            "cells": {"ICESTORM_LC": 1},
            "registers": {"SB_DFF.*": 1},
            "dsp": {"ICESTORM_DSP": 1},
            "bram": {"ICESTORM_RAM": 1},
        },
        f"nextpnr-ice40 --up5k --package sg48 {_TIMING}",
        has_pins=True,
    ),
    "xilinx": FpgaFamily(
        "AMD 7-series",
        "synth_xilinx -family xc7 -flatten -noiopad -noclkbuf",
        {
            "cells": {
                "LUT[1-6]|INV|SRL16E|SRLC32E|RAM(32|64)X1S": 1,
                "RAM(32|64)X1D|RAM128X1S": 2,
                "RAM(32|64)M|RAM128X1D|RAM256X1S": 4,
            },
            "registers": {"FD[CPRS]E": 1},
            "dsp": {"DSP48E1": 1},
            "bram": {"RAMB18E1": 1, "RAMB36E1": 2},
        },
    ),
}
