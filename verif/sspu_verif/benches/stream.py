"""The scenarios for a streaming core, as cocotb tests."""

from typing import Any, cast

import cocotb

from sspu_golden.spec import StreamSpec

from .scenarios import Scenario, scenarios
from .settings import settings, spec_under_test
from .testbench import Testbench


def _as_test(name: str, scenario: Scenario) -> Any:
    @cocotb.test(name=name)
    async def test(dut: Any) -> None:
        await scenario(await Testbench.start(dut, name))

    return test


# cocotb finds tests among a module's globals.
_SCENARIOS = scenarios(cast(StreamSpec[Any], spec_under_test()), settings().quick)
globals().update({name: _as_test(name, scenario) for name, scenario in _SCENARIOS.items()})
