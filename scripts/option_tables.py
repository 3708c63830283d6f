"""Rewrite the manual's tables of options from the declarations that `--help` also reads.

A table follows a line such as `<!-- options: gelu -->` or `<!-- options: sspu sweep -->`. Flags
after the name choose the rows. With none, the table has the options that no such list has chosen.
"""

import importlib
import re
from pathlib import Path

import click

from sspu_golden.spec.catalogue import catalogue
from sspu_golden.spec.options import Option

PAGES = sorted((Path(__file__).parent.parent / "docs").rglob("*.md"))
_TABLE = re.compile(r"(<!-- options: ((?:sspu )?\w+)(.*) -->\n)\n(?:\|.*\n)*")
_USUAL = ("--json", "--name")

Row = tuple[str, str, str]


def _of_core(option: Option) -> Row:
    return " ".join(filter(None, (option.flag, option.metavar))), option.values, option.help


def _of_command(option: click.Option) -> Row:
    context = click.Context(click.Command(None))
    extra, kind = option.get_help_extra(context), option.type
    facts = [", ".join(map(str, kind.choices))] if isinstance(kind, click.Choice) else []
    if isinstance(kind, click.IntRange):
        facts.append(f"{kind.min} or more" if kind.max is None else f"{kind.min} to {kind.max}")
    facts += [f"default {extra['default']}"] if "default" in extra else []
    if option.required:
        facts.append("required")
    spelling = " ".join(filter(None, (", ".join(option.opts), option.metavar)))
    return spelling, "; ".join(facts), option.help or ""


def options_of(owner: str) -> dict[str, Row]:
    """By flag, the options of a core, or of a command such as `sspu run`."""
    if owner in catalogue():
        spec = catalogue()[owner].spec
        return {o.flag: _of_core(o) for o in (*spec.offered().values(), *spec.ARGUMENTS)}
    name = owner.removeprefix("sspu ").replace("import", "import_")
    options = importlib.import_module(f"sspu.cli.{name}").command.params
    shown = (o for o in options if isinstance(o, click.Option) and not o.hidden)
    rows = {o.opts[-1]: _of_command(o) for o in shown if o.opts[-1] not in _USUAL}
    of_cores = {(flag, row[2]) for core in catalogue() for flag, row in options_of(core).items()}
    return {flag: row for flag, row in rows.items() if (flag, row[2]) not in of_cores}


def rewritten() -> dict[Path, str]:
    texts = {page: page.read_text() for page in PAGES}
    chosen = {
        options_of(owner)[flag]
        for text in texts.values()
        for _, owner, flags in _TABLE.findall(text)
        for flag in flags.split()
    }

    def table(found: re.Match[str]) -> str:
        options = options_of(found[2])
        rows = [options[flag] for flag in found[3].split()]
        rows = rows or [row for row in options.values() if row not in chosen]
        cells = ((f"`{flag}`", values, text.replace("*", r"\*")) for flag, values, text in rows)
        lines = (" | ".join(cell.replace("|", r"\|") for cell in row) for row in cells)
        head = f"{found[1]}\n| Option | Values | Meaning |\n|---|---|---|\n"
        return head + "".join(f"| {line} |\n" for line in lines)

    return {page: _TABLE.sub(table, text) for page, text in texts.items()}


if __name__ == "__main__":
    for page, text in rewritten().items():
        page.write_text(text)
