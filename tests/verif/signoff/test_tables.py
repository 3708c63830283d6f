"""A sign-off holds the tables that only Yosys reads to those that every other tool reads."""

import re

import numpy as np
import pytest

from sspu_hdl.design import Design
from sspu_verif.signoff.lint import check_table_readings
from support import design, long

TWO_LANES = ("gelu", {"in_format": "bf16", "lanes": 2})
WEIGHTS = tuple(np.linspace(1, 2, 1280))
TWO_PORTS = ("softmax", {"n": 8, "b": 4, "d": 6})
ODD_SIZE = (
    "rmsnorm",
    {"in_format": "16/4", "out_format": "16/8", "length": 1280, "weight": WEIGHTS},
)


@pytest.mark.parametrize(("kind", "options"), [TWO_PORTS, long(*ODD_SIZE), long(*TWO_LANES)])
def test_the_two_forms_of_a_table_are_equal(kind, options, tmp_path):
    (check,) = check_table_readings(design(kind, **options), tmp_path)
    assert check.passed, check


def test_a_core_with_one_text_for_all_tools_needs_no_check(tmp_path):
    assert check_table_readings(design("gelu", n=8, b=4), tmp_path) == []


@pytest.mark.parametrize(
    ("pattern", "replacement", "words"),
    [
        (r"(9'd77: \w+ <= \d+'h)\w+", r"\g<1>1", "other tools read it, .* differs in row 77"),
        long(r"(\w+\[77\] = \d+'h)\w+", r"\g<1>1", "differs in row 77"),
        long(r"case \(\{ (\w+)\[8:0\]", r"case ({ \1[0], \1[8:1]", "another clock, enable or"),
        long(r"\w+_is_filled === 1'h1", "1", "with no initial statement, .* differs in row 0"),
    ],
)
def test_a_difference_is_named(pattern, replacement, words, tmp_path):
    core = design(TWO_PORTS[0], **TWO_PORTS[1])
    damaged = re.sub(pattern, replacement, core.verilog)
    (check,) = check_table_readings(Design(core.spec, core.name, damaged), tmp_path)
    assert not check.passed and re.search(words, check.summary), check
