import json

import numpy as np
import pytest

import sspu
from sspu_golden.manifest.schema import checksum
from sspu_golden.spec.catalogue import catalogue


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("relu", {}, "core must be one of .*gelu.*'relu'"),
        ("function", {"expr": "log(x)", "in_format": "8/4"}, "no value"),
        ("add", {}, "add needs the option n"),
        ("add", {"n": 8, "k": 9}, "add has no option k"),
        ("add", {"n": 33}, "n must be from 2 to 32, not 33"),
        ("add", {"n": 8.0}, "n must be an integer"),
        ("add", {"n": np.eye(2)}, r"integer, not array\(\[\[1., 0.\], \[0., 1.\]\]\)"),
        ("add", {"n": True}, "n must be an integer"),
        ("add", {"n": 8, "lanes": 65}, "lanes must be from 1 to 64, not 65"),
        ("gbmv", {"lanes": 3}, "lanes must be one of 1, 2, 4, 8, 16, not 3"),
        ("add", {"n": 8, "container": 24}, "container must be one of 8, 16, 32, 64"),
        ("mul", {"n": 17}, "n must be from 2 to 16"),
        ("mul", {"n": 8, "k": 7}, "k must be from 8 to 16"),
        ("mul", {"n": 8, "container": 8}, "container 8 cannot hold 16-bit"),
    ],
)
def test_a_bad_option_is_refused_by_name(kind, options, message):
    with pytest.raises(ValueError, match=message):
        sspu.core(kind, **options)


@pytest.mark.parametrize(
    ("operands", "arguments", "message"),
    [
        (([1],), {}, "takes the operands a, b"),
        (([1], [1, 2]), {}, "differ in shape"),
        (([1], np.ma.masked_array([1], [True])), {}, "b has masked elements"),
        (([1], [0.5]), {}, "b must hold integer codes"),
        (([1], [2**31]), {}, r"b\[0\] is 2147483648"),
        (([1], [1]), {"dim": 0}, "add has no option dim"),
    ],
)
def test_a_bad_call_is_refused_by_name(operands, arguments, message):
    core = sspu.core("add", n=32)
    for call in (core.model, core.simulate):
        with pytest.raises(ValueError, match=message):
            call(*operands, **arguments)


@pytest.mark.parametrize("shape", [(), (0,), (3, 0), (2, 3, 4)])
def test_results_have_the_shape_of_operands_that_stay_unchanged(shape):
    a = np.asfortranarray(np.arange(np.prod(shape, dtype=int)).reshape(shape)).reshape(shape)
    a.flags.writeable = False
    core = sspu.core("add", n=32)
    for result in (core.model(a, a), core.simulate(a, a).output):
        assert isinstance(result, np.ndarray) and result.shape == shape
        assert np.array_equal(result, 2 * a)


@pytest.mark.parametrize("kind", [kind for kind in catalogue() if kind != "device"])
def test_a_manifest_gives_the_same_core_back(kind, tmp_path):
    core = sspu.core(kind, name="mine", **catalogue()[kind].examples[-1])
    (tmp_path / "mine.json").write_text(core.manifest())
    loaded = sspu.load(tmp_path / "mine.json")
    assert (loaded.name, loaded.options) == ("mine", core.options)
    assert loaded.manifest() == core.manifest()


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"version": 3}, "manifest version 3 .* upgrade"),
        ({"format": "other"}, "not an SSPU manifest"),
        ({"options": {"n": 8}}, "add has no option n"),
        ({"plan": {"kind": "gains", "table": []}}, "damaged manifest.*table"),
        ({"core": None}, "damaged manifest.*core"),
    ],
)
def test_a_damaged_manifest_is_refused_with_its_path(edit, message, tmp_path):
    fields = json.loads(sspu.core("add", n=8).manifest()) | edit
    fields["checksum"] = checksum(fields["core"], fields["options"], fields["plan"])
    (tmp_path / "top.json").write_text(json.dumps(fields))
    with pytest.raises(ValueError, match=f"top.json: {message}"):
        sspu.load(tmp_path / "top.json")


@pytest.mark.parametrize("field", ["core", "option", "table"])
def test_an_edit_that_would_change_the_results_is_refused(field, tmp_path):
    fields = json.loads(sspu.core("gelu", n=16, b=12).manifest())
    path = tmp_path / "top.json"
    path.write_text(json.dumps(fields, indent=4, sort_keys=True))
    assert sspu.load(path).options["in_format"] == "16/12"
    if field == "core":
        fields["core"] = "silu"
    elif field == "option":
        fields["options"]["in_format"] = "16/11"
    else:
        fields["plan"]["polynomial"]["coefficients"][-1][3] ^= 1
    path.write_text(json.dumps(fields))
    with pytest.raises(ValueError, match=r"top.json: damaged manifest: .* have changed"):
        sspu.load(path)


@pytest.mark.parametrize("content", [b"", b"[1]", b'{"format": "sspu-man', b"\x93NUMPY\xff"])
def test_a_file_that_is_no_manifest_is_refused(content, tmp_path):
    (tmp_path / "top.json").write_bytes(content)
    with pytest.raises(ValueError, match="not an SSPU manifest"):
        sspu.load(tmp_path / "top.json")


def test_a_manifest_without_its_checksum_is_refused(tmp_path):
    fields = json.loads(sspu.core("add", n=8).manifest())
    del fields["checksum"]
    (tmp_path / "top.json").write_text(json.dumps(fields))
    with pytest.raises(ValueError, match=r"damaged manifest.*checksum"):
        sspu.load(tmp_path / "top.json")
