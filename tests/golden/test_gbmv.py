import numpy as np
import pytest
import scipy.sparse

from sspu_golden.cores.gbmv import Gbmv, updated
from sspu_golden.errors import InputError
from sspu_verif.cores.gbmv.stimulus import make_job
from support.gbmv_cases import (
    KNOWN,
    assert_equals_netlib,
    assert_same_bits,
    floats,
    known_job,
    varied_jobs,
)

SPEC = Gbmv()
GOOD = {"trans": "N", "m": 3, "n": 4, "kl": 1, "ku": 1, "lda": 3, "incx": 1, "incy": 1}


def ones(*shape):
    return np.ones(shape, np.float32)


@pytest.mark.parametrize("name", KNOWN)
def test_known_results(name):
    job, expected = known_job(SPEC, name)
    assert_same_bits(SPEC.model(job), expected)
    assert_equals_netlib(job, expected)


def test_model_equals_netlib_and_leaves_its_operands_alone():
    for job in varied_jobs(SPEC, 2000, seed=1):
        before = [operand.tobytes() for operand in job.operands]
        output = SPEC.model(job)
        assert_equals_netlib(job, output)
        assert [operand.tobytes() for operand in job.operands] == before
        assert not np.shares_memory(output, job.operands[2])


@pytest.mark.parametrize("trans", "NT")
def test_model_equals_netlib_on_a_million_rows(trans):
    job = make_job(SPEC, np.random.default_rng(2), trans=trans, m=10**6, n=10**6, kl=1, ku=1)
    assert_equals_netlib(job, SPEC.model(job))


@pytest.mark.parametrize("change", [{"m": 0}, {"n": 0}, {"alpha": 0, "beta": 1}])
def test_a_quick_return_keeps_even_a_nan_payload(change):
    y = np.array([0xFFA0_1234, 0x8000_0000, 1], np.uint32).view(np.float32)
    job = SPEC.job(ones(12), ones(4), y, **GOOD | change)
    assert_same_bits(SPEC.model(job), y)
    assert SPEC.replies(job) == []


def test_the_first_bad_argument_is_named():
    bad = {"trans": "X", "m": -1, "n": -1, "kl": -1, "ku": -1, "lda": 2, "incx": 0, "incy": 0}
    for name in list(bad):
        with pytest.raises(InputError, match=f"^{name} must"):
            SPEC.job(np.ones(1), ones(0), ones(0), **GOOD | bad)
        del bad[name]


@pytest.mark.parametrize(
    "change",
    [
        {"trans": ""},
        {"trans": "NT"},
        {"trans": 0},
        {"m": 3.0},
        {"incx": True},
        {"alpha": "1"},
        {"alpha": 1j},
        {"alpha": 1e39},
        {"beta": np.float64(-1e39)},
        {"beta": 10**400},
        {"beta": None},
    ],
    ids=lambda change: str(change)[:30],
)
def test_a_value_of_the_wrong_kind_is_refused(change):
    with pytest.raises(InputError, match=f"^{next(iter(change))} "):
        SPEC.job(ones(12), ones(4), ones(3), **GOOD | change)


@pytest.mark.parametrize("name", "axy")
@pytest.mark.parametrize(("trans", "needs"), [("N", (20, 7, 7)), ("T", (20, 5, 10))])
def test_arrays_must_be_flat_float32_and_long_enough(name, trans, needs):
    settings = GOOD | {"trans": trans, "lda": 5, "incx": -2, "incy": 3}
    arrays = dict(zip("axy", map(ones, needs), strict=True))
    SPEC.job(*arrays.values(), **settings)
    faults = {
        "is too short": arrays[name][1:],
        "must have dtype float32": arrays[name].astype(np.float64),
        "must be one-dimensional": ones(4, 20),
    }
    for message, array in faults.items():
        with pytest.raises(InputError, match=f"^{name} {message}"):
            SPEC.job(*(arrays | {name: array}).values(), **settings)


def test_an_empty_product_takes_arrays_of_any_length():
    assert SPEC.model(SPEC.job(ones(0), ones(0), ones(0), **GOOD | {"n": 0})).size == 0


@pytest.mark.parametrize("order", "CF")
def test_band_storage_may_have_two_dimensions(order):
    stored = np.array([[0, 2, 5, 8], [1, 4, 7, 0], [3, 6, 0, 0]], np.float32, order=order)
    job = SPEC.job(stored, floats([1, 10, 100, 1000]), ones(3), **GOOD)
    assert SPEC.model(job).tolist() == [21, 543, 8760]


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.coo_array])
@pytest.mark.parametrize("trans", "NT")
def test_a_whole_matrix_gives_its_own_bands(form, trans):
    rng = np.random.default_rng(3)
    matrix = np.triu(np.tril(floats(rng.integers(1, 9, (9, 7))), 1), -3)
    operator = matrix.T if trans == "T" else matrix
    x, y = (floats(rng.integers(-9, 9, length)) for length in operator.shape[::-1])
    job = SPEC.job_from_files([form(matrix), x[:, None], y], trans=trans, alpha=2.0, beta=-1.0)
    assert (job.arguments["kl"], job.arguments["ku"]) == (3, 1)
    assert SPEC.model(job).tolist() == (2 * operator @ x - y).tolist()
    without_y = SPEC.job_from_files([form(matrix), x], trans=trans, beta=1.0)
    assert SPEC.model(without_y).tolist() == (operator @ x).tolist()


@pytest.mark.parametrize(("corner", "kl"), [(0.0, 0), (-0.0, 0), (np.nan, 2), (1e-45, 2)])
def test_only_zeros_lie_outside_the_band(corner, kl):
    dense = floats([[1, 0, 0], [0, 1, 0], [corner, 0, 1]])
    sparse = scipy.sparse.coo_array((floats([1, corner]), ([0, 2], [0, 0])), shape=(3, 3))
    for matrix in (dense, sparse):
        assert SPEC.job_from_files([matrix, ones(3)]).arguments["kl"] == kl


def test_a_negated_matrix_keeps_its_band_and_the_signs_inside_it():
    matrix = -floats([[1, 2, 0], [0, 0, 3], [0, 0, 4]])
    job = SPEC.job_from_files([matrix, ones(3)])
    assert (job.arguments["kl"], job.arguments["ku"]) == (0, 1)
    assert_same_bits(job.operands[0], floats([0, -1, -2, -0.0, -3, -4]))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"incy": -2}, [0, 2, 4]),
        ({"trans": "T"}, [0, 1, 2, 3]),
        ({"m": 0}, []),
        ({"alpha": 0, "beta": 1}, []),
    ],
)
def test_the_words_that_a_job_updates(change, words):
    job = SPEC.job(ones(12), ones(4), -ones(9), **GOOD | change)
    assert list(range(9)[updated(job)]) == np.flatnonzero(SPEC.model(job) != -1).tolist() == words


def test_files_that_do_not_fit_together_are_refused():
    far = scipy.sparse.coo_array((ones(1), ([10**6 - 1], [0])), shape=(10**6, 10**6))
    faults = {
        "x must be a vector of 3": [ones(2, 3), ones(2)],
        "y must be a vector of 2": [ones(2, 3), ones(3), ones(3)],
        "a must be a matrix": [ones(3), ones(3)],
        "takes a matrix, x and optionally y": [ones(2, 3)],
        "999999 diagonals below": [far, ones(10**6)],
    }
    for message, arrays in faults.items():
        with pytest.raises(InputError, match=message):
            SPEC.job_from_files(arrays)


def test_error_is_in_units_of_the_last_place():
    job = SPEC.job(floats([2**-25]), ones(1), floats([1, 5]), m=1, n=1, kl=0, ku=0, beta=1)
    assert SPEC.error(job, SPEC.model(job)).tolist() == [-0.25, 0]


def test_any_nan_equals_any_nan_but_zeros_have_signs():
    expected, actual = floats([np.nan, 0.0, np.nan]), floats([-np.nan, -0.0, np.inf])
    assert SPEC.differs(expected, actual).tolist() == [False, True, True]
