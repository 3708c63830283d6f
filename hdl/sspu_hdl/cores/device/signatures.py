"""The connections between the device's units."""

from amaranth import Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from sspu_golden.cores.device.codes import Error
from sspu_golden.cores.device.limits import Limits
from sspu_hdl.parts.records import TypedSignature
from sspu_hdl.parts.streams import Elements, ElementsLayout


class BankCommand(wiring.PureInterface):
    """A command to one bank. It has no handshake.

    Members:
        valid: There is a command in this cycle.
        bank: The bank that it is for.
        code: What the host wrote, which may be no `Command` at all.
    """

    valid: Signal
    bank: Signal
    code: Signal

    @classmethod
    def signature_for(cls, banks: int) -> TypedSignature:
        """A `BankCommand` to one of `banks` banks, as its sender sees it."""
        return TypedSignature(cls, valid=Out(1), bank=Out(range(banks)), code=Out(4))


class Grant(wiring.PureInterface):
    """The loan of a bank to one of the three units that move data.

    Members:
        active: The unit works while this is high. An abort drops it early. It is low for at
            least a cycle between two loans.
        bank: The bank that is lent.
        done: The unit raises this for a cycle to end the loan.
        error: The unit's outcome, with `done`.
    """

    active: Signal
    bank: Signal
    done: Signal
    error: Signal

    @classmethod
    def signature_for(cls, banks: int) -> TypedSignature:
        """A `Grant` of one of `banks` banks, as the controller sees it."""
        return TypedSignature(
            cls, active=Out(1), bank=Out(range(banks)), done=In(1), error=In(Error)
        )


class BankWrite(wiring.PureInterface):
    """Writes to a bank, a word a cycle.

    Members:
        valid: There is a write in this cycle.
        half, row: Which of the bank's two memories, and where in it.
        data: The word, a beat wide.
    """

    valid: Signal
    half: Signal
    row: Signal
    data: Signal

    @classmethod
    def signature_for(cls, limits: Limits) -> TypedSignature:
        """A `BankWrite` to a bank of the size in `limits`, as the writer sees it."""
        return TypedSignature(
            cls,
            valid=Out(1),
            half=Out(1),
            row=Out(range(limits.page_beats)),
            data=Out(8 * limits.beat_bytes),
        )


def both_halves(limits: Limits) -> ElementsLayout:
    """The shape of one row of a bank: a word from each half."""
    return ElementsLayout(8 * limits.beat_bytes, 2)


class BankRead(wiring.PureInterface):
    """Reads from a bank, a row a cycle.

    Members:
        row: The row to read.
        halves: That row of both halves, `READ_LATENCY` cycles later.
    """

    row: Signal
    halves: Elements

    @classmethod
    def signature_for(cls, limits: Limits) -> TypedSignature:
        """A `BankRead` from a bank of the size in `limits`, as the reader sees it."""
        return TypedSignature(
            cls, row=Out(range(limits.page_beats)), halves=In(both_halves(limits))
        )


class RegisterBus(wiring.PureInterface):
    """One-cycle accesses to the registers. The answers come in the same cycle.

    Members:
        write: There is a write in this cycle.
        write_word, write_data: Its address, counted in words, and its value.
        write_ok: That address has a register that can be written.
        read_word, read_data: An address, counted in words, and the value there.
        read_ok: That address has a register.
    """

    write: Signal
    write_word: Signal
    write_data: Signal
    write_ok: Signal
    read_word: Signal
    read_data: Signal
    read_ok: Signal

    @classmethod
    def signature_for(cls, address_bits: int) -> TypedSignature:
        """A `RegisterBus` for byte addresses of `address_bits` bits, as the front end sees it."""
        return TypedSignature(
            cls,
            write=Out(1),
            write_word=Out(address_bits - 2),
            write_data=Out(32),
            write_ok=In(1),
            read_word=Out(address_bits - 2),
            read_data=In(32),
            read_ok=In(1),
        )
