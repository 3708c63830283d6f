"""LayerNorm and RMSNorm over rows."""

from sspu_golden.cores.norm import Norm, NormPlan
from sspu_golden.cores.norm.floats import ProductPlan, SumPlan

from .engine import NormEngine
from .fixed import FixedNorm
from .floats import ProductNorm, SumNorm

__all__ = ["NormEngine", "build_engine"]


def build_engine(spec: Norm) -> NormEngine:
    match spec.plan:
        case NormPlan() as plan:
            return FixedNorm(spec, plan)
        case ProductPlan() as plan if spec.floats:
            return ProductNorm(spec, spec.floats, plan)
        case SumPlan() as plan if spec.floats:
            return SumNorm(spec, spec.floats, plan)
    raise NotImplementedError(f"no hardware for a {spec.plan.KIND} plan")
