"""What a core's Verilog and its data sheet say about its pins."""

from sspu_golden.formats import Format

from .base import Spec
from .ports import OPERANDS, Port, joined_operands
from .shapes import LaneSpec
from .wire import Stream

_MEANINGS = {
    "clock": "Clock, rising edge",
    "reset_n": "Synchronous reset, active low",
    "reset": "Synchronous reset, active high",
    "enable": "Every stage holds while this is low",
    "irq": "Interrupt, a level, active high",
    "in_ready": "The beat is taken; low in reset",
    "in_user": "Any bits, to travel with the beat",
    "out_user": "The bits that came with the beat's operands",
    "in_id": "Chooses the context",
    "out_id": "The context that made the beat",
    "load_data": "A word of an image",
    "load_last": "Ends an image",
    "context_fault": "High from a tid with no context, or a bad image, until reset",
    "last": "Ends a packet",
    "valid": "A beat is offered",
    "ready": "The beat is taken",
    "control": "AXI4-Lite",
}


def places(spec: Spec) -> dict[str, tuple[Format, str, int]]:
    """For each operand and the result: its format, its pin's role, and its low bit in a lane."""
    found, offset, own_ports = {}, 0, joined_operands(spec.ports)
    for name, fmt in spec.ends.items():
        if name == "result":
            found[name] = fmt, "out_data", 0
        elif own_ports:
            found[name] = fmt, own_ports.pop(0), 0
        else:
            found[name] = fmt, "in_data", offset
            offset += 8 * spec.input.field_bytes(fmt)
    return found


def _data(spec: Spec, role: str, stream: Stream) -> str:
    if stream.id_bits:
        fields = " and ".join(f"{8 * stream.field_bytes(fmt)} bits" for fmt in stream.fields)
        each = f"{stream.lanes} lanes, each of " if stream.lanes > 1 else ""
        return f"{each}{fields}, in the context's formats"
    if not isinstance(spec, LaneSpec):
        packets = "Requests" if role == "in_data" else "Replies"
        lanes = f"{stream.lanes} lane{'s' * (stream.lanes > 1)}"
        return f"{packets}, in {lanes} of {stream.fields[0].name}"
    fields = ", ".join(
        f"[{low + fmt.bits - 1}:{low}] {name}: {fmt.name}"
        for name, (fmt, at, low) in places(spec).items()
        if at == role
    )
    several = f"{stream.lanes} lanes of {8 * stream.lane_bytes} bits, each "
    return several * (stream.lanes > 1) + fields


def describe(spec: Spec, port: Port) -> str:
    side, _, signal = port.role.partition("_")
    if port.role in ("in_data", "out_data"):
        return _data(spec, port.role, spec.input if port.is_input else spec.output)
    if port.role in OPERANDS:
        return _data(spec, port.role, spec.input.of_field(OPERANDS.index(port.role)))
    if side in OPERANDS:
        return _MEANINGS.get(f"in_{signal}") or _MEANINGS[signal]
    if signal == "keep" and (isinstance(spec, LaneSpec) or spec.input.id_bits):
        return "A bit a byte; low for a lane that holds no element"
    if signal == "keep":
        return "A bit a byte; only a packet's last beat may be partial"
    if signal == "valid" and "enable" in spec.pins:
        return f"High while {side}_data holds {'operands' if port.is_input else 'results'}"
    return next(_MEANINGS[key] for key in (port.role, side, signal) if key in _MEANINGS)


def timing(spec: Spec, latency: int | None) -> str:
    if latency is None:
        return "The latency depends on the job; `sspu run` counts the cycles for yours."
    cycles = f"{latency} cycle{'s' * (latency != 1)}"
    if "enable" in spec.pins:
        return f"The latency is {cycles} with `en` high, and each such cycle may bring operands."
    if joined_operands(spec.ports):
        cycles += " from the last operand to arrive"
    return f"The latency is {cycles}, and the core takes a beat every cycle."
