"""Functions as members of a shared core. All count as one kind."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sspu_golden import sharing
from sspu_golden.formats import Float
from sspu_golden.polynomial import Resources, cached_plan
from sspu_golden.sharing import Contents, Sharing
from sspu_golden.spec import Plan

from ..floats import FloatPlan
from ..goal import ALWAYS_NEAREST_BITS
from ..plan import ActivationPlan
from ..spec import Activation, FunctionPlan
from .base import SETTINGS, FunctionGeometry
from .floats import FloatGeometry, plan_floats
from .lookup import RESULTS, LookupGeometry, plan_lookup
from .polynomials import PolynomialFunctionGeometry, plan_polynomials

__all__ = [
    "RESULTS",
    "SETTINGS",
    "SHARING",
    "FloatGeometry",
    "LookupGeometry",
    "PolynomialFunctionGeometry",
]


class _Found(Plan, frozen=True):
    """What the search keeps on disk. With neither geometry, a lookup table is cheapest."""

    polynomials: tuple[PolynomialFunctionGeometry, list[ActivationPlan]] | None = None
    floats: tuple[FloatGeometry, list[FloatPlan]] | None = None


def _search(members: Sequence[Activation], resources: Resources, *, roomy: bool) -> _Found:
    lookup = LookupGeometry.cost_for(members[0], resources)
    if isinstance(members[0].result, Float):
        return _Found(floats=plan_floats(members, resources, lookup, roomy=roomy))
    return _Found(polynomials=plan_polynomials(members, resources, lookup, roomy=roomy))


class FunctionSharing(Sharing[Activation, FunctionGeometry]):
    GEOMETRIES = (LookupGeometry, PolynomialFunctionGeometry, FloatGeometry)

    def traits(self, spec: Activation) -> dict[str, Any]:
        return super().traits(spec) | {"kind": "function"}

    def plan(
        self, members: Sequence[Activation], contexts: int | None
    ) -> tuple[FunctionGeometry, Sequence[FunctionPlan]]:
        roomy, found = contexts is not None, _Found()
        resources = Resources(
            dsp=not any(member.no_dsp for member in members),
            block_ram=not any(member.no_bram for member in members),
            target=members[0].fpga,
            contexts=contexts or len(members),
        )
        if members[0].operand.bits > ALWAYS_NEAREST_BITS:
            key = repr(([member.planning_key for member in members], resources, roomy))
            sources = *members[0].PLANNER_SOURCES, Path(sharing.__file__).parent
            found = cached_plan(
                _Found, key, lambda: _search(members, resources, roomy=roomy), sources
            )
        return found.polynomials or found.floats or plan_lookup(members, resources, roomy=roomy)

    def fit(self, geometry: FunctionGeometry, spec: Activation) -> FunctionPlan:
        return geometry.fit(spec)

    def contents(self, geometry: FunctionGeometry, member: Activation) -> Contents:
        return geometry.contents(member)

    def check(self, geometry: FunctionGeometry, member: Activation) -> None:
        geometry.check(member)


SHARING = FunctionSharing()
