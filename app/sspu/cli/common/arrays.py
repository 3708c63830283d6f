"""Options that are arrays in Python, and on the command line a file or a list with commas."""

import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sspu_golden.errors import InputError
from sspu_golden.spec import Spec
from sspu_golden.spec.options import Option, RealsOption


def _array(option: RealsOption, word: str) -> Any:
    if "," in word and not os.path.exists(word):  # noqa: PTH110 (Path raises at a long list)
        try:
            return [float(number) for number in word.split(",")]
        except ValueError:
            raise InputError(
                f"{option.flag} {word[:60]!r} is neither a file nor a list of numbers"
            ) from None
    from ...files.reals import read_reals  # Most commands read no data, and need not load this.

    values, notes = read_reals(Path(word))
    for note in notes:
        warnings.warn(note, stacklevel=1)
    try:
        return option.check(values)
    except InputError as error:
        raise InputError(f"{word}: {error}") from error


def with_arrays(declared: Mapping[str, Option], given: Mapping[str, Any]) -> dict[str, Any]:
    """The options as Python takes them."""
    return {
        name: _array(option, word)
        if isinstance(option := declared.get(name), RealsOption)
        else word
        for name, word in given.items()
    }


def flags_as_given(spec: Spec, given: Mapping[str, Any]) -> list[str]:
    """The words that choose this core, with each array's file as the user named it."""
    words = spec.flags
    for name, option in spec.declared().items():
        if isinstance(option, RealsOption) and name in given:
            words[words.index(option.flag) + 1] = given[name]
    return words
