"""What earlier releases stored still opens, and still gives the results that it gave then."""

import dataclasses
import json

import numpy as np
import pytest

import sspu
from sspu_golden.cores.function import FUNCTIONS
from sspu_golden.formats import Fixed, Float
from sspu_golden.manifest import Manifest, dumps
from sspu_golden.manifest.schema import checksum
from sspu_golden.spec.catalogue import catalogue, make_spec
from support import ROOT, long

DATA = ROOT / "tests/data"
MANIFESTS = sorted(DATA.glob("manifest-v*/*.json"))
FIRST_FAMILIES = {"alu", "device", "floating", "function", "gbmv", "norm", "softmax", "sum"}


def short(path):
    return f"{path.parent.name}/{path.stem}"


def assert_stored_bits(core, path, on_rtl=False):
    stored = dict(np.load(path.with_suffix(".npz")))
    expected = stored.pop("output")
    operands = [stored.pop(name) for name in sorted(stored) if name.startswith("arr_")]
    settings = {name: value.item() for name, value in stored.items()}
    if core.kind == "device":
        output = sspu.Device("rtl" if on_rtl else "golden", core=core).gelu(*operands, **settings)
    else:
        # An .npz holds bf16 as its bit patterns.
        named = zip(core._spec.operands.values(), operands, strict=True)
        operands = [x.view(fmt.dtype) if isinstance(fmt, Float) else x for fmt, x in named]
        compute = core.simulate if on_rtl else core.model
        output = compute(*operands, **settings)
        output = output.output if on_rtl else output
    assert output.tobytes() == expected.tobytes()


def test_version_1_is_stored_for_each_of_its_families_and_kinds_of_plan():
    specs = [sspu.load(path)._spec for path in DATA.glob("manifest-v1*/*.json")]
    assert {spec.family for spec in specs} == FIRST_FAMILIES
    assert {spec.plan.KIND for spec in specs} == {
        *("polynomial", "float", "direct", "general", "tailored", "fixed"),
        *("gains", "none", "gbmv", "sum", "device"),
    }


@pytest.mark.parametrize("path", MANIFESTS, ids=short)
def test_a_stored_manifest_keeps_its_model(path):
    assert_stored_bits(sspu.load(path), path)


# The large designs take long to compile.
ON_RTL = [long(path) if path.stem in ("device", "gbmv") else path for path in MANIFESTS]


@pytest.mark.parametrize("path", ON_RTL, ids=short)
def test_a_stored_manifest_keeps_its_rtl(path):
    assert_stored_bits(sspu.load(path), path, on_rtl=True)


@pytest.mark.parametrize("path", sorted(DATA.glob("port-rules-1/*.json")), ids=short)
def test_a_manifest_from_before_the_present_port_rules_opens(path):
    stored = json.loads(path.read_text())
    ports = {port.name: port.width for port in sspu.load(path)._spec.ports}
    assert ports == {name: port["width"] for name, port in stored["ports"].items()}


def test_an_imported_folder_keeps_emulating():
    stored = np.load(DATA / "import-v1/results.npz")
    (output,) = sspu.onnx.emulate(DATA / "import-v1/folder", {"x": stored["x"]})
    assert output.tobytes() == stored["output"].tobytes()


def version_2(path, folder):
    """A stored core, saved again by this release. The Verilog's hash does not matter here."""
    saved = folder / f"{path.parent.name}-{path.name}"
    saved.write_text(dumps(Manifest(sspu.load(path)._spec, "core", ""), None))
    return saved


def test_changing_every_default_moves_no_stored_core(monkeypatch, tmp_path):
    paths = {path: version_2(path, tmp_path) for path in MANIFESTS}
    before = {path: sspu.load(path).options for path in paths}
    for name, function in FUNCTIONS.items():
        changed = dataclasses.replace(function, domain="1,2", output=lambda n, b: Fixed(7, 1))
        monkeypatch.setitem(FUNCTIONS, name, changed)
    others = {"target": "xilinx", "max_error": 4.0, "scale": 2.0, "page": 1024, "lanes": 4}
    for spec in {entry.spec for entry in catalogue().values()}:
        if hasattr(spec, "_default_result"):
            monkeypatch.setattr(spec, "_default_result", lambda self: Fixed(7, 1))
        for name in others.keys() & spec.__init__.__kwdefaults__.keys():
            monkeypatch.setitem(spec.__init__.__kwdefaults__, name, others[name])
    fresh = make_spec("sigmoid", n=8, b=4)
    assert (fresh.result, fresh.domain, fresh.target) == (Fixed(7, 1), "1,2", "xilinx")

    for path, saved in paths.items():
        for core in map(sspu.load, (path, saved)):
            assert core.options == before[path]
            assert_stored_bits(core, path)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda stored: stored["options"].pop("max_error"), "needs the option max_error"),
        (lambda stored: stored["options"].update(out_format=None), "to a default"),
        (lambda stored: stored["plan"].pop("shift"), "to a default"),
        (lambda stored: stored["plan"].pop("kind"), "the kind of plan must be one of"),
    ],
)
def test_a_manifest_that_leaves_anything_to_a_default_is_refused(edit, cause, tmp_path):
    path = version_2(DATA / "manifest-v1/sigmoid.json", tmp_path)
    stored = json.loads(path.read_text())
    edit(stored)
    stored["checksum"] = checksum(stored["core"], stored["options"], stored["plan"])
    path.write_text(json.dumps(stored))
    with pytest.raises(sspu.InputError, match=cause):
        sspu.load(path)
