"""What a module's text says: its ports, and whether it needs more than two states."""

import itertools
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import pyslang
from pyslang import analysis, ast, syntax

from sspu_golden.errors import InputError

from .parsing import Parsed, nodes, parse_text

# Whatever else slang dislikes is for the simulators to judge: most of it is lint.
_FATAL = {
    getattr(pyslang.Diags, name)
    for name in (
        "UnknownModule",
        "UnknownPackage",
        "UnknownClassOrPackage",
        "InvalidTopModule",
        "MaxGenerateStepsExceeded",
        "MaxInstanceDepthExceeded",
        "InfinitelyRecursiveHierarchy",
        "ConstEvalExceededMaxSteps",
        "FatalTask",
        "ErrorTask",
    )
}
_CONSTANT_STEPS = 20_000_000
_RELEASING_GATES = ("bufif", "notif", "nmos", "pmos", "cmos", "rnmos", "rpmos", "rcmos", "tran")
_PATTERNS = (syntax.SyntaxKind.StandardCaseItem, syntax.SyntaxKind.RangeList)
_COMPARISONS = (
    syntax.SyntaxKind.CaseEqualityExpression,
    syntax.SyntaxKind.CaseInequalityExpression,
    syntax.SyntaxKind.WildcardEqualityExpression,
    syntax.SyntaxKind.WildcardInequalityExpression,
)


@dataclass(frozen=True)
class ModulePort:
    """`left` and `right` are its declared indices. `odd` says what it is, if it is no vector."""

    name: str
    direction: str
    left: int = 0
    right: int = 0
    odd: str = ""

    @property
    def width(self) -> int:
        return abs(self.left - self.right) + 1

    def __str__(self) -> str:
        bits = f"[{self.left}:{self.right}]" if self.width > 1 else ""
        return f"{self.direction} {self.name}{bits}"


def module_names(parsed: Parsed) -> list[str]:
    declarations = nodes(parsed.tree.root, syntax.SyntaxKind.ModuleDeclaration)
    return [module.header.name.valueText for module in declarations]


def top_names(parsed: Parsed) -> list[str]:
    """The modules that no other instantiates."""
    uses = nodes(parsed.tree.root, syntax.SyntaxKind.HierarchyInstantiation)
    used = {use.type.valueText for use in uses}
    return [name for name in module_names(parsed) if name not in used]


def require_module(parsed: Parsed, name: str) -> None:
    names = module_names(parsed)
    if name not in names:
        tops = top_names(parsed)
        hint = f"; it has {', '.join(tops)}, so set --name" if tops else ""
        raise InputError(f"the Verilog has no module {name}{hint}")
    for twice in (name for name in names if names.count(name) > 1):
        raise InputError(f"the Verilog defines module {twice} twice")


def _port(symbol: Any) -> ModulePort:
    if symbol.kind != ast.SymbolKind.Port:
        return ModulePort(symbol.name, "inout", odd="an interface or a group of signals")
    directions = {ast.ArgumentDirection.In: "input", ast.ArgumentDirection.Out: "output"}
    direction, kind = directions.get(symbol.direction, "inout"), symbol.type.canonicalType
    if kind.isUnpackedArray:
        return ModulePort(symbol.name, direction, odd="an unpacked array that is no row of vectors")
    if not kind.isIntegral:
        return ModulePort(symbol.name, direction, odd=f"of type {kind}")
    odd = "a tri-state port" if direction == "inout" else ""
    if kind.hasFixedRange and kind.fixedRange.width == kind.bitWidth:
        return ModulePort(symbol.name, direction, kind.fixedRange.left, kind.fixedRange.right, odd)
    return ModulePort(symbol.name, direction, kind.bitWidth - 1, 0, odd)


def _is_pattern(node: Any) -> bool:
    """Whether a Z in this literal is only matched against, and never driven."""
    while node is not None and isinstance(node, syntax.ExpressionSyntax):
        if node.kind in _COMPARISONS:
            return True
        node = node.parent
    if node is None or node.kind in _PATTERNS:
        return True
    # A parameter's value is judged where the parameter is used.
    is_default = node.kind == syntax.SyntaxKind.EqualsValueClause
    return is_default and node.parent.parent.kind == syntax.SyntaxKind.ParameterDeclaration


class Elaborated:
    """The module `name` of a text that includes nothing."""

    def __init__(self, text: str, name: str) -> None:
        self.parsed = parse_text(text, name)
        require_module(self.parsed, name)
        options, flags = ast.CompilationOptions(), ast.CompilationFlags
        options.topModules = {name}
        options.maxConstexprSteps = _CONSTANT_STEPS
        options.defaultTimeScale = pyslang.TimeScale.fromString("1ns/1ps")
        options.flags = (
            flags.AllowUseBeforeDeclare
            | flags.AllowHierarchicalConst
            | flags.AllowMergingAnsiPorts
            | flags.AllowTopLevelIfacePorts
            | flags.RelaxEnumConversions
            | flags.RelaxStringConversions
        )
        options.errorLimit = 0
        self._compilation = ast.Compilation(pyslang.Bag([options]))
        self._compilation.addSyntaxTree(self.parsed.tree)
        self._errors = [found for found in self._compilation.getAllDiagnostics() if found.isError()]
        self.refuse_errors(_FATAL)
        self.top = self._compilation.getRoot().topInstances[0]
        if any(port.type.isError for port in self.top.body.portList if hasattr(port, "type")):
            self.refuse_errors()
        self.ports = {port.name: _port(port) for port in self.top.body.portList if port.name}

    def refuse_errors(self, codes: set[Any] | None = None) -> None:
        for error in self._errors:
            if codes is None or error.code in codes:
                raise InputError(f"cannot read the Verilog: {self.parsed.complaint(error)}")

    def live(self, *kinds: Any) -> list[Any]:
        """The nodes of these kinds, less those in branches that the parameters rule out."""
        found: list[Any] = []
        context = ast.EvalContext(self.top.body)

        def block(node: Any) -> Any:
            return ast.VisitAction.Skip if node.isUninstantiated else None

        def branch(node: Any) -> Any:
            value = node.conditions[0].expr.eval(context)
            if not value or len(node.conditions) > 1:
                return None
            if taken := node.ifTrue if value.isTrue() else node.ifFalse:
                taken.visit(lookup_table=table)
            return ast.VisitAction.Skip

        table = {
            ast.SymbolKind.GenerateBlock: block,
            ast.StatementKind.Conditional: branch,
            **dict.fromkeys(kinds, found.append),
        }
        self.top.visit(lookup_table=table)
        return found

    @cached_property
    def tri_state(self) -> str | None:
        """The first thing that only a simulator with Z and X resolves rightly."""
        place = self.parsed.place
        literals = (
            ast.ExpressionKind.IntegerLiteral,
            ast.ExpressionKind.UnbasedUnsizedIntegerLiteral,
        )
        with_z = [literal for literal in self.live(*literals) if literal.value.countZs()]
        for use in self.live(ast.ExpressionKind.NamedValue) if with_z else ():
            if use.symbol.kind == ast.SymbolKind.Parameter:
                value = use.symbol.value.value
                with_z += [use] if isinstance(value, pyslang.SVInt) and value.countZs() else []
        for driven in (value for value in with_z if not _is_pattern(value.syntax)):
            return f"a tri-state driver at {place(driven.sourceRange.start)}"
        for gate in self.live(ast.SymbolKind.PrimitiveInstance):
            if gate.primitiveType.name.startswith(_RELEASING_GATES):
                return f"a tri-state gate at {place(gate.location)}"
        return self._net_with_two_drivers()

    def _net_with_two_drivers(self) -> str | None:
        nets = self.live(ast.SymbolKind.Net, ast.SymbolKind.Variable)
        self._compilation.freeze()
        manager = analysis.AnalysisManager()
        manager.analyze(self._compilation)
        self._compilation.unfreeze()
        for net in nets:
            drivers = manager.getDrivers(net)
            spans = sorted(d.bounds for d in drivers if d.kind == analysis.DriverKind.Continuous)
            if any(one[1] >= other[0] for one, other in itertools.pairwise(spans)):
                return f"two drivers of {net.name} at {self.parsed.place(net.location)}"
        return None


@lru_cache(maxsize=4)
def elaborate(text: str, name: str) -> Elaborated:
    return Elaborated(text, name)
