"""The device's test programs, which drive it through a transport on any simulator.

Each starts from reset and raises AssertionError or HardwareError on a fault. The transport must
also offer `irq`.
"""

from collections.abc import Callable

from numpy.random import Generator

from sspu_golden.cores.device.spec import DeviceSpec
from sspu_host.transport import Transport

from . import control, data, data_port, interruptions, rates, soak

Program = Callable[[DeviceSpec, Transport, Generator], None]

_QUICK: tuple[Program, ...] = (
    control.register_map,
    data.mixed_jobs,
    control.bad_jobs,
    control.random_commands,
    data_port.jobs_through_registers,
)
_THOROUGH: tuple[Program, ...] = (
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
RATES: tuple[Program, ...] = (
    rates.a_beat_a_cycle,
    rates.sum_keeps_its_rate,
    rates.gbmv_keeps_its_rate,
)
LONG: tuple[Program, ...] = (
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


def programs(quick: bool) -> tuple[Program, ...]:
    """Those that the cocotb bench runs, cheap ones first."""
    return _QUICK if quick else (*_QUICK, *_THOROUGH)
