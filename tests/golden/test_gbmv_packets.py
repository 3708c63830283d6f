import struct

import numpy as np
import pytest

from sspu_golden.cores.gbmv import Gbmv, GbmvPlan
from sspu_golden.cores.gbmv.packets import decode
from sspu_golden.errors import HardwareError, InputError
from sspu_golden.spec.wire import carry_out
from sspu_verif.cores.gbmv.stimulus import make_job, malformed_packets, with_header
from support.gbmv_cases import assert_equals_netlib, assert_same_bits, floats, varied_jobs


def run(spec, job, answer=None, **limits):
    """The result of a job whose packets the model answers, and those packets."""
    sent = []

    def reply(packets):
        sent.extend(packets)
        return [(answer or spec.answer)(packet) for packet in packets]

    return carry_out(spec.exchange(job, **limits), reply), sent


def words(*values):
    return floats(values).tobytes()


def small_job(spec, trans="N"):
    a, x, y = floats(range(1, 7)), floats([7, 8, 9]), floats([10, 11, 12])
    return spec.job(a, x, y, trans=trans, m=3, n=3, kl=1, ku=0, alpha=0.5, beta=2)


def test_the_layout_of_version_1():
    spec = Gbmv(lanes=4)
    x, y, band = words(7, 8, 9, 0), words(10, 11, 12, 0), words(1, 2, 3, 4, 5, 6, 0, 0)
    for flags, trans, body in ((0, "N", x + y + band), (1, "T", x + band + y)):
        header = struct.pack("<2sBBHHhhHHff8x", b"GB", 1, flags, 3, 3, 1, 0, 2, 0, 0.5, 2)
        _, (packet,) = run(spec, small_job(spec, trans))
        assert packet.tobytes() == header + body
    assert [reply.tobytes() for reply in spec.replies(small_job(spec))] == [words(23.5, 41, 62.5)]


@pytest.mark.parametrize(("lanes", "max_words"), [(1, 40), (2, 64), (4, 300), (16, 15_872)])
def test_tiling_changes_no_bit_and_keeps_to_the_packet_size(lanes, max_words):
    spec = Gbmv(lanes=lanes)
    for job in varied_jobs(spec, 120, seed=lanes):
        output, sent = run(spec, job, max_words=max_words)
        assert_same_bits(output, spec.model(job), job.arguments)
        assert all(packet.size <= 4 * max_words for packet in sent)


@pytest.mark.parametrize("trans", "NT")
@pytest.mark.parametrize(
    "shape",
    [
        (700, 600, 90, 130),
        (1500, 3, 1400, 0),
        (3, 700, 0, 650),
        (2000, 600, 1, 2),
        (600, 2000, 2, 1),
    ],
)
def test_work_beyond_the_buffers_sends_each_entry_once(trans, shape):
    spec, (m, n, kl, ku) = Gbmv(), shape
    job = make_job(spec, np.random.default_rng(4), trans=trans, m=m, n=n, kl=kl, ku=ku)
    output, sent = run(spec, job)
    assert_equals_netlib(job, output)
    bands = [decode(packet, 1, spec.plan).product.band for packet in sent]
    entries = sum(len(entry) for band in bands for *_, entry in band.diagonals(upward=False))
    assert len(sent) > 1
    assert entries == np.count_nonzero(~np.isnan(job.operands[0]))


def test_a_stored_plan_sets_the_size_of_tiles():
    spec = Gbmv()
    spec = spec.with_plan(GbmvPlan(vector_beats=128, max_lda=4))
    job = make_job(spec, np.random.default_rng(5), trans="N", m=300, n=300, kl=3, ku=3)
    output, sent = run(spec, job)
    assert len(sent) >= 6
    assert_equals_netlib(job, output)


@pytest.mark.parametrize("fields", [{"vector_beats": 500}, {"max_lda": 0}, {"max_lda": 257}])
def test_an_impossible_plan_is_refused(fields):
    with pytest.raises(ValueError, match=next(iter(fields))):
        GbmvPlan(**fields)


def test_packets_too_small_for_any_work_are_refused():
    with pytest.raises(InputError, match="too small"):
        run(Gbmv(), small_job(Gbmv()), max_words=9)


@pytest.mark.parametrize("lanes", [1, 16])
def test_every_malformed_packet_draws_a_refusal(lanes):
    spec = Gbmv(lanes=lanes)
    packets = malformed_packets(spec, np.random.default_rng(6))
    replies = {spec.answer(packet).tobytes() for packet in packets}
    assert replies == {struct.pack("<I", 0xFFC0_0000 + fault) for fault in (1, 2, 3)}


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda packet: with_header(packet, version=2), "header is not valid"),
        (lambda packet: packet[:-4], "ended early"),
        (lambda packet: np.tile(packet, 2), "too long"),
    ],
)
def test_the_host_reports_a_refusal(damage, message):
    spec = Gbmv()
    with pytest.raises(HardwareError, match=message):
        run(spec, small_job(spec), lambda packet: spec.answer(damage(packet)))


def test_the_host_reports_a_reply_of_the_wrong_length():
    spec = Gbmv()
    with pytest.raises(HardwareError, match="8 bytes where 12 are due"):
        run(spec, small_job(spec), lambda packet: spec.answer(packet)[4:])
