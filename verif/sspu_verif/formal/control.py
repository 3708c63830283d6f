"""Proofs of a core's control, by ABC, with its arithmetic and memories cut out.

What is cut out may give any value in any cycle. That only adds behaviours, so whatever is proved
of the rest holds of the whole.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from sspu_golden.errors import ToolError
from sspu_hdl.design import Design
from sspu_verif.compare.verdict import Check
from sspu_verif.tools.clocking import stray_logic, stray_registers
from sspu_verif.tools.yosys_json import JsonCell, JsonMemory, JsonModule, Net, edit_module, new_cell

from .. import tools
from .model_checker import EFFORT, ModelChecker, Trace
from .proof import NO_STATEMENTS, CannotJudgeError, Proof, harness

# With its power-up values gone, the design has only reset to rely on.
_READ = """
read_verilog design.v; hierarchy -check -top {top}; proc -noopt; flatten -noscopeinfo
hierarchy -top {top}; rename -top design_under_proof
setattr -unset init; delete t:$meminit*; check -assert
tee -q -o signal.names select -list w:*; tee -q -o memory.names select -list m:*
opt_clean; opt_reduce; opt_clean; write_json design.json
"""
# Whatever is undriven or undefined becomes a free input. Cut into bits, the registers of the data
# fall away with their logic.
_GATES = """
read_json design.json; setundef -undriven -anyseq
read_verilog -formal -sv checkers.sv proof.sv
hierarchy -check -top proof; proc -norom -noopt; flatten -noscopeinfo; hierarchy -top proof
setundef -undriven -anyseq; opt_expr -keepdc
simplemap t:$dff t:$mux; opt_clean; techmap; setundef -anyseq; opt_clean; write_json gates.json
"""
_MODEL = "read_json gates.json; aigmap; opt_clean; write_aiger -zinit -map model.map model.aig"

RAM_PINS = ("write", "write_at", "written", "read_at", "word")


@dataclass(frozen=True)
class ControlProof(Proof):
    """A harness, made from a template, around a core whose arithmetic is cut out.

    `claim` is what the Verilog does if the proof passes, and `limits` says what is left out.
    The harness is `template` from `package`, filled in with `values`. It may read the signals in
    `probes`. Every memory is cut out, and so are the `freed` registers.

    Assertions whose names begin with a key of `depths` are proved together, by induction over
    that many cycles. For the others, the prover finds its own invariants.
    """

    limits: str
    design: Design
    template: str
    probes: tuple[str, ...] = ()
    values: Mapping[str, object] = field(default_factory=dict)
    package: str | None = None
    freed: tuple[str, ...] = ()
    depths: Mapping[str, int] = field(default_factory=dict)
    effort: int = EFFORT

    def write_sources(self, folder: Path) -> None:
        """design.json holds `design_under_proof`, and proof.sv the harness."""
        spec, signals = self.design.spec, _write_cut_design(self, folder)
        probes = {name: signals[name] for name in self.probes}
        values = dict(self.values, spec=spec, ports=spec.ports, signals=signals, probes=probes)
        (folder / "proof.sv").write_text(harness(self.template, self.package, **values))

    def run(self, folder: Path) -> Check:
        try:
            statements = _write_model(self, folder)
        except ToolError as error:
            raise CannotJudgeError(error) from error

        claim = f"The shipped Verilog {self.claim} ({self.limits})"
        asserts, covers = statements["assert"], statements["cover"]
        if fault := _fault(self, asserts, covers, folder):
            return Check(self.name, False, fault, f"Claim: {claim}")
        counts = f"{len(asserts)} assertions proved for all time, {len(covers)} covers reached"
        lines = [f"{kind} {name}" for kind, names in statements.items() for name in names]
        return Check(self.name, True, f"{claim}: {counts}", "\n".join(lines))


def signal_names(parts: Mapping[str, str]) -> tuple[str, ...]:
    """Names in the Verilog, from those of each part's signals with spaces between."""
    return tuple(f"{part}_{name}" for part, names in parts.items() for name in names.split())


def _write_cut_design(proof: ControlProof, folder: Path) -> dict[str, int]:
    """Write design.json, with a port for each probe. Returns the width of each signal."""
    design, clock = proof.design, proof.design.spec.pins["clock"].name
    (folder / "design.v").write_text(design.verilog)
    tools.yosys(_READ.format(top=design.name), folder)
    with edit_module(folder / "design.json", "design_under_proof") as module:
        if strays := stray_registers(module, clock) + stray_logic(module, clock):
            raise CannotJudgeError(strays[0])
        signals = _cut(module, proof.freed)
        if missing := [name for name in proof.probes if name not in signals]:
            if len(faults := _damage(folder, missing)) == len(missing):
                raise CannotJudgeError(faults[0])
            raise CannotJudgeError(
                "the proof needs inner signals of this release's cores, and these are missing: "
                + ", ".join(missing)
            )
        for name in proof.probes:
            module["ports"][f"probe_{name}"] = {"direction": "output", "bits": signals[name]}
    return {name: len(bits) for name, bits in signals.items()}


def _write_model(proof: ControlProof, folder: Path) -> dict[str, list[str]]:
    """model.aig has an output that rises if an assertion fails, for each, and then the covers."""
    proof.write_sources(folder)
    tools.yosys(_GATES, folder)

    with edit_module(folder / "gates.json", "proof") as module:
        cells, outputs = module["cells"], list[Net]()
        names = sorted(cells, key=lambda name: (not name.startswith(tuple(proof.depths)), name))
        checks = {name: cells.pop(name) for name in names if cells[name]["type"] == "$check"}
        used = (bit for net in module["netnames"].values() for bit in net["bits"])
        unused = 1 + max(bit for bit in used if isinstance(bit, int))
        statements = {}
        for kind, gate in (("assert", "$_ANDNOT_"), ("cover", "$_AND_")):
            statements[kind] = [
                n for n, cell in checks.items() if cell["parameters"]["FLAVOR"] == kind
            ]
            for name in statements[kind]:
                pins = checks[name]["connections"]
                outputs.append(unused + len(outputs))
                wires = {"A": pins["EN"], "B": pins["A"], "Y": outputs[-1:]}
                cells[name] = new_cell(gate, wires)
        module["ports"]["statements"] = {"direction": "output", "bits": outputs}
    tools.yosys(_MODEL, folder)
    return statements


def _write_trace(trace: Trace, folder: Path) -> None:
    """The harness's inputs, with a line for each cycle."""
    pins = defaultdict[str, dict[int, int]](dict)
    inputs = re.findall(r"^input (\d+) (\d+) (\w+)$", (folder / "model.map").read_text(), re.M)
    for column, bit, pin in inputs:
        pins[pin][int(bit)] = int(column)
    del pins["clk"]
    rows = (
        [hex(sum(int(cycle[at]) << bit for bit, at in bits.items())) for bits in pins.values()]
        for cycle in trace.cycles
    )
    (folder / "trace.csv").write_text("".join(",".join(row) + "\n" for row in (pins, *rows)))


def _fault(proof: ControlProof, asserts: list[str], covers: list[str], folder: Path) -> str | None:
    if not asserts or not covers:
        return NO_STATEMENTS
    checker, names = ModelChecker(folder, proof.effort), asserts + covers
    verdict, group = None, range(0)
    for prefix, depth in sorted(proof.depths.items()):
        group = range(group.stop, group.stop + sum(name.startswith(prefix) for name in asserts))
        verdict = verdict or checker.by_induction(group, depth)
    if rest := range(group.stop, len(asserts)):
        verdict = verdict or checker.by_reachability(rest)
    if isinstance(verdict, Trace):
        _write_trace(verdict, folder)
        more = "".join(f", another {names[output]}" for output in verdict.others)
        broken = f"a trace from reset breaks {names[verdict.output]}{more}"
        return f"{broken}; see {folder.name}/trace.csv"
    if verdict:
        first, others = names[verdict.outputs[0]], len(verdict.outputs) - 1
        which = f"{first} and {others} more" if others else first
        return f"undecided: within its effort, the prover neither proves nor refutes {which}"
    unreached = checker.unreached(range(len(asserts), len(names)))
    return f"vacuous: no trace was found that reaches {names[unreached[0]]}" if unreached else None


def _own_name(path: str) -> str:
    """A user may have wrapped the core in a module of their own."""
    return path.lstrip("\\").rpartition(".")[2]


def _unnumbered(name: str) -> str:
    """Amaranth adds a number to a name that is taken."""
    return re.sub(r"_\d+$", "", name)


def _connections(ports: list[JsonCell], kind: str) -> list[dict[str, list[Net]]]:
    return [port["connections"] for port in ports if port["type"].startswith(kind)]


def _ram_pins(memory: JsonMemory, ports: list[JsonCell]) -> dict[str, list[Net]]:
    """Empty unless the RAM has one writer, one reader and a word for each address."""
    writers, readers = _connections(ports, "$memwr"), _connections(ports, "$memrd")
    if len(writers) != 1 or len(readers) != 1 or memory["start_offset"]:
        return {}
    (writer,), (reader,) = writers, readers
    sizes = {memory["size"], 1 << len(writer["ADDR"]), 1 << len(reader["ADDR"])}
    if len(sizes) > 1 or len(set(writer["EN"])) > 1:
        return {}
    return {
        "write": writer["EN"][:1],
        "write_at": writer["ADDR"],
        "written": writer["DATA"],
        "read_at": reader["ADDR"],
        "word": reader["DATA"],
    }


def _declared(file: Path) -> set[str]:
    names = {_own_name(line.partition("/")[2]) for line in file.read_text().split()}
    return names | set(map(_unnumbered, names))


def _damage(folder: Path, missing: Collection[str]) -> list[str]:
    """Why `_cut` gives none of these signals, for each that the Verilog in `folder` declares."""
    signals, memories = (_declared(folder / f"{kind}.names") for kind in ("signal", "memory"))
    faults = {name: f"its signal {name} drives nothing" for name in signals} | {
        f"{name}_{pin}": f"its memory {name} needs one writer, one reader and a word per address"
        for name in memories
        for pin in RAM_PINS
    }
    return [faults[name] for name in missing if name in faults]


def _cut(module: JsonModule, freed: Collection[str]) -> dict[str, list[Net]]:
    """Remove the multipliers, memories and `freed` registers from a module.

    Returns its signals by name. The pins of a RAM `r` that is gone are `r_write`, `r_write_at`,
    `r_written`, `r_read_at` and `r_word`. Any memory with one writer has `r_writes`, with a bit for
    each bit of a word, and `r_writes_at`.
    """
    signals = {_own_name(name): net["bits"] for name, net in module["netnames"].items()}
    for name in sorted(signals):
        signals.setdefault(_unnumbered(name), signals[name])
    free = {bit for name in freed for bit in signals.get(name, ())}
    ports = defaultdict(list)
    for name, cell in list(module["cells"].items()):
        if memory := cell["parameters"].get("MEMID"):
            ports[memory.lstrip("\\")].append(module["cells"].pop(name))
        elif cell["type"] == "$mul" or free.intersection(cell["connections"].get("Q", ())):
            del module["cells"][name]
    for name, cells in ports.items():
        pins = _ram_pins(module["memories"].pop(name), cells)
        signals |= {f"{_unnumbered(_own_name(name))}_{pin}": bits for pin, bits in pins.items()}
        if len(writers := _connections(cells, "$memwr")) == 1:
            signals[f"{_own_name(name)}_writes"] = writers[0]["EN"]
            signals[f"{_own_name(name)}_writes_at"] = writers[0]["ADDR"]
    return signals
