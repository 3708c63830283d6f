"""The tests of a shared core: contexts, images, stalls and resets together."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from functools import partial, wraps
from typing import cast

import numpy as np

from sspu_golden.sharing import ContextSpan, Shared, image
from sspu_verif.testplan.contexts import WORD_BYTES, ContextDriver
from sspu_verif.testplan.driver import Scenario, StreamDriver
from sspu_verif.testplan.jobs import job_checks
from sspu_verif.testplan.scenarios import PACES, by_name

from .traffic import Traffic

_AT_ONCE = 4  # Contexts in one mix.
_IMAGE_WORDS, _QUICK_IMAGE_WORDS = 1 << 13, 1 << 9  # Fewer steps are taken where images are long.
_LONGEST_JOB = 1 << 12
_CYCLES_TO_START = 3  # For a sender of images.
_WORDS_INSIDE = 2  # An image that waits has had its header taken, and one more word.
_SILENCE = 40
_FAMILY_MEMBERS = 4
_MIXED_HERE = ("reset_", "source_wakes_first", "sink_waits_for_valid")
"""The family's tests whose place those of this module take."""


def _scenario(test: Callable[[Traffic], Awaitable[None]]) -> Scenario:
    @wraps(test)
    async def scenario(bench: StreamDriver) -> None:
        await test(Traffic(cast(ContextDriver, bench)))
        await bench.expect_silence(_SILENCE)

    return scenario


def _turns(traffic: Traffic, quick: int, full: int) -> int:
    """How often to repeat a step that loads some images."""
    most, words = (quick, _QUICK_IMAGE_WORDS) if traffic.bench.quick else (full, _IMAGE_WORDS)
    if not traffic.spec.loadable:
        return most
    return min(max(words // traffic.spec.image_words, 2), most)


def _some_contexts(traffic: Traffic, most: int = _AT_ONCE) -> list[int]:
    chosen: list[int] = traffic.rng.permutation(traffic.spec.contexts)[:most].tolist()
    return chosen


def _void_ids(spec: Shared) -> range:
    return range(spec.contexts, 1 << spec.id_bits)


def _fill(traffic: Traffic, contexts: Sequence[int]) -> None:
    for context in contexts if traffic.spec.loadable else ():
        traffic.load(context)


def _send_row(traffic: Traffic, context: int) -> None:
    """Or one beat, for an element-wise core."""
    traffic.send(traffic.full_beats(context, traffic.member_for(context).row_beats))


def _bad_length(traffic: Traffic, context: int, words: int) -> bytes:
    """Noise. In one that is too long, a good image starts where this one should have ended."""
    good = traffic.image(context, 0)
    data = good[:WORD_BYTES] + traffic.rng.bytes(len(good) - WORD_BYTES) + good + good
    return data[: WORD_BYTES * words]


def _bad_header(traffic: Traffic, context: int, flipped: int) -> bytes:
    """Noise, after a header with these bits wrong."""
    header = image.header(traffic.spec.hardware_id, context) ^ flipped
    noise = traffic.rng.bytes(WORD_BYTES * (traffic.spec.image_words - 1))
    return header.to_bytes(WORD_BYTES, "little") + noise


def _wrong_lengths(spec: Shared) -> list[int]:
    words = spec.image_words
    lengths = dict.fromkeys([words - 1, words + 1, 1, 2 * words, 2, words // 2, 2 * words - 1])
    return [length for length in lengths if length != words]


def _bad_images(traffic: Traffic, context: int) -> Iterator[bytes]:
    """Those that must change nothing. The first ones differ most from each other."""
    spec, good = traffic.spec, traffic.image(context, 0)
    stranger = _bad_header(traffic, context, 1 << image.CONTEXT_BITS)
    yield stranger[:WORD_BYTES]
    yield stranger[:WORD_BYTES] + _bad_length(traffic, context, spec.image_words)
    yield stranger + good[:WORD_BYTES]
    if spec.contexts < 1 << image.CONTEXT_BITS:
        yield _bad_header(traffic, spec.contexts, 0)
    for bit in traffic.rng.permutation(image.WORD_BITS).tolist():
        if context ^ 1 << bit >= spec.contexts:
            yield _bad_header(traffic, context, 1 << bit)


async def _stir(traffic: Traffic, contexts: Sequence[int], *, bad: bool = False) -> None:
    """Random jobs, and images that arrive among them. Every context ends up loaded."""
    spec, rng = traffic.spec, traffic.rng
    void = rng.choice(_void_ids(spec), 1).tolist() if bad and _void_ids(spec) else []
    beats = traffic.mix_random([*contexts, *void], 1 if traffic.bench.quick else 2)
    images = _turns(traffic, 3, 8) if spec.loadable else 0
    for context in rng.choice(contexts, images).tolist():
        await traffic.bench.wait(1 + int(rng.integers(2 * beats // images + 1)))
        if bad:
            traffic.load_words(_bad_header(traffic, context, 1 << int(rng.integers(8, 32))))
            traffic.load_words(_bad_length(traffic, context, rng.choice(_wrong_lengths(spec))))
        traffic.load(context)
    _fill(traffic, [context for context in contexts if context not in traffic.members])


async def mixed_contexts(traffic: Traffic, pace: str) -> None:
    """Contexts change and are loaded at random. The first beats find theirs empty."""
    traffic.bench.pace(*PACES[pace])
    await _stir(traffic, _some_contexts(traffic))
    await traffic.settle()


@_scenario
async def mixed_with_faults(traffic: Traffic) -> None:
    """Likewise among bad images and beats with no context, which must harm no other."""
    traffic.bench.pace(0.2, 0.4)
    await _stir(traffic, _some_contexts(traffic), bad=True)
    await traffic.settle()


@_scenario
async def every_member(traffic: Traffic) -> None:
    """Each member and each context has a turn, with the member's corners unless it is quick."""
    spec, count = traffic.spec, len(traffic.spec.members)
    turns, step = range(max(count, spec.contexts)), min(spec.contexts, _AT_ONCE)
    for first in turns[::step]:
        jobs = {}
        for turn in turns[first : first + step]:
            context, member = turn % spec.contexts, spec.members[turn % count]
            if spec.loadable:
                traffic.load(context, turn % count)
            jobs[context] = [traffic.random_job(context)]
            if turn < count and not traffic.bench.quick:
                corners = job_checks(member).corner_jobs(member)
                jobs[context] += [job for job in corners if job.operands[0].size <= _LONGEST_JOB]
        await traffic.settle()
        traffic.mix(jobs)
        await traffic.settle()


@_scenario
async def changes_cost_no_cycle(traffic: Traffic) -> None:
    """Nor do images for another context, and they go at a word a cycle."""
    spec, bench = traffic.spec, traffic.bench
    contexts = _some_contexts(traffic)
    _fill(traffic, contexts)
    await traffic.settle()
    size = min(member.row_beats for member in spec.members)
    if spec.span == ContextSpan.PACKET:
        size = 2
    packets = max(64 // size, 4)

    async def span(used: Sequence[int], reloaded: int | None = None) -> int:
        beats = traffic.full_beats(contexts[0], size)
        for context in np.resize(used, packets):
            traffic.send(beats._replace(ids=np.full(size, context)))
        if reloaded is not None:
            await _load_at_full_rate(traffic, reloaded)
        await traffic.settle()
        return bench.take_span()

    alone, mixed = await span(contexts[:1]), await span(contexts)
    assert mixed <= alone, f"changes of context cost {mixed - alone} cycles"
    if spec.loadable and len(contexts) > 1:
        loading = await span(contexts[1:], contexts[0])
        assert loading <= alone, f"images for another context cost {loading - alone} cycles"
    elif spec.loadable:
        await _load_at_full_rate(traffic, contexts[0])


async def _load_at_full_rate(traffic: Traffic, context: int) -> None:
    images = _turns(traffic, 5, 5)
    for _ in range(images):
        traffic.load(context)
    await traffic.bench.wait(images * traffic.spec.image_words + _CYCLES_TO_START)
    assert not traffic.bench.images_unsent, "images for an idle context took over a cycle a word"


@_scenario
async def no_context(traffic: Traffic) -> None:
    """Each such `tid` raises `fault` by itself, and needs no image. Reset lowers `fault`."""
    for tid in traffic.rng.permutation(_void_ids(traffic.spec))[:_AT_ONCE].tolist():
        _send_row(traffic, tid)
        await traffic.settle()
        await traffic.reset()
        await traffic.settle()


@_scenario
async def beats_race_images(traffic: Traffic) -> None:
    """A beat comes in each cycle around an image's first word, and around its last."""
    (context,), words = _some_contexts(traffic, 1), traffic.spec.image_words
    traffic.load(context)
    delays = [0, 1, -1, 2, -2, words - 1, words, words - 2, words + 1, -3, -4, -5, -6, -7, -8]
    for delay in delays[: _turns(traffic, 5, len(delays))]:
        await traffic.settle()
        first, second = partial(traffic.load, context), partial(_send_row, traffic, context)
        if delay < 0:
            first, second = second, first
        first()
        if delay:
            await traffic.bench.wait(abs(delay))
        second()
        traffic.load(context)  # A beat that waited must have its image before the next begins.
    await traffic.settle()


async def _load_while_stopped(traffic: Traffic, rows: Sequence[int], idle: Sequence[int]) -> int:
    """Send a row for each of `rows` to a stopped sink, and load the `idle` and then the last one's.

    Gives the beats that the core had taken.
    """
    bench, words = traffic.bench, traffic.spec.image_words
    bench.pace(0, 1)
    for context in rows:
        _send_row(traffic, context)
    await bench.wait(len(rows) + _SILENCE)
    for context in idle:
        await _load_at_full_rate(traffic, context)
    traffic.load(rows[-1])
    await bench.wait(words + _SILENCE)
    assert bench.images_unsent or words <= _WORDS_INSIDE, "an image did not wait for a beat"
    bench.pace()
    return int((await traffic.settle())[-1])


@_scenario
async def images_wait_for_their_own_beats(traffic: Traffic) -> None:
    """For one row, for a full core, and for one beat that stands behind another context's."""
    contexts = _some_contexts(traffic, 2 if traffic.bench.quick else _AT_ONCE)
    _fill(traffic, contexts)
    await traffic.settle()
    row_beats = max(member.row_beats for member in traffic.spec.members)
    for context in contexts:
        others = [other for other in contexts if other != context][:1]
        await _load_while_stopped(traffic, [context], others)
        room = await _load_while_stopped(traffic, [context] * max(_SILENCE // row_beats, 2), [])
        if others and row_beats == 1:
            await _load_while_stopped(traffic, [*others * (room - 1), context], [])


async def _require_empty(traffic: Traffic, context: int) -> None:
    """A beat for it is taken, and waits for the next image."""
    _send_row(traffic, context)
    await traffic.bench.expect_silence(_SILENCE)
    traffic.load(context)
    starts = await traffic.settle()
    assert starts[-1] > 0, "a beat for an empty context was not taken"


@_scenario
async def images_of_the_wrong_length(traffic: Traffic) -> None:
    """Each raises `fault` by itself, and empties its own context alone."""
    for words in _wrong_lengths(traffic.spec)[: _turns(traffic, 3, 7)]:
        context, *others = _some_contexts(traffic, 2)
        _fill(traffic, [context, *others])
        await traffic.settle()
        traffic.load_words(_bad_length(traffic, context, words))
        await traffic.settle()
        for other in others:
            _send_row(traffic, other)
        await traffic.settle()
        await _require_empty(traffic, context)
        await traffic.reset()


@_scenario
async def images_for_other_hardware(traffic: Traffic) -> None:
    """Each raises `fault` by itself, and changes nothing."""
    (context,) = _some_contexts(traffic, 1)
    for data in list(_bad_images(traffic, context))[: _turns(traffic, 5, 40)]:
        traffic.load(context)
        traffic.load_words(data)
        await traffic.settle()
        traffic.send(traffic.full_beats(context, max(traffic.member_for(context).row_beats, 8)))
        await traffic.settle()
        await traffic.reset()


@_scenario
async def sink_waits_for_valid(traffic: Traffic) -> None:
    contexts = _some_contexts(traffic)
    _fill(traffic, contexts)
    await traffic.settle()
    traffic.bench.hold_sink(500)
    traffic.mix_random(contexts)
    _fill(traffic, contexts)
    await traffic.settle()


@_scenario
async def resets(traffic: Traffic) -> None:
    """In mid-packet and mid-image, at full rate, backed up, and with senders that wake first."""
    bench, spec, rng = traffic.bench, traffic.spec, traffic.rng
    paces = [(0, 1), *PACES.values()]
    for turn in range(_turns(traffic, 4, 15)):
        contexts = _some_contexts(traffic, 2)
        _fill(traffic, contexts)
        await traffic.settle()
        gaps, stalls = paces[turn % len(paces)]
        bench.pace(gaps, stalls)
        void = list(_void_ids(spec)[: turn % 2])
        beats = traffic.mix_random([*contexts, *void], 2)
        await bench.wait(beats + 200 if stalls == 1 else int(rng.integers(2, beats // 2 + 20)))
        if spec.loadable:
            if turn % 3 == 1:
                traffic.load_words(_bad_header(traffic, 0, 1 << image.CONTEXT_BITS))
            _fill(traffic, rng.permutation(spec.contexts)[:2].tolist())
            await bench.wait(int(rng.integers(2, spec.image_words + 3)))
        await traffic.reset(longer_by=(0, 0, 2)[turn % 3])
        bench.pace()
        if spec.loadable and turn % 3 < 2:
            await _require_empty(traffic, contexts[0])
        _fill(traffic, contexts)
        traffic.mix_random(contexts)
        await traffic.settle()


async def _as_member(bench: StreamDriver, member: int, test: Scenario) -> None:
    """One of the family's own tests, which takes the shared core for that member's."""
    traffic = Traffic(driver := cast(ContextDriver, bench))
    spec, context = traffic.spec, member % traffic.spec.contexts
    if spec.loadable:
        traffic.load(context, member)
        await traffic.settle()
    driver.spec, driver.ids = spec.member(member), context
    await test(driver)
    assert (driver.take_ids() == context).all(), "a beat's tid is not that of its input"
    assert not driver.context_fault, "fault is high, although every tid and image was good"


def _family_tests(spec: Shared, member: int, tests: dict[str, Scenario]) -> dict[str, Scenario]:
    return {
        f"member{member}/{name}": partial(_as_member, member=member, test=test)
        for name, test in tests.items()
        if not name.startswith(_MIXED_HERE)
    }


def _chosen_members(spec: Shared) -> list[int]:
    """Those that get all of their family's tests under cocotb."""
    last = len(spec.members) - 1
    return sorted({last * turn // (_FAMILY_MEMBERS - 1) for turn in range(_FAMILY_MEMBERS)})


def scenarios(spec: Shared, quick: bool) -> dict[str, Scenario]:
    found = {
        f"mixed_contexts/pace={pace}": _scenario(partial(mixed_contexts, pace=pace))
        for pace in PACES
    }
    found |= by_name(every_member, changes_cost_no_cycle)
    if _void_ids(spec):
        found |= by_name(no_context)
    if spec.loadable:
        found |= by_name(beats_race_images, images_wait_for_their_own_beats)
        found |= by_name(images_of_the_wrong_length, images_for_other_hardware)
    if spec.loadable or _void_ids(spec):
        found |= by_name(mixed_with_faults)
    found |= by_name(resets, sink_waits_for_valid)
    for index in _chosen_members(spec)[-1 if quick else 0 :]:
        tests = job_checks(spec.members[index]).scenarios(spec.members[index], quick)
        if quick:
            tests = {name: test for name, test in tests.items() if "random_data" not in name}
        found |= _family_tests(spec, index, tests)
    return found


def long_scenarios(spec: Shared) -> dict[str, Scenario]:
    """Every member's long tests, and the others of those that cocotb leaves out."""
    found, chosen = dict[str, Scenario](), _chosen_members(spec)
    for index, member in enumerate(spec.members):
        checks = job_checks(member)
        tests = cast(dict[str, Scenario], checks.long_scenarios(member))
        if index not in chosen:
            tests |= checks.scenarios(member, quick=False)
        found |= _family_tests(spec, index, tests)
    return found
