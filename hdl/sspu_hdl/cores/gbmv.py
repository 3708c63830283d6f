from sspu_golden.gbmv import Gbmv

from ..gbmv import GbmvEngine
from . import Entry


def _engine(spec: Gbmv) -> GbmvEngine:
    return GbmvEngine(lanes=spec.lanes, plan=spec.plan)


ENTRIES = (Entry("gbmv", Gbmv, _engine, ({"lanes": 4}, {})),)
