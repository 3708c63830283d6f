"""Who may use which bank."""

from amaranth import Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from sspu_golden.cores.device.codes import Command, Error, State

from .layouts import BankStatus
from .signatures import BankCommand, Grant

STATUS = data.Layout.cast(BankStatus)
"""Where the fields lie in a `status` port, for those who see it as a bit vector."""


class BankController(wiring.Component):
    """Keeps each bank's status, and lends banks out. Queued banks get the engines in turn.

    Parameters:
        banks: How many banks there are.

    Members:
        command: Acts in one cycle. One that is refused sets its own bank's error, and does
            nothing else.
        status: Each bank's state and error.
        load, compute, unload: The loans to the loader, the worker and the unloader.
        pair: `load` takes two packets.
        sending: Holds off UNLOAD while an aborted packet drains.
    """

    command: BankCommand
    status: list[BankStatus]
    load: Grant
    compute: Grant
    unload: Grant
    pair: Signal
    sending: Signal

    def __init__(self, *, banks: int) -> None:
        self.banks = banks
        super().__init__(
            {
                "command": In(BankCommand.signature_for(banks)),
                "status": Out(BankStatus).array(banks),
                "load": Out(Grant.signature_for(banks)),
                "compute": Out(Grant.signature_for(banks)),
                "unload": Out(Grant.signature_for(banks)),
                "pair": Out(1),
                "sending": In(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        turn = self.compute.bank
        with m.If(~self.compute.active | self.compute.done):
            m.d.sync += turn.eq(Mux(turn == self.banks - 1, 0, turn + 1))

        # Later assignments win: a unit's outcome over a refusal, and an abort over everything.
        for bank in range(self.banks):
            addressed = self.command.valid & (self.command.bank == bank)
            with m.If(addressed):
                self._obey_command(m, bank)
            self._follow_units(m, bank)
            with m.If(addressed & (self.command.code == Command.ABORT)):
                self._abort(m, bank)
        return m

    def _obey_command(self, m: Module, bank: int) -> None:
        status, code = self.status[bank], self.command.code

        def refuse(error: Error) -> None:
            with m.If(status.state != State.FAILED):
                m.d.sync += status.error.eq(error)

        def enter(state: State) -> None:
            m.d.sync += [status.state.eq(state), status.error.eq(Error.NONE)]

        def lend(unit: Grant, busy: Value, state: State) -> None:
            with m.If(busy):
                refuse(Error.STREAM_BUSY)
            with m.Else():
                enter(state)
                m.d.sync += [unit.active.eq(1), unit.bank.eq(bank)]

        with m.If((code == Command.CLAIM) & (status.state == State.FREE)):
            enter(State.HELD)
        with m.Elif(code.matches(Command.LOAD, Command.LOAD_PAIR) & (status.state == State.HELD)):
            lend(self.load, self.load.active, State.LOADING)
            with m.If(~self.load.active):
                m.d.sync += self.pair.eq(code == Command.LOAD_PAIR)
        with m.Elif((code == Command.START) & (status.state == State.LOADED)):
            enter(State.QUEUED)
        with m.Elif((code == Command.UNLOAD) & (status.state == State.DONE)):
            lend(self.unload, self.unload.active | self.sending, State.UNLOADING)
        with m.Elif(code.matches(*Command)):
            refuse(Error.OUT_OF_ORDER)
        with m.Else():
            refuse(Error.BAD_COMMAND)

    def _follow_units(self, m: Module, bank: int) -> None:
        status, compute = self.status[bank], self.compute
        with m.If((status.state == State.QUEUED) & ~compute.active & (compute.bank == bank)):
            m.d.sync += status.state.eq(State.COMPUTING)
            m.d.sync += [compute.active.eq(1), compute.bank.eq(bank)]

        outcomes = ((self.load, State.LOADED), (compute, State.DONE), (self.unload, State.FREE))
        for unit, outcome in outcomes:
            with m.If(unit.active & unit.done & (unit.bank == bank)):
                m.d.sync += [unit.active.eq(0), status.state.eq(outcome)]
                with m.If(unit.error != Error.NONE):
                    m.d.sync += [status.state.eq(State.FAILED), status.error.eq(unit.error)]

    def _abort(self, m: Module, bank: int) -> None:
        status = self.status[bank]
        m.d.sync += [status.state.eq(State.FREE), status.error.eq(Error.NONE)]
        for unit in (self.load, self.compute, self.unload):
            with m.If(unit.bank == bank):
                m.d.sync += unit.active.eq(0)
