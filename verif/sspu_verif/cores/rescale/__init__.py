"""The checks of `rescale`."""

from sspu_golden.cores.rescale import Rescale
from sspu_verif.testplan.shapes import ElementwiseChecks

from . import stimulus


class RescaleChecks(ElementwiseChecks[Rescale]):
    # Wide at both ends. In a narrow core, a multiplier's low bits change no result.
    signoff_cores = (
        "rescale --in-format 32/0 --out-format int31:1:-3 --clamp -1000000007,987654321 "
        "--scale 0.0317,0.43,0.5891,0.77,0.1873 --bias 100,-37,0,-250,9",
    )

    corner_jobs = staticmethod(stimulus.corner_jobs)
    random_job = staticmethod(stimulus.random_job)
    thorough_jobs = staticmethod(stimulus.thorough_jobs)
    cover_points = staticmethod(stimulus.cover_points)


CHECKS = RescaleChecks()
