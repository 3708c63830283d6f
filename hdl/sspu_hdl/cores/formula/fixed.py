"""A formula in fixed formats: one unit for each node of its plan."""

from collections.abc import Sequence
from typing import cast

from amaranth import Cat, Const, Module, Mux, Shape, Value

from sspu_golden.cores.alu.ideal import IntegerSpan
from sspu_golden.cores.formula import Formula
from sspu_golden.cores.formula.fixed import plan as nodes
from sspu_golden.cores.formula.fixed.plan import GraphPlan, Node, Tap
from sspu_golden.formats import Fixed
from sspu_golden.target import Target
from sspu_hdl.parts.arithmetic import clamped, code_shape, shift_right
from sspu_hdl.parts.constant_multiplier import ConstantMultiplier
from sspu_hdl.parts.float_stages import Normaliser
from sspu_hdl.parts.multiplier import Multiplier
from sspu_hdl.parts.pipeline import Datapath, Pipeline
from sspu_hdl.parts.polynomial import shape_of

from ..function.fixed import FixedUnit, less
from .graph import GraphUnit, Task, operand_port

_PORTS = "ab"
_STEPS_IN_THE_LAST_STAGE = 2


def _within(value: Value, span: IntegerSpan) -> Value:
    """`value`, which is known to lie in `span`, in exactly that span's shape."""
    shape = shape_of(span)
    fill = value[-1] if value.shape().signed else Const(0)
    bits = Cat(value, fill.replicate(max(shape.width - len(value), 0)))[: shape.width]
    return bits.as_signed() if shape.signed else bits


class _TapReader(Datapath):
    """Reads each tap as the value `a` or `b`, and leaves their gains to a subclass.

    A tap of one number has no operand.
    """

    def __init__(self, plan: GraphPlan, taps: Sequence[Tap], result: Shape) -> None:
        self._taps = dict(zip(_PORTS, taps, strict=False))
        self._spans = {port: plan.nodes[tap.node].span for port, tap in self._taps.items()}
        varying = {port: span for port, span in self._spans.items() if span[0] < span[1]}
        super().__init__({port: shape_of(span) for port, span in varying.items()}, result)

    def _kept(self, port: str) -> IntegerSpan:
        return self._taps[port].kept(self._spans[port])

    def _value(self, p: Pipeline, port: str) -> Value:
        return p[port] if port in self.operand_shapes else Const(self._kept(port)[0])

    def _read_taps(self, p: Pipeline) -> None:
        """An offset and a clamp each take a stage."""
        taps = {port: self._taps[port] for port in self.operand_shapes}
        for port, tap in taps.items():
            shifted = less(p[port], -tap.offset).shift_right(tap.cut)
            p[port] = _within(shifted if len(shifted) else Const(0), tap.shifted(self._spans[port]))
        if any(tap.offset for tap in taps.values()):
            p.purpose("applies each operand's offset")
            p.stage("offset")
        narrowed = [
            port for port, tap in taps.items() if self._kept(port) != tap.shifted(self._spans[port])
        ]
        for port in narrowed:
            shape = Shape(taps[port].bits or 1, taps[port].signed)
            p[port] = _within(clamped(p[port], shape), self._kept(port))
        if narrowed:
            p.purpose("holds each operand within the range that matters")
            p.stage("clamp")


class _Result(_TapReader):
    def build(self, m: Module, p: Pipeline) -> Value:
        self._read_taps(p)
        return self._value(p, "a")


class _NodeUnit(_TapReader):
    """The operation of the node at `place`. Its result comes from a register, or is only wiring."""

    def __init__(self, plan: GraphPlan, place: int, target: Target) -> None:
        self._plan, self._place, self._target = plan, place, target
        self._node = plan.nodes[place]
        super().__init__(plan, self._node.taps, shape_of(self._node.span))

    def _start_table(self, p: Pipeline, name: str, x: Value) -> None:
        table = cast(nodes.Tabled, self._node).table
        contents = self._plan.contents[self._place]
        p.start(name, FixedUnit(contents, table.operand, table.result, self._target), x=x)

    def _start_product(self, p: Pipeline, a: Value, b: Value) -> None:
        p.start("product", Multiplier(a=a.shape(), b=b.shape(), target=self._target), a=a, b=b)

    def _apply_signs(self, p: Pipeline) -> None:
        negated = [port for port in self.operand_shapes if self._taps[port].gain < 0]
        for port in negated:
            p[port] = _within(-p[port], self._taps[port].span(self._spans[port]))
        if negated:
            p.purpose("negates the operands that have a negative gain")
            p.stage("negate")

    def _signed(self, p: Pipeline, port: str) -> Value:
        """After `_apply_signs`."""
        if port in self.operand_shapes:
            return p[port]
        return Const(self._kept(port)[0] * self._taps[port].gain)

    def _scaled(self, p: Pipeline, *, signs: bool) -> dict[str, Value]:
        """Each tap times its gain, or without `signs` times that gain's size."""
        self._read_taps(p)
        gains = {port: tap.gain if signs else abs(tap.gain) for port, tap in self._taps.items()}
        zeros = {port: max((gain & -gain).bit_length() - 1, 0) for port, gain in gains.items()}
        factors = {port: gains[port] >> zeros[port] for port in self.operand_shapes}
        multiplied = [port for port, factor in factors.items() if factor not in (0, 1)]
        if multiplied and not p.depth:
            p.purpose("registers the operands, before their gains")
            p.stage("gain")
        for port in multiplied:
            p.start(
                port, ConstantMultiplier(p[port].shape(), factors[port], self._target), a=p[port]
            )
        if multiplied:
            p.wait(*multiplied)
        return {
            port: p[port].shift_left(zeros[port])
            if factors.get(port)
            else Const(self._kept(port)[0] * gain)
            for port, gain in gains.items()
        }

    def _normalise(self, p: Pipeline, size: Value, width: int) -> None:
        """Name the `mantissa`, with its leading one at the top, and the `zeros` above that one."""
        p.mantissa = Cat(size, Const(0, width))[:width]
        normaliser = Normaliser(p, "mantissa")
        for bit in reversed(range(normaliser.steps)):
            normaliser.step(bit)
            if bit >= _STEPS_IN_THE_LAST_STAGE or not bit:
                p.stage(f"normalise{bit}")
        p.purpose("counts the leading zeros that were shifted out")
        p.zeros = normaliser.distance


class _Sum(_NodeUnit):
    def build(self, m: Module, p: Pipeline) -> Value:
        terms = self._scaled(p, signs=False)
        ports = sorted(terms, key=lambda port: self._taps[port].gain < 0)
        total = -terms[ports[0]] if self._taps[ports[0]].gain < 0 else terms[ports[0]]
        for port in ports[1:]:
            total = total - terms[port] if self._taps[port].gain < 0 else total + terms[port]
        p.purpose("adds up the terms")
        p.total = _within(total, self._node.span)
        if len(ports) > 1 or self._taps[ports[0]].gain < 0:
            p.stage("sum")
        return p.total


class _Extreme(_NodeUnit):
    def build(self, m: Module, p: Pipeline) -> Value:
        terms = self._scaled(p, signs=True)
        p.purpose("compares the operands")
        p.takes_a = (
            terms["a"] < terms["b"]
            if isinstance(self._node, nodes.Min)
            else terms["b"] < terms["a"]
        )
        varying = [port for port, term in terms.items() if not isinstance(term, Const)]
        for port in varying:
            p[port] = terms[port]
        p.stage("choose")
        a, b = (p[port] if port in varying else term for port, term in terms.items())
        p.purpose("chooses between the operands")
        p.chosen = _within(Mux(p.takes_a, a, b), self._node.span)
        p.stage("chosen")
        return p.chosen


def _size(value: Value) -> Value:
    if not value.shape().signed:
        return value
    return ((value ^ value[-1].replicate(len(value)))[: len(value)] + value[-1])[: len(value)]


class _Abs(_NodeUnit):
    def build(self, m: Module, p: Pipeline) -> Value:
        self._read_taps(p)
        p.purpose("takes the absolute value")
        p.size = _within(_size(self._value(p, "a")), self._node.span)
        p.stage("size")
        return p.size


class _Product(_NodeUnit):
    def build(self, m: Module, p: Pipeline) -> Value:
        self._read_taps(p)
        self._apply_signs(p)
        if not p.depth:
            p.purpose("registers the factors")
            p.stage("factors")
        self._start_product(p, self._signed(p, "a"), self._signed(p, "b"))
        p.wait("product")
        return _within(p.product, self._node.span)


class _Function(_NodeUnit):
    def build(self, m: Module, p: Pipeline) -> Value:
        self._read_taps(p)
        self._apply_signs(p)
        p.purpose("hands the operand to the function's table")
        self._start_table(p, "value", self._signed(p, "a"))
        p.wait("value")
        return _within(p.value, self._node.span)


class _Quotient(_NodeUnit):
    """The numerator, times the reciprocal of the divisor's mantissa, shifted by its exponent."""

    def build(self, m: Module, p: Pipeline) -> Value:
        node = cast(nodes.Quotient, self._node)
        self._read_taps(p)
        self._apply_signs(p)
        p.purpose("splits the divisor into its sign and its size")
        divisor = self._signed(p, "b")
        p.size, p.numerator = _size(divisor), self._signed(p, "a")
        if divisor.shape().signed:
            p.flip = divisor[-1]
        p.stage("size")
        if divisor.shape().signed:
            p.purpose("gives the numerator the divisor's sign")
            bits = len(p.numerator) + 1
            flipped = Cat(
                p.numerator, p.numerator[-1] & p.numerator.shape().signed
            ) ^ p.flip.replicate(bits)
            p.numerator = (flipped + p.flip)[:bits].as_signed()
        self._normalise(p, p.size, node.width)

        self._start_table(p, "reciprocal", p.mantissa[-1 - node.mantissa_bits : -1])
        p.exponent = (
            (node.width - 1 - p.zeros)[: len(p.zeros)] if node.width & node.width - 1 else ~p.zeros
        )
        if node.pole is not None:
            p.overflows = ~p.mantissa[-1] & p.numerator.any()
        p.wait("reciprocal")
        self._start_product(p, p.numerator, p.reciprocal)
        p.wait("product")
        p.quotient = _lifted(p.product, node.lift)
        shift_right(p, ["quotient"], "exponent")
        if node.pole is None:
            return _within(p.quotient, node.span)
        # Where the divisor is zero, only the top two bits need say so.
        low = _within(p.quotient, (-1 << node.pole, (1 << node.pole) - 1))
        negative = low[-1]
        return Cat(low[:-1], negative ^ p.overflows, negative).as_signed()


def _lifted(value: Value, lift: int) -> Value:
    shifted = value.shift_left(lift)
    return shifted if len(shifted) else Const(0)


class _Root(_NodeUnit):
    """The root of the mantissa, or of twice that, shifted by half the exponent."""

    def build(self, m: Module, p: Pipeline) -> Value:
        node = cast(nodes.Root, self._node)
        self._read_taps(p)
        self._apply_signs(p)
        self._normalise(p, self._signed(p, "a"), node.width)
        self._start_table(p, "root", Cat(p.mantissa[-1 - node.mantissa_bits : -1], ~p.zeros[0]))
        p.is_positive, p.halves = p.mantissa[-1], p.zeros[1:]
        p.wait("root")
        p.purpose("clears the root of zero")
        p.root = _lifted(Mux(p.is_positive, p.root, 0), node.lift)
        p.stage("scale")
        shift_right(p, ["root"], "halves")
        return _within(p.root, node.span)


_UNITS: dict[type[Node], type[_NodeUnit]] = {
    nodes.Sum: _Sum,
    nodes.Min: _Extreme,
    nodes.Max: _Extreme,
    nodes.Abs: _Abs,
    nodes.Product: _Product,
    nodes.Function: _Function,
    nodes.Quotient: _Quotient,
    nodes.Root: _Root,
}


def _name(place: int, node: Node) -> str:
    if isinstance(node, nodes.Operand):
        return operand_port(node.index)
    return f"{type(node).__name__.lower()}{place}"


class FixedGraph(GraphUnit):
    """The formula that `spec` describes, in fixed formats. One result a cycle."""

    def __init__(self, spec: Formula) -> None:
        self._plan = plan = cast(GraphPlan, spec.plan)
        formats = enumerate(spec.operands.values())
        ports = {operand_port(index): code_shape(cast(Fixed, fmt)) for index, fmt in formats}
        columns = self.columns(spec)
        for place, node in enumerate(plan.nodes):
            if _name(place, node) in columns:
                ports[_name(place, node)] = shape_of(node.span)
        super().__init__(spec, ports, code_shape(cast(Fixed, spec.result)))

    @classmethod
    def columns(cls, spec: Formula) -> dict[str, Sequence[int]]:
        return {
            _name(place, node): node.codes
            for place, node in enumerate(cast(GraphPlan, spec.plan).nodes)
            if isinstance(node, nodes.Constant) and node.span[0] < node.span[1]
        }

    def _task(self, name: str, unit: _TapReader, taps: Sequence[Tap]) -> Task:
        sources = {
            port: _name(tap.node, self._plan.nodes[tap.node])
            for port, tap in zip(_PORTS, taps, strict=False)
        }
        return Task(name, unit, {port: sources[port] for port in unit.operand_shapes})

    def tasks(self) -> list[Task]:
        plan, tasks = self._plan, []
        for place, node in enumerate(plan.nodes):
            if node.taps and node.span[0] < node.span[1]:
                unit = _UNITS[type(node)](plan, place, self._spec.fpga)
                tasks.append(self._task(_name(place, node), unit, node.taps))
        result = _Result(plan, [plan.result], Shape.cast(self.result_shape))
        return [*tasks, self._task("code", result, [plan.result])]
