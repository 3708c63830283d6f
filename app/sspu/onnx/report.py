"""What an import tells its user: report.md, a summary for the terminal, and the same in JSON."""

import html
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sspu_golden.version import VERSION

from .graph import node_name
from .importer import Imported
from .measurement import Movement
from .operators import operator
from .samples import Samples
from .schedule import Placed

FILE = "report.md"
_MOST_NAMED = 5


def _text(words: object) -> str:
    """The user's text as a cell of a table, in which nothing is markup."""
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(words))
    escaped = re.sub(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", shown)
    return html.escape(escaped, quote=False)


def _percent(share: float | None) -> str:
    if share is None:
        return "not measured"
    return f"{share:.3%}" if math.isfinite(share) else "an unbounded share"


def _table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (heading, ["---"] * len(heading), *rows))


def _link(name: str) -> str:
    return f"[{name}]({name}/{name}.md)"


def _core_and_slot(placed: Placed) -> str:
    slot, parts = placed.slot, [_link(placed.core.name)]
    if slot.context is not None:
        parts.append(f"context {slot.context}")
    if slot.image:
        parts.append(f"[image]({slot.image})")
    return ", ".join(parts)


def _hardware_parts(found: Imported) -> Iterator[str]:
    layers = Counter(placed.core.name for placed in found.placed)
    rows = [
        [_link(name), _text(made.core._spec.summary), str(layers[name]), *map(str, made.blocks)]
        for name, made in found.generated.items()
    ]
    yield "## Hardware"
    total = ["**Total**", "", str(len(found.placed)), *map(str, found.blocks)]
    yield _table(("Core", "Is", "Layers", "DSP blocks", "Block RAMs"), [*rows, total])
    yield "The blocks are estimates, for one of each core. `sspu synth` measures a core."
    for cause in dict.fromkeys(made.apart for made in found.generated.values() if made.apart):
        yield f"Some layers are alike, but could not share a core: {_text(cause)}"


def _declined_rows(found: Imported) -> Iterator[list[str]]:
    for (region, text), reason in found.declined.items():
        nodes = (_text(node_name(found.graph.nodes[at])) for at in region.nodes)
        yield [_text(text), ", ".join(nodes), _text(reason)]


def _layer_nodes(found: Imported, placed: Placed) -> list[str]:
    return [node_name(found.graph.nodes[at]) for at in placed.layer.region.nodes]


def _layer_row(found: Imported, placed: Placed) -> list[str]:
    core, rows = placed.core, placed.layer.rows
    what = core.options.get("expr") or core.kind
    if rows and placed.layer.is_elementwise:
        what += f", {placed.layer.channels} channels along axis {rows.axis}"
    elif rows:
        what += f", rows of {core.options['length']} along axis {rows.axis}"
    *operands, result = (fmt.text for fmt in core._spec.ends.values())
    return [
        placed.name,
        _core_and_slot(placed),
        _text(what),
        ", ".join(map(_text, _layer_nodes(found, placed))),
        ", ".join(operands),
        result,
        str(core.options["lanes"]),
        placed.source,
        ", ".join(map(_percent, placed.clipped.values())) if placed.clipped else _percent(None),
        _percent(placed.harm),
    ]


def _first_few(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else ""
    return ", ".join(names[:_MOST_NAMED]) + more


def _notes(found: Imported) -> list[str]:
    """Each note once, after the layers that have it."""
    layers = defaultdict(list)
    for placed in found.placed:
        for note in placed.notes:
            layers[note].append(placed.name)
    return [f"For {_first_few(names)}, {note}." for note, names in layers.items()]


def _left_rows(found: Imported) -> Iterator[list[str]]:
    groups = defaultdict(list)
    for left in found.left:
        groups[operator(left.node), left.reason].append(node_name(left.node))
    for (name, reason), nodes in sorted(groups.items()):
        yield [_text(name), str(len(nodes)), _text(reason), _first_few(list(map(_text, nodes)))]


def _measured_on(samples: Samples) -> str:
    if samples.held_count:
        return f"on {samples.held_count} of {samples.count} samples, which chose no format"
    return "on the samples that chose the formats, as there were too few to hold any back"


def _change(movement: Movement) -> str:
    return _percent(movement.relative_rms if movement.count else None)


def _movement_parts(found: Imported, tolerance: float) -> Iterator[str]:
    yield "## How far the outputs moved"
    if not found.samples or not found.moved:
        yield "That was not measured. It needs samples, and an output that holds numbers."
        return
    beyond = found.beyond(tolerance)
    yield (
        f"**The import {'failed' if beyond else 'passed'}** its tolerance of {tolerance:g}% RMS. "
        f"The figures are from the cores' bit-exact models, {_measured_on(found.samples)}."
    )
    yield _table(
        ("Output", "RMS change, relative", "Largest change", "Left out, not finite in the model"),
        (
            [_text(name), _change(movement), f"{movement.largest:.4g}", str(movement.not_finite)]
            for name, movement in found.moved.items()
        ),
    )
    yield "## The cores by their harm"
    yield "A layer's harm is the most that any output moves when it alone runs on its core."
    rows = ([p.name, _link(p.core.name), _percent(p.harm)] for p in found.by_harm())
    yield _table(("Layer", "Core", "Harm"), rows)


def report(found: Imported, model_name: str, tolerance: float) -> str:
    parts = [f"# The cores of {_text(model_name)}"]
    if found.placed:
        heading = ("Layer", "Core", "Computes", "Nodes", "Input", "Result", "Lanes", "Formats from")
        rows = (_layer_row(found, placed) for placed in found.placed)
        parts += [
            f"Made by SSPU {VERSION}. Each core's folder has its Verilog, manifest and data sheet.",
            *_hardware_parts(found),
            "## Layers",
            _table((*heading, "Clipped in, out", "Harm"), rows),
            *_notes(found),
            *_movement_parts(found, tolerance),
        ]
    else:
        parts.append(f"Made by SSPU {VERSION}. No node of this model got a core.")
    if found.declined:
        parts += [
            "## Formulas that were not made",
            "Each of these activations was taken with less around it, or is listed below.",
            _table(("Formula", "Nodes", "Reason"), _declined_rows(found)),
        ]
    left = _table(("Operator", "Count", "Reason", "Nodes"), _left_rows(found))
    parts += ["## Non-linear nodes with no core", left if found.left else "There are none."]
    return "\n\n".join(parts) + "\n"


def summary(found: Imported, tolerance: float) -> Iterator[str]:
    for name, generated in found.generated.items():
        yield f"{name}: {generated.core._spec.summary}"
    cores = f"cores: {len(found.generated)}" if found.generated else "no node got a core"
    yield f"{cores}; non-linear nodes with no core: {len(found.left)}"
    if found.generated:
        dsp, block_rams = found.blocks
        yield f"  estimated in all: DSP blocks {dsp}, block RAMs {block_rams}"
    if found.declined:
        yield f"  formulas that were not made: {len(found.declined)}"
    yield from (f"  {note}" for note in _notes(found))
    if not found.samples:
        if found.placed:
            yield "  with no --samples, the outputs were not held to the tolerance"
        return
    for name, movement in found.moved.items():
        if movement.count:
            yield f"  {name!r} moved by {_change(movement)} RMS, {_measured_on(found.samples)}"
        else:
            yield f"  {name!r} cannot be judged: on the samples, the model gives it no finite value"
    if beyond := found.beyond(tolerance):
        worst = (f"{p.name} ({_percent(p.harm)})" for p in found.by_harm()[:_MOST_NAMED])
        yield f"FAIL: not within the tolerance of {tolerance:g}%: {', '.join(map(repr, beyond))}"
        yield f"  the most harm is done by {', '.join(worst)}"


def _finite(number: float | None) -> float | None:
    return number if number is not None and math.isfinite(number) else None


def json_fields(found: Imported, tolerance: float) -> dict[str, Any]:
    """A figure that is unbounded, or was not measured, is null."""
    samples = found.samples or Samples()
    return {
        "passed": not found.beyond(tolerance),
        "tolerance": _finite(tolerance),
        "samples": samples.count,
        "held_back": samples.held_count,
        "cores": [
            {
                "name": placed.core.name,
                "layer": placed.name,
                "core": placed.core.kind,
                "nodes": _layer_nodes(found, placed),
                "formats": {name: fmt.text for name, fmt in placed.core._spec.ends.items()},
                "clipped": placed.clipped,
                "harm": _finite(placed.harm),
                "notes": placed.notes,
            }
            for placed in found.placed
        ],
        "hardware": {"cores": len(found.generated), **found.blocks._asdict()},
        "by_harm": [placed.name for placed in found.by_harm()],
        "left": [
            {"node": node_name(x.node), "operator": operator(x.node), "reason": x.reason}
            for x in found.left
        ],
        "moved": {
            name: {
                "relative_rms": _finite(movement.relative_rms if movement.count else None),
                "largest": _finite(movement.largest),
                "not_finite": movement.not_finite,
            }
            for name, movement in found.moved.items()
        },
    }
