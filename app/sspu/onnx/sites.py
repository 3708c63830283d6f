"""A place in a model that a core can take."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from sspu_golden.formats import Array

from .regions import Region


@dataclass(frozen=True)
class RowAxes:
    """Where a tensor's rows lie: along `axis`, or with `onward` along it and all later axes."""

    axis: int = -1
    onward: bool = False

    def gathered(self, tensor: Array) -> Array:
        """The tensor with a row in its last axis."""
        if self.onward:
            return tensor.reshape(
                *tensor.shape[: self.axis], int(np.prod(tensor.shape[self.axis :]))
            )
        return np.moveaxis(tensor, self.axis, -1)

    def restored(self, rows: Array, shape: tuple[int, ...]) -> Array:
        return rows.reshape(shape) if self.onward else np.moveaxis(rows, -1, self.axis)

    def length(self, shape: tuple[int | None, ...] | None) -> int | None:
        """None where the shape leaves it open."""
        if not shape or not -len(shape) <= self.axis < len(shape):
            return None
        sizes = shape[self.axis :] if self.onward else (shape[self.axis],)
        return None if None in sizes else int(np.prod(np.array(sizes)))


@dataclass(frozen=True)
class Site:
    """A region, and the core that computes it, with every option but the formats."""

    region: Region
    kind: str
    options: dict[str, Any] = field(default_factory=dict)
    rows: RowAxes | None = None

    TAKES_SHORTER_ROWS: ClassVar[bool] = False
    """Whether the core's `length` is only an upper limit."""

    def defaults(self, bits: int, stated: dict[str, str]) -> dict[str, Any]:
        """Options that samples must not decide. `stated` has the formats that the model gives."""
        return {}
