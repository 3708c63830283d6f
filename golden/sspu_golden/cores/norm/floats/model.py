"""The bit-exact model of the norms on floats."""

import numpy as np

from sspu_golden.formats import Array
from sspu_golden.formats.ieee import nearest
from sspu_golden.polynomial.plan import bits_for

from ..plan import RootModel, cut_product, deviations, normals
from .exact import FloatNorm
from .plan import FloatPlan, ProductPlan, SumPlan


def _past_ties(integers: Array) -> Array:
    """As doubles, each but zero moved up to the next. So ties round up, and no others move."""
    doubles = integers.astype(np.float64)
    doubles.view(np.int64)[...] += np.sign(integers)
    return doubles


class FloatModel:
    """Gives the results for a matrix of whole rows, by the steps that `plan` lists."""

    def __init__(self, norm: FloatNorm, plan: FloatPlan) -> None:
        self._norm, self._plan = norm, plan
        self._roots = RootModel(norm.rows(plan.fraction, signed=norm.centred), plan)
        self._gains, self._exponents, *self._biases = (np.array(c, np.int64) for c in plan.columns)
        self._gain_bits = bits_for(min(plan.gains), max(plan.gains))

    def __call__(self, rows: Array) -> Array:
        norm, plan, fmt = self._norm, self._plan, self._norm.operand
        patterns = fmt.to_bits(rows).astype(np.int64)
        signs = 1 - 2 * (patterns >> (fmt.bits - 1))
        patterns &= (1 << (fmt.bits - 1)) - 1
        scales = np.maximum(patterns >> fmt.mantissa, 1)
        significands = patterns - ((scales - 1) << fmt.mantissa)
        largest = scales.max(axis=1, keepdims=True)
        tops = np.maximum(largest, plan.least_exponent)
        distances = tops - scales

        def aligned(values: Array, fraction: int) -> Array:
            return np.asarray(values << (fraction - fmt.mantissa) >> distances)

        codes = aligned(significands * signs if norm.centred else significands, plan.fraction)
        shifts, inverses = self._roots.shifts_and_inverses(codes, 2 * (tops - plan.least_exponent))
        if isinstance(plan, ProductPlan):
            values = _past_ties(self._products(plan, significands, inverses))
            values *= np.where(self._gains < 0, -signs, signs)
            exponents = self._exponents - distances + (shifts + plan.offset(fmt.mantissa))
        else:
            assert isinstance(plan, SumPlan)
            fine = aligned(significands * signs, plan.fine_fraction)
            values = _past_ties(self._sums(plan, fine, shifts, inverses))
            exponents = self._exponents
        values[largest[:, 0] > 2 * fmt.bias] = np.nan
        with np.errstate(over="ignore", under="ignore"):
            return nearest(norm.result, np.ldexp(values, exponents.astype(np.int32)))

    def _products(self, plan: ProductPlan, significands: Array, inverses: Array) -> Array:
        bits = bits_for(*plan.root.result_range) + self._gain_bits
        factors = cut_product(inverses, np.abs(self._gains), bits=bits, cut=plan.factor_cut)
        return np.asarray(significands * factors >> plan.product_cut, np.int64)

    def _sums(self, plan: SumPlan, fine: Array, shifts: Array, inverses: Array) -> Array:
        d = deviations(self._norm.rows(plan.fine_fraction, signed=True), fine)
        bits = plan.normal_bits + self._gain_bits
        u = normals(plan, d, shifts, inverses)
        products = cut_product(u, self._gains, bits=bits, cut=plan.product_cut)
        return np.asarray(products + self._biases[0], np.int64)
