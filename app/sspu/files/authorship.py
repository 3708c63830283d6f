"""Which files SSPU wrote. Each file says so itself, so a folder needs no list of them."""

import hashlib
import json
import re
from pathlib import Path

from sspu_golden.spec.options import Reals

_HEAD = 1 << 13
_MARK = re.compile(
    rb'^(// |# |<!-- )?Made by SSPU \d|\A// SSPU bench vectors|\A\{\s*"format": "sspu-', re.M
)
_SEAL = re.compile(rb"^\S+ SSPU replaces this file only if it is unedited: (\w{16}).*\n", re.M)
_COMMENTS = {
    **dict.fromkeys((".c", ".h"), "/* {} */"),
    **dict.fromkeys((".cs", ".v"), "// {}"),
    **dict.fromkeys((".csproj", ".config", ".xml"), "<!-- {} -->"),
    **dict.fromkeys((".lpf", ".pcf", ".tcl"), "# {}"),
}
_UNSEALED_SDK = """
    a0237abac2dbd607 01e5ba9ff4830efe d7475f02c591476d 58e380fc8ab6f9cc 24041d7726d5ee68
    05b01f47151251ce dea1322b5f046808 577f60f990824777 ce985c74bf624e82 19517b5c825256e9
    d8a60ec11d71d3c1 13facd3ab318148a ba8ca895c12e1743 e832fcdeee755357 95b193a80b8ebd34
    3db6130730ac9815
"""
"""The digests of the SDK's files from before they were sealed. Nothing else shows them for ours."""


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def sealed(name: str | Path, text: str) -> str:
    """Source code with a last line that holds its digest, by which an edit can be seen."""
    seal = f"SSPU replaces this file only if it is unedited: {_digest(text.encode())}"
    return text + _COMMENTS[Path(name).suffix].format(seal) + "\n"


def unsealed(data: bytes) -> bytes:
    return _SEAL.sub(b"", data)


def has_mark(path: Path) -> bool:
    """Whether the top of this file says that SSPU made it."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(_MARK.search(file.read(_HEAD)))


def _manifest_beside(path: Path) -> dict[str, object]:
    """The fields of the manifest with this file's stem, if there is one."""
    manifest = path.with_suffix(".json")
    try:
        return dict(json.loads(manifest.read_bytes())) if has_mark(manifest) else {}
    except ValueError:
        return {}


def _is_unedited_source(path: Path) -> bool:
    data = path.read_bytes().replace(b"\r\n", b"\n")  # As git may check it out.
    if seal := _SEAL.search(data):
        return seal[1].decode() == _digest(unsealed(data))
    if path.suffix == ".xml":  # A report, which is no source code and has no seal.
        return has_mark(path) and path.name != "component.xml"
    manifest = _manifest_beside(path)
    if path.suffix == ".h" and manifest.get("core") == "device":
        return True
    if path.suffix != ".v":
        return _digest(data) in _UNSEALED_SDK.split()
    if manifest:
        return manifest.get("verilog_sha256") == hashlib.sha256(data).hexdigest()
    return path.stem.endswith(("_tb", "_top")) and has_mark(path)


def _is_list_of_reals(path: Path) -> bool:
    """Whether this is a list of weights whose name ends in its own digest."""
    if not re.search(r"_[0-9a-f]{8}$", path.stem):
        return False
    try:
        return path.stem.endswith(Reals(map(float, path.read_bytes().split())).digest)
    except ValueError:
        return False


def _is_scheduled_image(path: Path) -> bool:
    """Whether the schedule of an import names this file, which is in a core's folder."""
    schedule = path.parent.parent / "schedule.json"
    entry = f'"image": "{path.parent.name}/{path.name}"'
    return has_mark(schedule) and entry in schedule.read_text("utf-8", "replace")


def imported_cores(folder: Path) -> list[Path]:
    """The folders of the cores that an import wrote here.

    Its report links to them. With no report, they are known by their names, such as gelu_3.
    """
    report = folder / "report.md"
    cores = {path: _manifest_beside(path / path.name) for path in sorted(folder.glob("*/"))}
    if has_mark(report):
        links = report.read_text("utf-8", "replace")
        return [path for path in cores if f"]({path.name}/" in links and path.is_dir()]
    return [
        path
        for path, manifest in cores.items()
        if manifest and re.fullmatch(rf"{re.escape(str(manifest.get('core')))}_\d+", path.name)
    ]


def is_ours(path: Path) -> bool:
    """Whether SSPU wrote this file and, if it is source code, nobody has edited it since."""
    if path.suffix in _COMMENTS:
        return _is_unedited_source(path)
    if path.suffix == ".txt":
        return _is_list_of_reals(path)
    # A binary file has no place for a mark, so the file that describes it speaks for it.
    if path.suffix in (".bit", ".bin"):
        return _manifest_beside(path).get("core") == "device" or _is_scheduled_image(path)
    if path.stem == "emulation":
        return has_mark(path.with_name("report.md")) or bool(imported_cores(path.parent))
    return has_mark(path)
