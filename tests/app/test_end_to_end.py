import json

import numpy as np
import pytest

import sspu
from sspu_verif.compare import chunks
from support import sspu_cli


@pytest.mark.parametrize("beats", [2, 1000])
def test_the_error_from_real_values_includes_rounding_and_clipping(tmp_path, monkeypatch, beats):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(chunks, "BEATS", beats)
    a, b = np.array([0.4, 1.25, 300, -7, np.inf]), np.array([0.4, 2, 0, 1, 0])
    np.save("a.npy", a)
    np.savetxt("b.txt", b)
    command = ["run", "add", "--n", 8, "a.npy", "b.txt", "-o", "y.npy"]
    found = json.loads(sspu_cli(*command, "--json").out)
    errors = np.array([0.8, 0.25, 173, 0])
    figures = errors.max(), errors.mean(), np.sqrt(np.mean(errors**2)), 1
    assert tuple(found["end_to_end"].values()) == pytest.approx(figures)
    assert found["max_error_lsb"] == 0
    assert found["cycles"] == sspu.core("add", n=8).simulate([0] * 5, [0] * 5).cycles
    result = np.load("y.npy")
    assert (result.dtype, result.tolist()) == (np.int64, [0, 3, 127, -6, 127])
    assert "end to end, from the real values as given: at most 173 off" in sspu_cli(*command).out


def test_a_job_in_chunks_has_the_results_type_and_cycles_of_a_whole_one(monkeypatch):
    core = sspu.core("add", n=8)
    a, b = np.random.default_rng(1).integers(-128, 128, (2, 3, 7))
    whole = core.simulate(a, b)
    monkeypatch.setattr(chunks, "BEATS", 4)
    cut = core.simulate(a, b)
    np.testing.assert_array_equal(cut.output, core.model(a, b), strict=True)
    assert cut.cycles == whole.cycles


def test_codes_have_no_end_to_end_error(tmp_path):
    np.save(codes := tmp_path / "a.npy", [1, 2])
    outcome = sspu_cli("run", "add", "--n", 8, codes, codes, "--codes", "--json")
    assert json.loads(outcome.out)["end_to_end"] is None
