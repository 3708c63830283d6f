"""Area and clock on ECP5, and area on the other families."""

from collections.abc import Iterator
from functools import partial

from sspu_golden.sharing import share
from sspu_golden.spec import Spec
from sspu_golden.spec.catalogue import make_spec
from sspu_hdl.design import Design
from sspu_verif.synthesis import synthesize

from .area_targets import FULL_TABLES, ON_ECP5, ON_OTHERS, Case
from .baseline import FullTableDesign
from .rows import Figure, Row


def _spec(case: Case, kind: str, target: str) -> Spec:
    if not case.members:
        return make_spec(kind, target=target, **case.options)
    members = [make_spec(kind, target=target, **options) for kind, options in case.members]
    return share(members, [member.kind for member in members], **case.options)


def _measure(case: Case, target: str, make: type[Design] = Design) -> list[Figure]:
    kind, limits = case.name.split()[0], case.limits
    seeds = () if target != "ecp5" else (1,) if kind == "device" else (1, 2, 3)
    result = synthesize(make(_spec(case, kind, target)), target, seeds)
    clock = [Figure("MHz", result.mhz or 0, at_least=limits.mhz)] if seeds else []
    return [
        Figure("Cells", result.area["cells"], at_most=limits.cells),
        Figure("DSP", result.area["dsp"], at_most=limits.dsp),
        Figure("BRAM", result.area["bram"], at_most=limits.bram),
        *clock,
        Figure("Registers", result.area["registers"]),
    ]


def rows() -> Iterator[Row]:
    for case in ON_ECP5:
        yield Row("area", case.name, partial(_measure, case, "ecp5"), case.peer)
    for case in FULL_TABLES:
        measure = partial(_measure, case, "ecp5", FullTableDesign)
        yield Row("area", f"baseline: {case.name} as a full table", measure, "")
    for target, cases in ON_OTHERS.items():
        for case in cases:
            measure = partial(_measure, case, target)
            yield Row("families", f"{case.name} on {target}", measure, case.peer)
