"""Parse Verilog and SystemVerilog with slang, and write it out with its macros expanded."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyslang
from pyslang import parsing, syntax

from sspu_golden.errors import InputError

_KEPT_DIRECTIVES = (
    syntax.SyntaxKind.TimeScaleDirective,
    syntax.SyntaxKind.DefaultNetTypeDirective,
    syntax.SyntaxKind.ResetAllDirective,
)
_COMMENTS = (parsing.TriviaKind.LineComment, parsing.TriviaKind.BlockComment)
_TRANSLATE = re.compile(
    r"""/[/*][/*\s]* (?:\w+\s+)?
    (?: (?:translate|synthesis)_(off|on)\b
      | (?:translate|synthesis|rtl_synthesis)\s+(off|on)[\s*/]*$ )  # Any more is a sentence.""",
    re.IGNORECASE | re.VERBOSE,
)
_TO_SYNTHESIS = re.compile(
    r"/[/*]\s*(?:synopsys|synthesis|pragma|altera|exemplar|cadence)\s", re.IGNORECASE
)
_CASE_PRAGMA = re.compile(r"\b(?:full|parallel)_case\b")


@dataclass(frozen=True)
class Parsed:
    """With `old_keywords` the text is Verilog-2005 that has names such as `bit` or `final`."""

    tree: Any
    old_keywords: bool

    @property
    def files(self) -> Any:
        return self.tree.sourceManager

    def line_of(self, location: Any) -> tuple[str, int]:
        at = self.files.getFullyExpandedLoc(location)
        return Path(self.files.getFileName(at)).name, self.files.getLineNumber(at)

    def place(self, location: Any) -> str:
        return "{}:{}".format(*self.line_of(location))

    def complaint(self, diagnostic: Any) -> str:
        message = pyslang.DiagnosticEngine(self.files).formatMessage(diagnostic)
        return f"{self.place(diagnostic.location)}: {message}"

    @property
    def first_error(self) -> Any:
        return next((found for found in self.tree.diagnostics if found.isError()), None)


def nodes(root: Any, *kinds: Any) -> list[Any]:
    """Every node of these kinds in a syntax tree, or in an elaborated design."""
    found: list[Any] = []
    root.visit(lookup_table=dict.fromkeys(kinds, found.append))
    return found


def _parse(read: Callable[[Any, Any], Any], settings: Any) -> Parsed:
    tries: list[Parsed] = []
    for version in (pyslang.LanguageVersion.v1800_2017, pyslang.LanguageVersion.v1364_2005):
        settings.languageVersion = version
        tries.append(Parsed(read(pyslang.SourceManager(), pyslang.Bag([settings])), bool(tries)))
        if tries[-1].first_error is None:
            return tries[-1]
    # The language that got further is the one that was meant.
    meant = max(tries, key=lambda parsed: parsed.line_of(parsed.first_error.location)[1])
    raise InputError(f"cannot read the Verilog: {meant.complaint(meant.first_error)}")


def parse_text(text: str, name: str, defines: Iterable[str] = ()) -> Parsed:
    def read(files: Any, options: Any) -> Any:
        return syntax.SyntaxTree.fromBuffers([files.assignText(f"{name}.v", text)], files, options)

    settings = parsing.PreprocessorOptions()
    settings.predefines = list(defines)
    return _parse(read, settings)


def parse_files(
    paths: Sequence[Path],
    folders: Iterable[Path],
    defines: Iterable[str],
    edited: Mapping[Path, str] | None = None,
) -> Parsed:
    """One compilation unit. An include is sought beside its file, and then in `folders`.

    The texts in `edited` stand in for their files.
    """

    def read(files: Any, options: Any) -> Any:
        for path, text in (edited or {}).items():
            files.assignText(str(path.resolve()), text)
        return syntax.SyntaxTree.fromFiles(list(map(str, paths)), files, options)

    settings = parsing.PreprocessorOptions()
    settings.additionalIncludePaths = list(folders)
    settings.predefines = list(defines)
    return _parse(read, settings)


def translate_switch(comment: str) -> bool | None:
    """False for any spelling of `translate_off`, and True for its end."""
    found = _TRANSLATE.match(comment)
    return (found[1] or found[2]).lower() == "on" if found else None


def _comments_before(token: Any) -> list[str]:
    """Those before a directive or a macro are among them."""
    found = []
    for trivia in token.trivia:
        if trivia.kind in _COMMENTS:
            with suppress(UnicodeDecodeError):  # No pragma has such a character.
                found.append(trivia.getRawText())
        elif (directive := trivia.syntax()) is not None:
            found += _comments_before(directive.getFirstToken())
    return found


def expanded(parsed: Parsed, pragmas: bool = False) -> str:
    """Text with no include, macro or comment, so that every tool reads the same hardware in it.

    Its `line directives keep the tools' messages pointing into the user's files. With `pragmas`,
    `translate_off` code is left out, and a `full_case` or `parallel_case` comment stays.
    """
    parts: list[str] = []
    current, hidden = ("", 0), False

    def write(token: Any) -> None:
        nonlocal current, hidden
        if not isinstance(token, parsing.Token):
            return
        for comment in _comments_before(token) if pragmas else ():
            if (is_on := translate_switch(comment)) is not None:
                hidden = not is_on
            elif _TO_SYNTHESIS.match(comment) and not hidden:
                parts.extend(f" /* synopsys {word} */" for word in _CASE_PRAGMA.findall(comment))
        if hidden:
            return
        before = token.trivia
        for directive in (trivia.syntax() for trivia in before):
            if directive is not None and directive.kind in _KEPT_DIRECTIVES:
                directive.visit(write)
                current = ("", 0)
        if not token.rawText:
            return
        if before or not current[0]:
            name, line = parsed.line_of(token.location)
            if name == current[0] and line >= current[1]:
                parts.append("\n" * (line - current[1]) or " ")
            else:
                printable = "".join(
                    c if (c.isascii() and c.isalnum()) or c in ".-" else "_" for c in name
                )
                parts.append(f'\n`line {line} "{printable}" 0\n')
            current = (name, line)
        parts.append(token.rawText)

    parsed.tree.root.visit(write)
    return "".join([*parts, "\n"])


def replaced(text: str, edits: Iterable[tuple[int, int, str]]) -> str:
    """`text` with new words between each pair of offsets, which count bytes as slang's do."""
    data = text.encode()
    for start, end, words in sorted(edits, reverse=True):
        data = data[:start] + words.encode() + b"\n" * data.count(b"\n", start, end) + data[end:]
    return data.decode()
