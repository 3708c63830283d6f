"""The checks of `gbmv`."""

from sspu_golden.cores.gbmv import Gbmv
from sspu_hdl.design import Design
from sspu_verif.testplan.base import TOO_LARGE_FOR_GATES
from sspu_verif.testplan.shapes import RequestChecks

from ...formal import ControlProof
from . import stimulus
from .proofs import requests


class GbmvChecks(RequestChecks[Gbmv]):
    signoff_cores = ("gbmv --lanes 2",)
    skips_gates = TOO_LARGE_FOR_GATES

    corner_jobs = staticmethod(stimulus.corner_jobs)
    random_job = staticmethod(stimulus.random_job)
    thorough_jobs = staticmethod(stimulus.thorough_jobs)
    long_jobs = staticmethod(stimulus.long_jobs)
    rate_trials = staticmethod(stimulus.rate_trials)
    cover_points = staticmethod(stimulus.cover_points)
    malformed_packets = staticmethod(stimulus.malformed_packets)
    thorough_packets = staticmethod(stimulus.thorough_packets)

    def proofs(self, design: Design) -> list[ControlProof]:
        return [requests(design)]


CHECKS = GbmvChecks()
