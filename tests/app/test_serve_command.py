"""`sspu serve` and `sspu selftest`."""

import json
import re
import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest

import sspu
from sspu_golden import manifest
from sspu_golden.cores.device import DeviceSpec
from sspu_host.link.lines import host_and_port
from sspu_host.link.server import listen
from sspu_host.transport import GoldenTransport
from support import sspu_cli
from support.device import Faulty, built, rtl
from support.link import Noise, lossy_serial, served


@contextmanager
def serving(*words):
    command = [sys.executable, "-m", "sspu", "serve", *words]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()
    assert server.returncode == 0


def manifest_of(spec, folder):
    path = folder / "device.json"
    path.write_text(manifest.dumps(manifest.Manifest(spec, "unit", ""), None))
    return path


def test_a_served_model_passes_in_every_operation():
    with serving("--backend", "golden", "--max-n", "8", "--page", "300") as address:
        assert re.fullmatch(r"tcp://127\.0\.0\.1:\d+", address)
        outcome = sspu_cli("selftest", address, "--json", "--whole-pages")
    report = json.loads(outcome.out)
    assert outcome.status == 0 and report["passed"] and report["options"]["page"] == 300
    assert [each["op"] for each in report["operations"]] == list(DeviceSpec().ops)


SIGNALLED_WHILE_A_CLIENT_LEAVES = """
import selectors, signal, sspu.cli
unregister = selectors.DefaultSelector.unregister
def interrupted(*arguments):
    unregister(*arguments)
    signal.raise_signal(signal.{name})
selectors.DefaultSelector.unregister = interrupted
signal.signal(signal.SIGINT, signal.default_int_handler)
sspu.cli.main()
"""


@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT"])
def test_a_signal_in_the_middle_of_a_step_stops_the_server_cleanly(name):
    program = SIGNALLED_WHILE_A_CLIENT_LEAVES.format(name=name)
    command = [sys.executable, "-c", program, "serve", "--backend", "golden", "--ops", "add"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip().removeprefix("tcp://")
            socket.create_connection(host_and_port(address)).close()
            assert server.wait(timeout=60) == 0
        finally:
            server.kill()


def test_an_attached_board_is_served(tmp_path):
    with served(rtl("tiny")) as board, lossy_serial(board, Noise()) as path:
        with serving("--backend", path) as address:
            core = manifest_of(built("tiny").spec, tmp_path)
            outcome = sspu_cli("selftest", address, "--core", core)
    assert outcome.status == 0 and outcome.out.count("bit for bit") == 3, outcome


@pytest.mark.parametrize("op", DeviceSpec().ops)
@pytest.mark.parametrize("exactly", [False, True])
def test_one_wrong_bit_fails(op, exactly, tmp_path):
    def flip(name, arguments, call):
        result = call(*arguments)
        return (
            bytes([result[0] ^ (1 if exactly else 2)]) + result[1:] if name == "receive" else result
        )

    spec = DeviceSpec(ops=op, max_n=8)
    faulty = Faulty(GoldenTransport(spec))
    faulty.fault = flip
    with served(faulty) as address:
        outcome = sspu_cli("selftest", address, *["--core", manifest_of(spec, tmp_path)] * exactly)
    assert outcome.status == 1 and re.search(rf"{op} +FAIL .* are wrong", outcome.out), outcome


def test_another_build_than_the_manifest_fails(tmp_path):
    with served(ops="add") as address:
        core = manifest_of(DeviceSpec(ops="add", page=256), tmp_path)
        outcome = sspu_cli("selftest", address, "--core", core)
        assert outcome.status == 1 and "--page 256" in outcome.err
        core = manifest_of(sspu.core("add", n=8)._spec, tmp_path)
        sspu_cli("selftest", address, "--core", core).assert_refused("must be a device")


def test_bad_words_are_refused(tmp_path):
    sspu_cli("selftest", "golden").assert_refused("tcp://HOST:PORT")
    sspu_cli("serve", "--backend", "fpga").assert_refused("backend")
    sspu_cli("serve", "--backend", tmp_path / "tty", "--lanes", 2).assert_refused("lanes")
    sspu_cli("serve", "--backend", "golden", "--listen", "4000").assert_refused("HOST:PORT")
    with listen("127.0.0.1", 0) as taken:
        where = f"127.0.0.1:{taken.getsockname()[1]}"
        sspu_cli("serve", "--backend", "golden", "--listen", where).assert_refused("in use")
