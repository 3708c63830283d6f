"""More short rows than the core can hold summaries for, against a sink that lags."""

from typing import cast

from sspu_golden.cores.softmax import Softmax
from sspu_verif.testplan.driver import StreamDriver
from sspu_verif.testplan.scenarios import check_jobs

from .stimulus import mixed_rows

_PILE = 120  # Enough to fill both buffers' summaries, and the stages between them.
_HOLD = 400


async def rows_back_up(bench: StreamDriver) -> None:
    spec, rng = cast(Softmax, bench.spec), bench.rng
    for pace in [(0.2, 0.7)] if bench.quick else [(0, 0), (0.2, 0.7), (0.5, 0.9)]:
        bench.pace(*pace)
        if not any(pace):
            bench.hold_sink(_HOLD)
        lengths = rng.choice([1, 1, 1, spec.lanes + 1], _PILE).tolist()
        await check_jobs(bench, [mixed_rows(spec, lengths, rng)])
    await bench.expect_silence()
