"""From text to an `Expression`. Python's parser builds the tree, and nothing executes it."""

import ast
import re
import warnings
from fractions import Fraction
from functools import lru_cache

import numpy as np

from ..errors import InputError
from .ieee import IEEE_RULES
from .program import Expression, Operation

MAX_LENGTH = 1000
MAX_EXPONENT = 10**6
NUMBER_RANGE = Fraction(1, 10**300), 10**300

FUNCTIONS = ("exp", "log", "sqrt", "erf", "tanh", "sigmoid", "sin", "cos", "atan", "abs")
CHOICES = ("min", "max")

_OPERATORS = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "div", ast.Pow: "pow"}
_DECIMAL = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,4})?", re.ASCII)
_FOREIGN = re.compile(r"[^\w .,()+\-*/<>=]", re.ASCII)

Application = tuple[str, list[ast.expr], Fraction | None]
"""An operation's name, the nodes of its operands, and its number."""


def parse_number(text: str) -> Fraction:
    """Exactly the decimal that is written."""
    if len(text) > MAX_LENGTH or not _DECIMAL.fullmatch(text):
        raise InputError("write a number in decimal, such as 0.5 or 1e-3")
    number = Fraction(text)
    if number and not NUMBER_RANGE[0] <= abs(number) <= NUMBER_RANGE[1]:
        raise InputError("a number must be 0, or of a size from 1e-300 to 1e300")
    return number


def _softplus_operand(node: ast.expr) -> ast.expr | None:
    """The a of 1 + exp(a). Its logarithm is one operation, which cannot overflow on the way."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        for pair in ((node.left, node.right), (node.right, node.left)):
            match pair:
                case ast.Constant(1) as one, ast.Call(ast.Name("exp"), [operand], []):
                    # Not a long decimal that only rounds to 1.
                    if (one.end_col_offset or 0) - one.col_offset <= len("1.0"):
                        return operand
    return None


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text

    def fault(self, column: int, problem: str) -> InputError:
        rest = self._text[column:]
        place = f"column {column + 1}, {rest[:20]!r}" if rest else "its end"
        return InputError(f"the expression is wrong at {place}: {problem}")

    def _tree(self) -> ast.expr:
        if found := _FOREIGN.search(self._text):
            hint = "; write ** for a power" if found[0] == "^" else ""
            raise self.fault(found.start(), f"{found[0]!r} has no meaning here{hint}")
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(self._text, mode="eval").body
        except SyntaxError as error:
            column = error.offset - 1 if error.offset else len(self._text)
            raise self.fault(column, error.msg.partition(". Perhaps")[0]) from None
        except (RecursionError, MemoryError):
            raise InputError("the expression is nested too deeply") from None

    def _call(self, node: ast.Call, name: str) -> Application:
        first, count = node.args[:1], len(node.args)
        if name not in FUNCTIONS + CHOICES:
            known = ", ".join(FUNCTIONS + CHOICES)
            raise self.fault(node.col_offset, f"{name} is no function; there are {known}")
        if node.keywords or (count < 2 if name in CHOICES else count != 1):
            takes = "two or more values" if name in CHOICES else "one value"
            raise self.fault(node.col_offset, f"{name} takes {takes}")
        if count > 2:
            rest = ast.copy_location(ast.Call(node.func, node.args[1:], []), node)
            return name, [*first, rest], None
        if name == "log" and (operand := _softplus_operand(node.args[0])):
            return "softplus", [operand], None
        return name, node.args, None

    def _choice(self, node: ast.IfExp) -> Application:
        match node.test:
            case ast.Compare(a, [ast.Lt() | ast.Gt() | ast.LtE() | ast.GtE() as relation], [b]):
                pair = [a, b] if isinstance(relation, ast.Lt | ast.GtE) else [b, a]
                strict = isinstance(relation, ast.Lt | ast.Gt)
                return "below", pair + [node.body, node.orelse][:: 1 if strict else -1], None
        raise self.fault(node.test.col_offset, "a condition is one <, <=, > or >=, such as x < 0")

    def _read(self, node: ast.expr) -> Application:
        match node:
            case ast.Name("x" | "pi" as name):
                return name, [], None
            case ast.Name(name):
                hint = f"write {name}(x)" if name in FUNCTIONS else "the names are x and pi"
                raise self.fault(node.col_offset, f"{name} is no value; {hint}")
            case ast.Constant():
                try:
                    written = self._text[node.col_offset : node.end_col_offset]
                    return "number", [], parse_number(written)
                except InputError as error:
                    raise self.fault(node.col_offset, str(error)) from None
            case ast.UnaryOp(ast.USub(), operand):
                return "neg", [operand], None
            case ast.UnaryOp(ast.UAdd(), operand):
                return "same", [operand], None
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                return _OPERATORS[type(operator)], [left, right], None
            case ast.Call(ast.Name(name)):
                return self._call(node, name)
            case ast.IfExp():
                return self._choice(node)
            case ast.Compare():
                raise self.fault(node.col_offset, "a comparison belongs in A if x < C else B")
        raise self.fault(node.col_offset, "it may hold only + - * / **, functions and if-else")

    def expression(self) -> Expression:
        # No recursion, as a long sum is a deep tree.
        readings, waiting = [], [self._tree()]
        while waiting:
            node = waiting.pop()
            readings.append((node, self._read(node)))
            waiting += reversed(readings[-1][1][1])
        places: dict[ast.expr, int] = {}
        known, exponents = {Operation("x"): 0}, {}
        for node, (name, operands, number) in reversed(readings):
            found = tuple(places[operand] for operand in operands)
            operation = Operation(name, found, number)
            places[node] = found[0] if name == "same" else known.setdefault(operation, len(known))
            if name == "pow":
                exponents[found[1]] = operands[1].col_offset
        expression = Expression(self._text, tuple(known))
        with np.errstate(all="ignore"):
            # Only what depends on x has a shape. Sizes are enough, so scipy need not be loaded.
            rules = IEEE_RULES | dict.fromkeys(("erf", "sigmoid"), IEEE_RULES["tanh"])
            values = expression.every_value(rules, np.zeros(1))
        for place, column in exponents.items():
            if not np.ndim(values[place]) and abs(values[place]) > MAX_EXPONENT:
                raise self.fault(column, f"a constant exponent may be at most {MAX_EXPONENT:,}")
        return expression


@lru_cache(maxsize=256)
def _parsed(text: str) -> Expression:
    return _Parser(text).expression()


def parse(text: object) -> Expression:
    """The expression, or an InputError that points at its fault."""
    if not isinstance(text, str):
        raise InputError(f"an expression is text such as 'x * sigmoid(x)', not {text!r}")
    if len(text) > MAX_LENGTH:
        raise InputError(f"an expression has at most {MAX_LENGTH:,} characters, not {len(text):,}")
    if not text.strip():
        raise InputError("the expression is empty; write one such as 'x * sigmoid(x)'")
    return _parsed(re.sub(r"\s", " ", text.strip()).replace("−", "-"))
