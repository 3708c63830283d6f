"""Seeded expressions that use every operation."""

_FORMS = [
    *(f"{name}({{}})" for name in ("exp", "erf", "tanh", "sigmoid", "sin", "cos", "atan", "abs")),
    *(f"({{}} {sign} {{}})" for sign in "+-*+-*"),
    "log(abs({}))",
    "log(1 + exp({}))",
    "sqrt(abs({}))",
    "(1 / {})",
    "({} / (1 + {} ** 2))",
    "({} ** 3)",
    "(abs({}) ** 1.5)",
    "min({}, {})",
    "max({}, {})",
    "({} if x < 0.3 else {})",
]


def random_expression(rng, depth=3):
    if not depth:
        return str(rng.choice(["x", "x", "x", "(x - 0.7)", "(x / 3)", "pi", "0.25", "(-2)"]))
    form = str(rng.choice(_FORMS))
    return form.format(*(random_expression(rng, int(rng.integers(depth))) for _ in range(2)))
