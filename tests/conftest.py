import os

import pytest
from hypothesis import settings

# Property tests draw the same examples on every run, and none is timed.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Tests run one to a core already; BLAS threads would only contend with them.
os.environ.setdefault("OMP_NUM_THREADS", "1")

# Workers start on runs of consecutive tests. So one worker makes the long builds, at once, and
# runs the tests that need them, and no other waits for it.
_FIRST = ("hdl/test_device.py", "host/", "app/test_device_examples.py", "hdl/test_gbmv.py")


@pytest.fixture(autouse=True, scope="session")
def _no_progress_lines():
    """What a command writes must not depend on how busy the machine is."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sspu.cli.common.reporting.LOG_SECONDS", 24 * 3600)
        yield


def pytest_collection_modifyitems(items):
    def rank(item):
        ranks = (at for at, start in enumerate(_FIRST) if item.nodeid.startswith(f"tests/{start}"))
        return next(ranks, len(_FIRST))

    items.sort(key=rank)
