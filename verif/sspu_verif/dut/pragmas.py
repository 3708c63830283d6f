"""Comments and keywords that synthesis obeys and simulators do not."""

import re
from typing import Any

from pyslang import ast, syntax

from .elaboration import Elaborated

_CASE_PRAGMAS = ("full_case", "parallel_case")
_BY_KEYWORD = {"unique": _CASE_PRAGMAS, "unique0": ("parallel_case",), "priority": ("full_case",)}
ANY_CASE_PRAGMA = re.compile(r"\b(full_case|parallel_case|(unique0?|priority)\s+case[xz]?)\b")


def _pragmas_of(case: Any) -> set[str]:
    written = " ".join([*map(str, case.attributes), *(t.getRawText() for t in _lead(case))])
    found = {pragma for pragma in _CASE_PRAGMAS if pragma in written}
    return found | set(_BY_KEYWORD.get(case.uniqueOrPriority.rawText, ()))


def _lead(case: Any) -> list[Any]:
    """The comments between `case (...)` and its first item."""
    return list(case.items[0].getFirstToken().trivia) if len(case.items) else []


def _matched(case: Any, context: Any) -> list[int] | None:
    """The value of each label, or None unless all are plain constants."""
    values = [label.eval(context).value for item in case.items for label in item.expressions]
    if any(getattr(value, "hasUnknown", True) for value in values):
        return None
    return [int(value) for value in values]


def _selector_bits(expression: Any) -> int:
    """Its own width, before it is extended to that of the labels."""
    while expression.kind == ast.ExpressionKind.Conversion and expression.isImplicit:
        expression = expression.operand
    return int(expression.type.bitWidth)


def pragma_that_matters(module: Elaborated) -> str | None:
    """The first `full_case` or `parallel_case` that may not be true of its statement."""
    context = ast.EvalContext(module.top.body)
    for case in module.live(ast.StatementKind.Case):
        if case.syntax.kind != syntax.SyntaxKind.CaseStatement:
            continue
        pragmas, values = _pragmas_of(case.syntax), _matched(case, context)
        count = 1 << _selector_bits(case.expr)
        listed = {value for value in values or () if 0 <= value < count}
        holds = {
            "full_case": case.defaultCase is not None or len(listed) == count,
            "parallel_case": values is not None and len(set(values)) == len(values),
        }
        for pragma in sorted(pragmas):
            if not holds[pragma]:
                return f"the {pragma} at {module.parsed.place(case.sourceRange.start)}"
    return None
