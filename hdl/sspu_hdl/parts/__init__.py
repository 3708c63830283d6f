"""Hardware that several families share."""

from .amaranth_private import name_signals_from_source

name_signals_from_source()
