from sspu_golden.softmax import Softmax

from ..softmax import FixedSoftmax
from . import Entry

_EXAMPLES = (
    {"n": 16, "b": 12, "d": 6},
    {"n": 10, "b": 4, "d": 4, "length": 12, "out_bits": 8, "mask": True, "lanes": 4},
)

ENTRIES = (Entry("softmax", Softmax, FixedSoftmax, _EXAMPLES),)
