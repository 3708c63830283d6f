"""Number formats: their definitions, their spellings, and rounding real values to them."""

from .base import (
    BF16,
    FLOATS,
    FP16,
    FP32,
    INTEGERS,
    Array,
    Fixed,
    Float,
    Format,
    Integer,
    Scaled,
    as_array,
    position,
    word_dtype,
)

__all__ = [
    "BF16",
    "FLOATS",
    "FP16",
    "FP32",
    "INTEGERS",
    "Array",
    "Fixed",
    "Float",
    "Format",
    "Integer",
    "Scaled",
    "as_array",
    "position",
    "word_dtype",
]
