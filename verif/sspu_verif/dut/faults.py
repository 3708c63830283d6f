"""What an adapter tells the simulator through ports of its own."""

from sspu_golden.spec.ports import Port

from .roles import READIES

FAULTS = {
    "extra": "the module gave a result that no input asked for",
    "mistimed": "a result did not follow its input by the stated latency",
    "marks": "a result's last, keep or user signal is not that of its input",
    "spare": "a result does not fit the core's format; if the module's is wider, give --out-format",
}
FAULT_PORT = Port("sspu_fault", False, len(FAULTS), "fault")
"""A bit for each of `FAULTS`, high in the cycle that shows it."""

HANDSHAKE_ROLES = ("in_ready", *READIES, "out_valid", "done")
HANDSHAKE_PORT = Port("sspu_handshake", False, len(HANDSHAKE_ROLES), "handshake")
"""The module's own handshake outputs, so that a bench can see an X on them."""

STRETCHED_RESET = "sspu_stretched_reset"
"""The name of the register that makes the first reset a long one."""


def describe(flags: int) -> str:
    return next(text for bit, text in enumerate(FAULTS.values()) if flags >> bit & 1)
