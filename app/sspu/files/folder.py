"""Filling a folder, with no loss of any file that is the user's."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from sspu_golden.errors import InputError

from .authorship import has_mark, imported_cores, is_ours, unsealed
from .saving import Data, save_together


def require_ours(paths: Iterable[Path], *, force: bool = False) -> None:
    """Refuse, unless `force`, if any of these is a file that SSPU may not replace."""
    theirs = [] if force else [path for path in paths if path.is_file() and not is_ours(path)]
    if theirs:
        more = f" (likewise {', '.join(map(str, theirs[1:4]))})" if theirs[1:] else ""
        raise InputError(
            f"{theirs[0]} was not written by SSPU, or has been edited since{more}; nothing was "
            "written. Move it, choose another folder, or give --force to replace it"
        )


def require_unread(targets: Iterable[Path], sources: Iterable[Path | None]) -> None:
    """Refuse if any of the targets is a file that the command reads, under any name."""
    read = [source for source in sources if source and source.exists()]
    for target in targets:
        if target.exists() and any(map(target.samefile, read)):
            raise InputError(f"{target} is also an input; give the output another name")


def _holds(path: Path, data: Data) -> bool:
    """Whether writing this would lose nothing, as the file has it already."""
    if not isinstance(data, str | bytes) or not path.is_file():
        return False
    new = data.encode() if isinstance(data, str) else data
    return path.stat().st_size <= len(new) and path.read_bytes() in (new, unsealed(new))


def _earlier_import(folder: Path) -> list[Path]:
    """Its files, edited or not. What the user has put among them is not in the list."""
    of_cores = (
        path
        for core in imported_cores(folder)
        for path in sorted(core.iterdir())
        if path.is_file()
        and (path.name.startswith((f"{core.name}.", f"{core.name}_")) or path.suffix == ".txt")
        and (is_ours(path) or (path.stem in (core.name, f"{core.name}_tb") and has_mark(path)))
    )
    weights = folder / "emulation.data"
    return [*of_cores, weights] if weights.is_file() and is_ours(weights) else list(of_cores)


def require_fillable(folder: Path, files: Mapping[Path, Data], *, force: bool = False) -> None:
    """Refuse now, before long work, what `fill` would refuse after it."""
    lost = (folder / name for name, data in files.items() if not _holds(folder / name, data))
    require_ours(lost, force=force)


def fill(
    folder: Path,
    files: Mapping[str, Data] | Mapping[Path, Data],
    *,
    force: bool = False,
    sources: Iterable[Path | None] = (),
    replace_all: bool = False,
) -> list[Path]:
    """Write all of these files, by their paths in `folder`, or none. Gives their full paths.

    A file that is not SSPU's own is replaced only with `force`, and one of the command's `sources`
    never. With `replace_all`, the cores of an earlier import are removed in the same step.
    """
    contents = {folder / name: data for name, data in files.items()}
    earlier = _earlier_import(folder) if replace_all else []
    stale = [path for path in earlier if path not in contents]
    lost = [path for path, data in contents.items() if not _holds(path, data)] + stale
    require_unread(lost, sources)
    require_ours(lost, force=force)
    save_together(contents, remove=stale)
    return list(contents)
