"""The numbers in which layers differ, as the hardware of a softmax holds them."""

from sspu_golden.formats import Fixed
from sspu_golden.sharing import Columns, Contents

from .floating import FloatPlan, FloatRequirements
from .requirements import Requirements
from .spec import Softmax
from .tailored import TailoredPlan, TrimmedPlan

ROWS, RATE, TRIM, RESULT = "row_settings", "rate_settings", "trim_settings", "result_settings"
"""The tables, each of one row, in the order in which the passes read them."""


def _tailored_contents(
    requirements: Requirements, plan: TailoredPlan, common: TailoredPlan
) -> dict[str, Columns]:
    result = requirements.result
    above, below = divmod(result.zero - result.min, 1 << plan.dropped_bits)
    # Beside a larger gain, more of the product is kept than this one needs.
    skipped = common.window(result.bits)[1] - (common.gain_exponent - plan.gain_exponent)
    return {
        RATE: {"factor": [plan.rate.factor]} if plan.rate else {},
        TRIM: {"trim": [plan.trim]} if isinstance(plan, TrimmedPlan) else {},
        RESULT: {
            "skipped": [skipped],
            "zero_above": [above],
            "zero_below": [below],
            "result_signed": [int(result.signed)],
        },
    }


def contents_of(spec: Softmax, plan: object, common: object) -> Contents:
    """Those of a layer with this plan, in hardware that has the widths of `common`."""
    rows, requirements = {"last_position": [spec.row_beats - 1]}, spec.requirements
    if isinstance(spec.codes, Fixed):
        rows["x_signed"] = [int(spec.codes.signed)]
    if isinstance(plan, FloatPlan) and isinstance(requirements, FloatRequirements):
        top = plan.top_exponent(requirements.operand)
        return {ROWS: rows, RATE: {"factor": [plan.scaling.factor], "top_exponent": [top]}}
    if isinstance(plan, TailoredPlan) and isinstance(requirements, Requirements):
        assert isinstance(common, TailoredPlan)
        return {ROWS: rows, **_tailored_contents(requirements, plan, common)}
    return {ROWS: rows}
