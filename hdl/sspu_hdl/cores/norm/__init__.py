"""LayerNorm and RMSNorm over rows."""

from typing import cast

from sspu_golden.cores.norm import Norm, NormPlan
from sspu_golden.cores.norm.floats import ProductPlan, SumPlan
from sspu_golden.cores.norm.sharing import MixedGeometry
from sspu_golden.cores.norm.tables import contents_of, tables_holding
from sspu_golden.sharing import Shared
from sspu_hdl.parts.table import Table, Tables

from .engine import NormEngine
from .fixed import FixedNorm
from .floats import ProductNorm, SumNorm
from .mixed import MixedNorm

__all__ = ["NormEngine", "build_engine", "build_shared"]


def _engine(spec: Norm, tables: Tables) -> NormEngine:
    """It takes only widths from the plan. The numbers in which layers differ are in `tables`."""
    match spec.plan:
        case NormPlan() as plan:
            return FixedNorm(spec, plan, tables)
        case ProductPlan() as plan if spec.floats:
            return ProductNorm(spec, spec.floats, plan, tables)
        case SumPlan() as plan if spec.floats:
            return SumNorm(spec, spec.floats, plan, tables)
    raise NotImplementedError(f"no hardware for a {spec.plan.KIND} plan")


def build_engine(spec: Norm) -> NormEngine:
    contents = contents_of(spec, spec.plan)
    shapes = tables_holding(spec, [contents])
    return _engine(spec, {name: Table(shape, [contents[name]]) for name, shape in shapes.items()})


def build_shared(shared: Shared, tables: Tables) -> NormEngine:
    spec, geometry = cast(Norm, shared.member(0)), shared.plan
    if isinstance(geometry, MixedGeometry) and spec.floats:
        return MixedNorm(spec, spec.floats, geometry.common, geometry.product, tables)
    return _engine(spec, tables)
