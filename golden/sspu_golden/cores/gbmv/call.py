"""The arguments of one SGBMV call: checked in BLAS's order, and with their strides undone."""

import numbers
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sspu_golden.errors import InputError
from sspu_golden.formats import FP32, Array
from sspu_golden.spec import Job
from sspu_golden.validation import one_of, whole

from .band import BandMatrix


def transposes(trans: object) -> bool:
    return one_of("trans", trans, tuple("NTCntc")) not in "Nn"


def _stride(name: str, value: object) -> int:
    if (stride := whole(name, value)) == 0:
        raise InputError(f"{name} must not be 0")
    return stride


def _scalar(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise InputError(f"{name} must be a real number, not {value!r}")
    try:
        with np.errstate(over="raise", under="ignore", invalid="ignore"):
            return float(np.float32(value if isinstance(value, np.floating) else float(value)))
    except (FloatingPointError, OverflowError) as error:
        raise InputError(f"{name} is too large for float32") from error


def check_settings(
    trans: object,
    m: object,
    n: object,
    kl: object,
    ku: object,
    alpha: object,
    beta: object,
    lda: object,
    incx: object,
    incy: object,
) -> dict[str, Any]:
    """Every argument but the arrays, as Python values. The first bad one is refused."""
    settings: dict[str, Any] = {"trans": "T" if transposes(trans) else "N"}
    for name, value in {"m": m, "n": n, "kl": kl, "ku": ku}.items():
        settings[name] = whole(name, value, 0)
    width = settings["kl"] + settings["ku"] + 1
    settings["lda"] = width if lda is None else whole("lda", lda)
    if settings["lda"] < width:
        raise InputError(f"lda must be at least kl + ku + 1 = {width}, not {lda}")
    settings.update(incx=_stride("incx", incx), incy=_stride("incy", incy))
    settings.update(alpha=_scalar("alpha", alpha), beta=_scalar("beta", beta))
    return settings


def _lengths(settings: Mapping[str, Any]) -> tuple[int, int]:
    """Elements in x and in y."""
    m, n = settings["m"], settings["n"]
    return (m, n) if settings["trans"] == "T" else (n, m)


def _span(length: int, stride: int) -> int:
    return 1 + (length - 1) * abs(stride)


def check_arrays(
    a: ArrayLike, x: ArrayLike, y: ArrayLike, settings: Mapping[str, Any]
) -> tuple[Array, ...]:
    """The operands as flat arrays. `a` may also be indexed `[ku + i - j, j]`, as scipy's is."""
    arrays = {"a": FP32.check("a", a), "x": FP32.check("x", x), "y": FP32.check("y", y)}
    lda, n = settings["lda"], settings["n"]
    if arrays["a"].ndim == 2 and len(arrays["a"]) == lda:
        arrays["a"] = arrays["a"].ravel(order="F")
    x_length, y_length = _lengths(settings)
    needs = (lda * n, _span(x_length, settings["incx"]), _span(y_length, settings["incy"]))
    for (name, array), need in zip(arrays.items(), needs, strict=True):
        if array.ndim != 1:
            other = f" or of shape (lda, n) = {(lda, n)}" if name == "a" else ""
            raise InputError(f"{name} must be one-dimensional{other}, not of shape {array.shape}")
        if x_length and y_length and array.size < need:
            raise InputError(f"{name} is too short: it has {array.size} words and needs {need}")
    return tuple(arrays.values())


def _strided(storage: Array, length: int, stride: int) -> Array:
    return storage[: _span(length, stride)][::stride]


@dataclass(frozen=True)
class Product:
    """y ← alpha · op(A) · x + beta · y, on vectors with no stride."""

    band: BandMatrix
    x: Array
    y: Array
    transposed: bool
    alpha: float
    beta: float


def gather(job: Job) -> Product | None:
    """Views of what a job uses, or None if it leaves y untouched."""
    (a, x, y), settings = job.operands, job.arguments
    m, n, lda, alpha, beta = (settings[name] for name in ("m", "n", "lda", "alpha", "beta"))
    if m == 0 or n == 0 or (alpha == 0 and beta == 1):
        return None
    x_length, y_length = _lengths(settings)
    return Product(
        BandMatrix(m, n, settings["kl"], settings["ku"], a[: lda * n].reshape(n, lda)),
        _strided(x, x_length, settings["incx"]),
        _strided(y, y_length, settings["incy"]),
        settings["trans"] == "T",
        alpha,
        beta,
    )


def updated(job: Job) -> slice:
    """The words of y's storage that a job may change."""
    product, stride = gather(job), job.arguments["incy"]
    return slice(0, 0 if product is None else _span(len(product.y), stride), abs(stride))


def scatter(job: Job, storage: Array, values: Array) -> Array:
    """A copy of y's storage with these values in the strided places."""
    result = storage.copy()
    _strided(result, len(values), job.arguments["incy"])[:] = values
    return result
