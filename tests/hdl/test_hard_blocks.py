"""The estimate of DSP blocks and block RAMs, against the published counts from synthesis."""

import re
import runpy

import pytest

from sspu_golden.sharing import share
from sspu_golden.spec.catalogue import make_spec
from sspu_hdl.design import Design
from support import ROOT, long

TARGETS = runpy.run_path(str(ROOT / "benchmarks/area_targets.py"))
CASES = {case.name: (case, "ecp5") for case in TARGETS["ON_ECP5"]} | {
    f"{case.name} on {target}": (case, target)
    for target, cases in TARGETS["ON_OTHERS"].items()
    for case in cases
}
ROW = re.compile(r"^\| ([^|]+) \| [\d,]+[^|]* \| (\d+)[^|]* \| (\d+)[^|]* \|", re.M)
PUBLISHED = {
    name: (int(dsp), int(rams))
    for name, dsp, rams in ROW.findall((ROOT / "docs/performance.md").read_text())
    if name in CASES
}
QUICK = ("gelu 16/12", "softmax 16/12 d=6", "fmul fp32 on xilinx", "gelu 16/12 on ice40")


def test_the_quick_rows_are_published():
    assert PUBLISHED.keys() >= set(QUICK)


@pytest.mark.parametrize("name", [name if name in QUICK else long(name) for name in PUBLISHED])
def test_the_estimate_is_the_published_count(name):
    case, target = CASES[name]
    if case.members:
        members = [make_spec(kind, target=target, **options) for kind, options in case.members]
        spec = share(members, [member.kind for member in members], **case.options)
    else:
        spec = make_spec(name.split()[0], target=target, **case.options)
    dsp, rams = PUBLISHED[name]
    # The device has a few tiny products, two of which synthesis does without a block.
    assert Design(spec).hard_blocks == (dsp + 2 if name == "device" else dsp, rams)
