"""The device's test programs must pass a sound device, whatever they draw."""

import numpy as np

from sspu_golden.cores.device.codes import Op
from sspu_golden.cores.device.spec import DeviceSpec
from sspu_host.transport import GoldenTransport
from sspu_verif.cores.device.stimulus import control
from sspu_verif.cores.device.stimulus.pages import fixed_point_page, random_task


def test_failed_banks_with_a_job_that_fills_a_page(monkeypatch):
    spec, rng = DeviceSpec(ops=("add",), page=301), np.random.default_rng(1)
    task = random_task(Op.ADD, spec.limits, rng)
    full = fixed_point_page(task, spec.limits.page_elements, rng)
    monkeypatch.setattr(control, "random_page", lambda spec, rng: full)
    control.failed_banks_keep_their_error(spec, GoldenTransport(spec), rng)
