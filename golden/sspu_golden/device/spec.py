"""The device as a core that can be generated."""

from collections.abc import Iterable

from ..errors import InputError
from ..formats import Fixed
from ..options import LANES, Option, lane_count, one_of, whole
from ..spec import Spec
from ..wire import Stream
from .codes import OPS
from .documents import c_header
from .limits import PAGE_ELEMENTS, Limits
from .plan import DevicePlan, device_plan
from .registers import ADDRESS_BITS, MAX_BANKS


def _op_names(given: str | Iterable[str] | None) -> tuple[str, ...]:
    """The named operations, once each and in the order of their codes."""
    if given is None or (isinstance(given, str) and given == "all"):
        return tuple(OPS)
    if isinstance(given, str):
        given = [name.strip() for name in given.split(",") if name.strip()]
    if not isinstance(given, Iterable):
        raise InputError(f"ops must be a list of names, not {given!r}")
    names = {one_of("each of ops", name, OPS) for name in given}
    if not names:
        raise InputError(f"ops must name at least one of {', '.join(OPS)}")
    return tuple(name for name in OPS if name in names)


class DeviceSpec(Spec[DevicePlan]):
    """Every operation in one design, with formats and shapes chosen for each job."""

    FAMILY = "device"
    PLAN = DevicePlan
    CONTROL_ADDRESS_BITS = ADDRESS_BITS
    OPTIONS = (
        LANES,
        Option("banks", int, f"Pages of memory in the device, 1 to {MAX_BANKS} (default 2)."),
        Option("max_n", int, "The device's widest fixed-point operand, 3 to 32 (default 32)."),
        Option("ops", str, "The device's operations, such as gelu,softmax (default all)."),
    )

    def __init__(
        self,
        kind: str = "device",
        *,
        lanes: int = 1,
        banks: int = 2,
        max_n: int = 32,
        ops: str | Iterable[str] | None = None,
    ) -> None:
        self.kind = one_of("kind", kind, ("device",))
        self.lanes = lane_count(lanes)
        self.banks = whole("banks", banks, 1, MAX_BANKS)
        self.max_n = whole("max_n", max_n, 3, 32)
        self.ops = _op_names(ops)
        self.limits = Limits(self.lanes, self.banks, self.max_n, tuple(OPS[op] for op in self.ops))
        byte = Fixed(8, signed=False)
        self.input = self.output = Stream((byte,), self.limits.beat_bytes, always_keep=True)

    @property
    def summary(self) -> str:
        banks = f"{self.banks} bank{'s' * (self.banks > 1)}"
        return (
            f"A device for {', '.join(self.ops)}, with formats chosen at run time up to "
            f"{self.max_n} bits, and {banks} of {PAGE_ELEMENTS:,} elements."
        )

    def make_plan(self) -> DevicePlan:
        return device_plan(self.limits)

    def adopt_plan(self, plan: DevicePlan) -> None:
        plan.check(self.limits)
        super().adopt_plan(plan)

    def companion_files(self, name: str) -> dict[str, str]:
        return {f"{name}.h": c_header(name, self.limits)}
