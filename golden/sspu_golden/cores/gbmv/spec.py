"""The `gbmv` core: BLAS's SGBMV, with the reference implementation's exact bits."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from sspu_golden.errors import InputError
from sspu_golden.formats import FP32, Array, Float
from sspu_golden.formats.ieee import canonical, ulp_error
from sspu_golden.spec import Examples, Job, RequestReply
from sspu_golden.spec.options import BankedLaneCount, Option
from sspu_golden.spec.wire import Exchange, Packet, Stream, pack
from sspu_golden.validation import require_keywords

from .band import find_band
from .call import check_arrays, check_settings, gather, scatter, transposes
from .model import evaluate, result_of
from .packets import GbmvPlan, Refused, decode, refusal
from .tiling import Tiler


def answer(packet: Packet, *, lanes: int, plan: GbmvPlan | None = None) -> Packet:
    """The core's reply to any one packet, well formed or not."""
    try:
        return pack(FP32, result_of(decode(packet, lanes, plan or GbmvPlan())))
    except Refused as refused:
        return refusal(refused.fault)


class Gbmv(RequestReply[GbmvPlan]):
    """y ← alpha · op(A) · x + beta · y for a banded A. The result is y's whole storage."""

    KINDS: ClassVar[dict[str, Examples]] = {"gbmv": ({"lanes": 4}, {})}
    PLANS = (GbmvPlan,)
    ARGUMENTS = (
        Option("N multiplies by the matrix (default), T or C by its transpose.", name="trans"),
        Option("Scales the product (default 1).", name="alpha", type=float),
        Option("Scales the old y (default 0).", name="beta", type=float),
    )
    MATRICES = SPARSE = ("a",)

    lanes: BankedLaneCount = 1

    @property
    def operands(self) -> dict[str, Float]:
        return dict.fromkeys(("a", "x", "y"), FP32)

    @property
    def result(self) -> Float:
        return FP32

    @property
    def input(self) -> Stream:
        return Stream((FP32,), self.lanes)

    output = input

    @property
    def summary(self) -> str:
        return "Banded matrix times vector in fp32, bit for bit as the reference BLAS's SGBMV."

    def make_plan(self) -> GbmvPlan:
        return GbmvPlan()

    def make_job(
        self,
        operands: Sequence[ArrayLike],
        *,
        trans: str = "N",
        m: int,
        n: int,
        kl: int,
        ku: int,
        alpha: float = 1.0,
        beta: float = 0.0,
        lda: int | None = None,
        incx: int = 1,
        incy: int = 1,
    ) -> Job:
        settings = check_settings(trans, m, n, kl, ku, alpha, beta, lda, incx, incy)
        a, x, y = operands
        return Job(check_arrays(a, x, y, settings), settings)

    def job_from_files(self, arrays: Sequence[Any], **arguments: Any) -> Job:
        """The job for a whole matrix, dense or sparse, then x, then y if it is not all zeros."""
        require_keywords(self.kind, self._job_from_matrix, arguments)
        if len(arrays) not in (2, 3):
            raise InputError(f"gbmv takes a matrix, x and optionally y; it got {len(arrays)}")
        return self._job_from_matrix(*arrays, **arguments)

    def _job_from_matrix(
        self,
        a: Any,
        x: Array,
        y: Array | None = None,
        *,
        trans: str = "N",
        alpha: float = 1.0,
        beta: float = 0.0,
    ) -> Job:
        band = find_band(a)
        lengths = (band.m, band.n) if transposes(trans) else (band.n, band.m)
        vectors = {"x": x, "y": np.zeros(lengths[1], np.float32) if y is None else y}
        for (name, vector), length in zip(vectors.items(), lengths, strict=True):
            if vector.shape not in ((length,), (length, 1), (1, length)):
                raise InputError(
                    f"{name} must be a vector of {length} elements for a {band.m} × {band.n} "
                    f"matrix with trans {trans}, not of shape {vector.shape}"
                )
        flat = [array.reshape(-1) for array in (band.columns, *vectors.values())]
        shape = {"m": band.m, "n": band.n, "kl": band.kl, "ku": band.ku}
        return self.job(*flat, trans=trans, alpha=alpha, beta=beta, **shape)

    def model(self, job: Job) -> Array:
        y = job.operands[2]
        product = gather(job)
        return y.copy() if product is None else scatter(job, y, canonical(FP32, evaluate(product)))

    def error(self, job: Job, output: Array) -> Array:
        """Against the same sums in double precision. Cancellation makes this unbounded."""
        with np.errstate(invalid="ignore"):
            exact = job.operands[2].astype(np.float64)
            if product := gather(job):
                wide = replace(product, x=product.x.astype(float), y=product.y.astype(float))
                exact = scatter(job, exact, evaluate(wide))
        return ulp_error(FP32, output, exact)

    def exchange(self, job: Job, max_words: int | None = None) -> Exchange[Array]:
        """With `max_words`, no request and no reply has more 32-bit words than that."""
        y = job.operands[2]
        product = gather(job)
        if product is None:
            return y.copy()
        result = yield from Tiler(self.lanes, self.plan, max_words).multiply(product)
        return scatter(job, y, result)

    def answer(self, request: Packet) -> Packet:
        return answer(request, lanes=self.lanes, plan=self.plan)

    def differs(self, expected: Array, actual: Array) -> Array:
        """BLAS leaves a NaN's sign and payload open, so any NaN equals any NaN."""
        return np.asarray(
            super().differs(expected, actual) & ~(np.isnan(expected) & np.isnan(actual))
        )

    def inputs_at(self, job: Job, index: int) -> dict[str, object]:
        return {**job.arguments, "y": job.operands[2][index]}
