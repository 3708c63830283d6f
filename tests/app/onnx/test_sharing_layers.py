"""`import --share`: one core for many layers, and the schedule that says how to use it."""

import json

import numpy as np
import onnx
import pytest

import sspu
from sspu.onnx import planning
from sspu_golden.errors import InputError
from sspu_verif.sim.compiled import Simulator
from support import long
from support.onnx_models import model, normal

CHAIN = "a = Tanh(x) b = Sigmoid(a) y = Gelu(b)"


def schedule(import_):
    stored = json.loads((import_.out / "schedule.json").read_text())
    assert (stored["format"], stored["version"]) == ("sspu-schedule", 1)
    return stored["layers"]


def on_rtl_by_the_schedule(import_, x):
    """A chain of layers, from nothing but the files, with one simulator for each core."""
    simulators = {}
    for layer in schedule(import_):
        core = sspu.load(import_.out / layer["manifest"])
        if layer["core"] not in simulators:
            simulators[layer["core"]] = Simulator(core._design)
        simulator, member = simulators[layer["core"]], core.members[layer["member"]]
        if layer["image"]:
            simulator.load((import_.out / layer["image"]).read_bytes())
            simulator.flush()
        spec, rows = member._spec, []
        for row in member.quantize(x):
            simulator.send(spec.input.encode(row), ids=layer["context"])
            rows.append(spec.output.decode(simulator.receive()[0], row.size))
        x = member.dequantize(np.array(rows)).astype(np.float32)
        assert not simulator.context_fault
    return x


@pytest.mark.filterwarnings("ignore:.*clipped")
@pytest.mark.parametrize(
    ("words", "contexts"), [long(["--share"], [0, 1, 2]), (["--share", "loadable"], [0, 1, 0])]
)
def test_the_schedule_on_rtl_gives_what_emulate_gives(words, contexts, import_):
    import_.fields(model(CHAIN), *words, "--bits", 8, x=normal(100, 6))
    layers, x = schedule(import_), normal(20, 6, seed=1)
    assert [path.name for path in import_.out.glob("*/")] == ["shared_tanh_0"]
    assert [layer["context"] for layer in layers] == contexts
    assert np.array_equal(on_rtl_by_the_schedule(import_, x), import_.emulate(x=x)[0])
    assert f"shared_tanh_0.md), context {contexts[2]}" in import_.report()


def test_equal_cores_are_made_once_formulas_included(import_):
    body = "a = Relu(x) b = Mul(a, u) c = Relu(b) d = Mul(c, x) e = Softmax(d) y = Softmax(e)"
    made = model(body, "(float[N, 6] x, float[N, 6] u) => (float[N, 6] y)")
    total = import_.fields(made, "--dtype", "bf16", "--fuse", "--share", "loadable")["hardware"]
    dsp, rams = np.sum([core._design.hard_blocks for core in import_.cores()], axis=0)
    assert dsp and total == {"cores": 2, "dsp": dsp, "block_rams": rams}
    assert f"| **Total** |  | 4 | {dsp} | {rams} |" in import_.report()
    assert [(layer["core"], layer["inputs"], layer["image"]) for layer in schedule(import_)] == [
        ("shared_formula_0", ["x", "u"], None),
        ("shared_formula_0", ["b", "x"], None),
        ("shared_softmax_2", ["d"], None),
        ("shared_softmax_2", ["e"], None),
    ]


def test_the_next_import_removes_the_images_and_keeps_the_users_own(import_):
    import_.fields(model(CHAIN), "--share", "loadable", "--bits", 8, x=normal(100, 6))
    (own := import_.out / "shared_tanh_0/shared_tanh_0_mine.bin").write_bytes(b"mine")
    import_.fields(model("y = Tanh(x)"), "--share", "--bits", 8, x=normal(100, 6))
    assert list(own.parent.iterdir()) == [own]
    assert [(layer["core"], layer["context"]) for layer in schedule(import_)] == [("tanh_0", None)]


def test_a_group_that_cannot_share_gets_its_own_cores_and_says_why(import_, monkeypatch):
    def refuse(*given):
        raise InputError("no geometry serves")

    monkeypatch.setattr(planning, "share", refuse)
    import_.fields(model("a = Tanh(x) y = Sigmoid(a)"), "--share", "--bits", 8, x=normal(100, 6))
    assert len(import_.cores()) == 2 and "no geometry serves" in import_.report()


def test_an_emulation_of_a_later_version_or_of_other_cores_is_refused(import_):
    import_.fields(model("a = Tanh(x) y = Sigmoid(a)"), "--share", "--bits", 8, x=normal(100, 6))
    stored = onnx.load(path := import_.out / "emulation.onnx")
    next(a for a in stored.graph.node[0].attribute if a.name == "member").i = 2
    onnx.save(stored, path)
    with pytest.raises(ValueError, match="has no member 2"):
        import_.emulate(x=normal(1, 6))
    stored.opset_import[-1].version = 3
    onnx.save(stored, path)
    with pytest.raises(ValueError, match="upgrade SSPU"):
        import_.emulate(x=normal(1, 6))


def test_the_import_says_where_a_core_is_not_what_was_asked_for(import_):
    x = normal(40, 6)
    x[0] = -1e9
    words = "--share", "loadable", "--lanes", 4, "--bits", 8
    outcome = import_(model("y = Softmax(x)"), *words, x=x)
    for note in ("the samples have wholly", "the core is not loadable", "the core has one lane"):
        assert f"For softmax_0, {note}" in outcome.out and note in import_.report()
    assert not import_.fields(model("y = Softmax(x)"), "--bits", 8, x=x[1:])["cores"][0]["notes"]
    with pytest.warns(UserWarning, match="softmax_0 gives zeros for wholly masked rows"):
        assert not import_.emulate(x=x)[0][0].any()
