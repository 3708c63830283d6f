"""The `sum` core."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from sspu_golden.errors import InputError
from sspu_golden.formats import Array, Float
from sspu_golden.formats.ieee import ulp_error
from sspu_golden.spec import Examples, Job, Plan, RequestReply
from sspu_golden.spec.options import BankedLaneCount, Option
from sspu_golden.spec.wire import Exchange, Packet, Stream
from sspu_golden.validation import one_of, whole

from .order import ordered_sum
from .packets import DEPTH, Framing
from .tiling import Tiling
from .types import TYPES, Element, SumTypes

PACKET_BYTES = 1 << 22


class SumPlan(Plan, frozen=True):
    KIND = "sum"

    depth: int
    """Column accumulators in each lane. It decides where the host cuts a wide tile."""

    def __post_init__(self) -> None:
        if self.depth not in [1 << bits for bits in range(1, 12)]:
            raise InputError(f"depth must be a power of two from 2 to 2048, not {self.depth}")


class Sum(RequestReply[SumPlan]):
    """The sum of each row (dim 0) or of each column (dim 1) of a tile."""

    KINDS: ClassVar[dict[str, Examples]] = {
        "sum": ({"dtype": "fp32", "lanes": 4}, {"dtype": "int8", "accumulate": "int32"})
    }
    PLANS = (SumPlan,)
    ARGUMENTS = (
        Option(
            "0 sums each row, 1 each column: the opposite of numpy's axis.", name="dim", type=int
        ),
    )
    MATRICES = ("tile",)

    dtype: Annotated[str, Option("Element type.", choices=tuple(TYPES))] = "fp32"
    accumulate: Annotated[
        str | None,
        Option("Add in this wider type, and return it: fp32 or an integer.", choices=tuple(TYPES)),
    ] = None
    lanes: BankedLaneCount = 1

    def settle(self) -> None:
        if self.types.total == self.types.element:
            self._fill(accumulate=None)

    @cached_property
    def types(self) -> SumTypes:
        return SumTypes.named(self.dtype, self.accumulate)

    @property
    def operands(self) -> dict[str, Element]:
        return {"tile": self.types.element}

    @property
    def result(self) -> Element:
        return self.types.total

    @property
    def input(self) -> Stream:
        return Stream((self.types.element,), self.lanes)

    @property
    def output(self) -> Stream:
        return Stream((self.result,), self.lanes)

    @property
    def summary(self) -> str:
        return f"Row or column sums of a tile of {self.dtype}, added in {self.result.name}."

    @property
    def framing(self) -> Framing:
        return Framing(self.lanes, self.input.lane_bytes, self.output.lane_bytes, self.plan.depth)

    def make_plan(self) -> SumPlan:
        return SumPlan(depth=DEPTH)

    def make_job(
        self, operands: Sequence[ArrayLike], *, dim: int = 0, packet_bytes: int = PACKET_BYTES
    ) -> Job:
        """A tile is cut so that no packet is longer than `packet_bytes`."""
        dim = one_of("dim", dim, (0, 1))
        packet_bytes = whole("packet_bytes", packet_bytes, self.framing.least_bytes(self.types))
        tile = self.types.element.check("tile", operands[0])
        if tile.ndim != 2:
            raise InputError(f"tile must have 2 dimensions, but its shape is {tile.shape}")
        if not tile.size:
            raise InputError(f"tile is empty: its shape is {tile.shape}")
        return Job((tile,), {"dim": dim, "packet_bytes": packet_bytes})

    def model(self, job: Job) -> Array:
        return ordered_sum(self.types.total, job.operands[0], job.arguments["dim"])

    def error(self, job: Job, output: Array) -> Array:
        """Floats are held to the sum in doubles, and integers to the wrapped sum."""
        if isinstance(self.result, Float):
            with np.errstate(all="ignore"):
                terms = job.operands[0].astype(np.float64)
                exact = terms.sum(axis=1 - job.arguments["dim"], keepdims=True)
            return ulp_error(self.result, output, exact)
        difference = output - self.model(job)
        return np.asarray(difference.view(f"i{difference.itemsize}"), np.float64)

    def exchange(self, job: Job) -> Exchange[Array]:
        tiling = Tiling(self.framing, self.types, job.arguments["packet_bytes"])
        return tiling.exchange(job.operands[0], job.arguments["dim"])

    def answer(self, request: Packet) -> Packet:
        return self.framing.reply([self.types], request)

    def inputs_at(self, job: Job, index: int) -> dict[str, int]:
        """A sum has too many terms to show, so give the tile's shape."""
        return dict(zip(("rows", "columns"), job.operands[0].shape, strict=True))
