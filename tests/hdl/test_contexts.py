"""The order of beats and images in a loadable core, and its faults, on compiled RTL."""

from functools import cache

import numpy as np
import pytest

import sspu
from sspu_verif.sim.compiled import Simulator
from support import long

CONTEXTS = 3


@cache
def unit():
    """Member k gives k + 1, whatever its input, so a result says which image it met."""
    formats = {"in_format": "4/0", "out_format": "8/0"}
    layers = [sspu.core("function", expr=f"0 * x + {k + 1}", **formats) for k in range(8)]
    return sspu.share(layers, loadable=True, contexts=CONTEXTS)


def image(member, context):
    return unit().members[member].image(context)


@pytest.fixture
def rtl():
    return Simulator(unit()._design)


def send(rtl, *ids):
    rtl.send(np.arange(len(ids), dtype=np.uint8) % 16, ids=ids)


def results(rtl):
    return rtl.receive(patience=2000)[0].tolist()


def loaded(rtl, *members):
    for context, member in enumerate(members):
        rtl.load(image(member, context))
    rtl.flush()
    rtl.tick(2)


def test_a_beat_for_an_empty_context_is_taken_and_waits_and_later_ones_wait_behind_it(rtl):
    loaded(rtl, 0)
    send(rtl, 1, 0, 0)
    rtl.tick(100)
    assert not rtl.anything_waiting
    # This image does not wait for the beats behind, which have not been taken.
    rtl.load(image(4, 0))
    rtl.load(image(5, 1))
    rtl.load(image(6, 1))
    assert results(rtl) == [6, 5, 5]
    assert rtl.take_image_starts().tolist()[:3] == [0, 1, 1]


def test_reset_empties_every_context(rtl):
    loaded(rtl, 0, 1, 2)
    for context in range(CONTEXTS):
        rtl.reset()
        send(rtl, context)
        rtl.tick(100)
        assert not rtl.anything_waiting
        rtl.load(image(7, context))
        assert results(rtl) == [8]


def test_an_image_goes_at_a_word_a_cycle_while_other_contexts_run_at_full_rate(rtl):
    loaded(rtl, 0, 1)
    send(rtl, *[0, 1] * 200)
    rtl.tick(20)
    for _ in range(5):
        rtl.load(image(3, 2))
    rtl.tick(5 * len(image(3, 2)) // 4)
    assert rtl.images_unsent == 0
    assert results(rtl) == [1, 2] * 200
    assert rtl.take_span() == 400 + unit().latency


def test_an_image_waits_only_for_the_beats_of_its_own_context(rtl):
    loaded(rtl, 0, 1)
    rtl.stall(0, 1)
    send(rtl, 0, 0)
    rtl.tick(20)
    rtl.load(image(5, 1))
    rtl.load(image(4, 0))
    rtl.tick(200)
    assert rtl.images_unsent == 1
    rtl.stall(0, 0)
    send(rtl, 0, 1)
    assert results(rtl) + results(rtl) == [1, 1, 5, 6]


def test_a_tid_with_no_context_gives_zero_and_a_fault_that_lasts_until_reset(rtl):
    loaded(rtl, 0)
    assert not rtl.context_fault
    send(rtl, 0, CONTEXTS, 0)
    assert results(rtl) == [1, 0, 1]
    assert rtl.take_ids().tolist() == [0, CONTEXTS, 0]
    rtl.tick(50)
    assert rtl.context_fault
    rtl.reset()
    rtl.tick(2)
    assert not rtl.context_fault


def with_header_bit(data, bit):
    header = int.from_bytes(data[:4], "little") ^ 1 << bit
    return header.to_bytes(4, "little") + data[4:]


@pytest.mark.parametrize("bit", range(2, 32))
def test_an_image_for_other_hardware_or_no_context_changes_nothing(rtl, bit):
    loaded(rtl, 0)
    rtl.load(with_header_bit(image(5, 0), bit))
    rtl.flush()
    send(rtl, 0)
    assert results(rtl) == [1]
    assert rtl.context_fault


@pytest.mark.parametrize("words", [1, 2, 16, 18, 34, 49])
def test_an_image_of_the_wrong_length_empties_its_context(rtl, words):
    loaded(rtl, 0, 1)
    assert len(image(5, 0)) == 4 * 17
    rtl.load((image(5, 0) * 3)[: 4 * words])
    rtl.flush()
    send(rtl, 1, 0)
    rtl.tick(100)
    assert rtl.context_fault and rtl.take_ids().tolist() == [1]
    rtl.load(image(6, 0))
    assert results(rtl) == [2, 7]


@pytest.mark.parametrize("seed", range(12))
def test_every_beat_meets_the_image_that_the_order_of_the_two_streams_gives(rtl, seed):
    rng = np.random.default_rng(seed)
    rtl.stall(*[(0, 0), (0.3, 0.3), (0.1, 0.8), (0.7, 0)][seed % 4], seed=seed)
    ids = rng.integers(0, CONTEXTS, 1500).repeat(rng.choice([1, 1, 9], 1500))
    send(rtl, *ids)
    # Each is its context and its result, which is None if it is too short.
    images = [(c, None if rng.random() < 0.1 else k) for c, k in rng.integers(0, [3, 8], (300, 2))]
    images += [(context, 0) for context in range(CONTEXTS)]
    for context, member in images:
        rtl.load(image(0, context)[:-4] if member is None else image(member, context))
        rtl.tick(int(rng.choice([0, 0, 25, 60])))
    got = results(rtl)
    rtl.flush()
    starts, due = rtl.take_image_starts(), []
    for context in range(CONTEXTS):
        own = [(start, k) for start, (c, k) in zip(starts, images, strict=True) if c == context]
        begun = np.searchsorted([start for start, _ in own], np.arange(len(ids)), "right")
        next_good = [next(k for _, k in own[at:] if k is not None) for at in range(len(own))]
        due.append(np.take(next_good, np.maximum(begun - 1, 0)) + 1)
    assert got == np.choose(ids, due).tolist()


def rescale(in_format, out_format, **options):
    return sspu.core("rescale", in_format=in_format, out_format=out_format, lanes=2, **options)


def softmax(in_format):
    return sspu.core("softmax", in_format=in_format, out_format="u8/8", length=5, mask=True)


def layernorm(in_format, out_format, **options):
    return sspu.core("layernorm", in_format=in_format, out_format=out_format, length=3, **options)


# The first of each is the only member. The others are fitted, at the ends of its room.
LAYERS = {
    "rescale": lambda: [
        rescale("8/0", "8/0", scale=[0.1, 0.2, 0.3, 0.9, 2, 0.5]),
        rescale("uint8:1:200", "uint8:1:3", scale=7.9, bias=190, clamp=(4, 250)),
        rescale("8/0", "8/0", scale=[1e-9, 3e-8, 0.25, 0.5], bias=[2**31 - 1, -(2**31), 0, 1]),
    ],
    "softmax": lambda: [softmax("8/5"), softmax("uint8:0.12:9"), softmax("8/7")],
    "layernorm": lambda: [
        layernorm("8/4", "8/5", bias=[0.5, 0, 0]),
        layernorm("uint8:0.0625:9", "uint8:0.03125:255", weight=[2, -2, 0], bias=[-1, -1, -0.3]),
        layernorm("int8:0.0625:100", "int8:0.03125:-128", weight=[-2, 0.01, 2], bias=[1, 1, 1]),
    ],
}


def reply_due(member, packet):
    """A packet may end before its channels do."""
    spec = member._spec
    width = spec.channels if member.kind == "rescale" else spec.length
    codes = spec.in_format.from_bits(np.pad(packet, (0, -packet.size % width)).astype(np.int64))
    return spec.output.encode(member.model(codes.reshape(-1, width)).ravel()[: packet.size])


@pytest.mark.parametrize("kind", ["rescale", long("softmax"), long("layernorm")])
def test_a_row_or_packet_keeps_the_image_that_its_first_beat_met(kind):
    layers, rng = LAYERS[kind](), np.random.default_rng(1)
    core = sspu.share(layers[:1], loadable=True, contexts=CONTEXTS)
    members, rtl, spec = list(map(core.fit, layers)), Simulator(core._design), layers[0]._spec
    for stalls in (0, 0), (0.3, 0.3), (0.1, 0.8), (0.8, 0):
        rtl.reset()
        rtl.stall(*stalls)
        packets, first_beat = [], 0
        for context in rng.integers(0, CONTEXTS, 250):
            beats = rng.integers(1, 12) if kind == "rescale" else spec.row_beats
            packet = rng.integers(0, 256, beats * spec.lanes, np.uint8)
            rtl.send(packet, ids=[context, *rng.integers(0, CONTEXTS + 1, beats - 1)])
            packets.append((context, range(first_beat, first_beat + beats), packet))
            first_beat += beats
        # Each is its context and its member, which is None if it is too short.
        images = [(c, None if rng.random() < 0.1 else k) for c, k in rng.integers(0, 3, (60, 2))]
        images += [(context, 0) for context in range(CONTEXTS)]
        for context, k in images:
            rtl.load(members[0].image(context)[:-4] if k is None else members[k].image(context))
            rtl.tick(int(rng.choice([0, 3, 40, 90])))
        replies = rtl.receive(len(packets), patience=5000)
        rtl.flush()

        starts, interrupted = rtl.take_image_starts().tolist(), 0
        for (context, beats, packet), reply in zip(packets, replies, strict=True):
            own = [(at, k) for at, (c, k) in zip(starts, images, strict=True) if c == context]
            latest = max(sum(at <= beats[0] for at, _ in own) - 1, 0)
            met = next(members[k] for _, k in own[latest:] if k is not None)
            np.testing.assert_array_equal(reply, reply_due(met, packet))
            interrupted += any(at in beats[1:] for at, _ in own)
        assert interrupted
