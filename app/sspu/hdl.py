"""Amaranth components for use in other designs.

An engine has the streams `i` and `o`; `sspu.core(...).component()` also gives the engine of any
core. A datapath has no handshake: `result` follows its operands by `latency` cycles with `en` high.
`Lanes` makes an engine of a datapath.
"""

from sspu_golden.formats import BF16, FP16, FP32
from sspu_golden.softmax import Softmax
from sspu_hdl.activation import ActivationEngine
from sspu_hdl.alu import SaturatingAdder, SaturatingMultiplier
from sspu_hdl.floating import FloatAdder, FloatMultiplier
from sspu_hdl.gbmv import GbmvEngine
from sspu_hdl.reduction import TileSum
from sspu_hdl.softmax import FixedSoftmax
from sspu_hdl.streams import Lanes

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


class SoftmaxEngine(FixedSoftmax):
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
        super().__init__(
            Softmax(n=n, b=b, d=d, length=length, out_bits=out_bits, mask=mask, lanes=lanes)
        )
