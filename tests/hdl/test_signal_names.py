"""Signals are named from the source, so that no Python's bytecode has a say."""

from amaranth import Signal

import sspu_hdl.parts  # noqa: F401

SOURCE = """
first, second = Signal(), Signal(2)
def inside():
    a, (b, c) = Signal(), (Signal(), Signal.like(first)); d = Signal(); e = d
    either = Signal() if e is d else Signal(3)
    inside.attribute = other = Signal(
        4,
    )
    return [a, b, c, d, either, other, (walrus := Signal()), *[Signal() for _ in "x"]]
signals = [first, second, *inside()]
"""


def names(module, folder):
    file = folder / "part.py"
    file.write_text(SOURCE)
    scope = {"__name__": module, "Signal": Signal}
    exec(compile(SOURCE, file, "exec"), scope)
    return [signal.name for signal in scope["signals"]]


def test_each_kind_of_assignment_names_its_signal(tmp_path):
    due = "first second a b c d either attribute walrus $signal"
    assert names("sspu_hdl.part", tmp_path) == due.split()


def test_a_user_s_signals_are_named_by_amaranth(tmp_path):
    mine = Signal()
    assert mine.name == "mine" and names("users_part", tmp_path)[0] == "$signal"
