"""From a user's files, defines and parameters to one text that depends on nothing else.

Tables are renamed after their contents. So whatever is keyed on the text is keyed on them too.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pyslang import ast, syntax

from sspu_golden.errors import InputError
from sspu_hdl.design import Design

from .arrays import with_packed_ports
from .design import ForeignDesign
from .elaboration import Elaborated, elaborate, require_module, top_names
from .parsing import Parsed, expanded, nodes, parse_files, parse_text, replaced
from .synthesisers import Synthesiser
from .wiring import Rtl, Sources

_TABLE_READERS = ("$readmemh", "$readmemb")
_OTHER_READERS = ("$fscanf", "$fgets", "$fgetc", "$fread", "$system")


def _top(parsed: Parsed, name: str | None, usual: str) -> str:
    if name is None:
        tops = top_names(parsed)
        name = tops[0] if len(tops) == 1 else usual
    require_module(parsed, name)
    return name


def _with_parameters(text: str, top: str, given: Mapping[str, str]) -> str:
    """The given values become the top module's defaults, which every tool reads alike."""
    parsed = parse_text(text, top)
    modules = nodes(parsed.tree.root, syntax.SyntaxKind.ModuleDeclaration)
    module = next(module for module in modules if module.header.name.valueText == top)
    declared: dict[str, Any] = {}
    for group in nodes(module, syntax.SyntaxKind.ParameterDeclaration):
        outermost = group.parent.parent.kind in (module.kind, module.header.kind)
        if outermost and group.keyword.valueText != "localparam":
            declared |= {d.name.valueText: d for d in nodes(group, syntax.SyntaxKind.Declarator)}
    edits = []
    for name, value in given.items():
        if name not in declared:
            others = f"it has {', '.join(declared)}" if declared else "it has none"
            raise InputError(f"--param {name}: module {top} has no such parameter; {others}")
        default, end = declared[name].initializer, declared[name].sourceRange.end.offset
        is_text = default and default.expr.kind == syntax.SyntaxKind.StringLiteralExpression
        if is_text and not value.startswith('"'):  # The shell has taken the quotes.
            value = '"' + re.sub(r'["\\]', r"\\\g<0>", value) + '"'
        try:
            parse_text(f"module m; localparam p = ({value}); endmodule", "m")
        except InputError:
            raise InputError(f"--param {name}: {value!r} is no Verilog value") from None
        edits.append((default.sourceRange.start.offset if default else end, end, f" = {value}"))
    return replaced(text, edits)


def _find_table(name: str, place: str, folders: Sequence[Path]) -> Path:
    for folder in folders:
        if (folder / name).is_file():
            return folder / name
    raise InputError(
        f"{place}: the table {name} is not in the working folder, beside a source or in -I"
    )


def _tables_read(module: Elaborated, folders: Sequence[Path]) -> dict[int, dict[str, Path]]:
    """By the offset of each call, the file for each name that its instances give it."""
    found: dict[int, dict[str, Path]] = defaultdict(dict)
    for call in module.live(ast.ExpressionKind.Call):
        task, start = call.subroutineName, call.sourceRange.start
        if task in _OTHER_READERS:
            place = module.parsed.place(start)
            raise InputError(f"{place}: {task} takes in what no check can keep track of")
        if task in _TABLE_READERS:
            place = module.parsed.place(start)
            value = call.arguments[0].eval(ast.EvalContext(module.top.body))
            if not value:
                raise InputError(f"{place}: {task} needs a literal or a parameter as its file")
            name = value.convertToStr().value
            found[start.offset][name] = _find_table(name, place, folders)
    return found


def _table_calls(module: Elaborated) -> list[Any]:
    calls = nodes(module.parsed.tree.root, syntax.SyntaxKind.InvocationExpression)
    return [
        call
        for call in calls
        if call.left.kind == syntax.SyntaxKind.SystemName
        and call.left.systemIdentifier.valueText in _TABLE_READERS
    ]


def _with_tables(text: str, top: str, folders: Sequence[Path]) -> tuple[Rtl, list[Path]]:
    module = elaborate(text, top)
    read, tables, edits = _tables_read(module, folders), {}, []
    for call in _table_calls(module):
        argument = nodes(call.arguments, syntax.SyntaxKind.OrderedArgument)[0]
        # A call that the parameters rule out gets a name that no file has.
        choice = '"unused.table"'
        for turn, (name, path) in enumerate(read[call.sourceRange.start.offset].items()):
            contents = path.read_bytes()
            stored = f"{hashlib.sha256(contents).hexdigest()[:32]}.table"
            tables[stored] = contents
            is_named = f'({" ".join(str(argument).split())}) == "{name}"'
            choice = f'{is_named} ? "{stored}" : {choice}' if turn else f'"{stored}"'
        edits.append((argument.sourceRange.start.offset, argument.sourceRange.end.offset, choice))
    return Rtl(replaced(text, edits), tables), [p for call in read.values() for p in call.values()]


def read_sources(
    sources: Sources,
    name: str | None,
    usual: str,
    pragmas: bool = False,
    edited: Mapping[Path, str] | None = None,
) -> tuple[str, Rtl, list[Path]]:
    """The top module's name, its text, and every file that went into it.

    With no `name`, the top is the one module that no other instantiates, or else `usual`.
    `pragmas` is as for `expanded`, and `edited` as for `parse_files`.
    """
    beside = [path.parent for path in sources.files]
    folders = [*sources.folders, Path(), *beside]
    parsed = parse_files(sources.files, folders, sources.defines, edited)
    top = _top(parsed, name, usual)
    paths = (Path(parsed.files.getFullPath(buffer)) for buffer in parsed.files.getAllBuffers())
    used = list(dict.fromkeys(path for path in paths if path.is_file()))
    try:
        text = expanded(parsed, pragmas)
    except UnicodeDecodeError as error:
        raise InputError(f"the Verilog's text {error.object!r} is not UTF-8; save it so") from None
    if sources.parameters:
        text = _with_parameters(text, top, sources.parameters)
    rtl, tables = _with_tables(
        with_packed_ports(text, top), top, [Path(), *beside, *sources.folders]
    )
    return top, rtl, [*used, *tables]


def for_synthesis(design: Design, tool: Synthesiser) -> Rtl:
    """The design's text as that tool sees it, with its macros defined and pragmas obeyed."""
    if not isinstance(design, ForeignDesign) or design.sources is None:
        parsed = parse_text(tool.takes(design.verilog), design.name, tool.macros)
        return Rtl(expanded(parsed, pragmas=True))
    sources, edited = design.sources, {}
    for path in {path.resolve() for path in design.files}:
        text = path.read_bytes().decode("utf-8-sig", "replace")
        if (taken := tool.takes(text)) != text:
            edited[path] = taken
    given = {define.partition("=")[0] for define in sources.defines}
    defines = (*sources.defines, *(macro for macro in tool.macros if macro not in given))
    sources = replace(sources, defines=defines)
    return read_sources(sources, design.name, design.name, True, edited)[1]
