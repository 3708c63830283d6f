"""The C and .NET libraries, built from what `sspu sdk` writes, behind `sspu.SSPUDevice`'s methods.

A runner reads batches: a line with the number of calls and of threads, then a line for each call.
That has its name, its integers and its buffers, of which the last is the output. A buffer is xHEX,
nullSIZE, or @OFFSET:SIZE for a part of the output. An answer is the status, output and error.
"""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from integration import dotnet_sdk

from support import ROOT, sspu_cli
from support.link import served

RUNNERS = ROOT / "tests/sdk/runners"
CC = [os.environ.get("CC", "cc"), "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
_SANITISERS = ["-O1", "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
_scratch = tempfile.TemporaryDirectory()

QUICK_C = pytest.param("c")
SANITISED_C = pytest.param("sanitised-c", marks=pytest.mark.integration)
DOTNET = pytest.param("dotnet", marks=pytest.mark.integration)


def languages(*chosen):
    return pytest.mark.parametrize("language", chosen or (SANITISED_C, DOTNET))


def run(*command, **settings):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **settings)
    assert done.returncode == 0, (done.stdout + done.stderr)[-4000:]
    return done.stdout


@cache
def sdk():
    folder = Path(_scratch.name, "the sdk")
    assert sspu_cli("sdk", "-o", folder).status == 0
    return folder


def dotnet_build(project):
    dotnet, env = dotnet_sdk.fetched()
    flags = ["-c", "Release", "-o", project / "out", "-warnaserror", "--disable-build-servers"]
    run(dotnet, "build", project, *flags, env=env)
    return project / "out"


@cache
def assembly():
    return dotnet_build(sdk() / "dotnet") / "SSPU.dll"


@cache
def runner(language):
    """The command that starts a language's runner, and its environment."""
    place = Path(_scratch.name, language)
    if language != "dotnet":
        sources = [*sdk().glob("c/*.c"), RUNNERS / "runner.c"]
        run(*CC, *_SANITISERS * (language != "c"), "-I", sdk() / "c", *sources, "-o", place)
        return [place], os.environ
    shutil.copytree(RUNNERS, place)
    for file in (assembly(), sdk() / "dotnet/nuget.config"):
        shutil.copy(file, place)
    dotnet, env = dotnet_sdk.fetched()
    return [dotnet, dotnet_build(place) / "Runner.dll"], env


def line(name, integers=(), *buffers):
    def word(buffer):
        if buffer is None:
            return "null4"
        if isinstance(buffer, str):
            return buffer
        return f"x{memoryview(buffer).tobytes().hex()}"

    return " ".join([name, *map(str, integers), *map(word, buffers)])


class Library:
    def __init__(self, process, address):
        self._process, self.address, self.last_error = process, address, ""

    def batch(self, lines, threads=1):
        self._process.stdin.write("\n".join([f"{len(lines)} {threads}", *lines, ""]))
        self._process.stdin.flush()
        answers = [self._process.stdout.readline().rstrip("\n").split(" ", 2) for _ in lines]
        return [(int(status), bytes.fromhex(out), error) for status, out, error in answers]

    def call(self, name, integers=(), *buffers):
        [(status, out, self.last_error)] = self.batch([line(name, integers, *buffers)])
        if out:
            memoryview(buffers[-1]).cast("B")[:] = out
        return status

    def Connect(self):
        return self.call("open", [self.address] if self.address else [])

    def close(self):
        assert self.call("close") == 0

    def SloppySigmoid(self, x, out, n, b):
        return self.call("sigmoid", (n, b), x, out)

    def SloppyTanh(self, x, out, n, b):
        return self.call("tanh", (n, b), x, out)

    def SloppySiLU(self, x, out, n, b):
        return self.call("silu", (n, b), x, out)

    def SloppyGeLU(self, x, out, n, b):
        return self.call("gelu", (n, b), x, out)

    def SloppySoftmax(self, x, out, n, b, d, mode=0):
        return self.call("softmax", (n, b, d, mode), x, out)

    def IntAddSat(self, a, b, out, n):
        return self.call("add", (n,), a, b, out)

    def IntSubSat(self, a, b, out, n):
        return self.call("sub", (n,), a, b, out)

    def IntMulSat(self, a, b, out, n, k):
        return self.call("mul", (n, k), a, b, out)

    def sgbmv(self, a, x, y, *, trans, m, n, kl, ku, lda, incx, incy, alpha, beta):
        scalars = (np.array([value], np.float32) for value in (alpha, beta))
        return self.call("sgbmv", (ord(trans), m, n, kl, ku, lda, incx, incy), *scalars, a, x, y)


@contextmanager
def library(language, address=None, variable=None):
    """A library that has yet to connect. A sanitiser's report fails its program, and so this."""
    command, env = runner(language)
    env = {name: value for name, value in env.items() if name != "SSPU_DEVICE"}
    env |= {"SSPU_DEVICE": variable} if variable else {}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "errors": "replace"}
    with subprocess.Popen(command, env=env, **pipes) as process:
        yield Library(process, address)
    assert process.returncode == 0


@contextmanager
def connected_to(language, address):
    with library(language, address) as device:
        assert device.Connect() == 0, device.last_error
        yield device


@contextmanager
def connected(language, transport=None, **options):
    with served(transport, **options) as address, connected_to(language, address) as device:
        yield device


def random_call(rng, most=40):
    """A valid call of any operation and format, as a function of a device and an output buffer."""
    name = rng.choice(["Sigmoid", "Tanh", "SiLU", "GeLU", "Softmax", "Add", "Sub", "Mul"])
    n, count = int(rng.integers(7, 17 if name == "Mul" else 33)), 8 * int(rng.integers(1, most))
    count -= 0 if name == "Softmax" else int(rng.integers(8))
    a, b = (rng.bytes(count * -(-n // 8)) for _ in range(2))
    if name in ("Add", "Sub", "Mul"):
        more = [int(rng.integers(n, 2 * n + 1))] * (name == "Mul")
        return lambda device, out: getattr(device, f"Int{name}Sat")(a, b, out, n, *more)
    more = [n - 3, 3, int(rng.integers(2))] if name == "Softmax" else [int(rng.integers(n))]
    return lambda device, out: getattr(device, f"Sloppy{name}")(a, out, n, *more)
