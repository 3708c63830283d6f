from sspu_golden.alu import AddSub, Mul

from ..alu import SaturatingAdder, SaturatingMultiplier
from ..streams import Lanes
from . import Entry


def _adder(spec: AddSub) -> Lanes:
    return Lanes(lambda: SaturatingAdder(n=spec.n, subtract=spec.kind == "sub"), lanes=spec.lanes)


def _multiplier(spec: Mul) -> Lanes:
    return Lanes(lambda: SaturatingMultiplier(n=spec.n, k=spec.k), lanes=spec.lanes)


ENTRIES = (
    Entry("add", AddSub, _adder, ({"n": 32},)),
    Entry("sub", AddSub, _adder, ({"n": 12, "lanes": 4, "container": 16},)),
    Entry("mul", Mul, _multiplier, ({"n": 16, "k": 24},)),
)
