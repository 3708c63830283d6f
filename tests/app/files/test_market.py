import io

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st

from sspu_golden.formats import FP32

BANNER = "%%MatrixMarket matrix coordinate real general\n"


@settings(max_examples=40)
@given(
    st.sampled_from(["general", "symmetric", "skew-symmetric"]),
    st.booleans(),
    st.integers(1, 6),
    st.integers(0, 99),
)
def test_what_scipy_writes(read, symmetry, sparse, size, seed):
    rng = np.random.default_rng(seed)
    shape = (size, size + 2 * (symmetry == "general"))
    matrix = rng.integers(-99, 99, shape) / 8 * rng.integers(0, 2, shape)
    if symmetry != "general":
        matrix = matrix + (matrix.T if symmetry == "symmetric" else -matrix.T)
    saved = io.BytesIO()
    scipy.io.mmwrite(saved, scipy.sparse.coo_array(matrix) if sparse else matrix, symmetry=symmetry)
    entries = read("a.mtx", saved.getvalue(), FP32).elements
    assert entries.sparse().dtype == np.float32
    assert np.array_equal(entries.sparse().toarray(), matrix)
    assert np.array_equal(entries.dense(), matrix)


def test_a_pattern_is_ones(read):
    text = "%%MatrixMarket MATRIX coordinate pattern symmetric\r\n% note\r\n\r\n2 2 1\r\n2 1\r\n"
    assert read("a.mtx", text, FP32).elements.dense().tolist() == [[0, 1], [1, 0]]


def test_values_round_once(read):
    text = BANNER + "1 1 1\n1 1 16777217.0000000000001\n"
    assert read("a.mtx", text, FP32).elements.values.tolist() == [16777218]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 1 1\n", "line 1: '1 1 1' is no Matrix Market banner"),
        (BANNER.replace("real", "complex"), "line 1: 'complex' is not read"),
        (BANNER + "2 2\n", "line 2: '2 2' does not give the rows, columns and entries"),
        (BANNER + "2 2 2\n1 1 1\n", "has 1 entries where line 2 calls for 2"),
        (BANNER + "2 2 1\n1 1\n", "line 3: an entry has 3 values, not 2"),
        (BANNER + "2 2 1\n0 1 1\n", "line 3: '0' is no row from 1 to 2"),
        (BANNER + "2 2 1\n1 3 1\n", "line 3: '3' is no column from 1 to 2"),
        (BANNER + "2 2 1\n1 1 1.5x\n", "line 3: '1.5x' is not a number"),
        (BANNER + "2 2 2\n1 2 1\n1 2 1\n", "line 4: entry (1, 2) was already given on line 3"),
        (BANNER + "2 2 268435457\n", "line 2 gives more than the limit"),
        (BANNER.replace("general", "symmetric") + "2 3 0\n", "line 2: a symmetric matrix must be"),
    ],
)
def test_damage_is_refused_by_line_and_cause(refusal, text, message):
    assert refusal("a.mtx", text, FP32).startswith(message)
