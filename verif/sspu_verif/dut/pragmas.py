"""What synthesis obeys and simulators do not, and the other way round."""

import re
from typing import Any

from pyslang import ast, syntax

from .elaboration import Elaborated
from .parsing import nodes, parse_text, replaced

_CASE_PRAGMAS = ("full_case", "parallel_case")
_BY_KEYWORD = {"unique": _CASE_PRAGMAS, "unique0": ("parallel_case",), "priority": ("full_case",)}
ANY_CASE_PRAGMA = re.compile(r"\b(full_case|parallel_case|(unique0?|priority)\s+(case[xz]?|if))\b")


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


def _may_be_untrue(chain: Any) -> bool:
    """Whether a `unique if` or `priority if` promises what its form does not make true."""
    pragmas, last, tests = _BY_KEYWORD.get(chain.uniqueOrPriority.rawText, ()), chain, 1
    while last.elseClause and last.elseClause.clause.kind == chain.kind:
        last, tests = last.elseClause.clause, tests + 1
    holds = {"full_case": last.elseClause is not None, "parallel_case": tests == 1}
    return not all(holds[pragma] for pragma in pragmas)


def pragma_that_matters(module: Elaborated) -> str | None:
    """The first `full_case` or `parallel_case` that may not be true of its statement."""
    for chain in nodes(module.parsed.tree.root, syntax.SyntaxKind.ConditionalStatement):
        if _may_be_untrue(chain):
            keyword = chain.uniqueOrPriority
            return f"the {keyword.rawText} if at {module.parsed.place(keyword.location)}"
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


def override(module: Elaborated) -> str | None:
    """The first `force`, or `assign` in a process. No hardware does what those say."""
    for statement in module.live(ast.StatementKind.ProceduralAssign):
        word = "force" if statement.isForce else "procedural assign"
        return f"the {word} at {module.parsed.place(statement.sourceRange.start)}"
    return None


def without_timing(text: str, top: str) -> str:
    """Synthesis ignores delays, and any sensitivity list that has no edge."""
    root, kinds = parse_text(text, top).tree.root, syntax.SyntaxKind
    changes = [(delay, " ") for delay in nodes(root, kinds.DelayControl, kinds.Delay3)]
    for control in nodes(root, kinds.EventControlWithExpression, kinds.EventControl):
        has_edge = any(event.edge.rawText for event in nodes(control, kinds.SignalEventExpression))
        if not has_edge and control.parent.parent.kind == kinds.AlwaysBlock:
            changes.append((control, "@* "))
    spans = ((node.sourceRange, words) for node, words in changes)
    return replaced(text, [(span.start.offset, span.end.offset, words) for span, words in spans])
