"""What goes on the wire: a header, the vectors and the band one way, and the new y back."""

from dataclasses import dataclass, field
from enum import IntEnum, IntFlag

import numpy as np

from sspu_golden.errors import HardwareError
from sspu_golden.formats import FP32, Array
from sspu_golden.spec import Plan
from sspu_golden.spec.wire import Packet, pack, unpack

from .band import BandMatrix
from .call import Product

HEADER = np.dtype(
    [
        ("magic", "<u2"),
        ("version", "u1"),
        ("flags", "u1"),
        ("m", "<u2"),
        ("n", "<u2"),
        ("kl", "<i2"),
        ("ku", "<i2"),
        ("lda", "<u2"),
        ("carried", "<u2"),
        ("alpha", "<f4"),
        ("beta", "<f4"),
    ]
)
HEADER_WORDS = HEADER.itemsize // 4
MAGIC = int.from_bytes(b"GB", "little")
VERSION = 1
REFUSAL = 0xFFC0_0000
"""A refusal is this word plus the fault. No result is a negative NaN, so none can look like one."""


class Flags(IntFlag):
    TRANSPOSED = 1
    RAW = 2


class GbmvFault(IntEnum):
    HEADER = 1
    SHORT = 2
    LONG = 3


_FAULT_WORDS = {
    GbmvFault.HEADER: "its header is not valid",
    GbmvFault.SHORT: "it ended early",
    GbmvFault.LONG: "it went on too long",
}


class GbmvPlan(Plan, frozen=True):
    """What one packet may hold: vectors of `vector_beats` beats, columns of `max_lda` words."""

    KIND = "gbmv"

    vector_beats: int = 512
    max_lda: int = 80

    def __post_init__(self) -> None:
        if self.vector_beats not in (128, 256, 512, 1024):
            raise ValueError(f"vector_beats must be 128, 256, 512 or 1024, not {self.vector_beats}")
        if not 1 <= self.max_lda <= self.vector_beats // 2:
            raise ValueError(f"max_lda must be from 1 to half of vector_beats, not {self.max_lda}")


@dataclass(frozen=True)
class GbmvRequest:
    """One packet's work. The first outputs resume from `partial`, which an earlier reply gave.

    A `raw` request is transposed, has no y, and returns its sums without alpha and beta.
    """

    product: Product
    partial: Array = field(default_factory=lambda: np.zeros(0, np.float32))
    raw: bool = False

    @property
    def outputs(self) -> int:
        return self.product.band.n if self.product.transposed else self.product.band.m


class Refused(Exception):
    """A packet that the core answers with a fault."""

    def __init__(self, fault: GbmvFault) -> None:
        super().__init__(_FAULT_WORDS[fault])
        self.fault = fault


def padded(count: int, lanes: int) -> int:
    return count + -count % lanes


def _sections(header: Array, lanes: int) -> dict[str, int]:
    """The words in each part of a packet, in the order in which the arithmetic needs them."""
    m, n = padded(int(header["m"]), lanes), padded(int(header["n"]), lanes)
    sizes = {"header": padded(HEADER_WORDS, lanes)}
    band = n * int(header["lda"])
    if not header["flags"] & Flags.TRANSPOSED:
        return sizes | {"x": n, "y": m, "band": band}
    partial, y = n if header["carried"] else 0, 0 if header["flags"] & Flags.RAW else n
    return sizes | {"x": m, "partial": partial, "band": band, "y": y}


def _split(words: Array, sizes: dict[str, int]) -> dict[str, Array]:
    return dict(zip(sizes, np.split(words, np.cumsum(list(sizes.values()))[:-1]), strict=True))


def encode(request: GbmvRequest, lanes: int, padding: float = 0.0) -> Packet:
    product, band, carried = request.product, request.product.band, len(request.partial)
    flags = Flags.TRANSPOSED * product.transposed | Flags.RAW * request.raw
    shape = (band.m, band.n, band.kl, band.ku, band.columns.shape[1])
    header = np.array((MAGIC, VERSION, flags, *shape, carried, product.alpha, product.beta), HEADER)
    sizes = _sections(header, lanes)
    words = np.full(sum(sizes.values()), padding, np.float32)
    part = _split(words, sizes)
    part["header"][:HEADER_WORDS] = np.frombuffer(header.tobytes(), "<f4")
    part["x"][: len(product.x)] = product.x
    part["band"][: band.columns.size].reshape(band.columns.shape)[:] = band.columns
    if not request.raw:
        part["y"][: len(product.y)] = product.y
    part["partial" if product.transposed else "y"][:carried] = request.partial
    return pack(FP32, words)


def _acceptable(header: Array, lanes: int, plan: GbmvPlan) -> bool:
    magic, version, flags, m, n, kl, ku, lda, carried, _, _ = header.item()
    capacity = plan.vector_beats * lanes
    return bool(
        (magic, version) == (MAGIC, VERSION)
        and flags in (0, Flags.TRANSPOSED, Flags.TRANSPOSED | Flags.RAW)
        and 1 <= m <= capacity
        and 1 <= n <= capacity
        and -capacity <= ku < capacity
        and 0 <= kl + ku < lda <= plan.max_lda
        and carried <= (n if flags & Flags.TRANSPOSED else m)
    )


def decode(packet: Packet, lanes: int, plan: GbmvPlan) -> GbmvRequest:
    """The request in a packet. Raises Refused where the core would refuse it."""
    words = unpack(FP32, packet[: packet.size // 4 * 4])
    if words.size <= padded(HEADER_WORDS, lanes):
        raise Refused(GbmvFault.SHORT)
    header = np.frombuffer(packet[: HEADER.itemsize].tobytes(), HEADER).reshape(())
    if not _acceptable(header, lanes, plan):
        raise Refused(GbmvFault.HEADER)
    sizes = _sections(header, lanes)
    if words.size != sum(sizes.values()):
        raise Refused(GbmvFault.SHORT if words.size < sum(sizes.values()) else GbmvFault.LONG)

    _, _, flags, m, n, kl, ku, lda, carried, alpha, beta = header.item()
    part, transposed = _split(words, sizes), bool(flags & Flags.TRANSPOSED)
    band = BandMatrix(m, n, kl, ku, part["band"].reshape(-1, lda)[:n])
    x, y = (part["x"][:m], part["y"][:n]) if transposed else (part["x"][:n], part["y"][:m])
    partial = part["partial" if transposed else "y"][:carried]
    return GbmvRequest(
        Product(band, x, y, transposed, alpha, beta), partial, bool(flags & Flags.RAW)
    )


def refusal(fault: GbmvFault) -> Packet:
    return np.array([REFUSAL + fault], "<u4").view(np.uint8)


def read_reply(reply: Packet, count: int) -> Array:
    for fault, words in _FAULT_WORDS.items() if reply.size == 4 else ():
        if np.array_equal(reply, refusal(fault)):
            raise HardwareError(f"the gbmv core refused a packet: {words}")
    if reply.size != 4 * count:
        raise HardwareError(f"a reply has {reply.size} bytes where {4 * count} are due")
    return unpack(FP32, reply)
