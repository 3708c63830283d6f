"""Move elements between the byte lanes of a stream and a module's data ports."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from amaranth import Cat, Const, Mux, Value

from sspu_golden.formats import Fixed, Format
from sspu_golden.spec.wire import Stream

from .limits import InputLimits, of_rank
from .roles import OPERANDS


def _is_signed(fmt: Format) -> bool:
    return isinstance(fmt, Fixed) and fmt.signed


def _other_coding(word: Value) -> Value:
    """Two's complement as sign and magnitude, or back. A minus zero becomes zero."""
    sign, rest = word[-1], word[:-1]
    return Cat(Mux(sign, -rest, rest)[: len(rest)], sign & rest.any())


def _padded(stream: Stream, fmt: Format, bits: Value) -> Value:
    spare = bits[-1] if stream.extends_sign(fmt) else Const(0, 1)
    return Cat(bits, spare.replicate(8 * stream.field_bytes(fmt) - fmt.bits))


def operands(stream: Stream, data: Value) -> list[list[Value]]:
    """Each lane's operands, without their spare bits."""
    starts = np.cumsum([0, *(8 * stream.field_bytes(fmt) for fmt in stream.fields)]).tolist()
    lanes = (data.word_select(lane, 8 * stream.lane_bytes) for lane in range(stream.lanes))
    return [
        [lane[start : start + fmt.bits] for fmt, start in zip(stream.fields, starts, strict=False)]
        for lane in lanes
    ]


def fillers(stream: Stream, limits: InputLimits | None, noise: Value) -> list[Value]:
    """What each operand is while it means nothing: noise, if any value may be sent."""
    if limits is None or not limits.bounds:
        return [noise.replicate(fmt.bits // len(noise) + 1)[: fmt.bits] for fmt in stream.fields]
    ends = [
        (fmt, fmt.to_bits(of_rank(fmt, np.array(bounds))).tolist())
        for fmt, bounds in zip(stream.fields, limits.bounds, strict=True)
    ]
    return [Mux(noise[0], *(Const(end, fmt.bits) for end in pair)) for fmt, pair in ends]


def for_ports(
    stream: Stream, lanes: list[list[Value]], widths: Mapping[str, int], sign_magnitude: bool
) -> dict[str, Value]:
    """The value of in_data, or of each operand's role, whichever have a width."""
    found: dict[str, Value] = {}
    each = ((role, slice(place, place + 1)) for place, role in enumerate(OPERANDS))
    for role, fields in (("in_data", slice(None)), *each):
        if role in widths:
            parts = [
                pair
                for lane in lanes
                for pair in zip(stream.fields[fields], lane[fields], strict=True)
            ]
            tight, words = widths[role] == sum(fmt.bits for fmt, _ in parts), []
            for fmt, bits in parts:
                spare = 0 if tight else 8 * stream.field_bytes(fmt) - fmt.bits
                word = Cat(bits, (bits[-1] & _is_signed(fmt)).replicate(spare))
                words.append(_other_coding(word) if sign_magnitude and _is_signed(fmt) else word)
            found[role] = Cat(words)
    return found


class ResultLane(NamedTuple):
    """A lane as the stream has it, and whether the port's spare bits are right by either rule."""

    lane: Value
    is_extended: Value
    is_padded: Value


def results(stream: Stream, port: Value, sign_magnitude: bool) -> Iterator[ResultLane]:
    """A port that is wider than its elements holds them as wider numbers, or pads them as we do."""
    (fmt,) = stream.fields
    recoded = sign_magnitude and _is_signed(fmt)
    for index in range(stream.lanes):
        word = port.word_select(index, len(port) // stream.lanes)
        word = _other_coding(word) if recoded else word
        bits, spare = word[: fmt.bits], word[fmt.bits :]
        lane = _padded(stream, fmt, bits)
        extension = (bits[-1] & _is_signed(fmt)).replicate(len(spare))
        is_padded = word == lane if len(word) == len(lane) and not recoded else Const(0)
        yield ResultLane(lane, spare == extension, is_padded)
