from sspu_golden.activation import Activation

from ..activation import ActivationUnit
from ..streams import Lanes
from . import Entry


def _engine(spec: Activation) -> Lanes:
    return Lanes(lambda: ActivationUnit(spec), lanes=spec.lanes)


ENTRIES = (
    Entry("sigmoid", Activation, _engine, ({"n": 16, "b": 12}, {"n": 32, "b": 26})),
    Entry("tanh", Activation, _engine, ({"n": 16, "b": 12}, {"n": 8, "b": 4, "lanes": 4})),
    Entry("silu", Activation, _engine, ({"n": 16, "b": 12}, {"n": 14, "b": 10, "no_bram": True})),
    Entry("gelu", Activation, _engine, ({"n": 16, "b": 12}, {"n": 20, "b": 14, "no_dsp": True})),
)
