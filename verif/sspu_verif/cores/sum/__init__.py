"""The checks of `sum`."""

from numpy.random import Generator

from sspu_golden.cores.sum import Sum
from sspu_golden.spec.wire import Packet
from sspu_hdl.design import Design
from sspu_verif.testplan import NotApplicable
from sspu_verif.testplan.shapes import RequestChecks

from ...formal import ControlProof
from . import stimulus
from .cover_points import cover_points
from .proofs import requests


class SumChecks(RequestChecks[Sum]):
    signoff_cores = ("sum --dtype fp16 --lanes 2",)
    skips_gates = NotApplicable("This core is too large to simulate as gates; that is not checked.")

    corner_jobs = staticmethod(stimulus.corner_jobs)
    random_job = staticmethod(stimulus.random_job)
    thorough_jobs = staticmethod(stimulus.thorough_jobs)
    long_jobs = staticmethod(stimulus.long_jobs)
    rate_trials = staticmethod(stimulus.rate_trials)
    cover_points = staticmethod(cover_points)
    malformed_packets = staticmethod(stimulus.malformed_packets)

    def thorough_packets(self, spec: Sum, rng: Generator) -> NotApplicable:
        return NotApplicable("The jobs make both plain and seeded requests, on both dims.")

    def answer(self, spec: Sum, packet: Packet) -> Packet:
        return spec.answer(packet)

    def proofs(self, design: Design) -> list[ControlProof]:
        return [requests(design)]


CHECKS = SumChecks()
