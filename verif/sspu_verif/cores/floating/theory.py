"""What a sum or a product must be, by SMT-LIB's theory of floats, and the cases to prove it in."""

import operator

import z3

from sspu_verif.formal.proof import CannotJudgeError
from sspu_verif.formal.smt.floats import Operand
from sspu_verif.formal.smt.solver import (
    BitTerms,
    Cutpoint,
    always,
    joined,
    outermost,
    resized,
    without_floats,
)

OPERATIONS = {"fadd": z3.fpAdd, "fmul": z3.fpMul}
Cases = dict[str, z3.BoolRef]


def exact_rounded(kind: str, a: Operand, b: Operand) -> z3.FPRef:
    context = a.pattern.ctx
    return OPERATIONS[kind](z3.RNE(context), a.value, b.value, context)


def is_right(kind: str, a: Operand, b: Operand, result: Operand) -> z3.BoolRef:
    """The theory's equality tells the two zeros apart. It has one NaN, whose pattern we fix."""
    due = exact_rounded(kind, a, b)
    is_canonical = z3.Implies(z3.fpIsNaN(due, due.ctx), result.pattern == result.fmt.quiet_nan)
    return without_floats(z3.And(result.value == due, is_canonical))


def sum_cases(a: Operand, b: Operand) -> Cases:
    """By the difference of the exponents, which fixes the shift that aligns the operands."""
    gap, far = z3.ZeroExt(1, a.exponent) - z3.ZeroExt(1, b.exponent), a.fmt.mantissa + 4
    near = sorted(range(1 - far, far), key=abs)
    return {f"exponents differ by {size}": gap == size for size in near} | {
        f"exponents differ by {far} or more": gap >= far,
        f"exponents differ by {-far} or less": gap <= -far,
    }


def leading_zeros(bits: BitTerms, width: int) -> z3.BitVecRef:
    count = z3.BitVecVal(len(bits), width, bits[0].ctx)
    for place, bit in enumerate(bits):
        count = z3.If(bit, len(bits) - 1 - place, count, bit.ctx)
    return count


def product_cases(a: Operand, b: Operand) -> Cases:
    """By the leading zeros of the significands, which fix the shifts that normalise them."""
    cases = {"neither exponent is zero": z3.And(a.exponent != 0, b.exponent != 0)}
    for name, small, other in (("a", a, b), ("b", b, a)):
        zeros = leading_zeros(small.significand, a.fmt.bits)
        for count in range(1, a.fmt.mantissa + 2):
            alone = z3.And(small.exponent == 0, zeros == count, other.exponent != 0)
            cases[f"only {name} has leading zeros, {count} of them"] = alone
    return cases | {"both exponents are zero": z3.And(a.exponent == 0, b.exponent == 0)}


class IntegerProduct:
    """The product of two significands as a free word, and all that a proof may know of it.

    This is the arithmetic that the solver is told and does not prove: shifting the factors
    shifts the product, and that of two normalised factors starts in one of its top two places.
    """

    def __init__(self, a: BitTerms, b: BitTerms) -> None:
        width = len(a) + len(b)
        word = z3.BitVec("product", width, a[0].ctx)
        x, y = (resized(joined(factor), width) for factor in (a, b))
        x_zeros, y_zeros = (leading_zeros(factor, width) for factor in (a, b))
        self.normalised_factors = x << x_zeros, y << y_zeros
        self.normalised = word << x_zeros + y_zeros
        in_range = z3.And(
            z3.LShR(self.normalised, x_zeros + y_zeros) == word,
            z3.UGE(self.normalised, 1 << width - 2),
        )
        self.cut = Cutpoint(word, x * y, z3.If(z3.Or(x == 0, y == 0), word == 0, in_range))

    def put_into(self, claim: z3.BoolRef, ordinary: z3.BoolRef) -> z3.BoolRef:
        """Replace the one multiplication in the theory's circuit, once its factors are proved.

        They are known only for `ordinary` operands. For others it may give anything.
        """
        sort = self.normalised.sort()
        found = list(outermost(claim, lambda term: z3.is_app_of(term, z3.Z3_OP_BMUL)))
        if [(term.sort(), term.num_args()) for term in found] == [(sort, 2)]:
            same = map(operator.eq, found[0].children(), self.normalised_factors)
            if always(z3.Implies(ordinary, z3.And(*same))):
                known = z3.If(ordinary, self.normalised, z3.Const("anything", sort))
                return z3.substitute(claim, (found[0], known))
        raise CannotJudgeError("this version of Z3 multiplies floats in a way that is not known")
