import numpy as np
import pytest

from sspu_golden.errors import InputError
from sspu_golden.spec.options import Option

SCALE = Option("", 0.5, name="scale", type=float, default=1.0)
LABEL = Option("", name="label")


@pytest.mark.parametrize("value", [2, 2.0, np.float32(2), np.int8(2)])
def test_a_float_option_is_kept_as_a_plain_float(value):
    assert repr(SCALE.check(value)) == "2.0"


@pytest.mark.parametrize("value", [True, "2", None, 1j, float("nan"), float("inf"), 10**400, 0.25])
def test_a_float_option_refuses_all_but_finite_numbers_in_range(value):
    with pytest.raises(InputError, match="scale must be"):
        SCALE.check(value)


def test_a_text_option_takes_text_alone():
    assert LABEL.check("x + 1") == "x + 1"
    with pytest.raises(InputError, match="label must be text, not 3"):
        LABEL.check(3)
