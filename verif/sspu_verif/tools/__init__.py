"""Outside programs: finding them, fetching them without root, and running them."""

from .conda import install
from .finding import (
    PACKAGES,
    PROGRAMS,
    compiler,
    environment,
    netlib_blas,
    prefix,
    require,
    version,
    yowasp,
)
from .running import first_error, folder_for_make, run, yosys

__all__ = [
    "PACKAGES",
    "PROGRAMS",
    "compiler",
    "environment",
    "first_error",
    "folder_for_make",
    "install",
    "netlib_blas",
    "prefix",
    "require",
    "run",
    "version",
    "yosys",
    "yowasp",
]
