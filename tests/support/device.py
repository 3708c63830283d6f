"""Device builds that the tests share, and transports that go wrong on demand."""

from functools import cache

import sspu
from sspu_golden.cores.device import registers
from sspu_golden.cores.device.spec import DeviceSpec
from sspu_hdl.design import Design
from sspu_host.transport import GoldenTransport
from sspu_verif.sim.compiled import Simulator
from sspu_verif.sim.transport import RtlTransport, recall_netlist

# Each build costs a C++ compilation, so the small one changes several options at once.
BUILDS = {
    "default": {},
    "tiny": {"lanes": 2, "banks": 1, "max_n": 7, "ops": ("tanh", "add", "softmax")}
    | {"page": 301, "max_d": 3, "data_port": True},
}
_WIDE = {"lanes": 2, "banks": 3, "max_n": 16, "ops": ("sigmoid", "sub", "mul", "softmax")}
LONG_BUILDS = {
    "wide": _WIDE,
    "wider": _WIDE | {"lanes": 4},
    "4 lanes": {"lanes": 4},
    "least page": {"lanes": 4, "page": 257, "data_port": True},
    "3 banks": {"banks": 3},
    "16 bits": {"max_n": 16},
    "16 lanes": {"lanes": 16, "banks": 8, "max_n": 20, "ops": ("sigmoid", "add")},
}


@cache
def built(name="default"):
    design = Design(DeviceSpec(**{**BUILDS, **LONG_BUILDS}[name]))
    recall_netlist(design)
    return design


def rtl(name="default", stalls=0.0):
    return RtlTransport(Simulator(built(name)), stalls=stalls)


def transport_to(backend):
    return rtl() if backend == "rtl" else GoldenTransport(DeviceSpec())


def free_banks(transport):
    return registers.BANKS.unpack(transport.read(registers.BANKS.address()))["free"]


class Faulty(sspu.Transport):
    """Passes each call to `fault(name, arguments, call)` if that is set, or else just makes it."""

    def __init__(self, inner):
        self.inner, self.fault = inner, None

    def _pass(self, name, *arguments):
        call = getattr(self.inner, name)
        return self.fault(name, arguments, call) if self.fault else call(*arguments)

    def read(self, address):
        return self._pass("read", address)

    def write(self, address, value):
        self._pass("write", address, value)

    def send(self, data):
        self._pass("send", data)

    def receive(self, size):
        return self._pass("receive", size)

    def wait(self):
        self._pass("wait")

    def cancel(self):
        self._pass("cancel")
