"""Amaranth components for use in other designs.

An engine has the streams `i` and `o`; `sspu.core(...).component()` also gives the engine of any
core. A datapath has no handshake: `result` follows its operands by `latency` cycles with `en` high.
`Lanes` makes an engine of a datapath.
"""

from typing import cast

from sspu_golden.cores.softmax import Softmax
from sspu_golden.formats import BF16, FP16, FP32
from sspu_golden.spec.catalogue import make_spec
from sspu_hdl.cores.alu.saturating import SaturatingAdder, SaturatingMultiplier
from sspu_hdl.cores.floating import FloatAdder, FloatMultiplier
from sspu_hdl.cores.function.unit import ActivationEngine
from sspu_hdl.cores.gbmv import GbmvEngine
from sspu_hdl.cores.softmax import SoftmaxCore
from sspu_hdl.cores.sum import TileSum
from sspu_hdl.parts.streams import Lanes

__all__ = [
    "BF16",
    "FP16",
    "FP32",
    "ActivationEngine",
    "FloatAdder",
    "FloatMultiplier",
    "GbmvEngine",
    "Lanes",
    "SaturatingAdder",
    "SaturatingMultiplier",
    "SoftmaxEngine",
    "TileSum",
]


class SoftmaxEngine(SoftmaxCore):
    """Softmax over rows of up to 2^d signed n/b codes. The options are the softmax core's."""

    def __init__(
        self,
        *,
        n: int,
        b: int,
        d: int,
        length: int | None = None,
        out_bits: int | None = None,
        mask: bool = False,
        lanes: int = 1,
    ) -> None:
        row = {"d": d, "length": length, "out_bits": out_bits}
        super().__init__(
            cast(Softmax, make_spec("softmax", n=n, b=b, **row, mask=mask, lanes=lanes))
        )
