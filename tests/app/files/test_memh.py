import pytest
from hypothesis import given
from hypothesis import strategies as st

from sspu.files import source
from sspu_golden.formats import INTEGERS, Fixed

N22 = Fixed(22)


@pytest.mark.parametrize(
    "text",
    [
        "00002d\n3fffb7\n",
        "2D FFFFB7",
        "0000002d ffffffb7",
        "// 0x00000000\r\n00_002d /* 1\n2 // 3 */ 3f_ffb7 // /* 4\n",
        "@1 3fffb7 @0_0 2d @5",
        "0x2d\n0x3fffb7\n",
        "2d 3fffb7".encode("utf-16"),
    ],
)
def test_spellings(read, text):
    assert read("data.HEX", text, N22).elements.tolist() == [45, -73]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1\n/* \n */ 2g\n", "line 3: '2g' is not a hexadecimal word"),
        ("1\n-2\n", "line 2: '-2' is not a hexadecimal word"),
        (":10010000", "line 1: ':10010000' is not a hexadecimal word; Intel HEX"),
        ("1\n0x\n", "line 2: '0x' holds X or Z"),
        ("1\n400000\n", "line 2: '400000' does not fit in 22 bits"),
        ("1\n7fffff\n", "line 2: '7fffff' does not fit in 22 bits"),
        ("@1 00ffffff\n@0 1", "line 1: '00ffffff' does not fit in 22 bits"),
        ("1\n@2 3\n", "line 2: '@2' leaves address 1 with no word"),
        ("1 2\n@1 3\n", "line 2: '@1' gives address 1 a second word"),
        ("1\n@0 3\n", "line 2: '@0' gives address 0 a second word"),
        ("@0 1\n@zz 3\n", "line 2: '@zz' is not a hexadecimal address"),
        ("@10000000 1", "'@10000000' addresses more than the limit"),
        ("1 /* 2", "a /* comment is never closed"),
    ],
)
def test_damage_is_refused_by_line_and_cause(refusal, text, message):
    assert refusal("data.hex", text, N22).startswith(message)


@pytest.mark.parametrize(
    ("text", "unknown"),
    [
        ("0001 xxxx 00Z1 0x12", [False, True, True, True]),
        ("0x12 0x34", [True, True]),
        ("0x0012 0x34", [False, False]),
    ],
)
def test_a_capture_may_hold_x(read, text, unknown):
    assert read("data.hex", text, Fixed(16), capture=True).unknown.tolist() == unknown


@given(
    st.lists(st.integers(0, 2**64 - 1), min_size=1, max_size=12), st.randoms(), st.integers(1, 99)
)
def test_words_in_any_order_among_comments(read, values, random, block):
    gaps = [" ", "\n", " // @0 1\n", "/* 1\n\n@2 */", "\t"]
    pieces = [f"@{at:x}{random.choice(gaps)}{value:_X}" for at, value in enumerate(values)]
    random.shuffle(pieces)
    text = "".join(piece + random.choice(gaps) for piece in pieces)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(source, "BLOCK", block)
        assert read("data.hex", text, INTEGERS["uint64"]).elements.tolist() == values
