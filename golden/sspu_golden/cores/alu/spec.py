"""The saturating ALU: add, sub and mul, on integers or between any fixed formats."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from sspu_golden.errors import InputError
from sspu_golden.formats import Array, Fixed
from sspu_golden.spec import Examples, Job
from sspu_golden.spec.format_options import FixedOutFormat, FormatOption, Shorthands, in_place_of
from sspu_golden.spec.options import DERIVED, Container, LaneCount, Option
from sspu_golden.validation import whole

from .base import Rescaling
from .ideal import Ideal, product_span, span_about_zero

OPERATIONS: dict[str, np.ufunc] = {"add": np.add, "sub": np.subtract, "mul": np.multiply}
MAX_MUL_BITS = 16
"""Of integers whose whole product is the default result."""


class _PairOption(FormatOption):
    """The formats of two operands. As text, the second is left out if it is the first."""

    def check(self, value: object) -> tuple[Fixed, Fixed]:
        texts = value.split(",") if isinstance(value, str) else value
        if not isinstance(texts, tuple | list) or len(texts) not in (1, 2):
            raise InputError(
                f"{self.name} must be one format or two, such as '16/12,u8/8', "
                f"not {repr(value)[:80]}"
            )
        return super().check(texts[0]), super().check(texts[-1])

    def to_json(self, value: tuple[Fixed, Fixed]) -> str:
        return ",".join(dict.fromkeys(fmt.text for fmt in value))


class Alu(Rescaling):
    """The real result, clamped to the output's range.

    A core on integers, which `n` and `k` can describe, has nothing to round or to plan.
    """

    in_format: Annotated[
        tuple[Fixed, Fixed],
        _PairOption(
            "The formats of a and b, such as 16/12,int8:0.047:-3, in place of --n and --b. "
            "One format applies to both.",
            instead="n",
            metavar="FORMAT[,FORMAT]",
            fixed_only=True,
        ),
    ]
    out_format: FixedOutFormat = DERIVED

    def settle(self) -> None:
        if self.out_format is None:
            self.require_no_scale(*self.in_format)
            self._fill(out_format=self._default_result())

    def _default_result(self) -> Fixed:
        return self.in_format[0]

    @property
    def operands(self) -> dict[str, Fixed]:
        return dict(zip("ab", self.in_format, strict=True))

    @property
    def result(self) -> Fixed:
        return self.out_format

    @property
    def takes_integers(self) -> bool:
        a, b = self.in_format
        return a == b == Fixed(a.bits)

    @property
    def needs_plan(self) -> bool:
        return not (self.takes_integers and self.result == self.in_format[0])

    @property
    def error_bound(self) -> float:
        return super().error_bound if self.needs_plan else 1.0

    @property
    def summary(self) -> str:
        if not self.needs_plan:
            n, k = self.in_format[0].bits, self.result.bits
            return f"Signed {n}-bit {self.kind}, saturated to {k} bits."
        a, b = (fmt.name for fmt in self.operands.values())
        word = {"add": "plus", "sub": "minus", "mul": "times"}[self.kind]
        return (
            f"A value in {a} {word} one in {b}, saturated to {self.result.name}, {self.accuracy}."
        )

    def true_values(self, *reals: ArrayLike, **arguments: Any) -> Array:
        with np.errstate(all="ignore"):
            return np.asarray(OPERATIONS[self.kind](*(np.asarray(x, np.float64) for x in reals)))

    def model(self, job: Job) -> Array:
        if self.needs_plan:
            return super().model(job)
        exact = OPERATIONS[self.kind](*job.operands)
        return np.asarray(np.clip(exact, self.result.min, self.result.max))

    def error(self, job: Job, output: Array) -> Array:
        if self.needs_plan:
            return super().error(job, output)
        # Doubles hold every sum and product of these widths exactly.
        exact = self.true_values(*job.operands)
        return np.asarray(output - np.clip(exact, self.result.min, self.result.max))


class AddSub(Alu):
    KINDS: ClassVar[dict[str, Examples]] = {
        "add": (
            {"n": 32},
            {"in_format": "int8:0.047:-3,int8:0.02:5", "out_format": "int8:0.06:-2"},
        ),
        "sub": ({"n": 12, "lanes": 4, "container": 16}, {"in_format": "16/8,u12/12"}),
    }

    lanes: LaneCount = 1
    container: Container = None

    def ideal_in(self, result: Fixed) -> Ideal:
        a, b = self.operands.values()
        ratios = a.step / result.step, (-b.step if self.kind == "sub" else b.step) / result.step
        return Ideal(ratios, (span_about_zero(a), span_about_zero(b)), span_about_zero(result))


class Mul(Alu):
    KINDS: ClassVar[dict[str, Examples]] = {"mul": ({"n": 16, "k": 24}, {"n": 16, "b": 12})}

    SHORTHANDS = (
        *Alu.SHORTHANDS,
        Option(
            f"Bits in a product of integers of up to {MAX_MUL_BITS} bits, n to 2n (default 2n).",
            name="k",
            type=int,
        ),
    )

    lanes: LaneCount = 1
    container: Container = None

    @classmethod
    def expand(cls, kind: str, short: Shorthands, options: Mapping[str, Any]) -> dict[str, Any]:
        n, k = short["n"] or 0, short["k"]
        expanded = super().expand(kind, short, options)
        if k is not None:
            expanded |= in_place_of("k", "out_format", f"{k}/0", options)
        if n > MAX_MUL_BITS and short["b"] is None and options.get("out_format") is None:
            raise InputError(
                f"n must be from 2 to {MAX_MUL_BITS}, not {n}, unless b or out_format is given"
            )
        operands = expanded.get("in_format") or options.get("in_format")
        if k is not None and operands:
            widest = cls(in_format=operands, out_format=Fixed(32))
            if not widest.takes_integers:
                raise InputError(
                    f"k is for signed integers of up to {MAX_MUL_BITS} bits; "
                    "give out_format instead"
                )
            whole("k", k, widest.in_format[0].bits, 2 * widest.in_format[0].bits)
        return expanded

    def _default_result(self) -> Fixed:
        first = self.in_format[0]
        return Fixed(2 * first.bits) if self.takes_integers else first

    @property
    def takes_integers(self) -> bool:
        return super().takes_integers and self.in_format[0].bits <= MAX_MUL_BITS

    @property
    def needs_plan(self) -> bool:
        n, k = self.in_format[0].bits, self.result.bits
        return not (self.takes_integers and self.result == Fixed(k) and n <= k <= 2 * n)

    @property
    def multiplies(self) -> bool:
        return True

    def ideal_in(self, result: Fixed) -> Ideal:
        a, b = self.operands.values()
        span = product_span(span_about_zero(a), span_about_zero(b))
        return Ideal((a.step * b.step / result.step,), (span,), span_about_zero(result))
