"""The benches and the proofs of shared cores pass ours, and fail them once they are damaged."""

import re
from functools import cache

import pytest

import sspu
from sspu_hdl.design import Design
from sspu_verif.formal import prove
from sspu_verif.signoff.proofs import proofs_for
from sspu_verif.signoff.soak import first_failure
from sspu_verif.sim.benches import run_bench
from sspu_verif.sim.compiled import Simulator
from support import long

OWN_PROOFS = ("join", "handshake", "rows", "contexts")
FORMATS = {"in_format": "5/2", "out_format": "6/4"}
WIDE = {"lanes": 2, "user_bits": 2, "container": 16}
MEMBERS = {
    "function": [("tanh", FORMATS), ("sigmoid", FORMATS), ("gelu", FORMATS)],
    "add": [
        ("add", {"in_format": "6/2,6/3", "out_format": "7/2", **WIDE}),
        ("add", {"in_format": "u6/1,6/3", "out_format": "u7/1", **WIDE}),
    ],
    "mul": [
        ("mul", {"in_format": fmt, "out_format": "7/2", "interface": "split", **WIDE})
        for fmt in ("6/2,5/3", "u6/1,5/2")
    ],
    "rescale": [
        ("rescale", {"in_format": "12/0", "out_format": "8/0", "scale": scale, "lanes": 2})
        for scale in ([0.1, 0.03, 0.07, 0.2], [0.05], [0.11, 0.02])
    ],
    "softmax": [
        ("softmax", {"in_format": fmt, "out_format": "u8/8", "length": length})
        for fmt, length in (("6/3", 6), ("6/2", 3), ("u6/4", 4))
    ],
    "rmsnorm": [
        ("rmsnorm", {"in_format": fmt, "out_format": "8/4", "length": 4, "weight": weight})
        for fmt, weight in (("6/3", [1, 2, -1, 0.5]), ("6/2", [0.3, 1, 1.5, -2]))
    ],
}
KINDS = [kind if kind in ("function", "mul") else long(kind) for kind in MEMBERS]


@cache
def shared(kind="function", loadable=True):
    members = [sspu.core(name, **options) for name, options in MEMBERS[kind]]
    return sspu.share(members, name="unit", loadable=loadable, contexts=3)._design


# A pattern in the Verilog, what replaces it, and the proof and the assertion that this breaks.
DAMAGE = {
    "an image overtakes the beats inside": (
        r"(assign busy = )\{[^}]*\} \|",
        r"\1",
        "contexts",
        "lemma_draining",
    ),
    "an image overtakes the beat in the gate": (
        r"(assign busy = \{[^}]*\}).*;",
        r"\1;",
        "contexts",
        "lemma_draining",
    ),
    "an image waits for the beat that waits for it": (
        r"claimed & _busy",
        "gate_held & _busy",
        "contexts",
        "image_waits_only_for_its_rows",
    ),
    "a beat does not wait for its image": (
        r"(assign claimed = .*);",
        r"\1 | (gate_held & loader_filling);",
        "contexts",
        "enters_only_when_bound",
    ),
    "a short image counts": (
        r"loader_ends_section & loader_last;",
        "loader_last;",
        "contexts",
        "enters_only_when_bound",
    ),
    "the version is not read": (
        r"loader_word0\[31:8\] ==",
        "{ 4'h1, loader_word0[27:8] } ==",
        "contexts",
        "is_written_by_its_image",
    ),
    "an image fills another context": (
        r"\[\{ loader_target, loader_row \}\] <=",
        "[{ 1'h0, loader_target[0], loader_row }] <=",
        "contexts",
        "is_written_by_its_image",
    ),
    "tid loses a bit": (
        r"(assign m_axis_tid = )(.*);",
        r"\1\2 & 2'h1;",
        "handshake",
        "due_beat_is_as_expected",
    ),
}
JOIN_DAMAGE = {
    "tid comes with the second operand": (
        r"if \(\w+\) (operands_a_id <=)",
        r"if (s_axis_b_tready) \1",
        "join",
        "holds_in_id",
    ),
    "a joined beat does not wait for its image": (
        r"(assign claimed = .*);",
        r"\1 | (operands_a_full & operands_b_full & loader_filling);",
        "contexts",
        "enters_only_when_bound",
    ),
}
DAMAGE |= JOIN_DAMAGE
DAMAGES = [name if index == 2 else long(name) for index, name in enumerate(DAMAGE)]


def damaged(name):
    whole = shared("mul" if name in JOIN_DAMAGE else "function")
    text, count = re.subn(*DAMAGE[name][:2], whole.verilog)
    assert count
    return Design(whole.spec, whole.name, text)


def proofs(design):
    return {proof.name: proof for proof in proofs_for(design) if proof.name in OWN_PROOFS}


@pytest.mark.parametrize("loadable", [long(False), True])
@pytest.mark.parametrize("kind", KINDS)
def test_the_replayed_bench_passes(kind, loadable):
    design = shared(kind, loadable)
    for seed in (1, 2, 3):
        assert first_failure(design, Simulator(design), seed, long=True) is None


@pytest.mark.long
@pytest.mark.parametrize("loadable", [False, True])
@pytest.mark.parametrize("kind", MEMBERS)
def test_the_cocotb_bench_passes(kind, loadable, tmp_path):
    result = run_bench(shared(kind, loadable), tmp_path, quick=True)
    assert result.passed, result.failures


@pytest.mark.parametrize("loadable", [long(False), True])
@pytest.mark.parametrize("kind", KINDS)
def test_the_proofs_pass(kind, loadable, tmp_path):
    for name, proof in proofs(shared(kind, loadable)).items():
        check = prove(proof, tmp_path / name)
        assert check.passed, check.summary


@pytest.mark.parametrize("damage", DAMAGES)
def test_the_cocotb_bench_fails_damaged_verilog(damage, tmp_path):
    result = run_bench(damaged(damage), tmp_path, quick=True, stop_at_failure=True)
    assert result.finished and result.failures


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_proof_fails_damaged_verilog(damage, tmp_path):
    name, assertion = DAMAGE[damage][2:]
    check = prove(proofs(damaged(damage))[name], tmp_path / name)
    assert not check.passed
    assert re.search(f"a trace from reset breaks .*({assertion})", check.summary), check.summary
