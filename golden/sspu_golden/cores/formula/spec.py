"""The formula core: its options, and the operands, channels and promise that follow from those."""

from collections.abc import Mapping
from functools import cached_property, lru_cache, partial
from typing import Annotated, Any, ClassVar, cast

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.expression.syntax import parse_formula
from sspu_golden.formats import BF16, FP16, Array, Fixed, Format
from sspu_golden.spec import Examples, Job, PerChannel, by_blocks
from sspu_golden.spec.format_options import N_AND_B, FormatOption, Shorthands, expand_n_b
from sspu_golden.spec.options import (
    DERIVED,
    ByName,
    Container,
    LaneCount,
    NamedRealsOption,
    Option,
    Reals,
)

from .fixed.formula import FixedFormula
from .fixed.plan import GraphPlan
from .floats import FloatFormula, StepsPlan
from .implementation import Implementation
from .options import Formats, FormatsOption, for_each
from .statement import Statement

MAX_OPERANDS = 4
_LONGEST_NAME = 64
FormulaPlan = GraphPlan | StepsPlan

Expr = Annotated[
    str,
    Option(
        'The expression, of one to four operands with any names, such as "silu(gate) * up".',
        parse=lambda name, text: parse_formula(text).text,
        metavar="EXPRESSION",
    ),
]
InFormats = Annotated[
    Formats,
    FormatsOption(
        "Each operand's format, such as gate=16/9,up=16/9. A lone format applies to all.",
        instead="n and b",
        metavar="FORMATS",
    ),
]
Result = Annotated[
    Format, FormatOption("The result's format. Fixed operands need it, and floats keep theirs.")
]
Constants = Annotated[
    ByName[Reals] | None,
    NamedRealsOption(
        "A name in the expression that has a real value for each channel. Give it for each name.",
        metavar="NAME=FILE",
    ),
]


@lru_cache(maxsize=32)
def _prove_once(implementation: Implementation, plan: FormulaPlan) -> None:
    """Every copy of a spec checks its plan, and a worker gets a copy with each task."""
    implementation.prove(plan)


class Formula(PerChannel[FormulaPlan]):
    """An expression of up to four operands, and of constants for each channel.

    In fixed formats it is less than 1 LSB from the clamped true value of the whole. In fp16 or
    bf16, its steps round one after another.
    """

    KINDS: ClassVar[dict[str, Examples]] = {
        "formula": (
            {"expr": "silu(gate) * up", "in_format": "12/7", "out_format": "12/3"},
            {
                "expr": "gelu((x + bias) * scale)",
                "in_format": "24/0",
                "out_format": "int8:0.03:-110",
                "constant": {"bias": (-900, 35, 0, 4000), "scale": (3e-4, 1e-3, 7e-4, 2e-4)},
                "lanes": 2,
            },
        )
    }
    PLANS = (GraphPlan, StepsPlan)
    SHORTHANDS = N_AND_B

    expr: Expr
    in_format: InFormats
    out_format: Result = DERIVED
    constant: Constants = None
    lanes: LaneCount = 1
    container: Container = None

    @classmethod
    def expand(cls, kind: str, short: Shorthands, options: Mapping[str, Any]) -> dict[str, Any]:
        return expand_n_b(kind, short, options)

    def settle(self) -> None:
        variables, constants = parse_formula(self.expr).variables, list(self.constant or ())
        for name in constants:
            if name not in variables:
                raise InputError(f"constant {name} is not in the expression")
        names = [name for name in variables if name not in constants]
        if not 1 <= len(names) <= MAX_OPERANDS:
            found = f"{len(names)}: {', '.join(names)}" if names else "none"
            raise InputError(
                f"a formula has 1 to {MAX_OPERANDS} operands, and this one has {found}"
            )
        if max(map(len, variables)) > _LONGEST_NAME:
            raise InputError(f"a name may have {_LONGEST_NAME} characters")
        self._fill(in_format=for_each(self.in_format, names))
        self._require_equal_lengths()
        self._settle_result()

    def _require_equal_lengths(self) -> None:
        """One value serves every channel."""
        lists = {name: len(v) for name, v in (self.constant or {}).items() if len(v) > 1}
        if len(set(lists.values())) > 1:
            counts = " and ".join(f"{name} has {count}" for name, count in lists.items())
            raise InputError(f"each constant needs a value for every channel, but {counts}")

    def _settle_result(self) -> None:
        formats = {*self.operands.values(), *filter(None, [self.out_format])}
        if formats in ({FP16}, {BF16}):
            self._fill(out_format=formats.pop())
        elif not all(isinstance(fmt, Fixed) for fmt in formats):
            found = " and ".join(sorted(fmt.name for fmt in formats))
            raise InputError(
                f"a formula takes fixed formats, or fp16 or bf16 throughout, not {found}; "
                "the core convert goes between any two"
            )
        elif self.out_format is None:
            raise InputError(
                "a formula in fixed formats needs out_format; `sspu calibrate` finds one"
            )

    @property
    def operands(self) -> dict[str, Format]:
        return dict(cast(ByName[Format], self.in_format))

    @property
    def result(self) -> Format:
        return self.out_format

    @property
    def ends(self) -> dict[str, Format]:
        """An operand may be called `result` too."""
        operands = {"operand result" if n == "result" else n: f for n, f in self.operands.items()}
        return operands | {"result": self.result}

    @cached_property
    def channels(self) -> int:
        return max(map(len, (self.constant or {}).values()), default=1)

    @cached_property
    def implementation(self) -> Implementation:
        is_fixed = isinstance(self.result, Fixed)
        written = parse_formula(self.expr, stepwise=not is_fixed)
        statement = Statement(
            written, ByName(self.operands), self.constant or ByName(), self.result
        )
        return (FixedFormula if is_fixed else FloatFormula)(statement, self.fpga)

    @property
    def error_bound(self) -> float | None:
        return 1.0 if isinstance(self.result, Fixed) else None

    @property
    def summary(self) -> str:
        channels = f", for {self.channels} channels" if self.channels > 1 else ""
        if isinstance(self.result, Fixed):
            return f"The formula {self.expr}{channels}, to {self.result.name}, within 1 LSB."
        return f"The formula {self.expr}{channels}, in {self.result.name}, rounded at each step."

    def companion_files(self, name: str) -> dict[str, str]:
        return cast(NamedRealsOption, self.declared()["constant"]).files(self.constant)

    def make_plan(self) -> FormulaPlan:
        return cast(FormulaPlan, self.implementation.make_plan())

    def require_feasible(self) -> None:
        _ = self.plan

    def check_plan(self, plan: FormulaPlan) -> None:
        _prove_once(self.implementation, plan)

    def proved_error(self) -> float | None:
        return self.implementation.prove(self.plan)

    def model(self, job: Job) -> Array:
        channels = self.channel_of(job.operands[0], **job.arguments)
        compute = partial(self.implementation.model, self.plan)
        return by_blocks(compute, self.result.dtype, channels, *job.operands)

    def error(self, job: Job, output: Array) -> Array:
        channels = self.channel_of(job.operands[0], **job.arguments)
        return by_blocks(self.implementation.error, np.float64, output, channels, *job.operands)

    def true_values(self, *reals: Array, **arguments: Any) -> Array:
        channels = self.channel_of(np.asarray(reals[0]), **arguments)
        arrays = map(np.asarray, reals)
        return by_blocks(self.implementation.true_values, np.float64, channels, *arrays)
