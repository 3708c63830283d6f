"""The checks of `gbmv`."""

from sspu_golden.cores.gbmv import Gbmv
from sspu_golden.spec.wire import Packet
from sspu_hdl.design import Design
from sspu_verif.testplan import NotApplicable
from sspu_verif.testplan.shapes import RequestChecks

from ...formal import ControlProof
from . import stimulus
from .cover_points import cover_points
from .proofs import requests


class GbmvChecks(RequestChecks[Gbmv]):
    signoff_cores = ("gbmv --lanes 2",)
    skips_gates = NotApplicable("This core is too large to simulate as gates; that is not checked.")

    corner_jobs = staticmethod(stimulus.corner_jobs)
    random_job = staticmethod(stimulus.random_job)
    thorough_jobs = staticmethod(stimulus.thorough_jobs)
    long_jobs = staticmethod(stimulus.long_jobs)
    rate_trials = staticmethod(stimulus.rate_trials)
    cover_points = staticmethod(cover_points)
    malformed_packets = staticmethod(stimulus.malformed_packets)
    thorough_packets = staticmethod(stimulus.thorough_packets)

    def answer(self, spec: Gbmv, packet: Packet) -> Packet:
        return spec.answer(packet)

    def proofs(self, design: Design) -> list[ControlProof]:
        return [requests(design)]


CHECKS = GbmvChecks()
