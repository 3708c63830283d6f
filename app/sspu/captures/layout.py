"""Where the elements lie in a data port, and which lanes a beat keeps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import Array, Fixed, Format
from sspu_golden.spec.wire import Stream

from .samples import Samples


@dataclass(frozen=True)
class PortField:
    """One operand, or the result. Each array has a row for each beat, and a column a lane."""

    elements: Array
    unknown: Array
    outside: Array
    """The spare bits are neither zero nor copies of the sign."""


def slot_widths(name: str, width: int, formats: Sequence[Format], stream: Stream) -> list[int]:
    """The bits that each field has in a lane: whole bytes as on our streams, or just its own."""
    choices = [8 * stream.field_bytes(fmt) for fmt in formats], [fmt.bits for fmt in formats]
    for slots in choices:
        if stream.lanes * sum(slots) == width:
            return slots
    due = " or ".join(map(str, sorted({stream.lanes * sum(slots) for slots in choices})))
    raise InputError(
        f"{name} has {width} bits where the core has {due}; "
        "check --lanes and --container, or name a slice such as y[15:0]"
    )


def fields(name: str, data: Samples, formats: Sequence[Format], stream: Stream) -> list[PortField]:
    slots, found = slot_widths(name, data.width, formats, stream), []
    for place, (fmt, slot) in enumerate(zip(formats, slots, strict=True)):
        starts = range(sum(slots[:place]), data.width, sum(slots))
        words = np.stack([data.bits(low, slot).words() for low in starts], axis=1)
        unknown = np.stack([data.bits(low, fmt.bits).is_unknown for low in starts], axis=1)
        outside = np.stack([data.bits(low, slot).is_unknown for low in starts], axis=1) & ~unknown
        elements = fmt.from_bits(words)
        if slot > fmt.bits:
            spare = words >> np.uint64(fmt.bits)
            negative = isinstance(fmt, Fixed) and elements < 0
            outside |= (spare != 0) & ~(negative & (spare == (1 << (slot - fmt.bits)) - 1))
        found.append(PortField(elements, unknown, outside & ~unknown))
    return found


def kept_lanes(name: str, keep: Samples, stream: Stream) -> tuple[Array, Array]:
    """Which lanes of each beat hold elements, and which beats keep part of a lane or hold X."""
    if keep.width not in (stream.beat_bytes, stream.of_field(0).beat_bytes, stream.lanes):
        raise InputError(f"{name} has {keep.width} bits where the core has {stream.beat_bytes}")
    bits = np.unpackbits(keep.value, axis=1, count=keep.width, bitorder="little")
    by_lane = bits.reshape(len(keep), stream.lanes, keep.width // stream.lanes)
    kept = np.asarray(by_lane.any(axis=2))
    return kept, (kept != by_lane.all(axis=2)).any(axis=1) | keep.is_unknown
