"""Writing files so that a failure or an interruption, at any point, leaves all as it was."""

import contextlib
import errno
import os
import shutil
import uuid
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from sspu_golden.errors import InputError

from ..interruption import uninterrupted

Data = bytes | str | Iterable[bytes]


def _spare_name(path: Path) -> Path:
    return path.with_name(f".sspu-{uuid.uuid4().hex}")


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()


def _stage(target: Path, data: Iterable[bytes], cleanup: contextlib.ExitStack) -> Path:
    if target.exists() and not target.is_file():
        raise OSError(
            errno.EEXIST, "it is a folder" if target.is_dir() else "it is no regular file"
        )
    if target.exists() and not os.access(target, os.W_OK):
        raise OSError(errno.EACCES, "it is read-only")
    if target.parent.is_file():
        raise OSError(errno.ENOTDIR, f"{target.parent} is a file, not a folder")
    for folder in reversed(target.parents):
        if not folder.exists():
            cleanup.callback(_remove_if_empty, folder)
    target.parent.mkdir(parents=True, exist_ok=True)
    staged = _spare_name(target)
    cleanup.callback(staged.unlink, missing_ok=True)
    with staged.open("wb") as file:
        file.writelines(data)
    if target.exists():
        shutil.copymode(target, staged)
    return staged


def _set_aside(target: Path, undo: contextlib.ExitStack, cleanup: contextlib.ExitStack) -> None:
    old = _spare_name(target)
    target.replace(old)
    cleanup.callback(old.unlink, missing_ok=True)
    undo.callback(old.replace, target)


def save_together(files: Mapping[Path, Data], remove: Collection[Path] = ()) -> None:
    """Write all the files or none. Missing folders are made, and links are written through.

    The files in `remove` go in the same step, and so does a folder that they leave empty.
    """
    with contextlib.ExitStack() as cleanup:
        staged = {}
        try:
            for path, data in files.items():
                target = Path(os.path.realpath(path))
                encoded = data.encode() if isinstance(data, str) else data
                blocks = [encoded] if isinstance(encoded, bytes) else encoded
                staged[path] = _stage(target, blocks, cleanup), target
            with uninterrupted(), cleanup.pop_all() as tidy, contextlib.ExitStack() as undo:
                for path in remove:
                    tidy.callback(_remove_if_empty, path.parent)
                    _set_aside(path, undo, tidy)
                for path in files:
                    new, target = staged[path]
                    if target.exists():
                        _set_aside(target, undo, tidy)
                    else:
                        undo.callback(target.unlink, missing_ok=True)
                    new.replace(target)
                undo.pop_all()
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from error
