"""The checks of `add`, `sub`, `mul` and `convert`."""

from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

import numpy as np
from numpy.random import Generator

from sspu_golden.cores.alu import Convert, Rescaling
from sspu_golden.formats import FP32, Array
from sspu_golden.spec import Job
from sspu_hdl.design import Design
from sspu_verif.compare.verdict import Check
from sspu_verif.testplan.cover_points import Points
from sspu_verif.testplan.shapes import ElementwiseChecks

from ... import tools
from ...formal import Proof
from . import between_floats, conversion, integers, rescaling
from .proofs import OPERATORS, definitions

_EXHAUSTIVE_BITS = {1: 16, 2: 12}
"""By the count of operands, the most bits in all for which the bench sends every input."""


def _stimulus(spec: Rescaling) -> ModuleType:
    """The module that has the corner jobs, aimed operands and cover points for these formats."""
    if spec.needs_plan:
        return rescaling
    if not spec.fixed_ends:
        return between_floats
    return conversion if isinstance(spec, Convert) else integers


class AluChecks(ElementwiseChecks[Rescaling]):
    signoff_cores = (
        "mul --n 10 --k 15 --lanes 2",
        "convert --in-format int8:0.047:-3 --out-format u8/6 --interface plain",
        "convert --in-format fp32 --out-format bf16",
    )

    def corner_jobs(self, spec: Rescaling) -> Iterable[Job]:
        return _stimulus(spec).corner_jobs(spec)

    def random_job(self, spec: Rescaling, rng: Generator) -> Job:
        count = int(rng.integers(1, 100 * spec.lanes))
        return spec.job(*_stimulus(spec).aimed_operands(spec, count, rng))

    def thorough_jobs(self, spec: Rescaling, rng: Generator) -> Iterable[Job]:
        formats = spec.operands.values()
        if sum(fmt.bits for fmt in formats) <= _EXHAUSTIVE_BITS[len(formats)]:
            every = (fmt.from_bits(np.arange(1 << fmt.bits)) for fmt in formats)
            yield spec.job(*np.meshgrid(*every))
        else:
            yield spec.job(*_stimulus(spec).aimed_operands(spec, 4096 * spec.lanes, rng))

    def cover_points(self, spec: Rescaling, job: Job, result: Array) -> Points:
        return _stimulus(spec).cover_points(spec, job, result)

    def proofs(self, design: Design) -> list[Proof]:
        spec = design.spec
        if isinstance(spec, Rescaling) and spec.kind in OPERATORS and not spec.needs_plan:
            return definitions(design)
        return super().proofs(design)

    def prove_results(self, design: Design, folder: Path) -> list[Check]:
        """Every input of a shorter float is simulated."""
        spec = design.spec
        if not isinstance(spec, Convert) or spec.fixed_ends or spec.operand != FP32:
            return []
        tools.version("z3-solver")  # Only a sign-off needs it, so it may be missing.
        from .float_proof import prove_conversion

        return [prove_conversion(design, folder)]


CHECKS = AluChecks()
