"""A cache of built folders, keyed on content and safe under concurrent use."""

import ast
import hashlib
import json
import os
import re
import shutil
import zlib
from collections.abc import Callable, Iterable
from functools import cache
from importlib.resources import files
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from .errors import ToolError


def cache_root() -> Path:
    return Path(os.environ.get("SSPU_CACHE") or user_cache_path("sspu")).absolute()


def _code(path: Path) -> bytes:
    """A source file less its comments, docstrings and layout, which change nothing built."""
    if path.suffix != ".py":
        return b" ".join(re.sub(rb"(?m)(^|\s)//.*", b"", path.read_bytes()).split())
    tree = ast.parse(path.read_bytes())
    for node in ast.walk(tree):
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [line for line in body if not _is_docstring(line)]
    return ast.dump(tree).encode()


def _is_docstring(line: ast.stmt) -> bool:
    return isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant)


@cache
def source_digest(source: str | Path) -> str:
    """A hash of the code in a file, a folder or a named package, for the key of what it makes."""
    root = source if isinstance(source, Path) else Path(str(files(source)))
    inside = (path for path in root.rglob("*") if path.suffix in (".py", ".cpp", ".h"))
    paths = [root] if root.is_file() else sorted(inside)
    return hashlib.sha256(b"".join(map(_code, paths))).hexdigest()


def _sums_of(folder: Path, names: Iterable[str]) -> dict[str, int]:
    return {name: zlib.crc32((folder / name).read_bytes()) for name in names}


def _is_intact(folder: Path) -> bool:
    """Whether each file is as its build left it."""
    try:
        sums = dict(json.loads(folder.with_suffix(".sums").read_bytes()))
        return folder.is_dir() and _sums_of(folder, sums) == sums
    except (OSError, ValueError, TypeError):
        return False


def cached_folder(shelf: str, key: Iterable[str | bytes], build: Callable[[Path], object]) -> Path:
    """The folder that `build` fills. `key` lists everything that its contents depend on.

    One caller builds while others wait, and a build that fails or is killed leaves no entry.
    An entry that has been damaged since is built again.
    """
    digest = hashlib.sha256(b"with sums")
    for part in key:
        digest.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    folder = cache_root() / shelf / digest.hexdigest()[:24]
    if _is_intact(folder):
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ToolError(
            f"cannot use the cache in {cache_root()} ({error.strerror}); set SSPU_CACHE"
        ) from error
    with FileLock(folder.with_suffix(".lock")):
        if not _is_intact(folder):
            unfinished = folder.with_suffix(".building")
            shutil.rmtree(unfinished, ignore_errors=True)
            unfinished.mkdir()
            build(unfinished)
            made = (path for path in unfinished.rglob("*") if path.is_file())
            sums = _sums_of(unfinished, (str(path.relative_to(unfinished)) for path in made))
            shutil.rmtree(folder, ignore_errors=True)
            folder.with_suffix(".sums").write_bytes(json.dumps(sums).encode())
            unfinished.rename(folder)
    return folder
