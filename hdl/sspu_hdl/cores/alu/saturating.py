"""Saturating integer arithmetic."""

from amaranth import Module, Value, signed

from sspu_golden.validation import whole
from sspu_hdl.parts.arithmetic import overflows, saturated
from sspu_hdl.parts.pipeline import Datapath, Pipeline


class SaturatingAdder(Datapath):
    """`a + b`, clamped to the operands' width. Latency 2.

    Parameters:
        n: The signed bits of `a`, `b` and `result`.
        subtract: Give `a - b` instead.
    """

    def __init__(self, *, n: int, subtract: bool = False) -> None:
        self._n, self._subtract = whole("n", n, 2), subtract
        super().__init__({"a": signed(n), "b": signed(n)}, signed(n))

    def build(self, m: Module, p: Pipeline) -> Value:
        p.purpose("finds the exact result")
        p.exact = p.a - p.b if self._subtract else p.a + p.b
        p.stage("clamp")
        p.purpose("saturates the result")
        p.clamped = saturated(p.exact, self._n, overflows(p.exact, self._n))
        p.stage("output")
        return p.clamped


class SaturatingMultiplier(Datapath):
    """`a * b`, clamped. Latency 2 if k = 2n, and otherwise 4.

    Parameters:
        n: The signed bits of `a` and `b`.
        k: The signed bits of `result`, from n to 2n.
    """

    def __init__(self, *, n: int, k: int) -> None:
        self._k = whole("k", k, whole("n", n, 2), 2 * n)
        super().__init__({"a": signed(n), "b": signed(n)}, signed(k))

    def build(self, m: Module, p: Pipeline) -> Value:
        p.stage("multiply")
        p.purpose("multiplies")
        p.exact = p.a * p.b
        p.stage("range")
        if self._k == len(p.exact):
            return p.exact
        p.purpose("finds whether the product overflows")
        p.overflow = overflows(p.exact, self._k)
        p.stage("clamp")
        p.purpose("saturates the product")
        p.clamped = saturated(p.exact, self._k, p.overflow)
        p.stage("output")
        return p.clamped
