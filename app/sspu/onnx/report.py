"""report.md: the cores of a model, the nodes that got none, and how far the outputs moved."""

import html
import re
from collections.abc import Iterable, Sequence

from onnx import NodeProto

from sspu_golden.version import VERSION

from .formats import Placed
from .importer import Imported


def _text(words: object) -> str:
    """The user's text as a cell of a table, in which nothing is markup."""
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(words))
    escaped = re.sub(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", shown)
    return html.escape(escaped, quote=False)


def node_name(node: NodeProto) -> str:
    return node.name or node.output[0]


def _table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (heading, ["---"] * len(heading), *rows))


def _core_row(found: Imported, placed: Placed) -> list[str]:
    core, site, nodes = placed.core, placed.site, found.graph.nodes
    what = core.options.get("expr") or core.kind
    if site.rows:
        what += f", rows of {core.options['length']} along axis {site.rows.axis}"
    shares = placed.clipped
    return [
        f"[{core.name}]({core.name}/{core.name}.md)",
        _text(what),
        ", ".join(_text(node_name(nodes[at])) for at in site.region.nodes),
        *(fmt.text for fmt in core._spec.ends.values()),
        placed.source,
        ", ".join(f"{share:.3%}" for share in shares.values()) if shares else "not measured",
    ]


def report(found: Imported, model_name: str) -> str:
    heading = ("Core", "Computes", "Nodes", "Input", "Result", "Formats from", "Clipped in, out")
    left = [[_text(node_name(x.node)), _text(x.node.op_type), _text(x.reason)] for x in found.left]
    moved = [
        [_text(n), f"{m.relative_rms:.3%}", f"{m.largest:.4g}"] for n, m in found.moved.items()
    ]
    parts = [
        f"# The cores of {_text(model_name)}",
        f"Made by SSPU {VERSION}. Each core's folder has its Verilog, manifest and data sheet.",
        "## Cores",
        _table(heading, (_core_row(found, placed) for placed in found.placed)),
        "## Non-linear nodes with no core",
        _table(("Node", "Operator", "Reason"), left) if left else "There are none.",
        "## How far the outputs moved",
    ]
    if not moved:
        return (
            "\n\n".join([*parts, "That needs samples, and an output that is a tensor of numbers."])
            + "\n"
        )
    parts += [
        "These figures are from the cores' bit-exact models, on the samples that chose the "
        "formats. Try other inputs with `sspu.onnx.emulate`.",
        _table(("Output", "RMS change, relative", "Largest change"), moved),
    ]
    return "\n\n".join(parts) + "\n"
