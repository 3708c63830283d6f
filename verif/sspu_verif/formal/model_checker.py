"""Ask ABC whether the outputs of model.aig can ever rise, within a limit on its effort."""

from dataclasses import dataclass
from pathlib import Path

from sspu_verif.tools.prover import run_abc

EFFORT = 15 * 10**11
"""WebAssembly instructions for one question: some two minutes' worth."""

# Merging equal registers proves most assertions, and a short search finds most faults.
_MERGE = "scorr; dc2; write_aiger merged.aig; bmc3 -F 80 -C 200"
_SEARCH = "scorr; dc2; bmc3 -F {cycles}"
_LONGEST_TRACE = 500
_REACHABILITY = ("pdr -nc", "pdr")
# No output rises after so many quiet cycles, from any state at all.
_STEP = (
    "orpos; dc2; frames -F {cycles}; comb; &get; &cone -a -O 0 -R {cycles}; &put; "
    "swappos -N {quiet}; constr -N {quiet}; fold; dsat"
)


@dataclass(frozen=True)
class Trace:
    """How an output comes to rise: for each cycle, a 0 or 1 for each input."""

    output: int
    cycles: list[str]
    others: tuple[int, ...] = ()
    """Outputs that longer traces raise. The first cause may be among them."""


@dataclass(frozen=True)
class Undecided:
    outputs: range


Verdict = Trace | Undecided | None
"""None if no output can ever rise."""


@dataclass(frozen=True)
class _Question:
    name: str
    outputs: range
    commands: str
    file: str = "model.aig"

    def __str__(self) -> str:
        cone = f"&get; &cone -a -O {self.outputs.start} -R {len(self.outputs)}; &put"
        answer = f"write_status {self.name}.status; write_cex -a {self.name}.aiw"
        return f"read_aiger {self.file}; {cone}; {self.commands}; {answer}"


def _search(name: str, outputs: range) -> _Question:
    return _Question(name, outputs, _SEARCH.format(cycles=_LONGEST_TRACE))


def _only(output: int) -> range:
    return range(output, output + 1)


@dataclass(frozen=True)
class ModelChecker:
    folder: Path
    effort: int

    def _status(self, question: _Question) -> list[str]:
        file = self.folder / f"{question.name}.status"
        return (file.read_text().split() if file.exists() else []) or ["none"]

    def _ask(self, *questions: _Question) -> list[str]:
        """They share the effort. `snl_UNSAT` is a proof, and `snl_SAT` a counterexample."""
        # A question that runs out of effort writes nothing, and an earlier one had the same name.
        for question in questions:
            (self.folder / f"{question.name}.status").unlink(missing_ok=True)
        run_abc("; ".join(map(str, questions)), self.folder, self.effort)
        return [self._status(question)[0] for question in questions]

    def _trace(self, question: _Question) -> Trace:
        _, *cycles = (self.folder / f"{question.name}.aiw").read_text().partition("#")[0].split()
        return Trace(question.outputs[int(self._status(question)[3])], cycles)

    def unreached(self, outputs: range) -> list[int]:
        """Those that no trace was found to raise."""
        answers = self._ask(*(_search(f"cover{n}", _only(n)) for n in outputs))
        return [n for n, answer in zip(outputs, answers, strict=True) if answer != "snl_SAT"]

    def by_induction(self, outputs: range, depth: int) -> Verdict:
        """All together, so that each may lean on the others."""
        base = _Question("base", outputs, _SEARCH.format(cycles=depth + 1))
        step = _Question("step", outputs, _STEP.format(cycles=depth + 1, quiet=depth))
        self._ask(base)
        if self._status(base)[:2] == ["snl_UNK", "-1"]:  # Merging left no register to search over.
            self._ask(base := _Question("base", outputs, f"bmc3 -F {depth + 1}"))
        if self._status(base)[0] == "snl_SAT":
            return self._trace(base)
        # A search that finds nothing says which cycle was its last.
        if self._status(base)[:2] == ["snl_UNK", str(depth)] and self._ask(step) == ["snl_UNSAT"]:
            return None
        search = _search("search", outputs)
        return self._trace(search) if self._ask(search) == ["snl_SAT"] else Undecided(outputs)

    def by_reachability(self, outputs: range) -> Verdict:
        """One by one, with invariants that ABC finds by property-directed reachability."""
        merge = _Question("merge", outputs, _MERGE)
        (answer,) = self._ask(merge)
        if answer in ("snl_SAT", "none"):
            return self._trace(merge) if answer == "snl_SAT" else Undecided(outputs)

        left, methods = self._left_after_merging(len(outputs)), list(_REACHABILITY)
        while left:
            questions = [_Question(f"pdr{n}", _only(n), methods[0], "merged.aig") for n in left]
            answers = dict(zip(questions, self._ask(*questions), strict=True))
            if traces := [self._trace(q) for q in questions if answers[q] == "snl_SAT"]:
                shortest, *longer = sorted(traces, key=lambda trace: len(trace.cycles))
                others = tuple(outputs[trace.output] for trace in longer)
                return Trace(outputs[shortest.output], shortest.cycles, others)
            # Only the first had all of the effort, so only it can show that a method fails.
            if answers[questions[0]] != "snl_UNSAT" and not (methods := methods[1:]):
                return Undecided(_only(outputs[left[0]]))
            left = [q.outputs.start for q in questions if answers[q] != "snl_UNSAT"]
        return None

    def _left_after_merging(self, count: int) -> list[int]:
        """The first output for each signal that is not a constant zero."""
        header, *lines = (self.folder / "merged.aig").read_bytes().split(b"\n")
        latches = int(header.split()[3])
        signals = lines[latches : latches + count]
        return [signals.index(signal) for signal in dict.fromkeys(signals) if int(signal)]
