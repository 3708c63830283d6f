"""Fetching programs from conda-forge."""

import asyncio
import os

import pytest

from sspu_golden.errors import ToolError
from sspu_verif.tools import conda

pytestmark = pytest.mark.integration


def test_a_fetch_ends_in_a_process_that_has_used_rattler_itself(tmp_path):
    import rattler

    assert asyncio.run(rattler.solve(["conda-forge"], ["tzdata"]))
    assert conda.provide(tmp_path, ["tzdata"]) and (tmp_path / "share" / "zoneinfo").is_dir()
    assert not conda.provide(tmp_path, ["tzdata"])


def test_a_package_that_cannot_be_had_is_named_and_leaves_no_stamp(tmp_path):
    for _ in range(2):
        with pytest.raises(ToolError, match="tzdata"):
            conda.provide(tmp_path, ["tzdata ==0.0.0.1"])


def test_a_crash_as_python_shuts_down_does_not_fail_a_finished_fetch(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import atexit, os; atexit.register(os.abort)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    assert conda.provide(tmp_path / "prefix", ["tzdata"])
