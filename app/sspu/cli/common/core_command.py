"""Commands that take a core. Their flags and help come from the specs' declarations."""

import functools
from collections.abc import Iterable
from typing import Any

import click

from sspu_golden.spec.catalogue import catalogue, entry
from sspu_golden.spec.options import Option

from .groups import Function
from .hardware import take_hardware
from .selection import Selection

_NAMED = "sspu.core"  # Where the context keeps the word that stands for CORE.


def _by_name(options: Iterable[Option]) -> dict[str, Option]:
    """A flag may come before the core's name, so it must parse alike for every core."""
    merged: dict[str, Option] = {}
    for option in options:
        if merged.setdefault(option.name, option).type is not option.type:
            raise TypeError(f"two cores declare {option.flag} with different types")
    return merged


def _flag(option: Option, **more: Any) -> click.Option:
    kind: dict[str, Any] = {"is_flag": True} if option.type is bool else {"type": option.type}
    return click.Option(
        [option.flag], default=None, metavar=option.metavar, multiple=option.repeats, **kind, **more
    )


class CoreCommand(click.Command):
    """Takes CORE with the options of any core, and gives its function a `selection`."""

    takes_jobs = False
    needs_core = True

    def __init__(self, *args: Any, **settings: Any) -> None:
        super().__init__(*args, **settings)
        specs = [listed.spec for listed in catalogue().values()]
        self._options = _by_name(o for spec in specs for o in spec.offered().values())
        self._arguments = _by_name(o for spec in specs for o in spec.ARGUMENTS if self.takes_jobs)
        self.params.insert(0, click.Argument(["core"], required=self.needs_core))
        self.params += [_flag(o, hidden=True) for o in (self._options | self._arguments).values()]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # Help is printed before the arguments are bound, and must know the core by then.
        ctx.meta[_NAMED] = self.make_parser(ctx).parse_args(list(args))[0].get("core")
        return super().parse_args(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        super().format_options(ctx, formatter)
        named = catalogue().get(ctx.meta.get(_NAMED, ""))
        if named is None:
            formatter.write_paragraph()
            formatter.write_text(
                f"CORE is a manifest, or one of these with its options: {', '.join(catalogue())}. "
                f"`{ctx.command_path} CORE --help` lists that core's options."
            )
            return
        rows, arguments = [], named.spec.ARGUMENTS if self.takes_jobs else ()
        for option in (*named.spec.offered().values(), *arguments):
            values = f"  [{option.values}]" if option.values else ""
            rows.append(_flag(option, help=option.help + values).get_help_record(ctx))
        with formatter.section(f"Options of {named.kind}"):
            formatter.write_dl(filter(None, rows))

    def invoke(self, ctx: click.Context) -> Any:
        def given(names: Iterable[str]) -> dict[str, Any]:
            values = {name: ctx.params.pop(name) for name in names}
            return {name: value for name, value in values.items() if value not in (None, ())}

        core, name = ctx.params.pop("core"), ctx.params.pop("name", None)
        options, arguments = given(self._options), given(self._arguments)
        runs_member, member = "member" in ctx.params, ctx.params.pop("member", None)
        ctx.params["selection"] = Selection(
            core, options, arguments, name, take_hardware(ctx.params), runs_member, member
        )
        return super().invoke(ctx)


class JobCommand(CoreCommand):
    """Also takes the settings that a core has at run time."""

    takes_jobs = True


def device_options(command: Function) -> Function:
    """Give a command the device's flags, and pass it those that were given as `options`."""
    declared = entry("device").spec.declared()

    @functools.wraps(command)
    def call(**given: Any) -> Any:
        values = {name: given.pop(name) for name in declared}
        return command(**given, options={k: v for k, v in values.items() if v is not None})

    decorated: Function = call
    for option in reversed(declared.values()):
        kind: dict[str, Any] = {"is_flag": True} if option.type is bool else {"type": option.type}
        decorated = click.option(option.flag, default=None, help=option.help, **kind)(decorated)
    return decorated
