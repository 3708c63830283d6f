"""The numbers in which layers differ, as the hardware of a norm holds them."""

from collections.abc import Mapping, Sequence

from sspu_golden.polynomial.cost import Resources
from sspu_golden.polynomial.plan import Range
from sspu_golden.sharing import Column, Columns, Contents, TableShape
from sspu_golden.sharing.codes import code_settings

from .floats import FloatNorm, FloatPlan, ProductPlan, SumPlan
from .floats.budget import least_sum_exponent
from .plan import NormPlan
from .spec import Norm

EPS, OPERAND, RESULT, PLACES = "eps_settings", "operand_settings", "result_settings", "places"
"""The tables. The last has a row for each beat, and each of its columns once for each lane."""


def lane_column(name: str, lane: int) -> str:
    return f"{name}_{lane}"


def place_spans(places: TableShape) -> dict[str, Range]:
    """The range of each column, which is the same in every lane."""
    return {column.name.rpartition("_")[0]: column.span for column in places.columns}


def places_shape(spec: Norm, spans: Mapping[str, Range], rows: int) -> TableShape:
    named = ((lane_column(name, lane), name) for lane in range(spec.lanes) for name in spans)
    return TableShape(PLACES, tuple(Column(own, *spans[name]) for own, name in named), rows)


def float_places(norm: FloatNorm, plan: FloatPlan) -> Columns:
    """`room` says how far a result may move left before it is subnormal."""
    if isinstance(plan, SumPlan):
        least = least_sum_exponent(norm, plan.sum_bits)
        rooms = [exponent - least for exponent in plan.exponents]
        return {"gain": plan.gains, "bias": plan.biases, "room": rooms}
    assert isinstance(plan, ProductPlan)
    mantissa = norm.operand.mantissa
    window = mantissa + 1 + plan.factor_bits - plan.product_cut + norm.precision + 1
    offset = plan.offset(mantissa) + window + norm.result.bias - 2
    return {
        "negative": [int(gain < 0) for gain in plan.gains],
        "gain": [abs(gain) for gain in plan.gains],
        # The element's exponent is added. With no room left, a result is zero.
        "room": [max(exponent + offset, -plan.most_shift) for exponent in plan.exponents],
    }


def contents_of(spec: Norm, plan: NormPlan | FloatPlan, *, mixed: bool = False) -> Contents:
    """`mixed` hardware has both float plans' columns, and `adds` chooses between their results."""
    settings: dict[str, Columns]
    if isinstance(plan, NormPlan):
        result, operand = spec.exact.result, code_settings("x", spec.codes)
        settings = {
            EPS: {"eps": [plan.eps]},
            # Taking off the mean takes off the zero point too.
            OPERAND: {"x_unsigned": operand["x_unsigned"]} if spec.centred else operand,
            RESULT: {"result_unsigned": [int(not result.signed)]},
        }
        # For an unsigned result, the biases count from the middle of its range.
        middle = 0 if result.signed else 1 << (result.bits - 1 + plan.bias_fraction)
        places: Columns = {"gain": plan.gains, "bias": [bias - middle for bias in plan.biases]}
    else:
        assert spec.floats
        settings = {EPS: {"eps": [plan.eps], "least_exponent": [plan.least_exponent]}}
        places = float_places(spec.floats, plan)
        if mixed:
            places = {
                "adds": [int(isinstance(plan, SumPlan))],
                "negative": [0],
                "bias": [0],
                **places,
            }
    by_lane = {
        lane_column(name, lane): column[lane :: spec.lanes] or column
        for lane in range(spec.lanes)
        for name, column in places.items()
    }
    return {**settings, PLACES: by_lane}


def tables_holding(spec: Norm, contents: Sequence[Contents]) -> dict[str, TableShape]:
    """The smallest that hold each of these in ROM. `spec` has the lanes and the target."""
    tables = {n: TableShape.holding(n, [each[n] for each in contents]) for n in contents[0]}
    places, spans = tables[PLACES], {}
    for name in place_spans(places):
        lanes = [places[lane_column(name, lane)] for lane in range(spec.lanes)]
        spans[name] = min(column.low for column in lanes), max(column.high for column in lanes)
    alike = places_shape(spec, spans, places.rows)
    return tables | {PLACES: alike.placed(len(contents), Resources(target=spec.fpga))}
