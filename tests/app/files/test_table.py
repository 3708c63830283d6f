from decimal import Decimal, localcontext

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sspu.files import source
from sspu_golden.formats import BF16, FP16, FP32, INTEGERS, Fixed

CLEAN = "0.5,-1.25,1234.5\n2,3.125,-0.25\n"
ROWS = [[0.5, -1.25, 1234.5], [2, 3.125, -0.25]]
GERMAN = "0,5;-1,25;1234,5\n2;3,125;-0,25\n"

AS_SAVED = {
    "clean": CLEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16, big-endian, no mark": CLEAN.encode("utf-16-be"),
    "Latin-1 heading": ("Größe,µV,°C\n" + CLEAN).encode("latin-1"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": "  0.5  -1.25 1234.5\n    2\t3.125  -0.25 \n",
    "comma and space": CLEAN.replace(",", ", "),
    "comma and tab": CLEAN.replace(",", ",\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": GERMAN,
    "decimal commas and tabs": GERMAN.replace(";", "\t"),
    "decimal commas and spaces": GERMAN.replace(";", " "),
    "quoted decimal commas": '"0,5","-1,25","1234,5"\n2,"3,125","-0,25"\n',
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "thousands points": GERMAN.replace("1234", "1.234"),
    "thousands spaces": GERMAN.replace("1234", "1\u00a0234"),
    "thousands spaces and tabs": GERMAN.replace("1234", "1 234").replace(";", "\t"),
    "narrow spaces and spaces": GERMAN.replace("1234", "1\u202f234").replace(";", " "),
    "header": "a,b,c\n" + CLEAN,
    "title": "Layer 3 outputs; run 7\n\nRows,2\nfirst,second,third\n-,V,V\n" + CLEAN,
    "separator line": "sep=;\n" + GERMAN,
    "pandas index": ",0,1,2\n0,0.5,-1.25,1234.5\n1,2,3.125,-0.25\n",
    "R row names": '"","a","b","c"\n"1",0.5,-1.25,1234.5\n"2",2,3.125,-0.25\n',
    "blank lines": "\n" + CLEAN.replace("\n", "\n \n,,\n"),
    "comments": "# 1,2,3\n% 4\n" + CLEAN.replace("\n", " # 5\n// 6\n"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "separators at both ends": ",0.5,-1.25,1234.5,\n,2,3.125,-0.25,\n",
    "spellings": "+.5,−1.25,1.2345E3\n\uff12,3125e-3,-0.25\n",
}


@pytest.mark.parametrize("data", AS_SAVED.values(), ids=AS_SAVED)
def test_a_file_as_people_save_it_equals_the_clean_one(read, data):
    assert (read("DATA.CSV", data).elements / 256).tolist() == ROWS


@pytest.mark.parametrize(
    ("text", "options", "rows"),
    [
        ("1,5\n2,25\n", {"decimal": ","}, [[1.5], [2.25]]),
        ("1,5\n2,25\n", {"decimal": "."}, [[1, 5], [2, 25]]),
        ("0,5, 1,5\n", {"decimal": "."}, [[0, 5, 1, 5]]),
        ("1 234,5\n2 345,5\n", {"decimal": ","}, [[1234.5], [2345.5]]),
        ("a,b\n1,5\n", {}, [[1, 5]]),
        ("Voltage, V\n0,25\n-0,5\n", {}, [[0.25], [-0.5]]),
        ("1,000\n2,500\n999\n", {"decimal": "."}, [[1000], [2500], [999]]),
        ("1,000\n2,500\n", {"decimal": ","}, [[1], [2.5]]),
        ("1 000\n2 500.5\n", {"decimal": "."}, [[1000], [2500.5]]),
        ("100,200,300\n", {}, [[100, 200, 300]]),
        ("1,5\n2,-3\n", {}, [[1, 5], [2, -3]]),
        ("1,5\n3\n-0,5\n", {}, [[1.5], [3], [-0.5]]),
        ("1,5;\n2,5;\n", {}, [[1.5], [2.5]]),
        ("1.5,\n2.5,\n", {}, [[1.5], [2.5]]),
        ("1,125;2\n", {}, [[1.125, 2]]),
        ("1,125\t2\n", {"decimal": "."}, [[1125, 2]]),
        ("1.125;2\n", {"decimal": ","}, [[1125, 2]]),
    ],
)
def test_what_settles_a_comma(read, text, options, rows):
    assert (read("data.txt", text, **options).elements / 256).tolist() == rows


def test_integers_need_no_word_on_commas(read):
    assert read("data.csv", "1,5\n", codes=True).elements.tolist() == [[1, 5]]
    assert read("data.csv", "1,5\n", INTEGERS["int8"]).elements.tolist() == [[1, 5]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# c\n1,5\n2,25\n", "line 2: '1,5' may be one value or two; give --decimal"),
        ('"Voltage,V"\n1,5\n', "line 2: '1,5' may be one value or two"),
        ("0,5, 1,5\n", "line 1: '0,5, 1,5' may have decimal commas"),
        ("1 234,5\n2 345,5\n", "line 1: '1 234,5' may be one value or several"),
        ("Run 3, layer two\n1,5\n", "line 2: '1,5' may be one value or two"),
        ("U,V\n-0,5\n", "line 2: '-0,5' may be one value or two"),
        ("1\u00a0234,5\n", "line 1: '1234,5' may be one value or two"),
        ("2,500.5\n1,000.5\n", "line 2: '1,000.5' may be one value or several"),
        ("1 000\n2 500\n", "line 1: '1 000' may be one value or several"),
        ("1\n#N/D\n2\n", "line 2: '#N/D' is not a number"),
        ("1\n#¡DIV/0!\n2\n", "line 2: '#¡DIV/0!' is not a number"),
        ("1\t2\n1,125\t2\n", "line 2, column 1: '1,125' may have decimals or thousands"),
        ("0,5;1.125\n", "line 1, column 2: '1.125' may have decimals or thousands"),
        ("0,5;1\n2.5;1\n", "line 2, column 1: '2.5' has '.', but the decimal mark is ','"),
        ("1.0,2.0\n\n3.0\n", "line 3: '3.0' has 1 value where line 1 has 2"),
        ("1\t\t3\n\t5\t6\n", "line 1, column 2: a value is missing"),
        ('1\n""\n3\n', "line 2: a value is missing"),
        ("1.0\nabc\n", "line 2: 'abc' is not a number"),
        ("1.5x\n2\n", "line 1: '1.5x' is not a number"),
        ("N/A\n2\n", "line 1: 'N/A' is not a number"),
        ("1\n#N/A\n", "line 2: '#N/A' is not a number"),
        ("#DIV/0!\n1\n", "line 1: '#DIV/0!' is not a number"),
        ("1\n1.#INF\n", "line 2: '1.#INF' is not a number"),
        ("1\n50%\n", "line 2: '50%' is not a number"),
        ("1\n10²\n", "line 2: '10²' is not a number"),
        ("0x10\n", "line 1: '0x10' is not a number; for hexadecimal codes, give --radix hex"),
        ("oops,2.0,3.0\n4.0,5.0,6.0\n", "line 1: 'oops,2.0,3.0' may be a heading or a damaged"),
        ("x\nabout 0.5\n1\n", "line 2: 'about 0.5' may be a heading or a damaged"),
        ("a,b\n", "line 1: 'a,b' is not a row of numbers"),
        ("1\nnan\n", "line 2: 'nan' is NaN, which signed 24/8 cannot hold"),
        ("id,x\n0,.5\n1,.5\n2,.5\n", "column 1 may be row numbers or data"),
        ("0,1\n0.5,1.5\n", "the first row may be column numbers or data"),
        ("12345\n678\0\n", "line 2: binary data"),
    ],
)
def test_doubt_and_damage_are_refused_by_line_and_cause(refusal, text, message):
    assert refusal("data.csv", text).startswith(message)


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("value\n1\n", "skipped line 1 as a heading: 'value'"),
        (",a\n0,1.5\n", "skipped column 1"),
        ("a,b,c\n1,,3\n", "skipped empty columns"),
        ("1.5,2\n,\n3.5,4\n,\n", "skipped line 2, a row with no values, and 1 more"),
        ('My title\n""\n1.5\n', "skipped line 2, a row with no values"),
        ("40000\n1\n", "1 of 2 values clipped"),
        ("40000\n1\n", "suits the data; if the file holds codes, add --codes"),
    ],
)
def test_nothing_is_skipped_or_guessed_silently(read, text, note):
    assert note in "\n".join(read("data.csv", text).notes)


def test_minus_infinity_is_the_mask(read):
    found = read("data.csv", "-inf,-Infinity,−∞,-1e999\n", Fixed(8, 4, masked=True))
    assert found.elements.tolist() == [[-128, -128, -128, -128]]


@pytest.mark.parametrize(
    ("text", "fmt", "message"),
    [
        ("1\n1.5\n", Fixed(8, 4), "line 2: '1.5' is no integer code"),
        ("1\n128\n", Fixed(8, 4), "line 2: '128' is outside the range -128 to 127"),
        ("-1\n", FP16, "line 1: '-1' is no 16-bit pattern"),
        ("9223372036854775808\n", INTEGERS["int64"], "line 1: '9223372036854775808' is outside"),
    ],
)
def test_codes_are_never_rounded_or_clipped(refusal, text, fmt, message):
    assert refusal("data.txt", text, fmt, codes=True).startswith(message)


@given(st.sampled_from(["int64", "uint64"]), st.booleans(), st.data())
def test_long_integers_are_exact(read, name, codes, data):
    fmt = INTEGERS[name]
    values = [fmt.min, fmt.max, 2**53 + 1, data.draw(st.integers(fmt.min, fmt.max))]
    suffix = data.draw(st.sampled_from(["", ".0", "e0", "00e-2"]))
    found = read("data.txt", " ".join(f"{value}{suffix}" for value in values), fmt, codes=codes)
    assert (found.elements.tolist(), found.notes) == ([values], [])


@given(st.sampled_from([FP16, BF16, FP32, Fixed(32, 31), INTEGERS["int64"]]), st.data())
def test_decimals_beside_a_tie_round_as_written_and_not_as_their_double(read, fmt, data):
    if isinstance(fmt, Fixed):
        lower = data.draw(st.integers(0, fmt.max - 1))
        pair = [Decimal(c / 2**fmt.fraction if fmt.fraction else c) for c in (lower, lower + 1)]
    else:
        lower = data.draw(st.integers(0, (((1 << fmt.exponent) - 1) << fmt.mantissa) - 2))
        pair = [Decimal(float(value)) for value in fmt.from_bits(np.array([lower, lower + 1]))]
    with localcontext(prec=400):
        tie, hair = sum(pair) / 2, (pair[1] - pair[0]) / 10**25
        text = f"{tie - hair} {tie} {tie + hair}"
    patterns = fmt.to_bits(read("data.txt", text, fmt).elements)
    assert patterns.tolist() == [[lower, lower + lower % 2, lower + 1]]


@given(
    codes=st.integers(1, 4).flatmap(
        lambda width: st.lists(
            st.lists(st.integers(-(2**23), 2**23 - 1), min_size=width, max_size=width),
            min_size=1,
            max_size=6,
        )
    ),
    marks=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", " .", " ,"]),
    spelling=st.sampled_from(["{:.8f}", "{:+.17e}", '"{:.8f}"']),
    heading=st.sampled_from(["", "My data\n", "# 1 2\n\nValues\n"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r", "\n\n", " # note\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
)
def test_any_mix_of_habits(read, codes, marks, spelling, heading, line_end, encoding):
    separator, decimal = marks
    rows = [[spelling.format(code / 256).replace(".", decimal) for code in row] for row in codes]
    text = heading + "".join(separator.join(row) + line_end for row in rows)
    told = decimal if len(codes[0]) == 1 else None
    assert read("data.txt", text.encode(encoding), decimal=told).elements.tolist() == codes


def test_lines_are_counted_across_blocks(refusal, monkeypatch):
    monkeypatch.setattr(source, "BLOCK", 64)
    text = "1.5,2.5 # fine\r\n" * 3000 + "1.5,oops\n"
    assert refusal("data.csv", text).startswith("line 3001, column 2: 'oops'")
