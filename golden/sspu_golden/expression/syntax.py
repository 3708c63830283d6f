"""From text to an `Expression`. Python's parser builds the tree, and nothing executes it."""

import ast
import keyword
import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, partial

import numpy as np

from ..errors import InputError
from ..formats import Array
from .definitions import DEFINITIONS
from .ieee import IEEE_RULES
from .program import Expression, Program

MAX_LENGTH = 1000
MAX_EXPONENT = 10**6
NUMBER_RANGE = Fraction(1, 10**300), 10**300

_BUILT_IN = ("exp", "log", "sqrt", "erf", "tanh", "sigmoid", "sin", "cos", "atan", "abs")
FUNCTIONS = (*_BUILT_IN, *DEFINITIONS)
CHOICES = ("min", "max")

_OPERATORS = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "div", ast.Pow: "pow"}
_DECIMAL = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,4})?", re.ASCII)
_FOREIGN = re.compile(r"[^\w .,()+\-*/<>=]", re.ASCII)
_KEYWORD = re.compile(rf"\b(?!if\b|else\b)({'|'.join(keyword.kwlist)})\b")

Application = tuple[str, list[ast.expr], Fraction | None]
"""An operation's name, the nodes of its operands, and its number."""


@dataclass(frozen=True)
class Written(Expression):
    """An expression whose calls are not yet `inlined`. `sources` has each operation's text."""

    sources: tuple[str, ...] = ()


def parse_number(text: str) -> Fraction:
    """Exactly the decimal that is written."""
    if len(text) > MAX_LENGTH or not _DECIMAL.fullmatch(text):
        raise InputError("write a number in decimal, such as 0.5 or 1e-3")
    number = Fraction(text)
    if number and not NUMBER_RANGE[0] <= abs(number) <= NUMBER_RANGE[1]:
        raise InputError("a number must be 0, or of a size from 1e-300 to 1e300")
    return number


def _one_plus(function: str, node: ast.expr) -> ast.expr | None:
    """The a of 1 + function(a), if that is what the node is."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        for pair in ((node.left, node.right), (node.right, node.left)):
            match pair:
                case ast.Constant(1) as one, ast.Call(ast.Name(name), [operand], []):
                    # Not a long decimal that only rounds to 1.
                    is_one = (one.end_col_offset or 0) - one.col_offset <= len("1.0")
                    if is_one and name == function:
                        return operand
    return None


class _Parser:
    def __init__(self, text: str, *, any_names: bool = False, stepwise: bool = False) -> None:
        self._text, self._any_names, self._stepwise = text, any_names, stepwise

    def _source(self, node: ast.expr) -> str:
        return self._text[node.col_offset : node.end_col_offset]

    def fault(self, column: int, problem: str) -> InputError:
        rest = self._text[column:]
        place = f"column {column + 1}, {rest[:20]!r}" if rest else "its end"
        return InputError(f"the expression is wrong at {place}: {problem}")

    def _tree(self) -> ast.expr:
        if found := _FOREIGN.search(self._text):
            hint = "; write ** for a power" if found[0] == "^" else ""
            raise self.fault(found.start(), f"{found[0]!r} has no meaning here{hint}")
        # To us, `lambda` is a name like any other.
        text = _KEYWORD.sub(lambda word: "_" * len(word[0]), self._text)
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(text if self._any_names else self._text, mode="eval").body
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
        if name == "log" and not self._stepwise and (operand := _one_plus("exp", node.args[0])):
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
            case ast.Name(name) if self._any_names and name not in FUNCTIONS + CHOICES:
                return "x", [], None
            case ast.Name(name):
                hint = (
                    f"write {name}(x)" if name in FUNCTIONS + CHOICES else "the names are x and pi"
                )
                raise self.fault(node.col_offset, f"{name} is no value; {hint}")
            case ast.Constant():
                try:
                    return "number", [], parse_number(self._source(node))
                except InputError as error:
                    raise self.fault(node.col_offset, str(error)) from None
            case ast.UnaryOp(ast.USub(), operand):
                return "neg", [operand], None
            case ast.UnaryOp(ast.UAdd(), operand):
                return "same", [operand], None
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                if not self._stepwise and (argument := _one_plus("erf", node)):
                    return "erf1p", [argument], None
                return _OPERATORS[type(operator)], [left, right], None
            case ast.Call(ast.Name() as name):
                return self._call(node, name.id if name.id.strip("_") else self._source(name))
            case ast.IfExp():
                return self._choice(node)
            case ast.Compare():
                raise self.fault(node.col_offset, "a comparison belongs in A if x < C else B")
        raise self.fault(node.col_offset, "it may hold only + - * / **, functions and if-else")

    def written(self) -> Written:
        # No recursion, as a long sum is a deep tree.
        readings, waiting = [], [self._tree()]
        while waiting:
            node = waiting.pop()
            readings.append((node, self._read(node)))
            waiting += reversed(readings[-1][1][1])
        named = sorted((node.col_offset, self._source(node)) for node, r in readings if r[0] == "x")
        variables = tuple(dict.fromkeys(name for _, name in named))
        variables = variables if self._any_names else ("x",)
        if not variables:
            raise InputError("the expression has no operand")
        places: dict[ast.expr, int] = {}
        program, sources, exponents = Program(len(variables)), dict(enumerate(variables)), {}
        for node, (name, operands, number) in reversed(readings):
            found = [places[operand] for operand in operands]
            if name in ("x", "same"):
                places[node] = found[0] if found else variables.index(self._source(node))
            else:
                places[node] = program.add(name, *found, number=number)
            sources.setdefault(places[node], self._source(node))
            if name == "pow":
                exponents[found[1]] = operands[1].col_offset
        written = Written(self._text, program.operations, variables, tuple(sources.values()))
        self._check_exponents(written, exponents)
        return written

    def _check_exponents(self, written: Written, columns: dict[int, int]) -> None:
        with np.errstate(all="ignore"):
            # Only what depends on a variable has a shape. Sizes are enough, so scipy can wait.
            rules = IEEE_RULES | dict.fromkeys(("erf", "erf1p", "sigmoid"), IEEE_RULES["tanh"])
            rules |= {name: partial(_called, name, rules) for name in DEFINITIONS.keys() - rules}
            values = written.every_value(rules, *(np.zeros(1) for _ in written.variables))
        for place, column in columns.items():
            if not np.ndim(values[place]) and abs(values[place]) > MAX_EXPONENT:
                raise self.fault(column, f"a constant exponent may be at most {MAX_EXPONENT:,}")


def _called(name: str, rules: Mapping[str, Callable[..., Array]], x: Array) -> Array:
    return parse(DEFINITIONS[name]).value(rules, x)


def inlined(expression: Expression) -> Expression:
    """The same, with each call of one of the `DEFINITIONS` replaced by its operations."""
    count = len(expression.variables)
    program, places = Program(count), list(range(count))
    for name, operands, number in expression.operations[count:]:
        found = [places[place] for place in operands]
        if name in DEFINITIONS and name not in IEEE_RULES:
            places.append(program.call(parse(DEFINITIONS[name]), *found))
        else:
            places.append(program.add(name, *found, number=number))
    return Expression(expression.text, program.operations, expression.variables)


@lru_cache(maxsize=256)
def _parsed(text: str) -> Expression:
    return inlined(_Parser(text).written())


def _tidied(text: object) -> str:
    if not isinstance(text, str):
        raise InputError(f"an expression is text such as 'x * sigmoid(x)', not {text!r}")
    if len(text) > MAX_LENGTH:
        raise InputError(f"an expression has at most {MAX_LENGTH:,} characters, not {len(text):,}")
    if not text.strip():
        raise InputError("the expression is empty; write one such as 'x * sigmoid(x)'")
    return re.sub(r"\s", " ", text.strip()).replace("−", "-")


def parse(text: object) -> Expression:
    """The expression in x, or an InputError that points at its fault."""
    return _parsed(_tidied(text))


def parse_formula(text: object, *, stepwise: bool = False) -> Written:
    """An expression whose variables have any names, in the order of their first appearance.

    With `stepwise`, log(1 + exp(a)) and 1 + erf(a) are not each made one operation.
    """
    return _Parser(_tidied(text), any_names=True, stepwise=stepwise).written()
