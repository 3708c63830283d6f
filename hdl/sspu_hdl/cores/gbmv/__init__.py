"""Banded matrix times vector in fp32."""

from sspu_golden.cores.gbmv import Gbmv

from .engine import GbmvEngine, OneRequestGbmv

__all__ = ["GbmvEngine", "OneRequestGbmv", "build_engine"]


def build_engine(spec: Gbmv) -> GbmvEngine:
    return GbmvEngine(lanes=spec.lanes, plan=spec.plan, target=spec.fpga)
