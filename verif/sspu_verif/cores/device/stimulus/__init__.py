"""What the benches do to a device: plain functions over a transport, on any simulator.

Each starts from reset and raises AssertionError or HardwareError on a fault. The transport must
also offer `irq`. Cheap scenarios come first, and `THOROUGH` names those that a quick run omits.
"""

from collections.abc import Callable

from numpy.random import Generator

from sspu_golden.cores.device.spec import DeviceSpec
from sspu_host.transport import Transport

from . import control, data, data_port, interruptions, rates, soak

Scenario = Callable[[DeviceSpec, Transport, Generator], None]

_QUICK: tuple[Scenario, ...] = (
    control.register_map,
    data.mixed_jobs,
    control.bad_jobs,
    control.random_commands,
    data_port.jobs_through_registers,
)
_THOROUGH: tuple[Scenario, ...] = (
    control.every_command_in_every_state,
    control.failed_banks_keep_their_error,
    control.busy_streams,
    interruptions.busy_banks,
    interruptions.abort_while_unloading,
    control.unused_settings,
    control.parameter_limits,
    data.alu_widths,
    data.activation_formats,
    data.softmax_rows,
    data.gbmv_packets,
    data.sum_packets,
    control.page_limits,
    data.full_pages,
    data.softmax_low_bits,
    data.gbmv_thoroughly,
)
RATES: tuple[Scenario, ...] = (
    rates.a_beat_a_cycle,
    rates.sum_keeps_its_rate,
    rates.gbmv_keeps_its_rate,
)
LONG: tuple[Scenario, ...] = (
    *RATES,
    soak.longest_sums,
    soak.every_pair_of_types,
    soak.ties_in_floats,
    soak.softmax_backs_up,
    soak.softmax_tips,
    soak.activation_low_bits,
    soak.long_pairs,
    soak.long_jobs_of_any_width,
    soak.many_random_commands,
    interruptions.abort_while_computing,
)
"""Too long for cocotb, so only the soak runs them."""
SCENARIOS = {scenario.__name__: scenario for scenario in (*_QUICK, *_THOROUGH)}
THOROUGH = frozenset(scenario.__name__ for scenario in _THOROUGH)
