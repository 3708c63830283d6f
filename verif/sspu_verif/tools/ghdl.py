"""Run GHDL, whose mcode build compiles in memory, from files in any order."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from sspu_golden.cache import cached_folder
from sspu_golden.errors import InputError, ToolError

from .finding import PROGRAMS, require
from .running import run

STANDARDS = {"2008": "08", "93": "93c"}
"""The editions of VHDL, each with GHDL's name for it."""
# What vendors' tools accept too: Synopsys's packages, plain shared variables and UTF-8 comments.
_LENIENCE = ["-fsynopsys", "-fexplicit", "-frelaxed", "--mb-comments"]
_FOLDER = re.compile(r"\.*/[^:\n]*/(?=[^/:\n]+\.vhdl?:)", re.I)
_COMPLAINT = re.compile(r"^(\S[^\n]*?\.vhdl?:\d+):\d+:(?!warning|note|@) *(.*)\n?(.*)", re.I | re.M)
_LAST_WORDS = re.compile(
    r"^.*\((?:assertion|report) failure\).*|^simulation (?:finished|stopped).*"
    r"|(?<=ghdl-mcode:error: ).*|(?<=ghdl:error: ).*",
    re.M,
)
_CPU_SECONDS = 120


def stored(files: Mapping[str, str]) -> list[Path]:
    """These files, by their relative names, in the cache. VHDL's own encoding is Latin-1."""

    def write(folder: Path) -> None:
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(text.encode("latin-1"))

    folder = cached_folder("compiled", [part for file in files.items() for part in file], write)
    return [folder.absolute() / name for name in files]


def command(files: Sequence[Path], standard: str, top: str) -> list[str]:
    """It simulates `top`. Options for the run may follow."""
    options = [f"--std={STANDARDS[standard]}", *_LENIENCE, "-Werror=binding"]
    program = str(require("ghdl"))
    return [program, "-c", *options, *map(str, files), "-r", top, "--ieee-asserts=disable"]


def cause_of_end(log: str) -> str | None:
    """Why GHDL ended, if it says."""
    found = _LAST_WORDS.search(log)
    return _FOLDER.sub("", found[0]) if found else None


def printed(words: Sequence[str], folder: Path) -> str:
    """What a `command` prints, which must be that of legal VHDL."""
    done = run(words, folder, check=False, cpu_seconds=_CPU_SECONDS)
    if not done.returncode:
        return done.stdout
    if "mcode" not in run([words[0], "--version"], folder).stdout:
        raise ToolError(f"this GHDL is not the mcode build; {PROGRAMS['ghdl'].remedy}")
    log = _FOLDER.sub("", done.stdout)
    cause = cause_of_end(log) or "GHDL ended without a cause"
    if found := _COMPLAINT.search(log):
        place, complaint, line = found.groups()
        if place.startswith("sspu_") and "; -- " in line:
            place = line.rpartition("; -- ")[2]
        cause = f"{place}: {complaint.removeprefix('error: ')}"
    raise InputError(f"cannot read the VHDL: {cause}")


def vpi_flags() -> list[str]:
    """What a compiler needs, after its sources, to build a VPI module."""

    def asked(flag: str) -> list[str]:
        return run([require("ghdl"), flag], Path()).stdout.split()

    return [*asked("--vpi-cflags"), *asked("--vpi-ldflags")]
