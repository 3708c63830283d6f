"""Cores compile under the Verilators that Debian 12 and Ubuntu 24.04 ship, and the current one."""

import asyncio

import pytest
from filelock import FileLock

from sspu_golden.spec.catalogue import catalogue, make_spec
from sspu_hdl.design import Design
from sspu_verif import tools
from support import design

pytestmark = pytest.mark.integration

TIMED = "`timescale 1ns/1ps\nmodule timed;\nendmodule\n"
_LAST_OF_EACH_FAMILY = {
    make_spec(kind, **entry.examples[0]).family: (kind, entry.examples[0])
    for kind, entry in catalogue().items()
}
CORES = [
    *_LAST_OF_EACH_FAMILY.values(),
    ("gelu", {"n": 16, "b": 12, "lanes": 2, "user_bits": 9}),
    ("add", {"n": 8, "interface": "plain"}),
]


def fetched(version):
    """That Verilator from conda-forge, in a prefix of its own beside the current tools."""
    import rattler

    prefix = tools.prefix().with_name(f"verilator-{version}")
    stamp = prefix / "complete"

    async def fetch():
        wanted, machine = [f"verilator {version}.*"], rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], wanted, virtual_packages=machine)
        # Linting needs none of the compilers that the package depends on.
        needed = [r for r in records if r.name.normalized.startswith(("verilator", "lib", "perl"))]
        await rattler.install(needed, prefix, show_progress=False)

    prefix.mkdir(parents=True, exist_ok=True)
    with FileLock(prefix / "sspu.lock"):
        if not stamp.exists():
            asyncio.run(fetch())
            stamp.touch()
    return prefix / "bin" / "verilator"


@pytest.fixture(scope="module", params=["5.006", "5.020", "current"])
def verilator(request, tmp_path_factory):
    if request.param == "current":
        return tools.require("verilator")
    path = fetched(request.param)
    assert request.param in tools.run([path, "--version"], tmp_path_factory.mktemp("v")).stdout
    return path


def lint(verilator, core, folder, *orders):
    (folder / "core.v").write_text(core.verilog)
    (folder / "timed.v").write_text(TIMED)
    for files in orders or [["core.v"]]:
        command = [verilator, "--lint-only", "-Wall", "--top-module", core.name, *files]
        done = tools.run(command, folder, check=False)
        assert not done.returncode and "%" not in done.stdout, done.stdout


@pytest.mark.parametrize(("kind", "options"), CORES, ids=[kind for kind, _ in CORES])
def test_each_family_is_clean(verilator, kind, options, tmp_path):
    lint(verilator, design(kind, **options), tmp_path)


def test_other_files_may_have_a_timescale(verilator, tmp_path):
    lint(verilator, design("add", n=8), tmp_path, ["core.v", "timed.v"], ["timed.v", "core.v"])


@pytest.mark.parametrize("name", ["verilator_x", "synopsys_add"])
def test_a_name_is_no_directive(verilator, name, tmp_path):
    lint(verilator, Design(make_spec("add", n=8), name), tmp_path)
