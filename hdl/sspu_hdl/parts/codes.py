"""A fixed operand or result, whose signedness and zero point may be those of a context."""

from amaranth import Cat, Const, Shape, Value, signed

from sspu_golden.formats import Fixed
from sspu_golden.polynomial.plan import Range
from sspu_golden.sharing.codes import steps_span

from .arithmetic import code_shape, resized
from .pipeline import Pipeline
from .table import Table


def within(value: Value, span: Range) -> Value:
    """`value`, which is known to lie in `span`, without its spare bits."""
    low, high = span
    size_bits = max(high, ~low, 1).bit_length()
    return resized(value, Shape(size_bits + (low < 0), signed=low < 0))


def with_top_bit_flipped(code: Value, flip: Value) -> Value:
    return Cat(code[:-1], code[-1] ^ flip)


class Codes:
    """One end of a datapath. Its pipeline must have read the `settings`.

    Parameters:
        fmt: The format; or any member's, if the settings vary.
        settings, name: A table that may have the `code_settings` of the end with this name.

    Attributes:
        shape: That of a code inside the datapath, which is signed if the settings vary.
        zeros: The range of the zero point, as such a code.
        span: The range of a code less its zero point.
    """

    def __init__(self, fmt: Fixed, settings: Table | None = None, name: str = "") -> None:
        self._zero, self._unsigned = f"{name}_zero", f"{name}_unsigned"
        self.shape, self.zeros = code_shape(fmt), (fmt.zero, fmt.zero)
        self.span = fmt.min - fmt.zero, fmt.max - fmt.zero
        columns = settings.shape.columns if settings else ()
        self._varies = any(c.bits for c in columns if c.name in (self._zero, self._unsigned))
        if settings and self._varies:
            self.shape, self.zeros = signed(fmt.bits), settings.span(self._zero)
            self.span = steps_span(settings.shape, name, fmt.bits)

    @property
    def has_zero(self) -> bool:
        return any(self.zeros)

    def zero(self, p: Pipeline) -> Value:
        return p[self._zero] if self._varies else Const(self.zeros[0])

    def flipped(self, p: Pipeline, code: Value) -> Value:
        """A code as it is inside, from its bits outside; or the other way round."""
        if not self._varies:
            return code
        bits, fill = self.shape.width, code[-1] if code.shape().signed else Const(0)
        whole = Cat(code, fill.replicate(bits))[:bits]
        return with_top_bit_flipped(whole, p[self._unsigned]).as_signed()

    def steps(self, p: Pipeline, code: Value) -> Value:
        """An operand less its zero point."""
        code = self.flipped(p, code)
        return within(code - self.zero(p), self.span) if self.has_zero else code

    def plus_zero(self, p: Pipeline, steps: Value) -> Value:
        return steps + self.zero(p) if self.has_zero else steps
