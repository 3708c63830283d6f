"""What every function core between fixed formats must keep, and seeded cores to hold to it."""

import numpy as np

from sspu_golden.spec.catalogue import make_spec
from sspu_verif.testplan.stimulus import Stimulus
from support import reloaded
from support.random_expressions import random_expression

REFUSED = {150, 204, 220}
"""The seeds whose function has no value somewhere, or is too rough for so wide an input."""


def codes_to_try(spec):
    """Every input of up to 16 bits, in order. Otherwise the ends and samples of every segment."""
    stimulus = Stimulus(spec, np.random.default_rng(1))
    jobs = [*stimulus.corner_jobs(), *stimulus.thorough_jobs()]
    return np.unique(np.concatenate([job.operands[0] for job in jobs]))


def assert_keeps_the_promise(spec):
    job = spec.job(codes_to_try(spec))
    (x,), output = job.operands, spec.result.check("output", spec.model(job))
    error = spec.error(job, output)
    assert np.abs(error).max() < spec.error_bound, (spec.flags, x[np.abs(error).argmax()])
    if spec.operand.bits <= 8 and spec.max_error <= 1:
        assert np.abs(error).max() <= 0.5 + 2.0**-12, spec.flags
    if spec.operand.bits <= 16:
        steps, true_steps = np.diff(output), np.diff(output - error)
        against = np.flatnonzero((steps * true_steps < 0) & (np.abs(true_steps) > 2.0**-16))
        assert not against.size, (spec.flags, x[against[:5]])
    assert reloaded(spec) == spec


def _random_format(rng, bits):
    """One of any kind, whose values reach to somewhere from 1/2 to 64."""
    sign, fraction = str(rng.choice(["", "", "u"])), bits - int(rng.integers(0, 8))
    if rng.integers(2):
        return f"{sign}{bits}/{fraction}"
    zero = int(rng.integers(1 << bits)) - (0 if sign else 1 << (bits - 1))
    return (
        f"{sign}int{bits}:{rng.uniform(0.5, 1) * 2.0**-fraction:.3g}:{zero * int(rng.integers(2))}"
    )


def random_core(seed):
    rng = np.random.default_rng(seed)
    in_bits, out_bits = (int(rng.choice([2, 5, 8, 8, 11, 12, 14, 16, 19, 24, 32])) for _ in "io")
    errors = [1, 1, 1, 0.75, 3, 40] + [0.5] * (in_bits <= 16)
    return make_spec(
        "function",
        expr=f"{random_expression(rng)} + x * {rng.choice([0, 0.1, 1])}",
        in_format=_random_format(rng, in_bits),
        out_format=_random_format(rng, out_bits),
        max_error=float(rng.choice(errors)),
        no_dsp=bool(rng.integers(6) == 0),
    )
