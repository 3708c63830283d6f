"""From each earlier version of the manifest to the next. No other code knows of those versions.

A migration works on the JSON alone, and imports nothing from SSPU. So it keeps the defaults of the
releases that wrote its version, whatever today's are. An option that is added to a core gets an
entry here, with the value that means what older cores did.
"""

from collections.abc import Callable
from typing import Any

Fields = dict[str, Any]

_LANE_OPTIONS = {"user_bits": None}
_ELEMENTWISE_OPTIONS = _LANE_OPTIONS | {"interface": "axis"}
_FLOATS = ("fp16", "bf16", "fp32")


def _take_input(options: Fields) -> tuple[str, int | None, int]:
    """Remove the three options that named the input, and give its format, n and b."""
    text, n, b = (options.pop(name, None) for name in ("in_format", "n", "b"))
    return text or f"{n}/{b or 0}", n, b or 0


def _with_formats(options: Fields, operand: str, default_result: str) -> Fields:
    return options | {
        "in_format": operand,
        "out_format": options.get("out_format") or default_result,
    }


def _line(offset: int, gain: int = 0, shift: int = 0) -> Fields:
    return {"offset": offset, "gain": gain, "shift": shift}


def _from_folded(core: str, b: int, plan: Fields) -> Fields:
    """The first activations had a polynomial near zero, and the constant `tail` for f(-|x|) beyond.

    If `folded`, the polynomial takes |x| and gives f(-|x|). Otherwise it has as many codes below
    zero as from zero up. With `saturate`, a result above the largest code becomes that code.
    """
    # f(x) is offset + gain * x + sign * f(-x).
    offset, gain, sign = {"sigmoid": (4 << b, 0, -1), "tanh": (0, 0, -1)}.get(core, (0, 1, 1))
    bits, tail = plan["polynomial"]["input_bits"], plan["tail"]
    layout = {"origin": 0, "bits": bits, "below": _line(tail), "clamp_high": plan["saturate"]}
    if plan["folded"]:
        layout["mirror"] = {"line": _line(offset, gain), "sign": sign}
    else:
        layout |= {"origin": -(1 << (bits - 1)), "above": _line(offset + sign * tail, gain)}
    return {"layout": layout, "polynomial": plan["polynomial"]}


def _function(core: str, options: Fields, plan: Fields) -> tuple[Fields, Fields]:
    operand, n, b = _take_input(options)
    results = {"sigmoid": f"u{b + 2}/{b + 2}", "tanh": f"{b + 1}/{b}"} if n else {}
    is_float = operand in _FLOATS
    domain = "0,inf" if core in ("log", "sqrt", "rsqrt") and not is_float else None
    defaults = _ELEMENTWISE_OPTIONS | {"domain": domain, "max_error": 1.0}
    options = defaults | _with_formats(options, operand, results.get(core, operand))
    if is_float:
        return options, {"kind": "float"} | plan
    if "folded" in plan:
        plan = _from_folded(core, b, plan)
    layout = dict.fromkeys(("below", "above", "mirror")) | {"clamp_low": False, "clamp_high": False}
    rest = {"kind": "polynomial", "shift": 0, "round_ups": "", "round_ups_in_ram": False}
    return options, rest | plan | {"layout": layout | plan["layout"]}


def _alu(core: str, options: Fields, plan: Fields) -> tuple[Fields, Fields]:
    operands, _, _ = _take_input(options)
    k = options.pop("k", None)
    options = _with_formats(options, operands, f"{k}/0" if k else operands.split(",")[0])
    return _ELEMENTWISE_OPTIONS | options, {"kind": "gains", "terms": [], "shift": 0} | plan


def _softmax(core: str, options: Fields, plan: Fields) -> tuple[Fields, Fields]:
    operand, _, _ = _take_input(options)
    bits = options.pop("out_bits")
    del options["d"]
    defaults = _LANE_OPTIONS | {"scale": 1.0, "max_error": 1.0}
    kind = "direct" if "terms" in plan else "general" if "log2e" in plan else "tailored"
    implied = {"kind": kind, "gain": 1.0} if kind == "direct" else {"kind": kind}
    return defaults | _with_formats(options, operand, f"u{bits}/{bits}"), implied | plan


def _norm(core: str, options: Fields, plan: Fields) -> tuple[Fields, Fields]:
    operand, _, _ = _take_input(options)
    exact = {"kind": "fixed", "normal_truncation": None, "product_truncation": None}
    return _LANE_OPTIONS | _with_formats(options, operand, operand), exact | plan


def _floating(core: str, options: Fields, plan: Fields) -> tuple[Fields, Fields]:
    return _ELEMENTWISE_OPTIONS | options, {"kind": "none"} | plan


def _tile(core: str, options: Fields, plan: Fields) -> tuple[Fields, Fields]:
    return options, {"kind": core} | plan


def _device(core: str, options: Fields, plan: Fields) -> tuple[Fields, Fields]:
    return {"page": 15_872, "max_d": 13, "data_port": False} | options, {"kind": "device"} | plan


def _spelt_out(value: Any) -> Any:
    """A plan with the fields that version 1 left out of lines and polynomials, at any depth."""
    if not isinstance(value, dict):
        return value
    if "offset" in value:
        return _line(**value)
    spans: Fields = {"spans": []} if "coefficients" in value else {}
    return spans | {name: _spelt_out(inner) for name, inner in value.items()}


_FAMILIES = {
    **dict.fromkeys(("add", "sub", "mul", "convert"), _alu),
    **dict.fromkeys(("layernorm", "rmsnorm"), _norm),
    **dict.fromkeys(("fadd", "fmul"), _floating),
    **dict.fromkeys(("gbmv", "sum"), _tile),
    "softmax": _softmax,
    "device": _device,
}


def _from_version_1(core: str, options: Fields, plan: Fields) -> tuple[Fields, Fields]:
    """Version 1 had the shorthands, left out what had its default, and named no kind of plan."""
    options, plan = _FAMILIES.get(core, _function)(core, dict(options), plan)
    return {"target": "ecp5"} | options, _spelt_out(plan)


MIGRATIONS: dict[int, Callable[[str, Fields, Fields], tuple[Fields, Fields]]] = {1: _from_version_1}
"""By the version that it starts from, what gives a core's options and plan in the next."""
