import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sspu_golden.errors import HardwareError, InputError
from sspu_golden.formats import BF16, FP32, INTEGERS, Fixed
from sspu_golden.spec.wire import Stream, interleave, pack, unpack


def octets(text):
    return np.frombuffer(bytes.fromhex(text), np.uint8)


def test_elements_fill_whole_bytes_lowest_first_with_zero_spare_bits():
    assert pack(Fixed(22), np.array([45, -73])).tobytes().hex() == "2d0000b7ff3f"


@pytest.mark.parametrize("text", ["2d0000b7ff3f", "2d0000b7ffff", "2d0080b7ff7f"])
def test_spare_bits_are_ignored_on_input(text):
    assert unpack(Fixed(22), octets(text)).tolist() == [45, -73]


@given(st.data(), st.integers(1, 63), st.booleans())
def test_packing_agrees_with_python_integers(data, bits, signed):
    fmt = Fixed(bits, signed=signed)
    codes = data.draw(st.lists(st.integers(fmt.min, fmt.max), min_size=1, max_size=9))
    packed = pack(fmt, np.array(codes))
    size = (bits + 7) // 8
    assert packed.tobytes() == b"".join((c % 2**bits).to_bytes(size, "little") for c in codes)
    assert unpack(fmt, packed).tolist() == codes


@pytest.mark.parametrize("fmt", INTEGERS.values(), ids=INTEGERS)
def test_machine_integers_keep_their_type_and_extremes(fmt):
    values = np.array([fmt.min, fmt.max, 1], fmt.dtype)
    back = unpack(fmt, pack(fmt, values))
    assert back.dtype == fmt.dtype and back.tolist() == values.tolist()


def test_floats_travel_as_their_bit_patterns():
    assert pack(BF16, np.array([-1.5], BF16.dtype)).tobytes().hex() == "c0bf"
    assert unpack(FP32, octets("0000c0bf")).tolist() == [-1.5]
    assert (FP32.quiet_nan, BF16.quiet_nan) == (0x7FC00000, 0x7FC0)


def test_a_lane_holds_the_first_operand_and_then_the_second():
    stream = Stream((Fixed(12), Fixed(12)), lanes=2)
    packet = stream.encode(np.array([1, -1]), np.array([2, 3]))
    assert packet.tobytes().hex() == "01000200ff0f0300"


def test_a_container_extends_the_sign_of_signed_elements_only():
    assert Stream((Fixed(12),), container=32).encode(np.array([-2])).tobytes().hex() == "feffffff"
    unsigned = Stream((Fixed(12, signed=False),), container=32)
    assert unsigned.encode(np.array([4095])).tobytes().hex() == "ff0f0000"


def test_a_container_that_is_too_small_is_refused():
    with pytest.raises(InputError, match="container 8 cannot hold 9-bit"):
        Stream((Fixed(9),), container=8)


@pytest.mark.parametrize(
    ("container", "reply", "fault"),
    [(None, "0100ffff", "element 1"), (16, "0100ff0f", "element 1"), (None, "0100", "2 bytes")],
)
def test_a_reply_with_wrong_spare_bits_or_length_is_a_fault(container, reply, fault):
    with pytest.raises(HardwareError, match=fault):
        Stream((Fixed(12),), container=container).decode(octets(reply), 2)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([[0, 1], [128, 0]], r"x\[1, 0\] is 128"),
        (np.array([2**63], np.uint64), "9223372036854775808"),
        ([0.0], "integer codes, not float64"),
        ([True], "integer codes, not bool"),
        ([[1], [1, 2]], "rectangular"),
    ],
)
def test_what_is_no_array_of_codes_is_refused(values, message):
    with pytest.raises(InputError, match=message):
        Fixed(8).check("x", values)


def test_interleaved_jobs_each_get_their_own_replies():
    def job(rounds, first):
        seen = []
        for turn in range(rounds):
            seen += yield [first + turn] * (turn + 1)
        return seen

    together = interleave([job(2, 10), job(0, 0), job(1, 20)])
    assert next(together) == [10, 20]
    assert together.send([-10, -20]) == [11, 11]
    with pytest.raises(StopIteration) as stop:
        together.send([-11, -12])
    assert stop.value.value == [[-10, -11, -12], [], [-20]]
