"""The checks of `softmax`."""

from sspu_golden.cores.softmax import Softmax
from sspu_verif.testplan.shapes import RowChecks

from . import stimulus


class SoftmaxChecks(RowChecks[Softmax]):
    signoff_cores = (
        "softmax --n 16 --b 12 --d 3 --mask",
        "softmax --n 12 --b 8 --length 10",
        "softmax --in-format int8:0.09:5 --out-format int8:1/256:-127 --length 10",
        "softmax --in-format bf16 --length 8",
    )

    own_scenarios = (stimulus.rows_back_up,)
    corner_jobs = staticmethod(stimulus.corner_jobs)
    random_job = staticmethod(stimulus.random_job)
    thorough_jobs = staticmethod(stimulus.thorough_jobs)
    cover_points = staticmethod(stimulus.cover_points)


CHECKS = SoftmaxChecks()
