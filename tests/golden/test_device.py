"""The device's options, and the documents that are made from its register map."""

import itertools
import subprocess

import pytest

from sspu_golden.cores.device import protocol, registers
from sspu_golden.cores.device.spec import DeviceSpec
from sspu_golden.errors import InputError
from sspu_verif import tools
from support import ROOT, sspu_cli
from support.register_tables import markdown_codes, markdown_tables


def test_ops_may_be_given_in_any_order_as_text_or_a_list():
    for ops in ("softmax, gelu,gelu", ["softmax", "gelu"], {"gelu", "softmax"}):
        assert DeviceSpec(ops=ops).ops == ("gelu", "softmax")
    assert DeviceSpec(ops="all").ops == DeviceSpec().ops and len(DeviceSpec().ops) == 10


@pytest.mark.parametrize(
    "option",
    [
        *({"banks": banks} for banks in (0, 9)),
        *({"max_n": max_n} for max_n in (2, 33)),
        *({"ops": ops} for ops in ("", "relu", 3, [None], "fadd")),
        {"lanes": 3},
        *({"page": page} for page in (255, 15_873)),
        *({"max_d": d, "page": page} for d, page in ((0, 256), (9, 511), (14, 15_872))),
        {"data_port": 1},
    ],
)
def test_a_bad_option_is_refused_by_name(option):
    with pytest.raises(InputError, match=next(iter(option))):
        DeviceSpec(**option)


@pytest.mark.parametrize(
    "other",
    [{"max_n": 9, "ops": "tanh"}, {"max_n": 8, "ops": "gelu"}, {"max_n": 8, "ops": "tanh,softmax"}],
)
def test_a_plan_for_other_options_is_refused(other):
    with pytest.raises(ValueError, match="other options"):
        DeviceSpec(**other).with_plan(DeviceSpec(max_n=8, ops="tanh").plan)


def test_no_two_registers_or_fields_overlap():
    banked = sum(register.banked for register in registers.REGISTERS)
    addresses = registers.address_map(registers.MAX_BANKS, data_port=True)
    assert len(addresses) == len(registers.REGISTERS) + (registers.MAX_BANKS - 1) * banked
    for register in registers.REGISTERS:
        masks = [field.mask for field in register.fields.values()]
        assert not any(a & b for a, b in itertools.combinations([*masks, -1 << 32], 2))


def test_the_manual_has_the_current_register_tables():
    assert markdown_tables() in (ROOT / "docs/reference/device-registers.md").read_text()
    for codes in (protocol.Request, protocol.Reply):
        assert markdown_codes(codes) in (ROOT / "docs/reference/wire-protocol.md").read_text()


PROGRAM = r"""
#include <stdio.h>
#include "unit.h"
#include "unit.h"
int main(void) {
  unsigned long operation = UNIT_PUT(OPERATION_OP, UNIT_OP_SOFTMAX) | UNIT_PUT(OPERATION_N, 16) |
                            UNIT_PUT(OPERATION_B, 12) | UNIT_PUT(OPERATION_MASK, 1);
  printf("%lx %x %x %x ", operation, UNIT_OPERATION, UNIT_STATUS(1 + 1), UNIT_MAGIC);
  printf("%d %d ", UNIT_GET(STATUS_ERROR, 0x0708u) == UNIT_ERROR_BAD_PARAMETER, UNIT_COMMAND_ABORT);
  printf("%d %d %d", UNIT_NUM_BANKS, UNIT_MAX_ELEMENTS, UNIT_MAX_BYTES);
  return 0;
}
"""


def test_generate_writes_a_header_that_c_can_use(tmp_path):
    options = ["--ops", "add", "--max-n", 8, "--banks", 3, "--name", "unit"]
    outcome = sspu_cli("generate", "device", *options, "-o", tmp_path)
    assert outcome.status == 0, outcome.err
    (tmp_path / "main.c").write_text(PROGRAM)
    strict = ["-x", "c", "-std=c89", "-Wall", "-Wextra", "-pedantic", "-Werror"]
    subprocess.run(
        [tools.require("c++"), *strict, "main.c", "-o", "main"], cwd=tmp_path, check=True
    )
    printed = subprocess.check_output([tmp_path / "main"], text=True)
    assert printed == "800c1007 28 a4 53535055 1 6 3 15872 15872"
