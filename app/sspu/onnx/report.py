"""What an import tells its user: report.md, a summary for the terminal, and the same in JSON."""

import html
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from onnx import NodeProto

from sspu_golden.version import VERSION

from .importer import Imported, Placed
from .measurement import Movement
from .operators import operator
from .samples import Samples

FILE = "report.md"
_MOST_NAMED = 5


def _text(words: object) -> str:
    """The user's text as a cell of a table, in which nothing is markup."""
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(words))
    escaped = re.sub(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", shown)
    return html.escape(escaped, quote=False)


def _node_name(node: NodeProto) -> str:
    return str(node.name or next(filter(None, node.output), node.op_type))


def _percent(share: float | None) -> str:
    if share is None:
        return "not measured"
    return f"{share:.3%}" if math.isfinite(share) else "an unbounded share"


def _table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (heading, ["---"] * len(heading), *rows))


def _link(placed: Placed) -> str:
    name = placed.core.name
    return f"[{name}]({name}/{name}.md)"


def _layer_nodes(found: Imported, placed: Placed) -> list[str]:
    return [_node_name(found.graph.nodes[at]) for at in placed.layer.region.nodes]


def _layer_row(found: Imported, placed: Placed) -> list[str]:
    core, rows = placed.core, placed.layer.rows
    what = core.options.get("expr") or core.kind
    if rows:
        what += f", rows of {core.options['length']} along axis {rows.axis}"
    *operands, result = (fmt.text for fmt in core._spec.ends.values())
    return [
        _link(placed),
        _text(what),
        ", ".join(map(_text, _layer_nodes(found, placed))),
        ", ".join(operands),
        result,
        str(core.options["lanes"]),
        placed.source,
        ", ".join(map(_percent, placed.clipped.values())) if placed.clipped else _percent(None),
        _percent(placed.harm),
    ]


def _left_rows(found: Imported) -> Iterator[list[str]]:
    groups = defaultdict(list)
    for left in found.left:
        groups[operator(left.node), left.reason].append(_node_name(left.node))
    for (name, reason), nodes in sorted(groups.items()):
        named = ", ".join(map(_text, nodes[:_MOST_NAMED]))
        more = f" and {len(nodes) - _MOST_NAMED} more" if nodes[_MOST_NAMED:] else ""
        yield [_text(name), str(len(nodes)), _text(reason), named + more]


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
    yield "A core's harm is the most that any output moves when it is the only core in the model."
    yield _table(("Core", "Harm"), ([_link(p), _percent(p.harm)] for p in found.by_harm()))


def report(found: Imported, model_name: str, tolerance: float) -> str:
    parts = [f"# The cores of {_text(model_name)}"]
    if found.placed:
        heading = ("Core", "Computes", "Nodes", "Input", "Result", "Lanes", "Formats from")
        rows = (_layer_row(found, placed) for placed in found.placed)
        parts += [
            f"Made by SSPU {VERSION}. Each core's folder has its Verilog, manifest and data sheet.",
            "## Layers",
            _table((*heading, "Clipped in, out", "Harm"), rows),
            *_movement_parts(found, tolerance),
        ]
    else:
        parts.append(f"Made by SSPU {VERSION}. No node of this model got a core.")
    left = _table(("Operator", "Count", "Reason", "Nodes"), _left_rows(found))
    parts += ["## Non-linear nodes with no core", left if found.left else "There are none."]
    return "\n\n".join(parts) + "\n"


def summary(found: Imported, tolerance: float) -> Iterator[str]:
    for name, generated in found.generated.items():
        yield f"{name}: {generated.core._spec.summary}"
    cores = f"cores: {len(found.generated)}" if found.generated else "no node got a core"
    yield f"{cores}; non-linear nodes with no core: {len(found.left)}"
    if not found.samples:
        return
    for name, movement in found.moved.items():
        if movement.count:
            yield f"  {name!r} moved by {_change(movement)} RMS, {_measured_on(found.samples)}"
        else:
            yield f"  {name!r} cannot be judged: on the samples, the model gives it no finite value"
    if beyond := found.beyond(tolerance):
        worst = (f"{p.core.name} ({_percent(p.harm)})" for p in found.by_harm()[:_MOST_NAMED])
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
                "core": placed.core.kind,
                "nodes": _layer_nodes(found, placed),
                "formats": {name: fmt.text for name, fmt in placed.core._spec.ends.items()},
                "clipped": placed.clipped,
                "harm": _finite(placed.harm),
            }
            for placed in found.placed
        ],
        "by_harm": [placed.core.name for placed in found.by_harm()],
        "left": [
            {"node": _node_name(x.node), "operator": operator(x.node), "reason": x.reason}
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
