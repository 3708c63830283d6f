"""Generate verified arithmetic hardware for FPGAs, and run data through it."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sspu_golden.errors import HardwareError, InputError, ToolError
    from sspu_golden.formats.quantize import dequantize, quantize
    from sspu_golden.version import VERSION as __version__
    from sspu_host.status import DeviceError
    from sspu_host.transport import RegisterTransport, Transport

    from .calibration import calibrate
    from .cores import Core, Result, core, load, share
    from .device import Device, SSPUDevice

__all__ = [
    "Core",
    "Device",
    "DeviceError",
    "HardwareError",
    "InputError",
    "RegisterTransport",
    "Result",
    "SSPUDevice",
    "ToolError",
    "Transport",
    "__version__",
    "calibrate",
    "core",
    "dequantize",
    "load",
    "quantize",
    "share",
]

_HOMES = {
    **dict.fromkeys(("HardwareError", "InputError", "ToolError"), "sspu_golden.errors"),
    **dict.fromkeys(("dequantize", "quantize"), "sspu_golden.formats.quantize"),
    **dict.fromkeys(("RegisterTransport", "Transport"), "sspu_host.transport"),
    **dict.fromkeys(("Core", "Result", "core", "load", "share"), "sspu.cores"),
    **dict.fromkeys(("Device", "SSPUDevice"), "sspu.device"),
    "DeviceError": "sspu_host.status",
    "calibrate": "sspu.calibration",
}


def __getattr__(name: str) -> object:
    """Each name is imported on first use, so that the command starts before numpy has loaded."""
    if name in ("cocotb", "hdl", "onnx"):
        return importlib.import_module(f"{__name__}.{name}")
    if name == "__version__":
        return importlib.import_module("sspu_golden.version").VERSION
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
