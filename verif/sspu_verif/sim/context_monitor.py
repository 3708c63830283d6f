"""What a scoreboard adds for a shared core: it follows `tid`, the load port and `fault`."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from sspu_golden.sharing import ContextSpan, Shared
from sspu_golden.spec import LaneSpec
from sspu_verif.testplan.contexts import VOID, WORD_BYTES, ContextRules, Tenant

from .monitor import InstancePins, is_known

_LOAD_ROLES = ("load_data", "load_valid", "load_ready", "load_last")
ROLES = ("in_id", "out_id", *_LOAD_ROLES, "context_fault")
_CYCLES_TO_FAULT = 4


class Claim(NamedTuple):
    """A beat's `tid`, and what that stood for as the beat was taken."""

    tid: int
    tenant: Tenant


class ContextMonitor:
    """`fitted` are cores that may be loaded beside the members. `fail` raises.

    On each edge, call `claim` for any beat that is taken, and then `sample`.
    """

    def __init__(
        self,
        pins: InstancePins,
        spec: Shared,
        fitted: Iterable[LaneSpec],
        fail: Callable[[str], None],
    ) -> None:
        for role in ("in_id", *(_LOAD_ROLES if spec.loadable else ())):
            pins.require(role)
        self._pins, self._spec, self._fail = pins, spec, fail
        loadable = (*spec.members, *fitted) if spec.loadable else ()
        self._known = {spec.image(core, 0)[WORD_BYTES:]: core for core in loadable}
        self.reset()
        self._was_reset = False

    def reset(self) -> None:
        self._rules = ContextRules(self._spec, self._known)
        self._image, self._packet = bytearray(), list[Claim]()
        self._may_fault, self._was_reset = False, True
        self._cycles_to_fault: int | None = None

    def _number(self, role: str, bits: str = "") -> int:
        """The pin's value now, unless it is given the `bits` that it had."""
        if not is_known(bits := bits or self._pins.read(role)):
            self._fail(f"{self._pins.name(role)} is {bits}")
        return int(bits, 2)

    def claim(self, bits: str, last: bool | None) -> Claim:
        """That of a beat that continues a row counts for nothing: the first beat's holds."""
        if not self._packet:
            tid = self._number("in_id", bits)
            self._packet.append(Claim(tid, self._rules.tenant(tid)))
        (claim,) = self._packet
        if last or self._spec.span != ContextSpan.PACKET:
            self._packet.clear()
        self._may_fault |= claim.tenant is VOID
        return claim

    def member(self, claim: Claim) -> LaneSpec | None:
        """The core whose result is on the output, or None for a `tid` with no context."""
        tid, tenant = claim
        if "out_id" in self._pins and (found := self._number("out_id")) != tid:
            self._fail(f"{self._pins.name('out_id')} is {found} where {tid} is due")
        if tenant is VOID:
            self._expect_fault()
        elif not tenant.has_arrived:
            self._fail(f"a result came out for context {tid}, which has no whole image")
        elif not tenant.member:
            self._fail(f"context {tid} holds an image of no known core; give that core in fitted=")
        return tenant.member

    def row_beats(self, member: LaneSpec | None) -> int:
        """A row with no context may be as long as any member's."""
        return max(each.row_beats for each in ([member] if member else self._spec.members))

    def _expect_fault(self) -> None:
        self._may_fault = True
        if self._cycles_to_fault is None:
            self._cycles_to_fault = _CYCLES_TO_FAULT

    def sample(self) -> None:
        """Nothing counts before the first reset, as a core's state is unknown until then."""
        if not self._was_reset and not all(map(is_known, map(self._pins.read, self._outputs))):
            return
        load_waits = self._spec.loadable and not self._number("load_ready")
        if "context_fault" in self._pins:
            self._check_fault(load_waits)
        if self._spec.loadable and not load_waits and self._number("load_valid"):
            self._take_word()

    @property
    def _outputs(self) -> list[str]:
        return [role for role in ("load_ready", "context_fault") if role in self._pins]

    def _check_fault(self, load_waits: bool) -> None:
        name = self._pins.name("context_fault")
        if self._number("context_fault"):
            if not self._may_fault:
                self._fail(f"{name} is high, although every tid and image was good")
            self._cycles_to_fault = 0
        elif self._cycles_to_fault == 0:
            self._fail(f"{name} is low after a tid with no context, or a bad image")
        elif self._cycles_to_fault and not load_waits:
            self._cycles_to_fault -= 1

    def _take_word(self) -> None:
        image = self._image
        image += self._number("load_data").to_bytes(WORD_BYTES, "little")
        if len(image) == WORD_BYTES:
            self._rules.begin_image(bytes(image))
            self._may_fault |= self._rules.context_of(bytes(image)) is None
        if self._number("load_last"):
            if not self._rules.end_image(bytes(image)):
                self._expect_fault()
            image.clear()
        elif len(image) >= WORD_BYTES * self._spec.image_words:
            self._may_fault = True
