"""The options that name formats, and the shorthands `n` and `b`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, TypeGuard

from sspu_golden.errors import InputError
from sspu_golden.formats import Fixed, Float, Format
from sspu_golden.formats.text import parse_fixed, parse_format

from .options import Option

Shorthands = Mapping[str, int | None]
"""The value of each of a core's shorthands, which is None if it was not given."""


@dataclass(frozen=True, kw_only=True)
class FormatOption(Option):
    """A format. It is text in `options`, on the command line and in a manifest."""

    metavar: str | None = "FORMAT"
    fixed_only: bool = False
    also: tuple[Format, ...] = ()
    """Further formats that it takes, which are too narrow or too wide for other options."""

    def check(self, value: object) -> Any:
        if value is None and not self.required:
            return None
        text = value.text if isinstance(value, Fixed | Float) else value
        for fmt in self.also:
            if text == fmt.text:
                return fmt
        return (parse_fixed if self.fixed_only else parse_format)(text, self.name)

    def to_json(self, value: Any) -> str:
        return str(value.text)


N_AND_B = (
    Option("Bits in an input code.", 3, 32, name="n", type=int),
    Option("Fraction bits in an input code, 0 to n - 1.", name="b", type=int),
)
INPUT_HELP = "The input's format, such as 16/12, u8/8 or int8:0.047:-3, in place of --n and --b."
RESULT_HELP = "The result's format."

InFormat = Annotated[Format, FormatOption(INPUT_HELP, instead="n and b")]
FixedInFormat = Annotated[Fixed, FormatOption(INPUT_HELP, instead="n and b", fixed_only=True)]
OutFormat = Annotated[Format, FormatOption(RESULT_HELP)]
FixedOutFormat = Annotated[Fixed, FormatOption(RESULT_HELP, fixed_only=True)]


def is_n_b(fmt: Format) -> TypeGuard[Fixed]:
    """Whether `n` and `b` can name this format."""
    if not isinstance(fmt, Fixed) or fmt.has_scale:
        return False
    return fmt.signed and fmt.bits >= 3 and 0 <= fmt.fraction < fmt.bits


def in_place_of(shorthand: str, name: str, text: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """The option `name`, which `shorthand` has given as `text`."""
    if options.get(name) is not None:
        raise InputError(f"{name} takes the place of {shorthand}; give one or the other")
    return {name: text}


def expand_n_b(kind: str, short: Shorthands, options: Mapping[str, Any]) -> dict[str, Any]:
    """The `in_format` that `n` and `b` stand for, if they were given."""
    n, b = short["n"], short["b"]
    if n is None and b is None:
        return {}
    expanded = in_place_of("n and b", "in_format", f"{n}/{b}", options)
    if n is None or b is None:
        raise InputError(f"{kind} needs the option {'n' if n is None else 'b'}, or in_format")
    if not 0 <= b < n:
        raise InputError(f"b must be from 0 to {n - 1}, not {b}; --in-format takes other formats")
    return expanded
