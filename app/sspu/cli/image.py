"""sspu image"""

import re
from pathlib import Path

import click
import numpy as np

from sspu_golden import manifest
from sspu_golden.errors import InputError
from sspu_golden.sharing import Shared
from sspu_golden.spec import LaneSpec
from sspu_golden.version import VERSION

from ..files.folder import require_unread
from ..files.saving import save_together
from .common.reporting import json_option, print_json
from .common.selection import member_of, member_option

_WORDS_IN_A_LINE = 8


def _as_hex(words: list[int], path: Path) -> str:
    return "".join(f"{word:08x}\n" for word in words)


def _as_c(words: list[int], path: Path) -> str:
    """The array is named after the file. Its ending keeps it from being a keyword."""
    name = re.sub(r"^(?![A-Za-z])", "sspu_", re.sub(r"\W", "_", path.stem, flags=re.ASCII))
    rows = (words[at : at + _WORDS_IN_A_LINE] for at in range(0, len(words), _WORDS_IN_A_LINE))
    lines = [
        f"/* Made by SSPU {VERSION}. Send these words as one packet to s_axis_load. */",
        f"#ifndef {name}_IMAGE_H",
        f"#define {name}_IMAGE_H",
        "#include <stdint.h>",
        f"static const uint32_t {name}_image[{len(words)}] = {{",
        *("    " + " ".join(f"0x{word:08x}," for word in row) for row in rows),
        "};",
        "#endif",
    ]
    return "".join(f"{line}\n" for line in lines)


_TEXTS = {".hex": _as_hex, ".h": _as_c}


def _chosen(shared: Shared, other: Path | None, member: int | None) -> LaneSpec:
    if other is None:
        return member_of(shared, member)
    if member is not None:
        raise InputError(f"give {other} or --member, not both")
    return shared.fit(manifest.load(other).spec, str(other))


@click.command()
@click.argument("core", metavar="SHARED.json", type=Path)
@click.argument("other", metavar="[OTHER.json]", required=False, type=Path)
@member_option
@click.option("--context", metavar="C", default=0, show_default=True, help="The context to fill.")
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    type=Path,
    required=True,
    help="A .bin, a .hex for $readmemh, or a C array in .h.",
)
@json_option
def command(
    core: Path, other: Path | None, member: int | None, context: int, output: Path, as_json: bool
) -> None:
    """Write the words that load a member into a loadable core.

    OTHER.json is a core that was not a member. It is refused if the hardware cannot meet its error
    bound.
    """
    suffix = output.suffix.lower()
    if suffix not in (".bin", *_TEXTS):
        raise InputError(f"{output}: an image is written as .bin, .hex or .h")
    require_unread([output], [core, other])
    stored = manifest.load(core)
    if not (isinstance(stored.spec, Shared) and stored.spec.loadable):
        raise InputError(f"{core} is no loadable core; `sspu share --loadable` makes one")
    spec = _chosen(stored.spec, other, member)
    image = stored.spec.image(spec, context)
    words = np.frombuffer(image, "<u4").tolist()
    save_together({output: _TEXTS[suffix](words, output) if suffix in _TEXTS else image})
    if as_json:
        fields = {"name": stored.name, "core": spec.kind, "options": spec.options}
        print_json(
            "image", fields | {"context": context, "words": len(words), "files": [str(output)]}
        )
    else:
        click.echo(f"{stored.name}, context {context}: {spec.summary}")
        click.echo(f"  wrote {output}, {len(words):,} words")
