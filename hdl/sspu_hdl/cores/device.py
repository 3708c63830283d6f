from sspu_golden.device.spec import DeviceSpec

from ..device.top import DeviceEngine
from . import Entry


def _device(spec: DeviceSpec) -> DeviceEngine:
    return DeviceEngine(spec.limits, spec.plan)


ENTRIES = (Entry("device", DeviceSpec, _device, ({},)),)
