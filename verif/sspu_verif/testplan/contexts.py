"""The rules that decide which contents a shared core's beat meets, and a driver for its ports."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass

from numpy.typing import ArrayLike

from sspu_golden.formats import Array
from sspu_golden.sharing import ContextSpan, Shared, image
from sspu_golden.spec import LaneSpec

from .driver import StreamDriver

WORD_BYTES = image.WORD_BITS // 8
_ENDLESS = 1 << 62


@dataclass
class Tenant:
    """What a context holds for a time: until it `has_arrived`, that is its next good image.

    `member` is None for a `tid` with no context, and for an image of no known core.
    """

    member: LaneSpec | None = None
    has_arrived: bool = False


VOID = Tenant(has_arrived=True)
"""That of a `tid` with no context."""


class ContextRules:
    """A shared core's contexts since a reset, as its ports show them. It knows no timing.

    Tell it of beats and images in the order in which they are taken. Of a beat and an image's
    first word that are taken in one cycle, the beat comes first. `known` gives the core for what
    follows each image's first word.
    """

    def __init__(self, spec: Shared, known: Mapping[bytes, LaneSpec]) -> None:
        self._spec, self._known = spec, known
        if spec.loadable:
            self._tenants = [Tenant() for _ in range(spec.contexts)]
        else:
            self._tenants = [Tenant(member, has_arrived=True) for member in spec.members]

    def tenant(self, tid: int) -> Tenant:
        """What a beat that is taken now will meet, unless it continues a row or a packet."""
        return self._tenants[tid] if tid < len(self._tenants) else VOID

    def context_of(self, data: bytes) -> int | None:
        """None for an image of another version, for other hardware or for no context."""
        header = int.from_bytes(data[:WORD_BYTES], "little")
        context = header % (1 << image.CONTEXT_BITS)
        is_ours = header == image.header(self._spec.hardware_id, context)
        return context if is_ours and context < self._spec.contexts else None

    def begin_image(self, header: bytes) -> None:
        context = self.context_of(header)
        if context is not None and self._tenants[context].has_arrived:
            self._tenants[context] = Tenant()

    def end_image(self, data: bytes) -> bool:
        """Whether the image is good. If not, `fault` must rise."""
        context = self.context_of(data)
        if context is None or len(data) != WORD_BYTES * self._spec.image_words:
            return False
        tenant = self._tenants[context]
        tenant.member, tenant.has_arrived = self._known.get(data[WORD_BYTES:]), True
        return True

    def most_beats(self, tenant: Tenant) -> int:
        """For how many beats a `tid` holds, if tlast does not come sooner."""
        if self._spec.span == ContextSpan.PACKET:
            return _ENDLESS
        members = [tenant.member] if tenant.member else self._spec.members
        return max(member.row_beats for member in members)


class ContextDriver(StreamDriver):
    """Adds a shared core's ports. A reset also forgets the images in flight, and both logs."""

    ids: ArrayLike = 0
    """The `tid` of the packets that are sent from now on: one for all beats, or one for each."""

    @abstractmethod
    def load(self, data: bytes) -> None:
        """Queue a packet for the load port, which has gaps as the source has."""

    @property
    @abstractmethod
    def images_unsent(self) -> int:
        """Those whose last word has not been taken."""

    @property
    @abstractmethod
    def context_fault(self) -> bool: ...

    @abstractmethod
    def take_ids(self) -> Array:
        """The `tid` of each beat that has come out since this was last asked."""

    @abstractmethod
    def take_image_starts(self) -> Array:
        """Likewise for each image begun: the beats since reset taken no later than its header."""
