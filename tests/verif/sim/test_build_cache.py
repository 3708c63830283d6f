"""What does and what does not make a simulator be compiled again."""

from pathlib import Path

import pytest

from sspu_hdl.design import Design
from sspu_verif import tools
from sspu_verif.dut.toplevel import Dut
from sspu_verif.sim.benches import build as benches
from sspu_verif.sim.compiled import build as compiled
from support import assert_rtl_matches, design

ADD = design("add", n=32)


class RebuiltError(BaseException):
    pass


def refuse(*arguments, **options):
    raise RebuiltError


def library():
    return compiled.build_library(Dut(ADD), "cxxrtl")


def bench():
    return benches.build_bench(Dut(ADD), "icarus", False, [], [])


@pytest.mark.parametrize(
    ("build", "module", "attribute", "comment", "code"),
    [
        (library, compiled, "_HARNESS", "// A remark.", "int more;"),
        (library, compiled, "__file__", "# A remark.", "more = 1"),
        (bench, benches, "__file__", "# A remark.", "more = 1"),
    ],
    ids=["harness", "library recipe", "bench recipe"],
)
def test_code_rebuilds_and_a_comment_does_not(
    build, module, attribute, comment, code, tmp_path, monkeypatch
):
    built, original = build(), Path(getattr(module, attribute))
    monkeypatch.setattr(tools, "run", refuse)
    monkeypatch.setattr(benches, "cocotb_runner", refuse)

    def append(line, name):
        edited = tmp_path / f"{name}{original.suffix}"
        edited.write_text(f"{original.read_text()}{line}\n")
        monkeypatch.setattr(module, attribute, edited)

    append(comment, "commented")
    assert build() == built
    append(code, "changed")
    with pytest.raises(RebuiltError):
        build()


def test_cores_that_differ_only_in_name_are_compiled_once(monkeypatch):
    library()
    monkeypatch.setattr(tools, "run", refuse)
    assert_rtl_matches(Design(ADD.spec, "renamed"), [1, -5], [2, 3])
