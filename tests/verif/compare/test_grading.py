import msgspec
import numpy as np
import pytest

from sspu_golden.spec.catalogue import make_spec
from sspu_golden.spec.wire import carry_out
from sspu_verif.compare import chunks
from sspu_verif.compare.grading import Grade, grade, merge
from support import sspu_cli

TANH = make_spec("tanh", n=8, b=6)
X = np.arange(-128, 128)
TRUE = np.tanh(X / 64) / float(TANH.result.step)
NEAREST = np.rint(TRUE).astype(np.int64)


def test_the_bound_is_strict_and_the_worst_input_is_named():
    output = NEAREST.copy()
    output[128] = 3
    found = grade(TANH, TANH.job(X), output, 3)
    assert (found.passed, found.beyond, found.worst_error) == (False, 1, 3)
    assert found.worst_at == "input x=0"
    assert found.mean_error == pytest.approx(np.abs(output - TRUE).mean())
    assert grade(TANH, TANH.job(X), output, 3.001).passed


def test_a_nan_is_never_within():
    spec = make_spec("fadd", dtype="fp16")
    job = spec.job(*np.ones((2, 2), np.float16))
    found = grade(spec, job, np.array([2, np.nan], np.float16), 1e9)
    assert (found.passed, found.not_finite, found.pairs) == (False, 1, 0)


def test_chunks_change_no_result(monkeypatch):
    job = TANH.job(X.reshape(16, 16))
    whole = grade(TANH, job, TANH.model(job), 0.4)
    monkeypatch.setattr(chunks, "BEATS", 50)
    output = chunks.model_in_chunks(TANH, job)
    assert output.dtype == np.int8 and np.array_equal(output, TANH.model(job))
    cut = grade(TANH, job, output, 0.4)
    assert (cut.beyond, cut.worst_at, cut.examples) == (
        whole.beyond,
        whole.worst_at,
        whole.examples,
    )

    def answer(requests):
        assert len(requests) == 6
        return [TANH.replies(TANH.job(packet.view(np.int8)))[0] for packet in requests]

    assert np.array_equal(carry_out(chunks.exchange_in_chunks(TANH, job), answer), output)


def test_a_grade_can_be_stored():
    found = grade(TANH, TANH.job(X[:9]), NEAREST[:9], 1, shard=True)
    assert merge([msgspec.json.decode(msgspec.json.encode(found), type=Grade)]) == found


def test_steps_against_the_function_are_counted_across_shards():
    spec = make_spec("convert", in_format="8/6", out_format="8/4")
    numbers = np.arange(256).astype(np.uint8).view(np.int8).astype(np.int64)
    output = spec.model(spec.job(numbers))
    output[[0, 7, 64]] -= 9  # Where the codes wrap, inside a shard, and at a shard's start.
    whole = grade(spec, spec.job(numbers), output, 99)
    assert (whole.steps, whole.pairs, whole.first_step) == (3, 255, "from x=-1 to 0")
    for size in (1, 32, 100):
        spans = [slice(at, at + size) for at in range(0, 256, size)]
        shards = [grade(spec, spec.job(numbers[s]), output[s], 99, shard=True) for s in spans]
        joined = merge([merge(shards[::2]), merge(shards[1::2])])
        assert (joined.steps, joined.pairs, joined.worst_at) == (3, 255, whole.worst_at)
        assert joined.mean_error == pytest.approx(whole.mean_error)
    assert grade(spec, spec.job(X), X // 4, 1).steps == 0


@pytest.mark.parametrize(("fmt", "unit", "other"), [("bf16", "ulp", "LSB"), ("8/4", "LSB", "ulp")])
def test_a_report_names_the_unit_of_its_result(tmp_path, fmt, unit, other):
    data = tmp_path / "x.txt"
    data.write_text("0.5\n0.75\n")
    for check in (["--within", 1], ["--tolerance", 1]):
        outcome = sspu_cli("compare", "tanh", "--in-format", fmt, data, "--actual", data, *check)
        assert f" {unit}" in outcome.out and other not in outcome.out, outcome


def test_a_sweep_of_floats_reports_in_ulp(tmp_path):
    formats = "--in-format", "fp8_e4m3", "--out-format", "fp8_e5m2"
    outcome = sspu_cli("sweep", "convert", *formats, "--state", tmp_path)
    assert "worst error 0.5 ulp" in outcome.out, outcome
