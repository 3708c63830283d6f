"""From a command line to its subcommand, and from the outcome to an exit status."""

import ast
import importlib
import pkgutil
import warnings
from collections.abc import Sequence
from importlib.resources import files

import click

from sspu_golden.errors import HardwareError, InputError, ToolError

from ... import cli

PASSED, FAILED, REFUSED = 0, 1, 2
_INTERRUPTED = 130
# A module that would be named by one of Python's keywords has an underscore at its end.
_MODULES = {m.name.rstrip("_"): m.name for m in pkgutil.iter_modules(cli.__path__) if not m.ispkg}


class _Commands(click.Group):
    """Imports a subcommand only when it is asked for, so that each starts quickly."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = importlib.import_module(f"{cli.__name__}.{_MODULES[cmd_name]}")
        command: click.Command = module.command
        command.name = cmd_name
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, _summary(module)) for name, module in _MODULES.items()])


def _summary(module: str) -> str:
    """The first line of a subcommand's help, read from its source so that nothing is imported."""
    body = ast.parse((files(cli) / f"{module}.py").read_bytes()).body
    (command,) = (f for f in body if isinstance(f, ast.FunctionDef) and f.name == "command")
    return (ast.get_docstring(command) or "").partition("\n")[0]


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sspu")
def _sspu() -> None:
    """Generate verified arithmetic cores for FPGAs, and check them."""


def _tell(kind: str, message: object) -> None:
    click.echo(f"{kind}: {' '.join(str(message).split())}", err=True)


def _show_warning(message: Warning | str, *where: object, **more: object) -> None:
    _tell("warning", message)


def dispatch(words: Sequence[str]) -> int:
    """Carry out a command line. A subcommand returns False when its check fails."""
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            outcome = _sspu.main(list(words), "sspu", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return REFUSED
    except click.ClickException as error:
        _tell("error", error.format_message())
        return REFUSED
    except (InputError, ToolError) as error:
        _tell("error", error)
        return REFUSED
    except OSError as error:
        _tell("error", f"{error.filename}: {error.strerror}" if error.filename else error)
        return REFUSED
    except MemoryError:
        _tell("error", "out of memory; split the input")
        return REFUSED
    except HardwareError as error:
        _tell("failed", error)
        return FAILED
    except click.Abort:
        return _INTERRUPTED
    return FAILED if outcome is False else PASSED
