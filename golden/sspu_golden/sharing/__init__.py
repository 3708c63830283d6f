"""One core for many members: its geometry, their contents, and the images that load them."""

from .family import ContextSpan, Geometry, MisfitError, Sharing
from .spec import MAX_CONTEXTS, Shared, share
from .tables import Column, Columns, Contents, TableShape, shapes_holding

__all__ = [
    "MAX_CONTEXTS",
    "Column",
    "Columns",
    "Contents",
    "ContextSpan",
    "Geometry",
    "MisfitError",
    "Shared",
    "Sharing",
    "TableShape",
    "shapes_holding",
    "share",
]
