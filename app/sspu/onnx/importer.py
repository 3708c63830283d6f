"""Give each layer of a model its core, and measure what that does to the model's outputs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from sspu_golden.errors import InputError
from sspu_hdl.export.hard_blocks import HardBlocks

from .emulation import DOMAIN, emulation_files
from .execution import Execution
from .formats import Choice, NeedsSamplesError, choose, loses_scales, require_no_zero_divisor
from .graph import Graph
from .layers import Layer
from .measurement import Measurement, Movement, clipped_shares
from .observation import Observed, observe
from .planning import Generated, ImportOptions, generate_all
from .probes import require_sound_steps
from .recognition import Declined, Left, find_layers, left_nodes, with_formulas
from .runtime import RuntimeFailure
from .samples import Feeds, Samples, load_samples, split
from .schedule import Placed, assign_slots, schedule_files

Progress = Callable[[str, float], object]
"""Is told what is being done, and the share of the whole import that is finished."""

_FEWEST_BITS_FROM_ONE_SAMPLE = 12


@dataclass
class Imported:
    """What the import of a model produced. `generated` goes by the cores' names."""

    graph: Graph
    samples: Samples | None = None
    placed: list[Placed] = field(default_factory=list)
    generated: dict[str, Generated] = field(default_factory=dict)
    left: list[Left] = field(default_factory=list)
    declined: Declined = field(default_factory=dict)
    moved: dict[str, Movement] = field(default_factory=dict)

    @property
    def blocks(self) -> HardBlocks:
        """The estimate for one of each core."""
        each = [generated.blocks for generated in self.generated.values()]
        return HardBlocks(sum(b.dsp for b in each), sum(b.block_rams for b in each))

    def by_harm(self) -> list[Placed]:
        """The layers whose harm was measured, with the worst first."""
        measured = (placed for placed in self.placed if placed.harm is not None)
        return sorted(measured, key=lambda placed: -(placed.harm or 0))

    def beyond(self, tolerance: float) -> list[str]:
        """The outputs that moved by more than so many percent, or that had no number to judge."""
        return [
            name
            for name, movement in self.moved.items()
            if not movement.count or 100 * movement.relative_rms > tolerance
        ]

    def files(self) -> dict[str, str | bytes | Iterable[bytes]]:
        """The cores' files, the schedule and the emulation, by their paths in the folder."""
        files: dict[str, str | bytes | Iterable[bytes]] = {}
        for name, generated in self.generated.items():
            files |= {f"{name}/{file}": text for file, text in generated.files.items()}
        files.update(schedule_files(self.graph, self.placed))
        return files | emulation_files(self.graph, self.placed)


class _Import:
    """The steps of one import. Layers go by their places in `layers`."""

    def __init__(self, graph: Graph, settings: ImportOptions, on_progress: Progress) -> None:
        self._graph, self._settings, self._on_progress = graph, settings, on_progress
        self._plain, self._refused = find_layers(graph)
        self._declined: Declined = {}
        self._begin()

    def _begin(self) -> None:
        """With the formulas that have not been declined so far."""
        graph, settings = self._graph, self._settings
        self._layers = with_formulas(
            graph, self._plain, self._declined, fuse=settings.fuse, keep_scales=not settings.dtype
        )
        self._lost_a_formula = False
        self._execution = Execution(graph, [layer.region for layer in self._layers])
        self._observed: Sequence[Observed | None] = [None] * len(self._layers)
        self._held_back: Sequence[Observed] = []
        self._placed: dict[int, Placed] = {}
        self._found = Imported(graph, declined=self._declined)

    def _tell(self, start: float, end: float, what: str, share: float) -> None:
        self._on_progress(what, start + (end - start) * share)

    def _refuse(self, layer: Layer, error: InputError) -> None:
        if layer.kind == "formula":
            self._declined[layer.region, layer.options["expr"]] = str(error)
            self._lost_a_formula = True
        else:
            self._refused |= dict.fromkeys(layer.region.nodes, f"as {layer.kind}: {error}")

    def _open_softmaxes(self) -> list[int]:
        return [
            index
            for index, layer in enumerate(self._layers)
            if layer.takes_shorter_rows and layer.fixed_length(self._graph) is None
        ]

    def _has_rows_along_batch(self) -> bool:
        graph = self._graph
        batch = {symbol for name in graph.inputs for symbol in graph.axis_names(name)[:1] if symbol}
        for layer in self._layers:
            symbols = graph.axis_names(layer.region.output)
            if layer.rows and any(symbols[i] in batch for i in layer.rows.among(len(symbols))):
                return True
        return False

    def _observe(self, files: Sequence[Feeds], *, whole_files: bool) -> None:
        samples = self._found.samples = split(self._graph, files, whole_files=whole_files)
        run = partial(observe, self._execution, self._layers)
        if self._settings.dtype:  # No sample chooses a format, so they all measure.
            every = samples.choosing + samples.held_back
            self._found.samples = Samples([], every, samples.count, samples.count)
            self._observed = run(every, partial(self._tell, 0, 0.15, "running the samples"))
            return
        self._observed = run(samples.choosing, partial(self._tell, 0, 0.1, "running the samples"))
        tell = partial(self._tell, 0.1, 0.15, "running the samples that are held back")
        self._held_back = run(samples.held_back, tell) if samples.held_back else []

    def _run_samples(self, files: Sequence[Feeds]) -> None:
        try:
            self._observe(files, whole_files=self._has_rows_along_batch())
        except RuntimeFailure:  # An axis may be open, and yet the model takes only some sizes.
            self._observe(files, whole_files=True)

    def _require_max_length(self) -> None:
        longest, indices = self._settings.max_length, self._open_softmaxes()
        parts = (part[i] for part in (self._observed, self._held_back) if part for i in indices)
        seen = max((length for part in parts if part for length in part.lengths), default=0)
        if indices and longest is None:
            raise InputError(
                "the model leaves the length of a softmax open, and a core would cut a longer row "
                "in two; give --max-length, the longest row that it must take"
                + (f" (the samples have rows of {seen})" if seen else "")
            )
        if longest and seen > longest:
            raise InputError(f"--max-length is {longest}, but the samples have rows of {seen}")

    def _choose(self) -> dict[int, Choice]:
        choices, needs = {}, []
        for index, layer in enumerate(self._layers):
            try:
                choices[index] = choose(self._graph, layer, self._observed[index], self._settings)
            except InputError as error:
                self._refuse(layer, error)
                if isinstance(error, NeedsSamplesError):
                    needs.append(error)
        if needs and not choices and not self._lost_a_formula:
            raise InputError(f"no node gets a core, since {needs[0]}")
        samples, bits = self._found.samples, self._settings.bits
        is_thin = samples and samples.count == 1 and bits < _FEWEST_BITS_FROM_ONE_SAMPLE
        if is_thin and any(choice.uses_samples for choice in choices.values()):
            raise InputError(
                f"one sample cannot choose formats of {bits} bits; give more samples, "
                f"or --bits {_FEWEST_BITS_FROM_ONE_SAMPLE} or more"
            )
        return choices

    def _place(self, choices: dict[int, Choice], processes: int) -> None:
        # Never from a node's name, which is the user's text.
        names = {index: f"{choice.request.kind}_{index}" for index, choice in choices.items()}
        requests = {names[index]: choice.request for index, choice in choices.items()}
        made = generate_all(requests, self._settings, processes, partial(self._tell, 0.15, 0.8))
        for index, name in names.items():
            layer, generated = self._layers[index], made[name]
            try:
                if isinstance(generated, InputError):
                    raise generated
                require_no_zero_divisor(self._graph, layer, generated.for_layer)
                if layer.kind == "formula" and self._settings.dtype:
                    require_sound_steps(self._graph, layer, generated.for_layer)
            except InputError as error:
                self._refuse(layer, error)
            else:
                self._found.generated.setdefault(generated.core.name, generated)
                self._placed[index] = Placed(name, layer, generated, choices[index].source)

    def _notes(self, index: int, placed: Placed) -> Iterator[str]:
        settings, options = self._settings, placed.core.options
        if not settings.dtype and loses_scales(self._graph, placed.layer):
            yield "the model's scale for each channel is not kept, and one format serves them all"
        seen = (part[index] for part in (self._observed, self._held_back) if part)
        has_masked_rows = any(observed and observed.has_masked_rows for observed in seen)
        if has_masked_rows and options["mask"] and not settings.dtype:
            yield "the samples have wholly masked rows, which give zeros and not a distribution"
        if settings.share == "loadable" and placed.generated.member is None:
            yield "the core is not loadable, as it serves no layers that differ"
        if options["lanes"] != settings.lanes:
            yield f"the core has one lane, as {settings.lanes} does not divide its length"

    def _measure(self, samples: Samples) -> None:
        cores = {index: placed.core for index, placed in self._placed.items()}
        measurement = Measurement(self._graph, self._execution, self._layers, cores)
        tell = partial(self._tell, 0.8, 0.85, "running the model on its cores")
        self._found.moved = measurement.movement(samples.measuring, tell)
        tell = partial(self._tell, 0.85, 1, "measuring each core's harm")
        harms = measurement.harm(samples.measuring, tell) if self._found.moved else {}
        for index, placed in self._placed.items():
            observed = (self._held_back or self._observed)[index]
            placed.clipped = clipped_shares(placed.core, observed) if observed else None
            placed.harm = harms.get(index)

    def run(self, files: Sequence[Feeds], processes: int) -> Imported:
        while True:
            if files:
                self._run_samples(files)
            self._require_max_length()
            self._place(self._choose(), processes)
            if not self._lost_a_formula:
                break
            self._begin()  # Its activation still wants a core, and has other inputs to observe.
        found = self._found
        found.placed = list(self._placed.values())
        assign_slots(found.placed)
        for index, placed in self._placed.items():
            placed.notes = list(self._notes(index, placed))
        found.left = list(left_nodes(self._graph, [p.layer for p in found.placed], self._refused))
        if found.samples and found.placed:
            self._measure(found.samples)
        return found


def import_model(
    path: Path,
    samples: Sequence[Path],
    settings: ImportOptions,
    processes: int,
    on_progress: Progress,
) -> Imported:
    graph = Graph.load(path)
    if any(opset.domain == DOMAIN for opset in graph.model.opset_import):
        raise InputError(f"{path} was made by `sspu import`; give the model that it came from")
    files = [load_samples(graph, file) for file in samples]
    return _Import(graph, settings, on_progress).run(files, processes)
