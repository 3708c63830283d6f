"""The checks of `sum`."""

from numpy.random import Generator

from sspu_golden.cores.sum import Sum
from sspu_hdl.design import Design
from sspu_verif.testplan.base import TOO_LARGE_FOR_GATES, NotApplicable
from sspu_verif.testplan.shapes import RequestChecks

from ...formal import ControlProof
from . import stimulus
from .proofs import requests


class SumChecks(RequestChecks[Sum]):
    signoff_cores = ("sum --dtype fp16 --lanes 2",)
    skips_gates = TOO_LARGE_FOR_GATES

    corner_jobs = staticmethod(stimulus.corner_jobs)
    random_job = staticmethod(stimulus.random_job)
    thorough_jobs = staticmethod(stimulus.thorough_jobs)
    long_jobs = staticmethod(stimulus.long_jobs)
    rate_trials = staticmethod(stimulus.rate_trials)
    cover_points = staticmethod(stimulus.cover_points)
    malformed_packets = staticmethod(stimulus.malformed_packets)

    def thorough_packets(self, spec: Sum, rng: Generator) -> NotApplicable:
        return NotApplicable("The jobs make both seeded and unseeded requests, on both dims.")

    def proofs(self, design: Design) -> list[ControlProof]:
        return [requests(design)]


CHECKS = SumChecks()
