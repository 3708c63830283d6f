"""Files that could pass for something else are read rightly, or refused with the way out."""

import gzip
import io
import json
import os
import pickle
import threading
import zipfile
from pathlib import Path

import numpy as np
import pytest

from sspu import files
from sspu.files import contents, source
from sspu.files.contents import Encoding
from sspu_golden.errors import InputError
from sspu_golden.formats import FP16, FP32, Fixed
from sspu_golden.formats.text import parse_format
from support import sspu_cli

SAMPLES = Path(__file__).parent / "samples"
TANH = ["tanh", "--n", 16, "--b", 12]
Q12 = Fixed(16, 12)
MARKET = "%%MatrixMarket matrix coordinate {} general\n1 2 1\n1 2 {}\n"


def sample(name, **encoding):
    return files.read(SAMPLES / name, Encoding(Q12, **encoding))


@pytest.fixture
def save(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save(name, text):
        (tmp_path / name).write_text(text)
        return name

    return save


@pytest.mark.parametrize(
    ("name", "flags", "cause"),
    [
        ("hex_words.dat", ["--codes"], "--radix"),
        ("hex_words.dat", [], "--radix"),
        ("binary_words.mem", [], "--radix"),
        ("rom.coe", ["--codes"], "COE"),
    ],
)
def test_run_refuses(name, flags, cause):
    sspu_cli("run", *TANH, SAMPLES / name, *flags).assert_refused(name, cause)


def test_a_radix_settles_it():
    assert sample("hex_words.dat", radix=16).elements.ravel().tolist() == [0x800, 0x1E2, 0x1800]
    assert sample("hex_words.dat", radix=10, codes=True).elements.ravel().tolist() == [
        800,
        100,
        1800,
    ]
    assert sample("binary_words.mem", radix=2).elements.tolist() == [5, 3]
    assert sample("binary_words.mem", radix=16).elements.tolist() == [0x101, 0x11]
    assert sample("binary_words.mem", radix=10).elements.ravel().tolist() == [101, 11]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.txt", "0800\n1000\n", "--radix"),
        ("a.txt", "800 1e2\n", "--radix"),
        ("a.txt", "0000000000000101\n", "--radix"),
        ("a.txt", "ffff\n1000\n", "--radix"),
        ("a.txt", "1000\n12ab\n", "--radix"),
        ("a.hex", "000000000101\n", "--radix"),
        ("a.txt", "; rom\nMEMORY_INITIALIZATION_RADIX = 10;\n1,\n2;\n", "COE"),
        ("a.mif", "DEPTH = 1;\nDATA_RADIX = HEX;\nCONTENT BEGIN\n0 : 1;\nEND;\n", "MIF"),
        ("a.txt", "values=7,\n1,\n2\n", "may be a heading"),
        ("a.bin", "0101\n0011\n", "is text"),
        ("a.mtx.gz", "plain", "gzip"),
    ],
)
def test_others_of_the_kind_are_refused(refusal, name, text, cause):
    assert cause in refusal(name, text, Q12, codes=True)


@pytest.mark.parametrize(
    ("name", "text", "encoding", "codes"),
    [
        ("a.txt", "1000\n2000\n", {"codes": True}, [1000, 2000]),
        ("a.txt", "00800\n01000\n", {"codes": True}, [800, 1000]),
        ("a.txt", "0800\n-100\n", {"codes": True}, [800, -100]),
        ("a.txt", "0001\n0007\n", {"codes": True}, [1, 7]),
        ("a.txt", "1e0\n2e0\n", {}, [4096, 8192]),
        ("a.mem", "0101\n0011\n", {}, [0x101, 0x11]),
        ("a.mem", "00000101\n", {}, [0x101]),
        ("a.csv", "value\nffff,\n0010,\n", {"radix": 16}, [-1, 16]),
        ("a.csv", "0xffff, 0x10\n", {"radix": 16}, [-1, 16]),
        ("a.txt", "beef\n12\n", {"radix": 16}, [0xBEEF - 0x10000, 0x12]),
        ("a.txt", "1111_1111_1111_1110 11\n", {"radix": 2}, [-2, 3]),
    ],
)
def test_what_is_in_no_doubt_is_read(read, name, text, encoding, codes):
    assert read(name, text, Q12, **encoding).elements.ravel().tolist() == codes


def test_other_things_called_bin(refusal):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr("data.pkl", "12")
    assert "zip archive" in refusal("pytorch_model.bin", archive.getvalue(), Fixed(8))
    assert "pickle" in refusal("a.bin", pickle.dumps(np.ones(3)), Fixed(8))
    assert "pickle" in refusal("a.bin", pickle.dumps(np.ones(3), 2), Fixed(8))
    assert "compressed" in refusal("a.bin", gzip.compress(bytes(9)), Fixed(8))


def test_matrix_market_by_its_banner_in_any_spelling(read, refusal):
    assert np.array_equal(sample("diagonal.mm").elements.dense(), np.diag([3, 5, 0]) * 4096)
    for field, word in (("real", "1.5D+01"), ("real", "150d-1"), ("unsigned-integer", "15")):
        packed = gzip.compress(MARKET.format(field, word).encode())
        assert read("a.mtx.gz", packed, FP32).elements.dense().tolist() == [[0, 15]]
    assert "ended before" in refusal("a.mtx.gz", packed[:-9], FP32)
    assert "no unsigned" in refusal("a.mtx", MARKET.format("unsigned-integer", "-1"), FP32)


def test_an_empty_cell_is_refused_as_later_values_would_move_up(read, refusal):
    with pytest.raises(InputError, match="line 2 is blank, and may be a missing value"):
        sample("empty_cell.csv")
    assert "line 2 is blank" in refusal("a.csv", "x\n\n1.5\n2.5\n")
    assert "line 4 is blank" in refusal("a.csv", "x\n1\n2\n\n3\n\n", column="x")
    assert "line 3 is blank" in refusal("a.csv", "t,x\n0,1\n,\n1,2\n", column="x")
    assert read("a.csv", "x\n\n1\n\n2\n\n3\n", Fixed(8)).elements.size == 3
    assert "skipped line 2" in read("a.csv", "1\n\n2\n3\n", capture=True).notes[0]
    assert read("a.csv", "# a\n0.5\n# b\n1.5\n\n").notes == []


@pytest.mark.parametrize(
    "text",
    [
        "time,x,note\n10 ns,0.5,a b\n20 ns,-1,\n",
        "Run 3\nt;x\n1;0,5\n2;-1\n",
        "# x is a level\n# t x\n1 0.5\n2 -1\n",
        '"x"\t"y"\n0.5\t#N/A\n-1\t2\n',
    ],
)
def test_one_column_by_name(read, text):
    assert read("a.csv", text, Q12, column="x").elements.tolist() == [[2048], [-4096]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("t,x\n1,\n2,3\n", "line 2: a value is missing"),
        ("t x y\n1 2\n", "line 2: '1 2' has 2 values where the table has 3 columns"),
        ("t,x\n1,2,5\n", "has 3 values"),
        ("x,x\n1,2\n", "two columns"),
    ],
)
def test_a_column_is_never_taken_from_the_wrong_place(refusal, text, cause):
    assert cause in refusal("a.csv", text, column="x")


def test_columns_on_the_command_line(save):
    log = save("log.csv", "t,a,b,y\n0,1,2,3\n1,-5,1,-4\n")
    compare = ["compare", "add", "--n", 8, log, log, "--actual", log]
    assert sspu_cli(*compare, "--column", "a", "--column", "b", "--column", 4).status == 0
    assert sspu_cli(*compare, "--column", "a", "--column", "a", "--column", "y").status == 1
    sspu_cli(*compare, "--column", "a", "--column", "b").assert_refused("each of 3 files")
    sspu_cli(*compare, "--column", "z").assert_refused("--column z", "t, a, b, y")
    sspu_cli("run", *TANH, log, "--column", "z").assert_refused("--column z", "t, a, b, y")


def test_captures_of_the_same_three_results(save):
    compare = ["compare", *TANH, SAMPLES / "x.txt", "--actual"]
    for words in (
        [SAMPLES / "ila.csv"],
        [SAMPLES / "display.log", "--actual-codes"],
        [save("y.txt", "t y\n0 0765\n5 f26d\n9 0f8d\n"), "--radix", "hex", "--column", "y"],
    ):
        outcome = sspu_cli(*compare, *words)
        assert outcome.status == 0 and "3 elements" in outcome.out, outcome
    assert "simulator's own line" in sspu_cli(*compare, SAMPLES / "display.log").err


def test_only_the_simulator_s_own_lines_are_skipped(read, refusal):
    text = "VCD info: dumpfile a.vcd opened for output.\n1\n- tb.v:9: Verilog $finish\n"
    assert read("a.log", text, capture=True, codes=True).elements.tolist() == [[1]]
    assert "line 2" in refusal("a.log", "1\n2 tb.v:9: $finish called\n", capture=True)
    assert "line 2" in refusal("a.log", "1\nERROR: tb.v:9: timeout\n", capture=True)


def test_a_capture_cut_inside_an_element_is_short(save):
    for size in (1, 3):
        Path("y.bin").write_bytes(bytes(size))
        outcome = sspu_cli("compare", *TANH, save("x.txt", "0"), "--actual", "y.bin")
        assert outcome.status == 1 and "short: its last element has 1 of 2 bytes" in outcome.out


def test_a_value_between_two_codes_matches_neither(save):
    compare = ["compare", "add", "--n", 8, save("a.txt", "1"), "a.txt", "--actual"]
    np.save("y.npy", [2.4])
    for name in (save("y.txt", "2.4"), "y.npy"):
        outcome = sspu_cli(*compare, name)
        assert outcome.status == 1 and "actual a value +0.4 LSB from 2" in outcome.out
    for flag in ("--tolerance", "--within"):
        assert [sspu_cli(*compare, "y.txt", flag, lsb).status for lsb in (0.39, 0.41)] == [1, 0]
    assert sspu_cli(*compare, save("y.txt", "2.000")).status == 0


@pytest.mark.parametrize(
    ("fmt", "printed", "between"),
    [
        (Q12, "0.46216", "0.46220"),
        (FP16, "0.1", "1.0004"),
        (parse_format("int8:0.047:-3"), repr(float(np.float32(0.047) * 3)), "0.150"),
        (Fixed(8, -2), "12", "13"),
    ],
)
def test_a_code_s_value_may_be_printed_short(read, fmt, printed, between):
    excess = read("y.txt", f"{printed} {between}", fmt, capture=True).excess
    assert (excess != 0).tolist() == [[False, True]]


def test_a_tolerance_says_that_it_is_from_the_model(save):
    compare = ["compare", *TANH, save("x.txt", "0"), "--actual", save("y.hex", "2")]
    outcome = sspu_cli(*compare, "--tolerance", 2)
    assert outcome.status == 0 and "--tolerance is from the model, and --within" in outcome.out
    found = json.loads(sspu_cli(*compare, "--within", 2, "--plot", "y.png", "--json").out)
    assert (found["passed"], found["worst_at"], found["files"]) == (False, "input x=0", ["y.png"])
    assert sspu_cli(*compare, "--within", 2.01).status == 0
    sspu_cli(*compare, "--within", "nan").assert_refused("--within")
    sspu_cli(*compare, "--within", 1, "--tolerance", 1).assert_refused("not both")


@pytest.mark.parametrize(
    "text", ["int8:0.047:-3", "uint8:1/256", "int32:3e-6", "u8/8", "9/-32", "32/64"]
)
@pytest.mark.parametrize("name", ["a.npy", "a.csv", "a.bin", "a.hex"])
def test_every_kind_of_format_reads_back(read, text, name):
    fmt = parse_format(text)
    elements = np.linspace(fmt.min, fmt.max, 50).astype(np.int64)
    data = b"".join(files.writer(Path(name))(elements, Encoding(fmt)))
    found = read(name, data, fmt, capture=True)
    assert np.array_equal(found.elements.ravel(), elements) and not found.notes
    assert found.excess is None or not found.excess.any()


def test_a_pipe_is_read_once(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=["1\n2\n"], daemon=True).start()
    assert files.read(pipe, Encoding(Fixed(8))).elements.tolist() == [[1], [2]]


@pytest.mark.parametrize("column", ["2", "x"])
@pytest.mark.parametrize("label", ["Total", "GRAND TOTAL:", "Total of all", "Mean"])
def test_a_summary_row_is_not_taken_for_data(read, refusal, label, column):
    text = "name,x\nsum,1\ntotally,2\n{},3\n"
    assert f"line 4: the row '{label}'" in refusal("a.csv", text.format(label), column=column)
    found = read("a.csv", text.format(f"# {label}"), Fixed(8), column=column)
    assert found.elements.tolist() == [[1], [2]]


@pytest.mark.parametrize("column", ["2", "value", "Value"])
@pytest.mark.parametrize(
    "text",
    [
        "name,value\nfirst,0.5\nthe second,-1\n",
        "Value of each layer\n\nname;value;note\nvalue;0,5;\nb;-1;x\n",
        "Run 3,\n,\nname,value\na,0.5\nb,-1\n",
        "# name value\na 0.5\nb -1\n",
    ],
)
def test_a_column_beside_one_of_words(read, text, column):
    assert read("a.csv", text, Q12, column=column).elements.tolist() == [[2048], [-4096]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,value\na,N/A\nb,1\n", "line 2: 'N/A' is not a number"),
        ("name,value\na,oops\nb,1\n", "line 2: 'oops' is not a number"),
        ("name,value\na,\nb,1\n", "line 2: a value is missing"),
        ("name value\na 0,5\nb 1,5\n", "may be parted by spaces or by commas"),
    ],
)
def test_a_numbered_column_loses_no_row(refusal, text, cause):
    assert cause in refusal("a.csv", text, column="2")


def test_weights_may_have_a_title(save):
    values, _ = files.read_reals(Path(save("w.csv", 'Layer weights\n""\n1.5\n-2\n')))
    assert values.ravel().tolist() == [1.5, -2]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.txt.gz", "1\n" * 9999, "limit of 1,000 lines"),
        ("a.txt.gz", "\r" * 9999, "limit of 1,000 lines"),
        ("a.hex.gz", "1\n" + "1" * 9999, "line 2 is longer than the limit"),
        ("a.txt", " " * 9999, "line 1 is longer than the limit"),
        ("a.csv.gz", ("1.5," * 9 + "\n") * 999, "limit of 1,000 elements"),
        ("a.mtx.gz", MARKET.format("real", 1) + "1 1 1\n" * 99, "line 4: one entry more"),
    ],
    ids=range(6),
)
def test_a_text_past_a_limit_is_refused_unread(refusal, monkeypatch, name, text, cause):
    for limit in ("MAX_LINES", "MAX_LINE_BYTES", "BLOCK"):
        monkeypatch.setattr(source, limit, 1000)
    monkeypatch.setattr(contents, "MAX_ELEMENTS", 1000)
    data = gzip.compress(text.encode()) if name.endswith(".gz") else text
    assert cause in refusal(name, data, FP32)


def test_a_header_that_claims_gigabytes_is_called_damaged(refusal):
    claim = b"\x93NUMPY\x02\x00\xff\xff\xff\xff{"
    assert "damaged .npy header, which claims to be 4,294,967,295" in refusal("a.npy", claim)


def test_a_simulator_s_last_line_is_not_taken_for_a_row_of_words(read):
    log = "1 2 3 4 5\ntb.v:9: $finish called at 100 (1s)\n"
    assert read("a.log", log, capture=True, codes=True, column="5").elements.tolist() == [[5]]
