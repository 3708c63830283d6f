"""A user's VHDL, which only GHDL interprets.

`header` copies the top entity's declarations, `entity` asks GHDL what they mean, and `netlist`
writes the VHDL that goes round the entity.
"""

TOP = "sspu_top"
"""The entity that a simulator is given."""
