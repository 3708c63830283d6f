"""The same options give the same bytes under the oldest and the newest supported Python."""

import json
import os
import subprocess
import tomllib

import pytest

from sspu_golden.cache import cache_root
from sspu_verif.tools import conda
from support import ROOT

pytestmark = pytest.mark.integration

OLDEST, NEWEST = "3.11", "3.14"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())

# The first example of each family, and cores that take other ways through theirs.
PROGRAM = """
import json, sspu
from sspu_golden.spec.catalogue import catalogue, make_spec

cores = {}
for kind, entry in catalogue().items():
    options = entry.examples[0]
    cores.setdefault(make_spec(kind, **options).family, (kind, options))
others = [
    ("gelu", {"in_format": "bf16"}),
    ("softmax", {"n": 8, "b": 4, "d": 6, "mask": True, "lanes": 2}),
    ("layernorm", {"n": 8, "b": 4, "length": 8}),
    ("sum", {"dtype": "fp16", "lanes": 2}),
]
made = [sspu.core(kind, **options) for kind, options in [*cores.values(), *others]]
print(json.dumps({repr(core): core.verilog() + core.manifest() for core in made}))
"""


def files_under(version):
    folder = cache_root() / "pythons" / version
    conda.provide(folder, [f"python {version}.*", "pip"])
    python = folder / "bin/python"
    install = [python, "-m", "pip", "install", "-q", "--no-compile"]
    subprocess.run([*install, "-c", ROOT / "requirements.lock", "-e", ROOT], check=True)
    # Each has a cache of its own, so that it makes its own plans.
    env = os.environ | {"SSPU_CACHE": str(folder / "cache")}
    done = subprocess.run([python, "-c", PROGRAM], env=env, check=True, stdout=subprocess.PIPE)
    return json.loads(done.stdout)


def test_every_family_has_the_same_bytes():
    assert PROJECT["project"]["requires-python"] == f">={OLDEST}"
    oldest, newest = files_under(OLDEST), files_under(NEWEST)
    assert len(oldest) > 10 and list(oldest) == list(newest)
    assert [core for core in oldest if oldest[core] != newest[core]] == []
