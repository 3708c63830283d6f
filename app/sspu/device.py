"""The Python API of the device."""

import os
from collections.abc import Callable
from typing import Any, cast

from sspu_golden.cores.device import DeviceSpec
from sspu_golden.errors import InputError
from sspu_golden.validation import one_of
from sspu_host.arrays import ArrayDevice
from sspu_host.link.client import WireTransport
from sspu_host.link.lines import is_address
from sspu_host.transport import GoldenTransport, Transport
from sspu_host.vendor import VendorDevice
from sspu_verif.sim import BACKENDS

from . import cores
from .cores import Core

Backend = str | os.PathLike[str] | Transport


def _simulate(core: Core, sim: str) -> Transport:
    from sspu_verif.sim.compiled import Simulator
    from sspu_verif.sim.transport import RtlTransport, recall_netlist

    recall_netlist(core._design)
    return RtlTransport(Simulator(core._design, sim))


def _device_core(core: Core | None, options: dict[str, Any]) -> Core:
    if core is None:
        return cores.core("device", **options)
    if options:
        raise InputError(f"core already fixes the build; leave out {next(iter(options))}")
    if not (isinstance(core, Core) and core.kind == "device"):
        raise InputError(f"core must be a device from sspu.core or sspu.load, not {core!r}")
    return core


def device_spec(core: Core | None, options: dict[str, Any] | None = None) -> DeviceSpec:
    return cast(DeviceSpec, _device_core(core, options or {})._spec)


def transport_opener(
    backend: Backend, core: Core | None, sim: str, options: dict[str, Any]
) -> Callable[[], Transport]:
    """Check the choice now; build and open nothing until the result is called."""
    one_of("sim", sim, BACKENDS)
    if isinstance(backend, Transport) or is_address(backend):
        if options or core is not None:
            given = next(iter(options), "core")
            raise InputError(
                f"a device at an address or a Transport reports its own build; leave out {given}"
            )
        transport = backend if isinstance(backend, Transport) else WireTransport(os.fspath(backend))
        return lambda: transport
    if not isinstance(backend, str) or backend not in ("rtl", "golden"):
        raise InputError(
            'backend must be "rtl", "golden", tcp://HOST:PORT, a serial device\'s path '
            f"or an sspu.Transport, not {backend!r}"
        )
    chosen = _device_core(core, options)
    if backend == "golden":
        return lambda: GoldenTransport(device_spec(chosen))
    return lambda: _simulate(chosen, sim)


class Device(ArrayDevice):
    """Every operation on arrays of any size, in any format. It raises on error.

    `backend` is "rtl" (the compiled RTL), "golden" (the same bits with no compiler), the address
    of a board or a server, or a Transport. The first two take the build's options, such as `lanes`
    and `ops`, or a `core` from `sspu.load`.
    """

    def __init__(
        self,
        backend: Backend = "rtl",
        *,
        core: Core | None = None,
        sim: str = "cxxrtl",
        **options: Any,
    ) -> None:
        super().__init__(transport_opener(backend, core, sim, options)())


class SSPUDevice(VendorDevice):
    """The calls of the vendor's SSPU library. Each is thread-safe and returns a status.

    It takes the arguments of `Device`, and `Connect` starts the backend. After a failure
    `outBuffer` is unchanged, no bank stays held, and `last_error` says why.
    """

    def __init__(
        self,
        backend: Backend = "rtl",
        *,
        core: Core | None = None,
        sim: str = "cxxrtl",
        **options: Any,
    ) -> None:
        super().__init__(transport_opener(backend, core, sim, options))
