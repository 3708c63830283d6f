"""Generate verified arithmetic hardware for FPGAs, and run data through it."""

import importlib
from types import ModuleType

from sspu_golden.errors import HardwareError, InputError, ToolError
from sspu_golden.formats.quantize import dequantize, quantize
from sspu_golden.version import VERSION as __version__
from sspu_host.status import DeviceError
from sspu_host.transport import RegisterTransport, Transport

from .calibration import calibrate
from .cores import Core, Result, core, load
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
]


def __getattr__(name: str) -> ModuleType:
    """The public modules are imported on first use, as each needs a large library."""
    if name not in ("cocotb", "hdl", "onnx"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return importlib.import_module(f"{__name__}.{name}")
