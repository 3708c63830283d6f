import os

from hypothesis import settings

# Property tests draw the same examples on every run, and none is timed.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Tests run one to a core already; BLAS threads would only contend with them.
os.environ.setdefault("OMP_NUM_THREADS", "1")
