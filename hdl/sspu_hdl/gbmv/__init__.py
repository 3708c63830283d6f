"""Banded matrix times vector in fp32."""

from .engine import GbmvEngine

__all__ = ["GbmvEngine"]
