"""TOP.json: what a generated core is, and the plan that keeps its model bit-exact."""

from .schema import Manifest, dumps, load, loads

__all__ = ["Manifest", "dumps", "load", "loads"]
