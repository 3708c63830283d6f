"""The binary formats, and what all formats have in common."""

import contextlib
import io
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sspu import files
from sspu.files import contents, radix, table
from sspu.files.contents import Encoding
from sspu_golden.errors import InputError
from sspu_golden.formats import ALL_FLOATS, BF16, FP8_E4M3, FP8_E5M2, FP16, INTEGERS, Fixed, Float

FORMATS = [Fixed(3, 2), Fixed(22, 16), Fixed(33, 33, False), *INTEGERS.values()]
FORMATS += ALL_FLOATS.values()
SUFFIXES = [".npy", ".csv", ".tsv", ".txt", ".bin", ".hex"]


def npy(array, **options):
    saved = io.BytesIO()
    np.save(saved, array, **options)
    return saved.getvalue()


def render(name, elements, fmt, **encoding):
    return b"".join(files.writer(Path(name))(elements, Encoding(fmt, **encoding)))


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("codes", [False, True])
def test_what_is_written_reads_back_bit_for_bit(read, suffix, codes):
    patterns = np.random.default_rng(1).integers(0, 2**64, (40, 2), np.uint64)
    for fmt in FORMATS:
        patterns[:2] = [[0, 2**64 - 1], [2 ** (fmt.bits - 1), 2 ** (fmt.bits - 1) - 1]]
        elements = fmt.from_bits(patterns)
        if isinstance(fmt, Float) and not codes:
            with np.errstate(invalid="ignore"):
                elements[np.isnan(elements)] = np.nan
        found = read(
            f"a{suffix}", render(f"a{suffix}", elements, fmt, codes=codes), fmt, codes=codes
        )
        assert found.notes == [] and found.elements.dtype == fmt.dtype
        assert np.array_equal(fmt.to_bits(found.elements).ravel(), fmt.to_bits(elements).ravel())


def test_bytes_and_words(read):
    codes, fmt = np.array([45, -73]), Fixed(22, 4)
    assert render("a.bin", codes, fmt) == bytes.fromhex("2D0000 B7FF3F")
    assert render("a.bin", codes, fmt, container=32) == codes.astype("<i4").tobytes()
    assert render("a.hex", codes, fmt) == b"00002d\n3fffb7\n"
    assert render("a.hex", codes, fmt, container=32) == b"0000002d\nffffffb7\n"
    assert render("a.csv", codes[None], fmt) == b"2.8125,-4.5625\n"
    assert read("a.bin", bytes.fromhex("2D00C0 B7FFFF"), fmt).elements.tolist() == [45, -73]
    assert read("a.bin", codes.astype("<i4").tobytes(), fmt, container=32).elements[1] == -73


@pytest.mark.parametrize("dtype", [">f8", "<f2", ">i2", "u8", "longdouble"])
@pytest.mark.parametrize("order", "CF")
def test_any_order_and_real_type_of_array(read, dtype, order):
    values = np.arange(24).reshape(2, 3, 4)
    saved = npy(values.astype(dtype, order=order))
    assert np.array_equal(read("A.NPY", saved).elements, values * 256)
    assert np.array_equal(read("A.NPY", saved, FP16).elements, values)


def test_bf16_as_numpy_saves_it(read):
    values = np.array([1.5, -3e38], BF16.dtype)
    assert np.array_equal(read("a.npy", npy(values), BF16).elements, values)


@pytest.mark.parametrize("fmt", [FP8_E4M3, FP8_E5M2])
def test_fp8_as_numpy_saves_it(read, fmt):
    values = np.array([[1.5, -448], [0, 2**-9]], fmt.dtype)
    assert np.array_equal(read("a.npy", npy(values), fmt).elements, values)


def test_one_fp8_type_is_not_taken_for_the_other(read):
    assert read("a.npy", npy(np.array([1.5], FP8_E5M2.dtype)), FP8_E4M3).elements == 1.5
    with pytest.raises(InputError, match="not real numbers"):
        read("a.npy", npy(np.array([1.5], FP8_E4M3.dtype)), FP8_E5M2)


class Trap:
    def __reduce__(self):
        return pytest.fail, ("the file was unpickled",)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.npy", npy(np.array([Trap()]), allow_pickle=True), "holds pickled Python objects"),
        ("a.npy", npy(np.ones(2, complex)), "holds complex128"),
        ("a.npy", npy(np.array(["1"])), "holds <U1"),
        ("a.npy", npy(np.ones(4))[:-9], "is cut short: 2 of 4 elements"),
        ("a.npy", npy(np.ones(4))[:30], "has a damaged .npy header"),
        ("a.npy", npy(np.ones(4)) * 2, "has more data after its array"),
        ("a.npy", npy(np.array([[0, np.nan]])), "element [0, 1]: nan is NaN"),
        ("a.npy", b"1.0,2.0\n", "is not a .npy file"),
        ("a.npz", b"PK\3\4", "is an .npz archive"),
        ("a.bin", npy(np.ones(4)), "is a numpy array"),
        ("a.bin", bytes(7), "has 7 bytes, which is no whole number of 3-byte elements"),
        ("a.csv", npy(np.ones(4)), "line 1: binary data"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(refusal, name, data, message):
    assert refusal(name, data).startswith(message)


def test_floats_are_not_codes(refusal):
    assert "not integer codes" in refusal("a.npy", npy(np.ones(2)), codes=True)


def test_an_array_past_the_limit_is_refused_from_its_header(refusal):
    saved = io.BytesIO()
    header = {"descr": "<f4", "fortran_order": False, "shape": (2**14, 2**14 + 1)}
    np.lib.format.write_array_header_1_0(saved, header)
    assert "limit of 268,435,456 elements" in refusal("a.npy", saved.getvalue())


@pytest.mark.parametrize(
    ("name", "heading", "element"),
    [("a.csv", b"x,y # 1\n", b"1.5,"), ("a.hex", b"@0 // 1\n", b"1f\n"), ("a.bin", b"", bytes(3))],
)
def test_the_limit_is_exact_and_comes_before_loading(
    read, refusal, monkeypatch, name, heading, element
):
    monkeypatch.setattr(contents, "MAX_ELEMENTS", 100)
    assert read(name, heading + element * 100).elements.size == 100
    monkeypatch.delattr(table, "read_rows")
    monkeypatch.delattr(radix, "Words")
    assert "more than the limit" in refusal(name, heading + element * 101)


SAMPLES = {
    "a.npy": npy(np.arange(6.0).reshape(2, 3)),
    "a.csv": b'title\n,a,b\n0,"1,234.5",-inf\n1,2e1,3 # c\n',
    "a.txt": b"x;y\n1,5;2\n3;4,25\n",
    "a.hex": b"// c\n@1 0x1f /* d */ 2_0\n@0 fffffe\n",
    "a.mtx": b"%%MatrixMarket matrix coordinate real skew-symmetric\n3 3 2\n2 1 1.5\n3 1 -2\n",
}
PIECES = [bytes([byte]) for byte in b'\n\t ,;"#@/*-_.0e9x(\0\xff'] + [b"", b"9" * 30, "٣".encode()]


@pytest.mark.filterwarnings("ignore:Reading `.npy`")
@settings(max_examples=500)
@given(
    st.sampled_from(list(SAMPLES)),
    st.lists(st.tuples(st.integers(0, 99), st.integers(0, 8), st.sampled_from(PIECES)), max_size=4),
    st.booleans(),
    st.booleans(),
)
def test_a_damaged_file_is_read_or_refused_and_never_crashes(read, name, edits, codes, capture):
    data = bytearray(SAMPLES[name])
    for start, length, piece in edits:
        start %= len(data) + 1
        data[start : start + length] = piece
    with contextlib.suppress(InputError):
        elements = read(name, bytes(data), codes=codes, capture=capture).elements
        assert getattr(elements, "values", elements).dtype == np.int64
