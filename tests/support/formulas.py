"""Formulas for the tests: the manual's, random ones, and a truth that shares no code with SSPU."""

import ast
import itertools
from fractions import Fraction

import mpmath
import numpy as np

from sspu_golden.spec.catalogue import make_spec
from sspu_verif.testplan.jobs import job_checks

_RNG = np.random.default_rng(7)
EXAMPLES = {
    "swiglu": {"expr": "silu(gate) * up", "in_format": "16/9", "out_format": "16/5"},
    "bias and gelu": {
        "expr": "gelu((x + bias) * scale)",
        "in_format": "32/0",
        "out_format": "int8:0.03:-110",
        "constant": {"bias": _RNG.normal(0, 3000, 64), "scale": _RNG.uniform(1e-4, 9e-4, 64)},
    },
    "rotary": {
        "expr": "x*c - y*s",
        "in_format": "x=16/9,c=16/14,y=16/9,s=16/14",
        "out_format": "16/9",
    },
    "lstm": {
        "expr": "sigmoid(f) * c + sigmoid(i) * tanh(g)",
        "in_format": "16/11",
        "out_format": "16/11",
    },
    "quotient": {"expr": "a / b", "in_format": "24/12", "out_format": "24/12"},
    "magnitude": {"expr": "sqrt(i*i + q*q)", "in_format": "24/0", "out_format": "u24/0"},
}
WIDE = {
    "a product": {"expr": "a*b*c*d", "in_format": "32/31", "out_format": "32/31"},
    "a quotient": {"expr": "a / b", "in_format": "32/16", "out_format": "32/16"},
    "a root": {"expr": "sqrt(a*a + b*b)", "in_format": "32/0", "out_format": "u32/0"},
}
"""Their graphs have values of more than 64 bits."""

_MP = mpmath.MPContext()
_MP.prec = 200


def _sigmoid(x):
    return 1 / (1 + _MP.exp(-x))


_FUNCTIONS = {
    **{name: getattr(_MP, name) for name in ("exp", "log", "erf", "tanh", "sin", "cos", "atan")},
    "sqrt": lambda x: _MP.sqrt(max(x, 0)),
    "rsqrt": lambda x: 1 / _MP.sqrt(x),
    "log2": lambda x: _MP.log(x, 2),
    "exp2": lambda x: 2**x,
    "sigmoid": _sigmoid,
    "silu": lambda x: x * _sigmoid(x),
    "gelu": lambda x: x * _MP.ncdf(x),
    "softplus": lambda x: _MP.log(1 + _MP.exp(x)),
    "hardswish": lambda x: x * min(max(x + 3, 0), 6) / 6,
    "elu": lambda x: _MP.expm1(x) if x < 0 else x,
    "pi": _MP.pi,
    "ratio": lambda a, b: a / b if b else _MP.sign(a) * 1e200,
}


def _precise(number):
    number = Fraction(number)
    return _MP.mpf(number.numerator) / number.denominator


def errors_by_mpmath(spec, job, output, count):
    """In LSB, for the first `count` elements. Python itself evaluates the expression."""

    class Divisions(ast.NodeTransformer):
        def visit_BinOp(self, node):
            self.generic_visit(node)
            if isinstance(node.op, ast.Div):
                return ast.Call(ast.Name("ratio", ast.Load()), [node.left, node.right], [])
            return node

    tree = ast.fix_missing_locations(Divisions().visit(ast.parse(spec.expr, mode="eval")))
    code, fmt, errors = compile(tree, "formula", "eval"), spec.result, []
    for at in range(min(count, output.size)):
        values = {n: _precise(v[at % len(v)]) for n, v in (spec.constant or {}).items()}
        for (name, given), codes in zip(spec.operands.items(), job.operands, strict=True):
            values[name] = _precise((int(codes.flat[at]) - given.zero) * given.step)
        true = eval(code, _FUNCTIONS | values) / _precise(fmt.step) + fmt.zero
        errors.append(float(int(output.flat[at]) - min(max(true, fmt.min), fmt.max)))
    return np.array(errors)


def jobs_for(spec, seed=0):
    """Corners, and a sample or every input."""
    checks, rng = job_checks(spec), np.random.default_rng(seed)
    return [*checks.corner_jobs(spec), *checks.thorough_jobs(spec, rng)]


def every_input(spec):
    """In jobs of a size that suits memory."""
    bits = [fmt.bits for fmt in spec.operands.values()]
    count, lows = spec.channels << sum(bits), list(itertools.accumulate(bits, initial=0))
    step = spec.channels << 17
    for start in range(0, count, step):
        numbers = np.arange(start, min(start + step, count)) // spec.channels
        pairs = zip(spec.operands.values(), lows, strict=False)
        yield spec.job(*(fmt.from_bits(numbers >> low) for fmt, low in pairs))


_CURVES = ("sigmoid", "tanh", "silu", "gelu", "softplus", "atan", "erf", "elu", "hardswish", "abs")
_SHAPES = (
    *("({} + {})", "({} - {})", "({} * {})") * 2,
    *("min({}, {})", "max({}, {})", "({} / (0.5 + abs({})))", "({} / (2 + tanh({})))"),
    *("sqrt({}**2 + {}**2 + 0.25)", "({} * exp(-abs({})))"),
)


def _random_text(rng, leaves, depth):
    if not depth:
        leaf = leaves.pop() if leaves else f"{rng.uniform(0.1, 3):.2f}"
        return leaf if rng.random() < 0.8 else f"({rng.uniform(-3, 3):.2f} * {leaf})"
    if rng.random() < 0.3:
        return f"{rng.choice(_CURVES)}({_random_text(rng, leaves, depth - 1)})"
    depths = rng.permutation([depth - 1, rng.integers(0, depth)])
    return rng.choice(_SHAPES).format(*(_random_text(rng, leaves, below) for below in depths))


def _random_format(rng, bits, size):
    """One that reaches to about `size`."""
    sign = "u" if rng.random() < 0.2 else ""
    if rng.random() < 0.6:
        return f"{sign}{bits}/{bits - (not sign) - int(np.ceil(np.log2(size)))}"
    zero = rng.integers(0, 1 << bits) - (0 if sign else 1 << bits - 1)
    return f"{sign}int{bits}:{size / 2 ** (bits - 1):.3g}:{zero if rng.random() < 0.6 else 0}"


def random_formula(seed):
    """A spec that has not been planned."""
    rng = np.random.default_rng(seed)
    names = ["a", *rng.choice(["a", "b", "b", "c", "d", "k"], 6)]
    text = _random_text(rng, names[::-1], int(rng.integers(1, 4)))
    if rng.random() < 0.1:
        text = f"{rng.choice(['a', '(a - c)', '(a * c)'])} / b"
    widest = int(rng.choice([6, 8, 12, 16, 24]))
    variables = compile(text, "formula", "eval").co_names
    formats = {
        name: _random_format(rng, int(rng.integers(3, widest + 1)), 2.0 ** rng.uniform(-1, 5))
        for name in "abcd"
        if name in variables
    }
    result = _random_format(rng, int(rng.integers(4, widest + 1)), 2.0 ** rng.uniform(-1, 6))
    constant = {"k": rng.normal(0, 2, 3)} if "k" in variables else None
    return make_spec("formula", expr=text, in_format=formats, out_format=result, constant=constant)
