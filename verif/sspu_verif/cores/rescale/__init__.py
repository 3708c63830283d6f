"""The checks of `rescale`."""

from sspu_golden.cores.rescale import Rescale
from sspu_verif.testplan.shapes import ElementwiseChecks

from . import stimulus

_CHANNELS = range(64)
_SCALES = ",".join(f"{5e-6 * 1.06**channel:.3g}" for channel in _CHANNELS)
_BIASES = ",".join(str(7919 * channel**2 % 20001 - 10000) for channel in _CHANNELS)


class RescaleChecks(ElementwiseChecks[Rescale]):
    # What follows a convolution. Its clamp lets through results on both sides of zero.
    signoff_cores = (
        "rescale --in-format 32/0 --out-format int8:0.05:-3 --clamp -101,117 "
        f"--scale {_SCALES} --bias {_BIASES}",
    )

    corner_jobs = staticmethod(stimulus.corner_jobs)
    random_job = staticmethod(stimulus.random_job)
    thorough_jobs = staticmethod(stimulus.thorough_jobs)
    cover_points = staticmethod(stimulus.cover_points)


CHECKS = RescaleChecks()
