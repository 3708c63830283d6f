"""`make signoff` resumes, but never on the strength of other code or of a failure."""

import importlib.util
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner


@pytest.fixture
def script():
    path = Path(__file__).parent.parent / "scripts" / "signoff.py"
    found = importlib.util.spec_from_file_location("signoff_script", path)
    module = importlib.util.module_from_spec(found)
    found.loader.exec_module(module)
    return module


def test_it_needs_no_ghdl(script, monkeypatch):
    """Only `make integration` installs GHDL."""
    which = shutil.which
    monkeypatch.setattr(
        shutil, "which", lambda name, **how: None if name == "ghdl" else which(name, **how)
    )
    assert script.code_digest()


def test_only_steps_that_passed_on_this_code_are_left_out(script, tmp_path):
    script.ROOT, script.SWEEPS = tmp_path, ["a", "b", "c"]
    source = tmp_path / "hdl" / "checker.sv"
    source.parent.mkdir()
    source.write_text("old")

    def sign_off(*more, **statuses):
        ran = []
        script.run = lambda step: ran.append(step[-1]) or statuses.get(step[-1], 0)
        result = CliRunner().invoke(script.main, ["sweeps", "-o", str(tmp_path / "out"), *more])
        return "".join(ran), result.exit_code

    assert sign_off(b=script.INTERRUPTED) == ("ab", script.INTERRUPTED)
    assert sign_off(c=1) == ("bc", 1)
    assert sign_off() == ("c", 0)
    assert sign_off("--fresh", a=1) == ("abc", 1)
    assert sign_off() == ("a", 0)
    source.write_text("new")
    assert sign_off() == ("abc", 0)
