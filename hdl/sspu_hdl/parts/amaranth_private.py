"""Every use of Amaranth's private names. Its version is pinned: check these when that moves."""

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from functools import partial
from importlib import import_module
from types import SimpleNamespace
from typing import Any, TypeVar

from amaranth import Elaboratable, Fragment, Module, Value
from amaranth.back import rtlil  # type: ignore[attr-defined]
from amaranth.hdl import MemoryInstance
from amaranth.hdl._ast import Slice
from amaranth.hdl._ir import PortDirection
from amaranth.lib import wiring

from .signal_names import assigned_name, caller, is_ours

_Part = TypeVar("_Part")

tracer: Any = import_module("amaranth.tracer")
_name_from_bytecode = tracer.get_var_name


def _name_from_source(depth: int = 2, default: Any = tracer._raise_exception) -> Any:
    """Takes the place of Amaranth's tracer. Other people's signals are named as they always are."""
    frame = caller(sys._getframe(), depth)
    if not is_ours(frame):
        return _name_from_bytecode(depth + 1, default)
    name = assigned_name(frame) or default
    if name is tracer._raise_exception:
        raise tracer.NameNotFound
    return name


def name_signals_from_source() -> None:
    tracer.get_var_name = _name_from_source


class Scope:
    """The place in a module where statements were being added when this was made."""

    def __init__(self, m: Module) -> None:
        self._statements = vars(m)["_statements"]

    @contextmanager
    def reopened(self) -> Iterator[Module]:
        """A module whose statements go there, outside any `m.If` that has been opened since."""
        aside = Module()
        yield aside
        for domain, statements in Fragment.get(aside, None).statements.items():
            self._statements.setdefault(domain, []).extend(statements)


def direct_slice(value: Value, start: int, stop: int) -> Value:
    """`value[start:stop]`, cut straight from whatever `value` is itself a slice of."""
    if isinstance(value, Slice):
        return direct_slice(value.value, value.start + start, value.start + stop)
    return value[start:stop]


def fragment_for_later(component: wiring.Component) -> Fragment:
    """Elaborate `component` now, into a fragment that its `elaborate` may return later."""
    fragment = Fragment.get(component, None)
    # Amaranth will add the component as an origin again, and refuses one that is there twice.
    vars(fragment)["origins"] = vars(fragment)["origins"][1:]
    return fragment


def submodules(top: Elaboratable | Fragment, path: str = "") -> Iterator[tuple[str, Elaboratable]]:
    """Every part inside `top` with its dotted path, in the order in which they were added."""
    for fragment, name, _ in vars(Fragment.get(top, None))["subfragments"]:
        if fragment.origins:
            yield f"{path}{name}", fragment.origins[0]
        yield from submodules(fragment, f"{path}{name}.")


def places_of(
    design: Fragment, kind: type[_Part]
) -> Iterator[tuple[_Part, Callable[[Elaboratable], None]]]:
    """Each part of one kind inside `design`, with a function that puts another in its place."""
    inner = vars(design)["subfragments"]

    def replace(index: int, part: Elaboratable) -> None:
        inner[index] = (Fragment.get(part, None), *inner[index][1:])

    for index, (fragment, _, _) in enumerate(inner):
        if fragment.origins and isinstance(fragment.origins[0], kind):
            yield fragment.origins[0], partial(replace, index)
        yield from places_of(fragment, kind)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Every bit of a netlist is an object, and looking them over again took half of the time."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


@_collector_paused()
def rtlil_and_registers(
    component: wiring.Component, name: str, revise: Callable[[Fragment], None], *, sources: bool
) -> tuple[str, dict[str, set[str]]]:
    """A component's RTLIL, and for each module in that, the names of the signals that it clocks.

    `revise` may change the design once it is elaborated.
    """
    directions = {wiring.In: PortDirection.Input, wiring.Out: PortDirection.Output}
    ports: Any = {
        "__".join(map(str, path)): (Value.cast(value), directions[member.flow])
        for path, member, value in component.signature.flatten(component)
    }
    elaborated = Fragment.get(component, None)
    revise(elaborated)
    design: Any = elaborated.prepare(ports=ports, hierarchy=(name,))
    for fragment in design.fragments:
        # Spelling out a long buffer's zeros takes seconds, and the export drops them anyway.
        if isinstance(fragment, MemoryInstance) and "scratch" in vars(fragment)["_attrs"]:
            data = vars(fragment)["_data"] = copy(vars(fragment)["_data"])
            data._init = SimpleNamespace(_raw=[0])
    text, _ = rtlil.convert_fragment(design, name=name, emit_src=sources)
    return text, {
        ".".join(info.name): {
            info.signal_names[signal]
            for domain, statements in fragment.statements.items()
            if domain != "comb"
            for signal in statements._lhs_signals()
        }
        for fragment, info in design.fragments.items()
    }
