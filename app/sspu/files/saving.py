"""Writing files so that a failure, at any point, leaves those that exist as they were."""

import contextlib
import errno
import os
import shutil
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path

from sspu_golden.errors import InputError


def _spare_name(path: Path) -> Path:
    return path.with_name(f".sspu-{uuid.uuid4().hex}")


def _stage(target: Path, data: Iterable[bytes], cleanup: contextlib.ExitStack) -> Path:
    if target.exists() and not target.is_file():
        raise OSError(
            errno.EEXIST, "it is a folder" if target.is_dir() else "it is no regular file"
        )
    if target.exists() and not os.access(target, os.W_OK):
        raise OSError(errno.EACCES, "it is read-only")
    if target.parent.is_file():
        raise OSError(errno.ENOTDIR, f"{target.parent} is a file, not a folder")
    target.parent.mkdir(parents=True, exist_ok=True)
    staged = _spare_name(target)
    cleanup.callback(staged.unlink, missing_ok=True)
    with staged.open("wb") as file:
        file.writelines(data)
    if target.exists():
        shutil.copymode(target, staged)
    return staged


def _swap_in(
    staged: Path, target: Path, undo: contextlib.ExitStack, cleanup: contextlib.ExitStack
) -> None:
    if target.exists():
        old = _spare_name(target)
        target.replace(old)
        cleanup.callback(old.unlink, missing_ok=True)
        undo.callback(old.replace, target)
    else:
        undo.callback(target.unlink, missing_ok=True)
    staged.replace(target)


def save_together(files: Mapping[Path, bytes | str | Iterable[bytes]]) -> None:
    """Write all the files or none. Missing folders are made, and links are written through."""
    with contextlib.ExitStack() as cleanup, contextlib.ExitStack() as undo:
        staged = {}
        try:
            for path, data in files.items():
                target = Path(os.path.realpath(path))
                encoded = data.encode() if isinstance(data, str) else data
                blocks = [encoded] if isinstance(encoded, bytes) else encoded
                staged[path] = _stage(target, blocks, cleanup), target
            for path in files:
                _swap_in(*staged[path], undo, cleanup)
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from error
        undo.pop_all()
