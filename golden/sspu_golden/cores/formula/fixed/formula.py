"""A formula between fixed formats: its plan, its model and its error."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import cast

import numpy as np

from sspu_golden.cores import function
from sspu_golden.errors import InputError
from sspu_golden.expression import Expression
from sspu_golden.expression.syntax import inlined
from sspu_golden.formats import Array, Fixed
from sspu_golden.polynomial import Resources, cached_plan
from sspu_golden.spec import Plan

from ..implementation import Implementation
from ..statement import PartError
from .parts import Graph, graph_of, made_total
from .plan import GraphPlan
from .planner import make_plan
from .proof import prove

_TOLERANCE = 2.0**-13
"""Of a true value, in LSB. The proof leaves four times as much to spare."""


@dataclass(frozen=True)
class FixedFormula(Implementation):
    @cached_property
    def graph(self) -> Graph:
        return graph_of(self.statement)

    @cached_property
    def expression(self) -> Expression:
        return made_total(inlined(self.statement.written), is_whole=True)

    @property
    def _result(self) -> Fixed:
        return cast(Fixed, self.statement.result)

    @contextmanager
    def _within_doubles(self) -> Iterator[None]:
        try:
            yield
        except (OverflowError, ZeroDivisionError):
            text = self.statement.written.text
            raise PartError(text, "has values too large or too small to bound") from None

    def make_plan(self) -> GraphPlan:
        def make() -> GraphPlan:
            with self._within_doubles():
                return make_plan(self.graph, Resources(target=self.target))

        constants = {name: tuple(values) for name, values in self.statement.constants.items()}
        key = repr((self.statement, constants, self.target))
        sources = Path(__file__).parents[1], Path(function.__file__).parent
        return cached_plan(GraphPlan, key, make, sources)

    def prove(self, plan: Plan) -> float:
        if not isinstance(plan, GraphPlan):
            raise ValueError("its plan is not for this kind of format")
        try:
            with self._within_doubles():
                return prove(self.graph, plan)
        except InputError as error:
            raise ValueError(str(error)) from None

    def model(self, plan: Plan, channels: Array, *operands: Array) -> Array:
        return cast(GraphPlan, plan).results(channels, *operands)

    def error(self, output: Array, channels: Array, *operands: Array) -> Array:
        formats, result = cast(list[Fixed], list(self.statement.operands.values())), self._result
        lsb, least, most = float(result.step), result.min - result.zero, result.max - result.zero
        true = self._truth(
            channels,
            [codes - fmt.zero for codes, fmt in zip(operands, formats, strict=True)],
            [fmt.step for fmt in formats],
            absolute=lsb * _TOLERANCE,
            relative=0,
            limits=(least * lsb, most * lsb),
        )
        return np.asarray(output - result.zero - (true / lsb).clip(least, most))

    def true_values(self, channels: Array, *reals: Array) -> Array:
        # Calibration asks before it has chosen a format, so this cannot go by the result's LSB.
        return self._truth(channels, reals, absolute=2.0**-40, relative=2.0**-30)
