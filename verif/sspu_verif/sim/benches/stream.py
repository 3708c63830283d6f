"""The scenarios for a streaming core, as cocotb tests."""

from typing import Any

import cocotb

from sspu_verif.testplan.scenarios import Scenario
from sspu_verif.testplan.stimulus import job_checks

from .settings import settings, spec_under_test
from .testbench import Testbench


def _as_test(name: str, scenario: Scenario) -> Any:
    @cocotb.test(name=name)
    async def test(dut: Any) -> None:
        await scenario(await Testbench.start(dut, name))

    return test


# cocotb finds tests among a module's globals.
_SPEC = spec_under_test().for_jobs()
_SCENARIOS = job_checks(_SPEC).scenarios(_SPEC, settings().quick)
for _name, _scenario in _SCENARIOS.items():
    globals()[_name] = _as_test(_name, _scenario)
