"""Calls SGBMV in Netlib's reference BLAS, the truth that the gbmv model and RTL are held to."""

import ctypes
from functools import cache

import numpy as np

from sspu_golden.formats import Array
from sspu_golden.spec import Job
from sspu_verif.tools import netlib_blas


@cache
def _library() -> ctypes.CDLL:
    return ctypes.CDLL(str(netlib_blas()))


def sgbmv(job: Job) -> Array:
    """y's storage after the call. A job is already checked: the library exits on a bad argument."""
    a, x, y = (np.array(operand, np.float32, order="C") for operand in job.operands)
    given = job.arguments
    values = {"a": a, "x": x, "y": y}
    values |= {name: np.array(given[name], np.float32) for name in ("alpha", "beta")}
    values |= {
        name: np.array(given[name], np.int32)
        for name in ("m", "n", "kl", "ku", "lda", "incx", "incy")
    }
    order = ("m", "n", "kl", "ku", "alpha", "a", "lda", "x", "incx", "beta", "y", "incy")
    references = [values[name].ctypes.data_as(ctypes.c_void_p) for name in order]
    # Fortran passes a string's length after all the other arguments.
    _library().sgbmv_(given["trans"].encode(), *references, ctypes.c_size_t(1))
    return y
