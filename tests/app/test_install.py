"""The package works from outside the checkout, with nothing of the checkout on its path."""

import shutil
import subprocess
import sys
import sysconfig

import pytest

from support import EXAMPLES, ROOT

SOURCES = ["pyproject.toml", "README.md", "LICENSE", "golden", "hdl", "host", "verif", "app"]


def call(*words, cwd):
    done = subprocess.run(list(map(str, words)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(copy):
    call(sys.executable, "-m", "hatchling", "build", "-t", "wheel", cwd=copy)
    return next(copy.glob("dist/*.whl"))


def git_url(copy):
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "copy"]):
        call(*git, *words, cwd=copy)
    return f"git+{copy.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_generate_run_share_and_sdk_work_when_installed(source, tmp_path):
    copy, venv = tmp_path / "copy", tmp_path / "venv"
    copy.mkdir()
    for name in SOURCES:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, copy / name)
    # The dependencies are borrowed as a plain folder, whose editable link to the checkout is inert.
    call(sys.executable, "-m", "venv", "--without-pip", venv, cwd=tmp_path)
    (next(venv.glob("lib/*/site-packages")) / "borrowed.pth").write_text(
        sysconfig.get_path("purelib")
    )
    python = venv / "bin/python"
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    call(python, "-m", "pip", "install", *options, source(copy), cwd=tmp_path)
    shutil.rmtree(copy)

    where = call(python, "-c", "import sspu_verif; print(sspu_verif.__file__)", cwd=tmp_path)
    assert where.startswith(str(venv))
    call(venv / "bin/sspu", "generate", "gelu", "--n", 16, "--b", 12, "-o", "out", cwd=tmp_path)
    data = EXAMPLES / "mlp_preactivations.npy"
    report = call(venv / "bin/sspu", "run", "out/sspu_gelu.json", data, "--json", cwd=tmp_path)
    assert '"mismatches": 0' in report
    for kind in ("gelu", "silu"):
        call(venv / "bin/sspu", "generate", kind, "--n", 8, "--b", 4, "-o", kind, cwd=tmp_path)
    members = "gelu/sspu_gelu.json", "silu/sspu_silu.json"
    call(venv / "bin/sspu", "share", *members, "--name", "both", "-o", "both", cwd=tmp_path)
    assert "s_axis_tid" in (tmp_path / "both/both.v").read_text()
    call(venv / "bin/sspu", "sdk", "-o", "sdk", cwd=tmp_path)
    call("gcc", "-fsyntax-only", *tmp_path.glob("sdk/c/*.c"), cwd=tmp_path)
    assert list(tmp_path.glob("sdk/dotnet/*.csproj"))
