"""The device as a core that can be generated."""

from collections.abc import Iterable
from functools import cached_property
from typing import Annotated, ClassVar

from sspu_golden.errors import InputError
from sspu_golden.formats import Fixed
from sspu_golden.spec import Examples, RegisterMapped
from sspu_golden.spec.options import DERIVED, Option
from sspu_golden.spec.registers import MappedRegister
from sspu_golden.spec.wire import Stream
from sspu_golden.validation import one_of, whole

from .codes import OPS
from .documents import c_header
from .limits import LANE_COUNTS, MAX_D, PAGE_ELEMENTS, Limits
from .plan import DevicePlan, device_plan
from .registers import ADDRESS_BITS, MAX_BANKS, address_map


def _op_names(option: str, given: str | Iterable[str]) -> tuple[str, ...]:
    """The named operations, once each and in the order of their codes."""
    if isinstance(given, str) and given == "all":
        return tuple(OPS)
    if isinstance(given, str):
        given = [name.strip() for name in given.split(",") if name.strip()]
    if not isinstance(given, Iterable):
        raise InputError(f"ops must be a list of names, not {given!r}")
    names = {one_of("each of ops", name, OPS) for name in given}
    if not names:
        raise InputError(f"ops must name at least one of {', '.join(OPS)}")
    return tuple(name for name in OPS if name in names)


class DeviceSpec(RegisterMapped[DevicePlan]):
    """Every operation in one design, with formats and shapes chosen for each job."""

    KINDS: ClassVar[dict[str, Examples]] = {"device": ({},)}
    PLANS = (DevicePlan,)

    lanes: Annotated[int, Option("Elements in a beat.", choices=LANE_COUNTS)] = 1
    banks: Annotated[int, Option("Banks of memory in the device.", 1, MAX_BANKS)] = 2
    max_n: Annotated[int, Option("The device's widest fixed-point operand.", 3, 32)] = 32
    ops: Annotated[
        tuple[str, ...],
        Option("The device's operations, such as gelu,softmax (default all).", parse=_op_names),
    ] = DERIVED
    page: Annotated[
        int, Option("Elements in a page of the device's memory.", 256, PAGE_ELEMENTS)
    ] = PAGE_ELEMENTS
    max_d: Annotated[
        int,
        Option(
            "The device's longest softmax row is 2^max_d (default: the longest in a page).",
            1,
            MAX_D,
        ),
    ] = DERIVED
    data_port: Annotated[bool, Option("Reach the device's streams through registers too.")] = False

    def settle(self) -> None:
        self._fill(ops=self.ops or tuple(OPS))
        most = self.page.bit_length() - 1
        max_d = whole(f"with a page of {self.page}, max_d", self.max_d or most, 1, most)
        self._fill(max_d=max_d)

    @cached_property
    def limits(self) -> Limits:
        ops = tuple(OPS[op] for op in self.ops)
        return Limits(
            self.lanes, self.banks, self.max_n, ops, self.page, self.max_d, self.data_port
        )

    @property
    def address_bits(self) -> int:
        return ADDRESS_BITS

    @property
    def registers(self) -> list[MappedRegister]:
        found = []
        for address, (register, bank) in sorted(address_map(self.banks, self.data_port).items()):
            name = f"BANK{bank}_{register.name}" if register.banked else register.name
            fields = list(register.fields.values())
            found.append(MappedRegister(name, address, register.access, fields))
        return found

    @property
    def input(self) -> Stream:
        return Stream((Fixed(8, signed=False),), self.limits.beat_bytes, always_keep=True)

    output = input

    @property
    def summary(self) -> str:
        banks = f"{self.banks} bank{'s' * (self.banks > 1)}"
        return (
            f"A device for {', '.join(self.ops)}, with formats chosen at run time up to "
            f"{self.max_n} bits, and {banks} of {self.page:,} elements."
        )

    def make_plan(self) -> DevicePlan:
        return device_plan(self.limits, self.fpga)

    def check_plan(self, plan: DevicePlan) -> None:
        plan.check(self.limits)

    def companion_files(self, name: str) -> dict[str, str]:
        return {f"{name}.h": c_header(name, self.limits)}
