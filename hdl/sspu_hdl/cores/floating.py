from sspu_golden.floating import FloatArithmetic

from ..floating import FloatAdder, FloatMultiplier
from ..streams import Lanes
from . import Entry


def _adder(spec: FloatArithmetic) -> Lanes:
    return Lanes(lambda: FloatAdder(fmt=spec.result), lanes=spec.lanes)


def _multiplier(spec: FloatArithmetic) -> Lanes:
    return Lanes(lambda: FloatMultiplier(fmt=spec.result), lanes=spec.lanes)


ENTRIES = (
    Entry("fadd", FloatArithmetic, _adder, ({"dtype": "fp32"}, {"dtype": "bf16", "lanes": 2})),
    Entry("fmul", FloatArithmetic, _multiplier, ({"dtype": "fp32"}, {"dtype": "fp16"})),
)
