"""A pipeline in which each unit starts as soon as its inputs have arrived."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from amaranth import Const, Module, Value
from amaranth.hdl import ShapeLike

from sspu_golden.cores.formula import Formula
from sspu_hdl.parts.pipeline import Datapath, Pipeline


class Task(NamedTuple):
    """`unit` gives the value `name`. `inputs` has what goes to each of its operands."""

    name: str
    unit: Datapath
    inputs: Mapping[str, str | Const]


def operand_port(index: int) -> str:
    """Users' names stay out of the datapath, where they could be any of its own."""
    return f"operand{index}"


class GraphUnit(Datapath):
    """One lane of a formula. Its operands are the formula's, and then the `columns`.

    A subclass lists the tasks, and the last of them gives the result.
    """

    def __init__(self, spec: Formula, operands: Mapping[str, ShapeLike], result: ShapeLike) -> None:
        self._spec = spec
        super().__init__(operands, result)

    @classmethod
    def columns(cls, spec: Formula) -> dict[str, Sequence[int]]:
        """The constants that differ from channel to channel."""
        raise NotImplementedError

    def tasks(self) -> list[Task]:
        """Each comes after those that it reads."""
        raise NotImplementedError

    def build(self, m: Module, p: Pipeline) -> Value:
        tasks, arrivals, starts = self.tasks(), dict.fromkeys(self.operand_shapes, 0), {}
        for name, unit, inputs in tasks:
            waits = (arrivals[source] for source in inputs.values() if isinstance(source, str))
            starts[name] = max(waits, default=0)
            arrivals[name] = starts[name] + unit.latency
        for name, unit, inputs in sorted(tasks, key=lambda task: starts[task.name]):
            while p.depth < starts[name]:
                p.stage(f"stage{p.depth + 1}")
            values = {port: p[v] if isinstance(v, str) else v for port, v in inputs.items()}
            p.start(name, unit, **values)
        p.wait(tasks[-1].name)
        if not p.depth:
            p.stage("output")
        return p[tasks[-1].name]
