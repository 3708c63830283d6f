"""Prove that a fault cannot change an output, at any depth, with ABC's sequential prover."""

import json
from collections.abc import Collection
from math import inf

from sspu_golden.spec.ports import Port
from sspu_verif.tools import prover

from .inject import Mutants, Mutation, injection
from .miter import memories, miter
from .unknowns import stays_unseen
from .window import ESCAPING, OUTSIDE

# Cells after a fault, cells before it, and the widest register among those. A small window is
# quick, and a large one knows more. One with narrow registers has much control and little data.
_WINDOWS = ((6, 30, inf), (12, 200, inf), (100, 400, inf), (25, 500, 6), (400, 800, inf))
_MOST_CELLS = 2500  # Beyond this, the prover cannot so much as read a core within its effort.
_MOST_RAM_BITS = 2048  # Beyond this, a memory as flip-flops is too much for the prover.

# State with no power-up value may start as anything, in either twin.
_SCRIPT = """
read_json original.json
{fault}
rename {top} faulty
{cuts}
read_verilog miter.v
hierarchy -top miter; proc; flatten -noscopeinfo
memory_map; setundef -zero; opt_clean; techmap; dffunmap; aigmap; opt_clean
write_aiger -zinit model.aig
"""
_PROOF = "dprove -T 0; write_status answer"  # With no limit in seconds.


def _attempt(
    mutants: Mutants, fault: Mutation, cells: Collection[str], *, real_outside: bool = False
) -> bool | None:
    """The proof on these cells, with the memories among them cut out.

    What the other cells give is free, or with `real_outside` what they give in the good core.
    """
    design, netlist = mutants.original, mutants.netlist
    # Left outside, a register's undefined value is at least the same for both twins.
    module = netlist.window(
        [c for c in cells if c == fault.pin[0] or not netlist.starts_undefined(c)]
    )
    good = module
    if real_outside and (outside := module["ports"].get(OUTSIDE)):
        good = netlist.window(netlist.cells)
        good["ports"] = module["ports"] | {
            OUTSIDE: {"direction": "output", "bits": outside["bits"]}
        }
    cut = memories(module["cells"])
    cuts = [
        f"cd {twin}; rename {cell} {memory.name}; expose -evert -sep _ c:{memory.name}; cd .."
        for twin in ("good", "faulty")
        for cell, memory in cut.items()
    ]
    border = [
        Port(name, name == OUTSIDE, len(port["bits"]))
        for name, port in module["ports"].items()
        if name in (OUTSIDE, ESCAPING)
    ]
    injected = injection(netlist, [fault.command], stray_writes=real_outside)
    files = {
        "original.json": json.dumps({"modules": {design.name: module, "good": good}}),
        "miter.v": miter(
            design.spec,
            list(cut.values()),
            border,
            OUTSIDE if real_outside else "",
        ),
        "model.ys": _SCRIPT.format(top=design.name, fault=injected, cuts="\n".join(cuts)),
    }
    status = prover.ask(files, _PROOF).decode().split()
    return {"snl_UNSAT": True, "snl_SAT": False}.get(status[0]) if status else None


def _on_the_whole_core(mutants: Mutants, fault: Mutation) -> bool | None:
    cells = mutants.netlist.cells
    found = memories(cells)
    # With every memory cut out the proof is cheap, but it knows nothing of what they hold.
    verdict = _attempt(mutants, fault, cells)
    if verdict or not (found or any(map(mutants.netlist.starts_undefined, cells))):
        return verdict
    small = {
        cell
        for cell, memory in found.items()
        if not memory.writers or memory.depth * memory.width <= _MOST_RAM_BITS
    } - {fault.pin[0]}
    # Twins that drive a memory differently may still agree, so no counterexample counts.
    return _attempt(mutants, fault, cells.keys() - small, real_outside=True) or None


def is_harmless(mutants: Mutants, fault: Mutation) -> bool | None:
    """True with a proof, False with a counterexample, and None if the prover finds neither."""
    netlist = mutants.netlist
    for ahead, behind, widest in _WINDOWS:
        if ahead + behind > len(netlist.cells) // 2:
            break
        # A counterexample here may need inputs that the rest of the core never gives.
        if _attempt(mutants, fault, netlist.around(fault.pin, ahead, behind, widest)):
            return True
    if len(netlist.cells) > _MOST_CELLS:
        return None
    verdict = _on_the_whole_core(mutants, fault)
    return True if verdict is None and stays_unseen(mutants, fault) else verdict
