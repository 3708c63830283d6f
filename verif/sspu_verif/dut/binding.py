"""Match a description of ports by role to the ports that a module really has."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import TYPE_CHECKING

from sspu_golden.errors import InputError
from sspu_golden.formats import Fixed
from sspu_golden.spec import Elementwise, LaneSpec, RegisterMapped, Rowwise, Spec
from sspu_golden.spec.ports import Port

from .roles import DATA_ROLES, DRIVEN_ROLES, OPERANDS, by_role, parse_pin, parse_pins, role_words
from .wiring import Wiring, require_sense

if TYPE_CHECKING:
    from .elaboration import ModulePort


@dataclass(frozen=True)
class Bits:
    """A stretch of a port, counted from its least significant bit."""

    port: str
    start: int
    width: int

    @property
    def span(self) -> range:
        return range(self.start, self.start + self.width)


@dataclass(frozen=True)
class Binding:
    """`ports` are those of the module that are in use. `passed` inputs stay ports.

    Each role has its parts, lowest first. Only a data role may have several.
    """

    ports: list[Port]
    roles: dict[str, tuple[Bits, ...]]
    ties: dict[Bits, int] = field(default_factory=dict)
    passed: list[Port] = field(default_factory=list)


def own_binding(spec: Spec) -> Binding:
    """That of a generated core."""
    return Binding(spec.ports, {p.role: (Bits(p.name, 0, p.width),) for p in spec.ports})


def _data_widths(spec: Spec, role: str) -> list[int]:
    """A data port's width with its elements packed tight, in whole bytes, or as wide as inputs."""
    stream = spec.output if role == "out_data" else spec.input
    fields = stream.fields if role.endswith("_data") else stream.fields[OPERANDS.index(role) :][:1]
    tight, padded = sum(fmt.bits for fmt in fields), 8 * sum(map(stream.field_bytes, fields))
    widths = {tight, padded, max(tight, spec.input.fields[0].bits) if role == "out_data" else tight}
    return sorted(stream.lanes * width for width in widths)


def _widths(spec: Spec, role: str, described: bool) -> list[int]:
    """The widths that a port with this role may have."""
    ours = {port.role: port.width for port in spec.stream_ports}
    if not described:
        ours |= {port.role: port.width for port in spec.ports}
    if role in DATA_ROLES and described and isinstance(spec, LaneSpec):
        return _data_widths(spec, role)
    if role not in ours and role.endswith(("_keep", "_user")):
        raise InputError(f"these options give the streams no signal for the role {role}")
    return [ours.get(role, 1)]


def _select(text: str, module: Mapping[str, "ModulePort"], direction: str, use: str) -> Bits:
    pin = parse_pin(text)
    name = pin.name
    if name not in module:
        raise InputError(f"there is no port {name} for {use}")
    port = module[name]
    if port.odd:
        raise InputError(f"{name} is {port.odd}, which cannot serve for {use}")
    if port.direction != direction:
        raise InputError(f"{name} is an {port.direction}, but {use} needs an {direction}")
    if pin.bits is None:
        return Bits(name, 0, port.width)
    step = 1 if port.left >= port.right else -1
    high, low = (step * (index - port.right) for index in pin.bits)
    if not 0 <= low <= high < port.width:
        raise InputError(f"{text} is no slice of {name}[{port.left}:{port.right}]")
    return Bits(name, low, high - low + 1)


def _require_lanes(spec: Spec, role: str, parts: tuple[Bits, ...], use: str) -> None:
    if role not in DATA_ROLES:
        raise InputError(f"{use} takes one port, not a list")
    if len(parts) != spec.input.lanes:
        raise InputError(f"{use} lists {len(parts)} ports, but --lanes is {spec.input.lanes}")
    if len({bits.width for bits in parts}) > 1:
        raise InputError(f"the ports that {use} lists differ in width")


def _bind_roles(
    spec: Spec, wiring: Wiring, module: Mapping[str, "ModulePort"]
) -> dict[str, tuple[Bits, ...]]:
    given = by_role(spec, wiring.ports)
    words = dict(zip(given, wiring.ports, strict=True))
    driven = {*DRIVEN_ROLES, *(port.role for port in spec.ports if port.is_input)}
    advice = ": check the options" if wiring.ports else ": check the options, or use --port"
    roles = {}
    for role, text in (given or {port.role: port.name for port in spec.ports}).items():
        if not wiring.ports and text not in module:
            raise InputError(f"there is no port {text}{advice}")
        use = f"the role {words.get(role, role)}"
        direction = "input" if role in driven else "output"
        parts = tuple(_select(str(pin), module, direction, use) for pin in parse_pins(text))
        if len(parts) > 1:
            _require_lanes(spec, role, parts, use)
        width = sum(bits.width for bits in parts)
        if width not in (due := _widths(spec, role, wiring.describes)):
            raise InputError(
                f"{text} has {width} {'bits' if width > 1 else 'bit'}, "
                f"but these options give {use} {' or '.join(map(str, due))}"
            )
        roles[role] = parts
    return roles


def _require_shape(spec: Spec, wiring: Wiring, roles: Collection[str]) -> None:
    """A row or a request has ends, which the module must be told of or be able to count."""
    if isinstance(spec, RegisterMapped):
        raise InputError(f"a {spec.kind} must have SSPU's ports")
    if not isinstance(spec, LaneSpec):
        needed = [port.role for port in spec.stream_ports if port.role != "reset_n"]
        if wiring.sign_magnitude or set(roles) - {*needed, "reset", "reset_n"}:
            raise InputError(
                f"{spec.kind} takes packets, so only the names of its ports may differ"
            )
    elif isinstance(spec, Elementwise) and spec.channels > 1:
        needed = []
        if not {"in_valid", "start", "a_valid"} & set(roles):
            raise InputError("channels are counted in valid beats, so give the role in_valid")
        if "in_last" not in roles and spec.packet_multiple == 1:
            raise InputError(
                "a packet begins with channel 0, so give the role in_last; or give "
                "--interface plain, if the module counts channels from reset"
            )
    elif not isinstance(spec, Rowwise) or spec.shortest_row == spec.length > 1:
        needed = []
    elif "in_last" in roles:
        needed = ["in_keep"] if spec.input.has_keep else []
    else:
        needed = []
        if spec.row_beats > 1 and not {"in_valid", "start"} & set(roles):
            raise InputError("a row is counted in valid beats, so give the role in_valid")
    for role in (role for role in needed if role not in roles):
        raise InputError(f"{spec.kind} needs the role {role}")
    signed = (isinstance(fmt, Fixed) and fmt.signed for fmt in spec.ends.values())
    if wiring.sign_magnitude and not any(signed):
        raise InputError(f"--sign-magnitude: {spec.kind} has no signed fixed-point port")


def _bind_ties(wiring: Wiring, module: Mapping[str, "ModulePort"]) -> list[tuple[Bits, int]]:
    ties = []
    for text, value in wiring.ties.items():
        bits = _select(text, module, "input", "--tie")
        if not -(1 << bits.width - 1) <= value < 1 << bits.width:
            raise InputError(f"--tie {text}: {value} does not fit in {bits.width} bits")
        ties.append((bits, value % (1 << bits.width)))
    return ties


def _require_driven_once(module: Mapping[str, "ModulePort"], used: list[Bits]) -> None:
    for port in module.values():
        if port.direction == "output":
            continue
        if port.odd:
            raise InputError(f"{port.name} is {port.odd}, which cannot be driven")
        driven = sorted(bit for bits in used if bits.port == port.name for bit in bits.span)
        if len(set(driven)) < len(driven):
            raise InputError(f"the input {port.name} is given two roles or ties")
        if len(driven) < port.width:
            what = f"part of the input {port.name}" if driven else f"the input {port.name}"
            raise InputError(f"{what} has no role, so give it one with --port, or --tie it")


def bind(
    spec: Spec,
    name: str,
    wiring: Wiring,
    module: Mapping[str, "ModulePort"],
    passed: Collection[str] = (),
) -> Binding:
    """Whatever does not fit is refused in one line, which lists the module's ports."""
    try:
        roles, ties = _bind_roles(spec, wiring, module), _bind_ties(wiring, module)
        further = [_select(port, module, "input", "a switch") for port in passed]
        used = [*chain(*roles.values()), *(bits for bits, _ in ties), *further]
        _require_driven_once(module, used)
        if wiring.describes:
            _require_shape(spec, wiring, roles)
            require_sense(roles, wiring.latency, wiring.hold, role_words(spec))
    except InputError as error:
        listed = ", ".join(map(str, module.values())) or "none"
        raise InputError(f"module {name}: {error}; its ports are {listed}") from None
    in_use = [module[port] for port in dict.fromkeys(bits.port for bits in used)]
    return Binding(
        [Port(port.name, port.direction == "input", port.width) for port in in_use],
        roles,
        dict(ties),
        [Port(bits.port, True, bits.width) for bits in further],
    )
