"""The checks of a shared core, which mix its members' jobs."""

from itertools import chain, islice

from numpy.random import Generator

from sspu_golden.sharing import Shared
from sspu_golden.spec import Job, LaneSpec
from sspu_golden.spec.ports import joined_operands
from sspu_hdl.design import Design
from sspu_verif.formal import Proof
from sspu_verif.testplan.base import Checks, NotApplicable, Script
from sspu_verif.testplan.driver import Scenario
from sspu_verif.testplan.jobs import job_checks, requests_and_replies

from .proofs import shared_proofs
from .stimulus import long_scenarios, scenarios

_JOBS = 24
"""In the Verilog bench, among all the members. Each gets at least one."""
_IMAGE_WORDS = 1 << 16
"""The Verilog bench loads no further image after this many words."""
_LONGEST_JOB = 1 << 12


def _jobs(member: LaneSpec, count: int, rng: Generator) -> list[Job]:
    checks = job_checks(member)
    random = [checks.random_job(member, rng) for _ in range(count)]
    corners = (job for job in checks.corner_jobs(member) if job.operands[0].size <= _LONGEST_JOB)
    return list(chain(random, islice(corners, count)))


class SharedChecks(Checks[Shared]):
    signoff_cores = (
        "share: gelu --n 8 --b 5; tanh --in-format u8/6 --out-format 8/7; "
        "sigmoid --in-format 8/4 --out-format u8/8",
        "share --loadable --contexts 3: tanh --in-format 5/2 --out-format 6/5; "
        "gelu --in-format 5/2 --out-format 6/3",
    )
    """The words for `sspu share`, and after the colon those for each member."""
    takes_any_keep = False
    bench_module = f"{__name__}.bench"

    def scenarios(self, spec: Shared, quick: bool) -> dict[str, Scenario]:
        return scenarios(spec, quick)

    def long_scenarios(self, spec: Shared) -> dict[str, Scenario]:
        return long_scenarios(spec)

    def proofs(self, design: Design) -> list[Proof]:
        return shared_proofs(design)

    def sweep_shape(self, spec: Shared) -> NotApplicable:
        return NotApplicable("A shared core is swept one member at a time.")

    def write_verilog_bench(self, spec: Shared, script: Script, rng: Generator) -> None:
        """The members in the contexts take turns, a packet each. Then the next are loaded."""
        members = [spec.member(index) for index in range(len(spec.members))]
        if spec.loadable:
            del members[max(_IMAGE_WORDS // spec.image_words, 1) :]
        count = max(_JOBS // (2 * len(members)), 1)
        for first in range(0, len(members), spec.contexts):
            turns = []
            for context, member in enumerate(members[first : first + spec.contexts]):
                if spec.loadable:
                    script.load(spec.image(member, context))
                pairs = (requests_and_replies(member, job) for job in _jobs(member, count, rng))
                turns += [(turn, context, pair) for turn, pair in enumerate(chain(*pairs))]
            for _, context, (request, reply) in sorted(turns, key=lambda each: each[:2]):
                script.send(request, context)
                script.expect(reply, context)

    def describe_lanes(self, spec: Shared) -> str:
        wires, lanes = (spec.input, spec.output), spec.input.lanes
        bits_in, bits_out = (8 * wire.lane_bytes for wire in wires)
        inputs = f"{bits_in} bits in"
        holds = f"From its lowest bit, a lane holds {' and then '.join(spec.members[0].operands)}"
        if pins := [spec.pins[role] for role in joined_operands(spec.ports)]:
            inputs = ", ".join(f"{pin.width // lanes} bits on `{pin.name}`" for pin in pins)
            holds = "A lane holds its operand"
        return (
            f"A beat has {lanes} {'lanes' if lanes > 1 else 'lane'}, of {inputs} and "
            f"{bits_out} bits out. {holds}, just as it would in the member's own core."
        )


CHECKS = SharedChecks()
