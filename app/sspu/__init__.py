"""Generate verified arithmetic hardware for FPGAs, and run data through it."""

from sspu_golden.errors import HardwareError, InputError, ToolError
from sspu_golden.quantize import dequantize, quantize
from sspu_hdl.design import VERSION as __version__

from .cores import Core, Result, core, load

__all__ = [
    "Core",
    "HardwareError",
    "InputError",
    "Result",
    "ToolError",
    "__version__",
    "core",
    "dequantize",
    "load",
    "quantize",
]
