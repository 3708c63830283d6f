"""A formula: a graph of datapaths, behind a table of its constants for each channel."""

from sspu_golden.cores.formula import Formula
from sspu_golden.cores.formula.fixed.plan import GraphPlan
from sspu_hdl.parts.channels import ChannelTable
from sspu_hdl.parts.streams import Lanes

from .fixed import FixedGraph
from .floats import FloatGraph

__all__ = ["build_engine"]


def build_engine(spec: Formula) -> Lanes:
    kind: type[FixedGraph | FloatGraph] = (
        FixedGraph if isinstance(spec.plan, GraphPlan) else FloatGraph
    )
    columns = kind.columns(spec)
    table = ChannelTable.of(columns, spec.lanes, spec.fpga) if columns else None
    return Lanes.of(spec, lambda: kind(spec), table)
