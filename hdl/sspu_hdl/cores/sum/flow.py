"""Flow control where nothing can stall.

Past the unpacker every stream is always ready. Instead each queue says whether it has `room` for
everything that may already be on its way to it.
"""

from amaranth import Cat, Module, Signal, Value


def valid_history(m: Module, valid: Value, stages: int, name: str) -> Signal:
    """A valid flag as it was 1 to `stages` cycles ago, the oldest in the top bit."""
    flags = Signal(stages, name=name)
    m.d.sync += flags.eq(Cat(valid, flags))
    return flags
