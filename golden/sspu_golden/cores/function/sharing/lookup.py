"""A shared function core that is one table, with a row for every input. Any function fits."""

import math
from collections.abc import Sequence

import numpy as np

from sspu_golden.polynomial import Resources
from sspu_golden.polynomial.cost import table_cost
from sspu_golden.polynomial.exhaustive import MAX_EXHAUSTIVE_BITS
from sspu_golden.sharing import Column, Contents, TableShape, shapes_holding

from ..spec import Activation, FunctionPlan
from .base import FunctionGeometry

RESULTS = "results"


class LookupGeometry(FunctionGeometry, frozen=True):
    """From the bits of an input to those of its result, which are the member's own core's."""

    KIND = "lookup"

    @staticmethod
    def cost_for(member: Activation, resources: Resources) -> float:
        if member.operand.bits > MAX_EXHAUSTIVE_BITS:
            return math.inf
        rows = resources.contexts << member.operand.bits
        return table_cost(rows, member.result.bits, resources)[0]

    def fit(self, spec: Activation) -> FunctionPlan:
        return spec.plan

    def contents(self, member: Activation) -> Contents:
        every_input = member.operand.from_bits(np.arange(1 << member.operand.bits))
        results = member.result.to_bits(member.model(member.job(every_input)))
        return {RESULTS: {"y": results.tolist()}}

    def check(self, member: Activation) -> None:
        if member.operand.bits > MAX_EXHAUSTIVE_BITS:
            raise ValueError("its inputs are too many for a table")
        if self.table(RESULTS).rows != 1 << member.operand.bits:
            raise ValueError("its table does not have a row for every input")


def plan_lookup(
    members: Sequence[Activation], resources: Resources, *, roomy: bool
) -> tuple[LookupGeometry, list[FunctionPlan]]:
    first, plans = members[0], [member.plan for member in members]
    if not roomy:
        contents = [LookupGeometry(()).contents(member) for member in members]
        return LookupGeometry(shapes_holding(contents, resources)), plans
    column = Column("y", 0, (1 << first.result.bits) - 1)
    table = TableShape(RESULTS, (column,), 1 << first.operand.bits)
    return LookupGeometry((table.placed(resources.contexts, resources),)), plans
