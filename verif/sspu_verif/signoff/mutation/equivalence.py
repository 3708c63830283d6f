"""Prove that a fault cannot change an output, at any depth, with ABC's sequential prover."""

from .. import prover
from .inject import Fault, Mutants
from .miter import Memory, miter

_MOST_RAM_BITS = 2048  # Beyond this, a memory as flip-flops is too much for the prover.

_SCRIPT = """
read_rtlil original.il
copy {top} good
{fault}
rename {top} faulty
{cuts}
read_verilog miter.v
hierarchy -top miter; proc; flatten -noscopeinfo
memory_map; setundef -zero -init; opt_clean; techmap; dffunmap; aigmap; opt_clean
write_aiger -zinit model.aig
"""
_PROOF = "dprove; write_status answer"


def _memories(mutants: Mutants) -> dict[str, tuple[Memory, int]]:
    """Each memory and its depth, by the name of its cell."""
    found: dict[str, tuple[Memory, int]] = {}
    for name, cell in mutants.cells.items():
        if cell["type"] == "$mem_v2":
            wanted = ("SIZE", "WIDTH", "ABITS", "RD_PORTS", "WR_PORTS")
            depth, *shape = (int(cell["parameters"][key], 2) for key in wanted)
            found[name] = Memory(f"memory{len(found)}", *shape), depth
    return found


def _attempt(mutants: Mutants, fault: Fault, cut: dict[str, Memory]) -> bool | None:
    design = mutants.original
    cuts = [
        f"cd {twin}; rename {cell} {memory.name}; expose -evert -sep _ c:{memory.name}; cd .."
        for twin in ("good", "faulty")
        for cell, memory in cut.items()
    ]
    files = {
        "original.il": mutants.netlist,
        "miter.v": miter(design.spec, list(cut.values())),
        "model.ys": _SCRIPT.format(top=design.name, fault=fault.command, cuts="\n".join(cuts)),
    }
    status = prover.ask(files, _PROOF).decode().split()
    return {"snl_UNSAT": True, "snl_SAT": False}.get(status[0]) if status else None


def is_harmless(mutants: Mutants, fault: Fault) -> bool | None:
    """True with a proof, False with a counterexample, and None if the prover finds neither."""
    memories = _memories(mutants)
    # With every memory cut out the proof is cheap, but it knows nothing of what they hold.
    every = {cell: memory for cell, (memory, _) in memories.items()}
    if every and _attempt(mutants, fault, every):
        return True
    large = {
        cell: memory
        for cell, (memory, depth) in memories.items()
        if memory.writers and depth * memory.width > _MOST_RAM_BITS
    }
    if large and large == every:
        return None
    verdict = _attempt(mutants, fault, large)
    return None if large and not verdict else verdict
