"""Each lane's result as a function of its operands, with the pipeline's registers made wires.

The proof of the handshake shows that a beat is due after `latency` cycles in which the core moves,
and then until it is taken. The checks here extend that to the data, under any stalls and resets:

- One net, the enable, is high in just the cycles in which the core moves.
- Every register on the way to a result holds while the enable is low.
- Traced back through `latency` enabled cycles, a result reads its own lane's operands and no more.
- While a beat waits for the sink, the data pins keep their value.
"""

from collections.abc import Callable
from pathlib import Path
from typing import cast

import z3

from sspu_golden.spec import StreamSpec
from sspu_hdl.design import Design
from sspu_verif.compare.verdict import Check
from sspu_verif.tools.yosys_json import Net

from ..proof import CannotJudgeError
from .circuit import Circuit, Cycle
from .solver import always, bits_of, joined


class LaneResults:
    """`results` has a term for each lane, spare bits included. All share the same `operands`.

    So lanes that are built alike have the very same term.
    """

    def __init__(self, design: Design, folder: Path) -> None:
        self._spec, self._latency = cast("StreamSpec", design.spec), design.latency or 0
        self._ports = design.spec.pins
        self.circuit = Circuit(design.verilog, design.name, self._ports["clock"].name, folder)
        self.operands = [
            z3.BitVec(name, fmt.bits, self.circuit.context)
            for name, fmt in self._spec.operands.items()
        ]
        try:
            self._enable = (
                self._pin("enable")[0] if "enable" in self._spec.pins else self._find_enable()
            )
            self._stalled = self._any_cycle(enabled=False)
            self.results = [self._result(lane) for lane in range(self._spec.lanes)]
        except RecursionError:
            raise CannotJudgeError("the logic between two registers is too deep") from None

    def _pin(self, role: str) -> list[Net]:
        return self.circuit.port(self._ports[role].name)

    def _free(self, net: Net, when: str = "now") -> z3.BoolRef:
        return z3.Bool(f"{when}_{net}", self.circuit.context)

    def _any_cycle(self, enabled: bool) -> Cycle:
        level = z3.BoolVal(enabled, self.circuit.context)
        return Cycle(self.circuit, lambda net: level if net == self._enable else self._free(net))

    def _find_enable(self) -> Net:
        """It is the one register that both tready and tdata read. The proofs start in any state."""
        circuit, data_pins = self.circuit, self._pin("out_data")
        (ready_pin,), (reset_pin,) = self._pin("in_ready"), self._pin("reset_n")
        shared = self._reads(Cycle(circuit, self._free), data_pins)
        shared &= self._reads(Cycle(circuit, self._free), [ready_pin])
        if len(shared) != 1:
            raise CannotJudgeError("no single register tells both tready and tdata of a stall")
        (enable,) = shared

        now = Cycle(circuit, self._free)
        then = Cycle(
            circuit,
            lambda net: (
                now[circuit.next_of[net]] if net in circuit.next_of else self._free(net, "then")
            ),
        )
        if not always(then[enable] == z3.Or(then[ready_pin], z3.Not(now[reset_pin]))):
            raise CannotJudgeError(f"tready may differ from the enable, {circuit.name(enable)}")
        if not always(z3.Or(then[enable], z3.And([then[pin] == now[pin] for pin in data_pins]))):
            raise CannotJudgeError("tdata may change while a beat waits")
        return enable

    @staticmethod
    def _reads(cycle: Cycle, nets: list[Net]) -> set[Net]:
        for net in nets:
            cycle[net]
        return cycle.sources_read

    def _operand_bits(self, lane: int) -> dict[Net, z3.BoolRef]:
        stream = self._spec.input
        bits: dict[Net, z3.BoolRef] = {}
        pins = self._pin("in_data")[8 * stream.lane_bytes * lane :]
        for fmt, operand in zip(stream.fields, self.operands, strict=True):
            bits.update(zip(pins, bits_of(operand), strict=False))
            pins = pins[8 * stream.field_bytes(fmt) :]
        return bits

    def _stages(self, lane: int, pins: list[Net]) -> list[list[Net]]:
        """The registers between the lane's operands and these pins, from the first stage on."""
        circuit, stages, wanted = self.circuit, [], pins

        def refuse(net: Net, fault: str) -> CannotJudgeError:
            return CannotJudgeError(f"the result of lane {lane} reads {circuit.name(net)}, {fault}")

        for age in range(self._latency):
            read = self._reads(self._any_cycle(enabled=True), wanted)
            # With an enable pin there is no skid buffer: the result is due whatever the enable is.
            if age or "enable" not in self._spec.pins:
                read.discard(self._enable)
            stages.append(sorted(read))
            for net in stages[-1]:
                if net not in circuit.next_of:
                    raise refuse(net, f"through {age} registers where {self._latency} are due")
                if not self._stalled[circuit.next_of[net]].eq(self._stalled[net]):
                    raise refuse(net, "which may change during a stall")
            wanted = [circuit.next_of[net] for net in stages[-1]]
        read = self._reads(self._any_cycle(enabled=True), wanted)
        if strays := read - self._operand_bits(lane).keys() - {self._enable}:
            raise refuse(min(strays), "which is none of its operands")
        return stages[::-1]

    def _result(self, lane: int) -> z3.BitVecRef:
        circuit, width = self.circuit, 8 * self._spec.output.lane_bytes
        pins = self._pin("out_data")[width * lane :][:width]
        moving = {self._enable: z3.BoolVal(True, circuit.context)}
        cycle = Cycle(circuit, (self._operand_bits(lane) | moving).__getitem__)
        for registers in self._stages(lane, pins):
            loaded = {net: cycle[circuit.next_of[net]] for net in registers}
            cycle = Cycle(circuit, (loaded | moving).__getitem__)
        return joined([cycle[pin] for pin in pins])


def prove_each_lane(
    name: str, design: Design, folder: Path, prove: Callable[[LaneResults, list[int]], Check]
) -> Check:
    """Call `prove` for each set of lanes whose results are one term. Works in a new folder."""
    folder.mkdir(parents=True)
    try:
        lanes = LaneResults(design, folder)
        distinct: dict[int, list[int]] = {}
        for lane, result in enumerate(lanes.results):
            distinct.setdefault(result.get_id(), []).append(lane)
        checks = []
        for alike in distinct.values():
            checks.append(prove(lanes, alike))
            if not checks[-1].passed:
                return checks[-1]
    except CannotJudgeError as reason:
        return Check(name, False, f"nothing is proved, because {reason}")
    return Check(name, True, checks[0].summary, "\n\n".join(check.detail for check in checks))
