"""A requantiser in each lane, behind a table of its constants for each channel."""

from typing import cast

from sspu_golden.cores.rescale import SHARING, Rescale
from sspu_golden.cores.rescale.sharing import RESULT, RescaleGeometry
from sspu_golden.sharing import Shared
from sspu_hdl.parts.channels import ChannelTable
from sspu_hdl.parts.streams import Lanes
from sspu_hdl.parts.table import Table, Tables

from .requantiser import Requantiser, varying_constants

__all__ = ["build_engine", "build_shared"]


def _lanes(spec: Rescale, geometry: RescaleGeometry, tables: Tables) -> Lanes:
    channels = ChannelTable(tables, varying_constants(geometry, spec.lanes), spec.lanes)
    return Lanes.of(spec, lambda: Requantiser(spec, geometry, tables[RESULT]), channels)


def build_engine(spec: Rescale) -> Lanes:
    geometry, _ = SHARING.plan([spec], None)
    contents = SHARING.contents(geometry, spec)
    return _lanes(spec, geometry, {t.name: Table(t, [contents[t.name]]) for t in geometry.tables})


def build_shared(shared: Shared, tables: Tables) -> Lanes:
    return _lanes(cast(Rescale, shared.member(0)), cast(RescaleGeometry, shared.plan), tables)
