"""The whole device."""

from amaranth import Array, Cat, Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from sspu_golden.cores.device import registers
from sspu_golden.cores.device.codes import Error, State
from sspu_golden.cores.device.limits import Limits
from sspu_golden.cores.device.plan import DevicePlan
from sspu_golden.target import Target
from sspu_hdl.parts.streams import Beat, Engine, StreamPort

from .axi_lite import AxiLite, AxiLiteFrontEnd
from .controller import BankController
from .data_port import DataPort
from .layouts import TASK_REGISTERS
from .loader import Loader
from .memory import Banks
from .packer import works_in_place
from .register_file import RegisterFile
from .signatures import Grant
from .unloader import Unloader
from .worker import Worker


class DeviceEngine(Engine):
    """i → loader → banks → unloader → o, with the worker reading and rewriting a bank.

    The three units work at once, each on the bank that the controller has lent it.

    Parameters:
        limits: The lanes, the banks, and the operations that are built.
        plan: The engines' tables and widths.
        target: Gives the size of a multiplier block.

    Members:
        i, o: Packets of bytes, four a lane.
        axil: Reaches the registers.
        irq: High while a bank whose interrupt is enabled needs attention.
    """

    axil: AxiLite
    irq: Signal

    def __init__(self, limits: Limits, plan: DevicePlan, target: Target) -> None:
        self._limits, self._plan, self._target = limits, plan, target
        control = AxiLite.signature_for(registers.ADDRESS_BITS)
        super().__init__(8, 8, limits.beat_bytes, axil=In(control), irq=Out(1))

    def elaborate(self, platform: object) -> Module:
        m = Module()
        limits = self._limits
        m.submodules.front = front = AxiLiteFrontEnd(address_bits=registers.ADDRESS_BITS)
        m.submodules.registers = register_file = RegisterFile(limits)
        m.submodules.controller = controller = BankController(banks=limits.banks)
        m.submodules.banks = banks = Banks(limits)
        m.submodules.loader = loader = Loader(limits)
        m.submodules.worker = worker = Worker(limits, self._plan, self._target)
        m.submodules.unloader = unloader = Unloader(limits)

        for source, sink in (
            (wiring.flipped(self.axil), front.axil),
            (front.bus, register_file.bus),
            (controller.load, loader.grant),
            (controller.compute, worker.grant),
            (controller.unload, unloader.grant),
            (loader.write, banks.load),
            (worker.read, banks.operands),
            (worker.write, banks.results),
            (unloader.read, banks.unload),
        ):
            wiring.connect(m, source, sink)
        for state, status in zip(banks.state, controller.status, strict=True):
            m.d.comb += state.eq(status.state)
        m.d.comb += [loader.pair.eq(controller.pair), controller.sending.eq(unloader.busy)]

        self._connect_streams(m, register_file, loader, unloader)
        streams = register_file.value(registers.STREAMS)
        m.d.comb += [streams.receiving.eq(loader.i.ready), streams.sending.eq(unloader.busy)]
        self._drive_identity(m, register_file)
        self._connect_controller(m, register_file, controller)
        self._remember_jobs(m, register_file, controller, loader, worker, unloader)
        return m

    def _connect_streams(
        self, m: Module, register_file: RegisterFile, loader: Loader, unloader: Unloader
    ) -> None:
        i: StreamPort[Beat] = wiring.flipped(self.i)
        o: StreamPort[Beat] = wiring.flipped(self.o)
        resync = (
            register_file.written(registers.RESYNC) & register_file.value(registers.RESYNC).input
        )
        if self._limits.data_port:
            m.submodules.data_port = port = DataPort(self._limits, register_file)
            wiring.connect(m, i, port.from_pins)
            wiring.connect(m, port.to_pins, o)
            m.d.comb += port.loading.eq(loader.grant.active)
            i, o, resync = port.to_loader, port.from_unloader, resync | port.resync
        wiring.connect(m, i, loader.i)
        wiring.connect(m, unloader.o, o)
        m.d.comb += loader.resync.eq(resync)

    def _drive_identity(self, m: Module, register_file: RegisterFile) -> None:
        for register, word in self._limits.constant_registers().items():
            m.d.comb += register_file.value(register).eq(word)
        cycles = register_file.value(registers.CYCLES).count
        m.d.sync += cycles.eq(cycles + 1)

    def _connect_controller(
        self, m: Module, register_file: RegisterFile, controller: BankController
    ) -> None:
        command, summary = controller.command, register_file.value(registers.BANKS)
        for bank, status in enumerate(controller.status):
            with m.If(register_file.written(registers.COMMAND, bank)):
                m.d.comb += [command.valid.eq(1), command.bank.eq(bank)]
            shown = register_file.value(registers.STATUS, bank)
            m.d.comb += [shown.state.eq(status.state), shown.error.eq(status.error)]
            attention = (status.state == State.DONE) | (status.error != Error.NONE)
            m.d.comb += summary.free[bank].eq(status.state == State.FREE)
            m.d.comb += summary.attention[bank].eq(attention)
        # Write-only registers all follow the bus, so any bank's copy has the code.
        m.d.comb += command.code.eq(register_file.value(registers.COMMAND).code)
        m.d.sync += self.irq.eq(
            (summary.attention & register_file.value(registers.IRQ_ENABLE).banks).any()
        )

    def _remember_jobs(
        self,
        m: Module,
        register_file: RegisterFile,
        controller: BankController,
        loader: Loader,
        worker: Worker,
        unloader: Unloader,
    ) -> None:
        """Each bank keeps its task and its lengths, for the unit that has it next."""
        staged = Signal.like(worker.job.task)
        for register in TASK_REGISTERS:
            m.d.comb += [
                staged[name].eq(register_file.value(register)[name]) for name in register.fields
            ]

        jobs, results = [], []
        for bank, status in enumerate(controller.status):
            job = Signal.like(worker.job, name=f"bank{bank}_job")
            loaded, result = (
                register_file.value(registers.LOADED, bank),
                register_file.value(registers.RESULT, bank),
            )
            with m.If(status.state == State.LOADED):  # The last such cycle is that of START.
                m.d.sync += job.task.eq(staged)
            m.d.comb += [loaded.a.eq(job.loaded[0]), loaded.b.eq(job.loaded[1])]
            # A unit shows its lengths for a cycle after it is done.
            free, has_loaded, has_computed = (
                Signal(name=f"bank{bank}_{name}") for name in ("free", "has_loaded", "has_computed")
            )
            m.d.sync += [
                free.eq(status.state == State.FREE),
                has_loaded.eq((status.state == State.LOADING) & _succeeds(controller.load)),
                has_computed.eq((status.state == State.COMPUTING) & _succeeds(controller.compute)),
            ]
            with m.If(free):
                m.d.sync += [job.loaded.eq(0), result.bytes.eq(0)]
            with m.If(has_loaded):
                m.d.sync += [job.loaded[half].eq(size) for half, size in enumerate(loader.lengths)]
            with m.If(has_computed):
                m.d.sync += result.bytes.eq(worker.length)
            jobs.append(job.as_value())
            results.append(Cat(works_in_place(job.task.op), result.bytes))

        # The turn reaches a bank a cycle before its grant, so the job is there when that begins.
        m.d.sync += worker.job.eq(Array(jobs)[controller.compute.bank])
        m.d.sync += Cat(unloader.in_place, unloader.length).eq(
            Array(results)[controller.unload.bank]
        )


def _succeeds(grant: Grant) -> Value:
    return grant.done & (grant.error == Error.NONE)
