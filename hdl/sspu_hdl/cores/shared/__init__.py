"""A shared core: any family's engine, behind the control of its contexts."""

from sspu_golden.sharing import Shared

from .engine import SharedEngine

__all__ = ["SharedEngine", "build_engine"]


def build_engine(spec: Shared) -> SharedEngine:
    return SharedEngine(spec)
