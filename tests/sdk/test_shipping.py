"""`sspu sdk`, the wheel that holds its sources, and the manual's programs."""

import json
import re
import shutil
import sys
import zipfile

import pytest
from integration import dotnet_sdk

from sspu_golden.cores.device import protocol, registers
from sspu_host import sdk as sources
from support import ROOT, sspu_cli
from support.link import served
from support.sdk import CC, RUNNERS, assembly, dotnet_build, run, sdk


def manuals_program(language):
    return re.search(
        rf"^```{language}\n(.*?)^```", (ROOT / "docs/reference/sdk.md").read_text(), re.M | re.S
    )[1]


def test_the_constants_follow_the_register_map_and_the_protocol(monkeypatch):
    monkeypatch.setattr(registers.BANKS, "offset", 0x7C)
    monkeypatch.setattr(protocol, "BAUD", 115_200)
    texts = {path.name: text for path, text in sources.files().items()}
    assert "SSPU_REG_BANKS 0x7cu" in texts["sspu_map.h"] and "BANKS = 0x7c;" in texts["Map.cs"]
    assert "SSPU_WIRE_BAUD 115200" in texts["sspu_map.h"] and "BAUD = 115200;" in texts["Map.cs"]


def test_a_folder_that_cannot_be_filled_is_left_alone(tmp_path):
    (tmp_path / "dotnet").write_text("mine")
    sspu_cli("sdk", "-o", tmp_path).assert_refused("dotnet", "not a folder")
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["dotnet"]


@pytest.mark.integration
def test_a_wheel_writes_the_same_files(tmp_path):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "installed")
    program = (
        "import json, os, sspu_host.sdk as sdk; assert sdk.__file__.startswith(os.getcwd());"
        "print(json.dumps({str(path): text for path, text in sdk.files().items()}))"
    )
    written = json.loads(run(sys.executable, "-c", program, cwd=tmp_path / "installed"))
    assert written == {str(path): text for path, text in sources.files().items()}
    assert {"c/sspu.c", "c/sspu.h", "dotnet/SSPU.csproj", "dotnet/SSPUDevice.cs"} <= set(written)


@pytest.mark.integration
def test_the_manuals_c_program_runs(tmp_path):
    (tmp_path / "main.c").write_text(manuals_program("c"))
    run(*CC, "-O2", "-I", sdk() / "c", *sdk().glob("c/*.c"), "main.c", cwd=tmp_path)
    run("c++", "-fsyntax-only", "-Wall", "-Werror", "-I", sdk() / "c", "main.c", cwd=tmp_path)
    with served(max_n=8, ops="gelu") as address:
        assert run(tmp_path / "a.out", address) == "-3 0 13 64\n"


@pytest.mark.integration
def test_the_manuals_csharp_program_runs(tmp_path):
    assert [path.name for path in assembly().parent.glob("*.dll")] == ["SSPU.dll"]
    (tmp_path / "Program.cs").write_text(manuals_program("csharp"))
    for file in (assembly(), sdk() / "dotnet/nuget.config", RUNNERS / "Runner.csproj"):
        shutil.copy(file, tmp_path)
    dotnet, env = dotnet_sdk.fetched()
    program = dotnet_build(tmp_path) / "Runner.dll"
    with served(max_n=8, ops="gelu") as address:
        assert run(dotnet, program, env=env | {"SSPU_DEVICE": address}) == "-3 0 13 64\n"
