"""The hardware of the general and the direct plan, in which each term is a fraction."""

import operator
from collections.abc import Sequence

import numpy as np
from amaranth import Cat, Const, Module, Mux, Signal, Value, unsigned

from sspu_golden.cores.softmax import FractionPlan, GeneralPlan
from sspu_golden.cores.softmax.direct import DirectPlan
from sspu_golden.cores.softmax.requirements import Requirements
from sspu_golden.cores.softmax.terms import TermTables
from sspu_golden.polynomial import evaluate
from sspu_golden.polynomial.cost import Resources, plan_cost, product_cost, table_cost
from sspu_golden.polynomial.exhaustive import table
from sspu_golden.target import ECP5, Target
from sspu_hdl.parts.arithmetic import below_one, code_shape, shift_right
from sspu_hdl.parts.multiplier import Multiplier
from sspu_hdl.parts.pipeline import Datapath, Pipeline
from sspu_hdl.parts.polynomial import Evaluator
from sspu_hdl.parts.rows import Fold, RowReduction
from sspu_hdl.parts.table_pair import evaluator_pair

from .passes import SoftmaxArithmetic, normalise

_SHIFTER_CELLS_A_BIT = 4


class Exponential(Datapath):
    """e**-distance, as a fraction of `plan.term_fraction` bits; zero where `absent`.

    A distance of zero gives the largest result. One result a cycle.

    Parameters:
        plan: The softmax's table and widths.
        bits, fraction: The unsigned bits of `distance`, and how many of them follow the point.
        target: Its blocks decide whether terms are computed, or read from a table of the same bits.
    """

    def __init__(
        self, plan: GeneralPlan, *, bits: int, fraction: int, target: Target = ECP5
    ) -> None:
        self._plan, self._fraction, self._target = plan, fraction, target
        super().__init__({"distance": unsigned(bits), "absent": 1}, unsigned(plan.term_fraction))

    def build(self, m: Module, p: Pipeline) -> Value:
        near_bits = min(self._fraction + self._plan.far_bits, len(p.distance))
        p.purpose("finds whether the term vanishes")
        p.near = p.distance[:near_bits]
        p.vanishes = p.absent | p.distance[near_bits:].any()
        return self._look_up(p) if self._table_is_cheaper(near_bits) else self._compute(p)

    def _table_is_cheaper(self, near_bits: int) -> bool:
        plan, resources = self._plan, Resources(target=self._target)
        product, _ = product_cost(near_bits, plan.log2e.bit_length(), resources)
        shifter = _SHIFTER_CELLS_A_BIT * plan.term_fraction
        computed = product + plan_cost(plan.power, resources) + shifter
        return table_cost(1 << near_bits, plan.term_fraction, resources)[0] < computed

    def _look_up(self, p: Pipeline) -> Value:
        terms = self._plan.terms_at(np.arange(1 << len(p.near)), self._fraction)
        lookup = Evaluator(table(terms, Resources(target=self._target)), self._target)
        p.start("word", lookup, x=p.near)
        p.wait("word")
        p.term = Mux(p.vanishes, 0, p.word)
        p.stage("term")
        return p.term

    def _compute(self, p: Pipeline) -> Value:
        plan, target = self._plan, self._target
        kept = plan.power.input_bits
        fraction = min(self._fraction, plan.distance_fraction)
        near = p.near[self._fraction - fraction :]
        log2e = Const(plan.log2e)
        # The largest term must have the largest mantissa, which most tables give by themselves.
        falls_short = evaluate(plan.power, np.zeros(1, int))[0] < (1 << plan.mantissa_bits) - 1
        if falls_short:
            p.is_largest = p.near == 0
        multiplier = Multiplier(a=near.shape(), b=log2e.shape(), target=target)
        p.start("product", multiplier, a=near, b=log2e)
        p.wait("product")

        exponent = p.product.shift_right(fraction + plan.log2e_fraction - kept)
        reach = kept + (plan.term_fraction - 1).bit_length()
        p.purpose("splits the exponent into a shift and a fraction")
        p.whole = exponent[kept:reach]
        p.vanishes = p.vanishes | exponent[reach:].any()
        p.start("power", Evaluator(plan.power, target), x=exponent[:kept])
        p.wait("power")

        mantissa = below_one(p.power, plan.mantissa_bits, force=p.is_largest if falls_short else 0)
        padding = Const(0, plan.term_fraction - plan.mantissa_bits)
        p.purpose("clears a term that vanishes")
        p.term = Cat(padding, Mux(p.vanishes, 0, mantissa))
        p.stage("shift")
        shift_right(p, ["term"], "whole")
        return p.term


class DirectExponential(Datapath):
    """The term of a `distance` of `bits` bits, as coarse * (1 - fine); zero where `absent`.

    `coarse` reads the table of that name.
    """

    def __init__(
        self, tables: TermTables, coarse: Datapath, *, bits: int, target: Target = ECP5
    ) -> None:
        self._tables, self._coarse, self._target = tables, coarse, target
        super().__init__({"distance": unsigned(bits), "absent": 1}, unsigned(tables.fraction))

    def build(self, m: Module, p: Pipeline) -> Value:
        tables, target = self._tables, self._target
        low, high = p.distance[: tables.fine_bits], p.distance[tables.fine_bits : tables.near_bits]
        p.purpose("finds whether the term vanishes")
        p.vanishes = p.absent | p.distance[tables.near_bits :].any()
        p.start("coarse", self._coarse, x=high)
        if fine := tables.losses:
            p.start("fine", Evaluator(fine, target), x=low)
        p.wait("coarse")
        p.purpose("takes the coarse table's word apart")
        p.term, p.is_far = p.coarse[: tables.word_bits], p.coarse[tables.word_bits :].any()

        if fine:
            factors = tables.word_bits - tables.cut, len(p.fine)
            _, dsp = product_cost(*factors, Resources(target=target))
            if tables.coarse.block_ram and not dsp:
                # The product's rows would otherwise pull the RAM's register away from it.
                p.stage("factors")
            top = p.term[tables.cut :]
            unit = Multiplier(a=top.shape(), b=p.fine.shape(), dsp=dsp, target=target)
            p.start("loss", unit, a=top, b=p.fine)
            p.wait("loss")
            loss = p.loss.shift_right(tables.fine_fraction - tables.cut)
            p.purpose("takes the fine table's loss from the term")
            p.term = (p.term - loss)[: tables.word_bits + 1]
            p.stage("aligned")

        p.purpose("aligns the term, or clears one that vanishes")
        p.term = Mux(p.vanishes, 0, Mux(p.is_far, p.term, p.term.shift_left(tables.far_shift)))
        p.stage("term")
        return p.term


class RowScale(RowReduction):
    """One over the sum of a row's terms, as a fraction of `plan.factor_bits` bits.

    `reciprocal` evaluates the plan's polynomial of that name.
    """

    def __init__(self, plan: FractionPlan, reciprocal: Datapath, *, lanes: int) -> None:
        self._plan, self._reciprocal = plan, reciprocal
        term, scale = unsigned(plan.term_fraction), unsigned(plan.factor_bits)
        super().__init__(value=term, summary=scale, lanes=lanes)

    def build(self, m: Module, p: Pipeline) -> Value:
        plan = self._plan
        point, kept = plan.term_fraction, plan.reciprocal.input_bits
        shortfall = Const(plan.shortfall, point + plan.d)
        self.fold(m, p, total=Fold(p.values, operator.add, shortfall))

        normalise(m, p, point=point, kept=kept)
        p.start("inverse", self._reciprocal, x=p.fraction)
        p.wait("inverse")
        if len(p.inverse) < plan.mantissa_bits:  # A gain near a half never sets the top bit.
            p.inverse = Cat(p.inverse, 0)
        p.purpose("holds the inverse below one")
        p.scale = below_one(p.inverse, plan.mantissa_bits)[-plan.factor_bits :]
        p.stage("denormalise")
        shift_right(p, ["scale"], "octave")
        return p.scale


class RoundedProduct(Datapath):
    """`term * scale + half`, cut to a fraction of `plan.precision` bits. One result a cycle.

    `half` rounds the product: it is half the output's step, in units of half the result's.
    Unless it is to `saturate`, a result that can reach 1 has one more bit.
    """

    half: Value

    def __init__(self, plan: FractionPlan, target: Target = ECP5, *, saturate: bool = True) -> None:
        self._plan, self._target, self._saturate = plan, target, saturate
        bits = plan.precision + (not saturate and plan.reaches_one)
        factor = unsigned(plan.factor_bits)
        operands = {"term": factor, "scale": factor, "half": unsigned(plan.precision)}
        super().__init__(operands, unsigned(bits))

    def build(self, m: Module, p: Pipeline) -> Value:
        plan = self._plan
        point = plan.factor_bits + plan.correction_bits + 1
        p.stage("multiply")
        p.purpose("finds the correction for the factors' lost bits")
        multiplier = Multiplier(a=p.term.shape(), b=p.scale.shape(), target=self._target)
        p.start("product", multiplier, a=p.term, b=p.scale)
        # Each factor was cut, so it is half a step h low: (t + h)(r + h) is about tr + h(t + r).
        minor = plan.factor_bits - plan.correction_bits
        p.correction = p.term[minor:] + p.scale[minor:] if plan.correction_bits else 0
        p.wait("product")

        # `half` is steady, so it needs no delay.
        offset = self.half.shift_left(point - plan.precision - 1) | p.correction
        p.purpose("adds the correction, and rounds")
        p.rounded = p.product[: 2 * plan.factor_bits][-point:] + offset
        if not self._saturate:
            p.rounded = p.rounded[point - plan.precision :][: len(self.result)]
            p.stage("output")
            return p.rounded
        p.stage("saturate")
        # A register's set input saturates for nothing, if it sets to the power-up value.
        ones = (1 << plan.precision) - 1
        saturated = Signal(plan.precision, init=ones, reset_less=True)
        with m.If(p.enable):
            m.d.sync += saturated.eq(
                Mux(p.rounded[point], ones, p.rounded[:point][-len(saturated) :])
            )
        p.stage("output")
        return saturated


class FractionArithmetic(SoftmaxArithmetic):
    """The sum, its reciprocal and the product. A subclass gives the terms.

    Parameters:
        plan: The tables and the widths.
        reciprocal: Evaluates the plan's polynomial of that name.
        out_bits: The bits of a result, all fraction.
        target: Gives the shapes of multiplier blocks and block RAMs.
    """

    ranks_in_lut_ram = True
    _saturates = True

    def __init__(
        self, plan: FractionPlan, reciprocal: Datapath, out_bits: int, target: Target
    ) -> None:
        self._plan, self._reciprocal, self._target = plan, reciprocal, target
        self._surplus = plan.precision - out_bits
        self.half: Value = Const(1 << max(self._surplus, 0))  # As for `RoundedProduct`.

    def summation(self, lanes: int) -> tuple[RowReduction, int]:
        return RowScale(self._plan, self._reciprocal, lanes=lanes), self._plan.factor_bits

    def divide(self, p: Pipeline, terms: dict[str, Value], summary: Value) -> None:
        for result, term in terms.items():
            unit = RoundedProduct(self._plan, self._target, saturate=self._saturates)
            p.start(result, unit, term=term, scale=summary, half=self.half)
        p.wait(*terms)
        self.narrow(p, list(terms))

    def narrow(self, p: Pipeline, results: Sequence[str]) -> None:
        """Bring these results to the output's step."""
        p.purpose("drops the results' spare bits")
        for result in results:
            p[result] = p[result].shift_right(self._surplus)


class GeneralArithmetic(FractionArithmetic):
    """For distances with `b` fraction bits."""

    _plan: GeneralPlan

    def __init__(self, plan: GeneralPlan, *, b: int, out_bits: int, target: Target) -> None:
        self._b = b
        super().__init__(plan, Evaluator(plan.reciprocal, target), out_bits, target)

    def exponentials(self, p: Pipeline, distances: Sequence[str]) -> list[Datapath]:
        return [
            Exponential(self._plan, bits=len(p[name]), fraction=self._b, target=self._target)
            for name in distances
        ]


class DirectArithmetic(FractionArithmetic):
    """The first lane's coarse table may share a block RAM with the reciprocal."""

    def __init__(self, plan: DirectPlan, requirements: Requirements, target: Target) -> None:
        self._terms, self._result = plan.terms, requirements.result
        self._coarse, reciprocal = evaluator_pair(plan.terms.coarse, plan.reciprocal, target)
        super().__init__(plan, reciprocal, requirements.fraction_bits, target)
        self._saturates = plan.reaches_one and not requirements.holds_carry

    def narrow(self, p: Pipeline, results: Sequence[str]) -> None:
        super().narrow(p, results)
        # The code of zero has no bit in common with a fraction, so it needs no adder.
        zero = Const(self._result.zero, code_shape(self._result)).as_unsigned()
        for result in results:
            p[result] = p[result] ^ zero

    def exponentials(self, p: Pipeline, distances: Sequence[str]) -> list[Datapath]:
        terms, bits, target = self._terms, len(p[distances[0]]), self._target
        tables = [self._coarse, *(Evaluator(terms.coarse, target) for _ in distances[1:])]
        return [DirectExponential(terms, coarse, bits=bits, target=target) for coarse in tables]
