"""The formal part of a sign-off: gather a core's proofs, and run them."""

import re
from pathlib import Path

import msgspec

from sspu_golden.spec.catalogue import IncompleteFamilyError
from sspu_golden.spec.ports import joined_operands
from sspu_hdl.design import Design
from sspu_verif.compare.verdict import Check
from sspu_verif.dut.toplevel import require_ports
from sspu_verif.formal import Proof, joins, prove, streams
from sspu_verif.formal.proof import CannotJudgeError
from sspu_verif.testplan import NotApplicable, checks_for


def proofs_for(design: Design) -> list[Proof]:
    """The proofs on this core's own Verilog, and for a generated core those of the shared parts."""
    own = [] if joins.is_cut(design.spec) else checks_for(design.spec).proofs(design)
    if joined_operands(design.spec.ports) and not isinstance(own, NotApplicable):
        own = [joins.join(design), *own]
    if isinstance(own, NotApplicable):
        own = []
    elif not own:
        raise IncompleteFamilyError(
            f"the family {design.spec.family!r} has no proof, and no reason"
        )
    if design.latency is None:  # Others' own proofs include this one.
        own = [*own, streams.ready_in_reset(design)]
    if design.own_verilog is not None:  # It may not be built from those parts.
        return list(own)
    return [*own, streams.pipeline(), streams.skid_buffer()]


def _prove_each(proofs: list[Proof], folder: Path) -> list[Check]:
    return [prove(proof, folder / re.sub(r"\W+", "_", proof.name)) for proof in proofs]


def _check_behind_the_join(design: Design, folder: Path) -> list[Check]:
    try:
        rest = joins.behind_the_join(design, folder / "behind_the_join")
    except CannotJudgeError as reason:
        return [Check("behind the join", False, f"nothing is proved, because {reason}")]
    return [
        msgspec.structs.replace(check, summary=f"From the join's registers on: {check.summary}")
        for check in check_formal(rest, folder)
    ]


def check_formal(design: Design, folder: Path) -> list[Check]:
    require_ports(design)
    found = _prove_each(proofs_for(design), folder)
    if joins.is_cut(design.spec):
        return found + _check_behind_the_join(design, folder)
    return found + checks_for(design.spec).prove_results(design, folder / "results")
