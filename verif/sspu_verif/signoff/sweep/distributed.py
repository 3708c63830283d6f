"""A sweep as pytest sees it: both a plugin, and a test module with one test a shard.

The controller reads the order and prints each result. The workers get everything from it.
"""

from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import pytest

from sspu_golden import manifest
from sspu_golden.errors import ToolError
from sspu_hdl.design import Design
from sspu_verif.dut.design import ForeignDesign

from .campaign import Sweep
from .workers import RESULT_MARK, Order


def pytest_configure_node(node: Any) -> None:
    node.workerinput["order"] = Path("order.json").read_bytes()


class _Printer:
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call" and report.passed:
            print(f"\n{RESULT_MARK}{dict(report.user_properties)['result']}", flush=True)


class _Shards:
    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        metafunc.parametrize("shard", _order(metafunc.config).shards)


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(_Shards() if hasattr(config, "workerinput") else _Printer())


@cache
def _order(config: Any) -> Order:
    return msgspec.json.decode(config.workerinput["order"], type=Order)


@pytest.fixture(scope="session")
def sweep(pytestconfig: pytest.Config) -> Sweep:
    order = _order(pytestconfig)
    stored = manifest.loads(order.manifest)
    if order.rtl is None:
        design = Design(stored.spec, stored.name)
        design.verilog = order.verilog
    else:
        design = ForeignDesign(stored.spec, stored.name, order.verilog, order.rtl, order.wiring)
    ours = Sweep(design, backend=order.backend, sample=order.sample, within=order.within)
    if ours.identity != order.identity:
        raise ToolError("it has another release of SSPU")
    return ours


def test_shard(sweep: Sweep, shard: int, request: pytest.FixtureRequest) -> None:
    """Passes once the shard has run. The controller judges what it found."""
    result = msgspec.json.encode((shard, sweep.run_shard(shard))).decode()
    request.node.user_properties.append(("result", result))
