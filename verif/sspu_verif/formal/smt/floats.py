"""A float's bit pattern, as SMT-LIB's theory of floats reads it."""

from dataclasses import dataclass

import z3

from sspu_golden.formats import Float

from .solver import BitTerms, bits_of


@dataclass(frozen=True)
class Operand:
    fmt: Float
    pattern: z3.BitVecRef

    @property
    def value(self) -> z3.FPRef:
        context = self.pattern.ctx
        sort = z3.FPSort(self.fmt.exponent, self.fmt.mantissa + 1, context)
        return z3.fpBVToFP(self.pattern, sort, context)

    @property
    def exponent(self) -> z3.BitVecRef:
        return z3.Extract(self.fmt.bits - 2, self.fmt.mantissa, self.pattern)

    @property
    def significand(self) -> BitTerms:
        return [*bits_of(self.pattern)[: self.fmt.mantissa], self.exponent != 0]

    @property
    def is_ordinary(self) -> z3.BoolRef:
        """Finite, and not zero."""
        return z3.And(self.exponent != -1, z3.Or(self.significand))
