"""The option that gives each operand its format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sspu_golden.errors import InputError
from sspu_golden.formats import Format
from sspu_golden.spec.format_options import FormatOption
from sspu_golden.spec.options import ByName, by_name

Formats = ByName[Format] | tuple[Format, ...]
"""By name; or one for all the operands, or one for each in turn."""


@dataclass(frozen=True, kw_only=True)
class FormatsOption(FormatOption):
    """Text such as `gate=16/9,up=16/9`, or in Python also a dict."""

    def check(self, value: object) -> Formats:
        one = super().check
        if isinstance(value, str) and "=" in value:
            value = by_name(self.name, value.split(","), "FORMAT")
        if isinstance(value, Mapping):
            return ByName({name: one(fmt) for name, fmt in value.items()})
        words = value.split(",") if isinstance(value, str) else value
        return tuple(map(one, words if isinstance(words, list | tuple) else [words]))

    def to_json(self, value: ByName[Format]) -> str:
        return ",".join(f"{name}={fmt.text}" for name, fmt in value.items())


def for_each(formats: Formats, names: Sequence[str]) -> ByName[Format]:
    """The format of each of these operands, in their order."""
    listed = ", ".join(names)
    if isinstance(formats, tuple):
        if len(formats) not in (1, len(names)):
            raise InputError(f"in_format has {len(formats)} formats for the operands {listed}")
        return ByName(zip(names, formats * len(names), strict=False))
    for name in names:
        if name not in formats:
            raise InputError(
                f"{name} is an unknown name: give it an in_format, or make it a constant"
            )
    for name in formats:
        if name not in names:
            raise InputError(f"in_format names {name!r}, but the operands are {listed}")
    return ByName((name, formats[name]) for name in names)
