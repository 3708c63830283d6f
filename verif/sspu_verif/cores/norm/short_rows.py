"""Rows that tlast cuts short. Their values are not promised, so no job can hold one."""

from typing import cast

from sspu_golden.cores.norm import Norm
from sspu_golden.formats import Array
from sspu_golden.spec.wire import Exchange, interleave
from sspu_verif.testplan.driver import StreamDriver

from .stimulus import some_rows

_PILE = 48  # More short rows than the core can hold summaries for.
_STALLS = 4


def cut_short(spec: Norm, rows: Array, kept: int) -> Exchange[Array]:
    """Sends `kept` elements of the last row, and returns the results of the rows before it."""
    count = rows.size - spec.length + kept
    (reply,) = yield [spec.input.encode(rows.reshape(-1)[:count])]
    return spec.output.decode(reply, count)[: count - kept].reshape(-1, spec.length)


async def short_rows(bench: StreamDriver) -> None:
    """A short row gives as many results as it had, and the whole rows around it are right."""
    spec, rng = cast(Norm, bench.spec), bench.rng
    lengths = sorted({1, spec.lanes, spec.lanes + 1, spec.length - spec.lanes, spec.length - 1})
    cuts = [(1, kept) for kept in lengths if 0 < kept < spec.length]
    # Each packet has so many whole rows, and then a short one.
    plan = [*cuts, *[(0, 1)] * _PILE, (1, int(rng.integers(1, spec.length))), (1, 1)]
    if not bench.quick:
        # Whole rows within the pile, whose statistics must wait in whichever stage they are.
        whole = rng.random(_PILE * _STALLS) < 1 / min(spec.length // spec.lanes + 2, _PILE)
        plan += [(int(flag), 1) for flag in whole]
    for pace in [(0.3, 0.3)] if bench.quick else [(0, 0), (0.3, 0.3), (0, 0.8)]:
        bench.pace(*pace)
        jobs = [bench.admitted(spec.job(some_rows(spec, whole + 1, rng))) for whole, _ in plan]
        packets = zip(jobs, plan, strict=True)
        results = await bench.exchange(
            interleave([cut_short(spec, job.operands[0], kept) for job, (_, kept) in packets])
        )
        for job, result in zip(jobs, results, strict=True):
            if result.size and (wrong := bench.judge(spec.job(job.operands[0][:-1]), result)):
                raise AssertionError(f"beside a short row: {wrong}")
        if bench.hits is not None:
            bench.hits["tlast ends a short row"] += len(plan)
    await bench.expect_silence()
