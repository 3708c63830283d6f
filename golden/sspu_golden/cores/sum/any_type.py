"""The wire side of the engine that takes its types from each request, on 32-bit words."""

from sspu_golden.formats import Array
from sspu_golden.spec.wire import Exchange, Packet

from .packets import Framing
from .tiling import Tiling
from .types import ALL_SUM_TYPES, SumTypes

WORD_BYTES = 4


def any_type_framing(lanes: int) -> Framing:
    return Framing(lanes, lane_bytes=WORD_BYTES, reply_lane_bytes=WORD_BYTES)


def any_type_exchange(
    types: SumTypes, tile: Array, dim: int, *, lanes: int, max_words: int
) -> Exchange[Array]:
    """Sum a checked tile, with no request or reply longer than `max_words`."""
    return Tiling(any_type_framing(lanes), types, max_words * WORD_BYTES).exchange(tile, dim)


def any_type_reply(request: Packet, *, lanes: int) -> Packet:
    """The engine's reply to one request, well formed or not."""
    return any_type_framing(lanes).reply(ALL_SUM_TYPES, request)
