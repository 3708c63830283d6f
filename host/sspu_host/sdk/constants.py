"""Every number that the C and .NET libraries share with the hardware or the Python driver."""

import jinja2

from sspu_golden.cores.alu.spec import MAX_MUL_BITS
from sspu_golden.cores.device import protocol, registers
from sspu_golden.cores.device.codes import Command, Error, Op, State
from sspu_golden.cores.device.limits import MAX_D, PAGE_ELEMENTS, Limits
from sspu_golden.cores.gbmv import packets

from .. import driver, status, transport, vendor


def _device() -> dict[str, int]:
    return {
        "IDENTITY": registers.IDENTITY,
        "INTERFACE_VERSION": registers.INTERFACE_VERSION,
        "BANK_STRIDE": registers.BANK_STRIDE,
        "BANKS_MOST": registers.MAX_BANKS,
        "CALL_ELEMENTS": PAGE_ELEMENTS,
        "CALL_RESULT_BYTES": PAGE_ELEMENTS * Limits().result_bytes,
        "WIDEST_OPERAND": Limits().max_n,
        "WIDEST_FACTOR": MAX_MUL_BITS,
        "LARGEST_D": MAX_D,
        "PATIENCE_CYCLES": driver.PATIENCE,
        "POLL_CYCLES": driver.POLL_CYCLES,
        "LEAST_PACKET": driver.LEAST_PACKET,
        "DATA_POLLS": transport.DATA_POLLS,
    }


def _wire() -> dict[str, int]:
    numbers = {name: value for name, value in vars(protocol).items() if type(value) is int}
    return numbers | {"ADDRESS_BYTES": protocol.ADDRESS.size, "WORD_BYTES": protocol.WORD.size}


def _gbmv() -> dict[str, int]:
    plan = packets.GbmvPlan()
    numbers = {
        "MAGIC": packets.MAGIC,
        "VERSION": packets.VERSION,
        "REFUSAL": packets.REFUSAL,
        "HEADER_WORDS": packets.HEADER_WORDS,
        "VECTOR_BEATS": plan.vector_beats,
        "MAX_LDA": plan.max_lda,
    }
    numbers |= {name: flag.value for name, flag in packets.Flags.__members__.items()}
    for name, (kind, offset, *_) in (packets.HEADER.fields or {}).items():
        numbers |= {f"{name.upper()}_AT": offset, f"{name.upper()}_BYTES": kind.itemsize}
    return numbers


def rendered(template: str) -> str:
    environment = jinja2.Environment(
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.from_string(template).render(
        registers=registers.REGISTERS,
        codes=(Op, Command, State, Error, protocol.Request, protocol.Reply),
        named_codes=(Op, State, Error),
        statuses=status.Status,
        steps=status.STEPS,
        softmax_modes=vendor.SOFTMAX_MODES,
        device=_device(),
        wire=_wire(),
        gbmv=_gbmv(),
    )
