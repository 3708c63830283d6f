"""The name that the source gives to what a call returns.

Amaranth names a signal after its variable, which it finds in the bytecode. Each Python compiles
differently, so that the names, and with them the Verilog, would differ too. The source does not.
"""

import ast
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from types import FrameType

from sspu_golden.errors import ToolError

_End = tuple[int | None, int | None]
"""The line and the column at which a call ends."""

_INLINED = ("<listcomp>", "<dictcomp>", "<setcomp>")  # From Python 3.12, they have no frame.


def caller(frame: FrameType, depth: int) -> FrameType:
    """The frame that is `depth` calls further out, counted alike on every Python."""
    while depth and frame.f_back:
        if frame.f_code.co_name not in _INLINED:
            depth -= 1
        frame = frame.f_back
    return frame


def is_ours(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith(("sspu_hdl.", "sspu_verif."))


def _named_calls(target: ast.expr, value: ast.expr | None) -> Iterator[tuple[_End, str]]:
    match target, value:
        case ast.Name(id=name) | ast.Attribute(attr=name), ast.Call() as call:
            yield (call.end_lineno, call.end_col_offset), name
        case ast.Tuple(elts=targets), ast.Tuple(elts=values) if len(targets) == len(values):
            for pair in zip(targets, values, strict=True):
                yield from _named_calls(*pair)
        case _, ast.IfExp(body=one, orelse=other):
            yield from _named_calls(target, one)
            yield from _named_calls(target, other)


@cache
def _names_in(file: str) -> dict[_End, str]:
    names: dict[_End, str] = {}
    for node in ast.walk(ast.parse(Path(file).read_bytes())):
        if isinstance(node, ast.Assign):
            for target in reversed(node.targets):
                names.update(_named_calls(target, node.value))
        elif isinstance(node, ast.AnnAssign | ast.NamedExpr):
            names.update(_named_calls(node.target, node.value))
    return names


def assigned_name(frame: FrameType) -> str | None:
    """The variable or attribute that gets the result of the call which `frame` is making."""
    code = frame.f_code
    _, line, _, column = next(islice(code.co_positions(), frame.f_lasti // 2, None))
    if column is None:
        raise ToolError("signals cannot be named under PYTHONNODEBUGRANGES or -X no_debug_ranges")
    return _names_in(code.co_filename).get((line, column))
