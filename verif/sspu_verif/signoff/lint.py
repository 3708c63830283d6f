"""What other people's tools will make of a core's Verilog."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from pyslang.syntax import SyntaxKind

from sspu_golden.errors import InputError
from sspu_hdl.design import Design
from sspu_hdl.export.verilog import LINT_WAIVERS
from sspu_verif import tools
from sspu_verif.compare.verdict import Check
from sspu_verif.dut.parsing import nodes, parse_text
from sspu_verif.dut.toplevel import require_ports
from sspu_verif.sim.benches import run_bench
from sspu_verif.tools.clocking import stray_registers
from sspu_verif.tools.yosys_json import JsonModule, Net, nets_of, read_module

from . import tables

LANGUAGES = {"Verilog-2005": ("-g2005", "-gno-xtypes"), "SystemVerilog": ("-g2012",)}
"""Icarus's flags for each. Without -gno-xtypes it takes `logic` in Verilog-2005 too."""

_WAIVER = re.compile(
    r"verilator\s+(?:lint_off\b[ \t]*(\w*)|(coverage_\w*off)\b)|(`verilator_config)"
)
_YOSYS = """
read_verilog {name}.v; hierarchy -check -top {name}; proc; flatten
check -assert; select -assert-none t:$*latch* t:$sr
opt_clean; delete t:$meminit*; write_json flat.json
"""
_CLOCKED = ("$dff", "$memwr_v2")


def check_lint(design: Design, folder: Path, seed: int = 1) -> list[Check]:
    require_ports(design)
    return [
        check_verilator(design, folder),
        *check_structure(design, folder),
        *(check_icarus(design, folder, language, seed) for language in LANGUAGES),
        check_without_initial(design, folder, seed),
        *check_table_readings(design, folder),
    ]


def _write(design: Design, folder: Path) -> str:
    (folder / f"{design.name}.v").write_text(design.verilog)
    return f"{design.name}.v"


def check_verilator(design: Design, folder: Path) -> Check:
    """No warning at all, and none switched off in the file but those in `LINT_WAIVERS`."""
    name = "verilator --lint-only -Wall"
    flags = ["--lint-only", "-Wall", "--top-module", design.name, _write(design, folder)]
    done = tools.run([tools.require("verilator"), *flags], folder, check=False)
    (folder / "verilator.log").write_text(done.stdout)

    waived = dict.fromkeys("".join(found) or "all" for found in _WAIVER.findall(design.verilog))
    if extra := [waiver for waiver in waived if waiver not in LINT_WAIVERS]:
        return Check(name, False, f"the file has a waiver that is not allowed: {', '.join(extra)}")
    messages = re.findall(r"^%(?!Error: Exiting).*", done.stdout, re.MULTILINE)
    if done.returncode or messages:
        first = messages[0] if messages else tools.first_error(done.stdout)
        return Check(name, False, f"not clean: {first}", done.stdout)
    reasons = "\n".join(f"{waiver}: {LINT_WAIVERS[waiver]}" for waiver in waived)
    return Check(name, True, f"no warning, with {len(waived)} kinds waived in the file", reasons)


def check_structure(design: Design, folder: Path) -> list[Check]:
    """Yosys's own checks and, if those pass, one clock and a register between any two ports."""
    _write(design, folder)
    done = tools.yosys(_YOSYS.format(name=design.name), folder, check=False)
    name = "Yosys check -assert"
    if done.returncode:
        cause = re.search(r"^(?:Warning|ERROR): (.*)", done.stdout, re.MULTILINE)
        summary = cause[1] if cause else tools.first_error(done.stdout)
        return [Check(name, False, summary, done.stdout)]
    sound = Check(name, True, "no loop, latch, missing module, or undriven or twice-driven wire")

    netlist = folder / "flat.json"
    module = read_module(netlist, design.name)
    netlist.unlink()
    clock = design.spec.pins["clock"].name
    strays, paths = stray_registers(module, clock), list(_combinational_paths(module))
    one_clock = f"every register takes the rising edge of {clock}, and no other"
    registered = "every path from an input to an output has a register"
    return [
        sound,
        _none_of(strays, "one clock", one_clock),
        _none_of(paths, "no combinational path", registered),
    ]


def _none_of(faults: list[str], name: str, otherwise: str) -> Check:
    return Check(name, not faults, faults[0] if faults else otherwise, "\n".join(faults))


def _combinational_paths(module: JsonModule) -> Iterator[str]:
    """Every output bit of a cell counts as depending on all its inputs, so no path is missed."""
    drives: dict[Net, list[list[Net]]] = defaultdict(list)
    for cell in module["cells"].values():
        if cell["type"] not in _CLOCKED:
            driven = nets_of(cell, "output")
            for bit in nets_of(cell, "input") + nets_of(cell, "inout"):
                drives[bit].append(driven)

    ports = module["ports"]
    outputs = [name for name, port in ports.items() if port["direction"] == "output"]
    for source in (name for name in ports if name not in outputs):
        reached, fresh = set(), set(ports[source]["bits"])
        while fresh:
            reached |= fresh
            fresh = {net for bit in fresh for driven in drives[bit] for net in driven} - reached
        for output in outputs:
            if reached.intersection(ports[output]["bits"]):
                yield f"{output} depends combinationally on {source}"


def check_icarus(design: Design, folder: Path, language: str, seed: int = 1) -> Check:
    """The two languages start up differently, so a file can compile in both and be X in one."""
    name = f"Icarus as {language}"
    flags = LANGUAGES[language]
    compile_only = [*flags, "-t", "null", _write(design, folder)]
    done = tools.run([tools.require("iverilog"), *compile_only], folder, check=False)
    if done.returncode:
        cause = tools.first_error(done.stdout)
        return Check(name, False, f"does not compile: {cause}", done.stdout)
    result = run_bench(
        design,
        folder / language,
        seed=seed,
        quick=True,
        stop_at_failure=True,
        build_arguments=flags,
    )
    return result.as_check(name)


def without_initial(design: Design) -> Design:
    """The design as Synplify reads it, with no `initial` statement, nor any for Yosys alone."""
    text = _blank_initial(design.verilog, design.name)
    if "YOSYS" in text:
        define = "`define YOSYS\n"
        text = _blank_initial(define + text, design.name).removeprefix(define)
    return Design(design.spec, design.name, text)


def _blank_initial(verilog: str, top: str) -> str:
    parsed, text = parse_text(verilog, top), bytearray(verilog.encode())
    for block in nodes(parsed.tree.root, SyntaxKind.InitialBlock):
        span = block.sourceRange
        if parsed.files.isMacroLoc(span.start) or parsed.files.isMacroLoc(span.end):
            raise InputError(f"{parsed.place(span.start)}: an initial statement is in a macro")
        start, end = span.start.offset, span.end.offset
        text[start:end] = re.sub(rb".", b" ", text[start:end])  # Lines keep their numbers.
    return text.decode()


def check_without_initial(design: Design, folder: Path, seed: int = 1) -> Check:
    """Every register starts unknown, and so does any table that an `initial` statement fills."""
    name = "Icarus with no initial statement"
    try:
        bare = without_initial(design)
    except InputError as error:
        return Check(name, False, f"cannot be judged: {error}")
    result = run_bench(bare, folder / "no-initial", seed=seed, quick=True, stop_at_failure=True)
    return result.as_check(name)


def check_table_readings(design: Design, folder: Path) -> list[Check]:
    try:
        bare = without_initial(design)
    except InputError as error:
        return [Check(tables.NAME, False, f"cannot be judged: {error}")]
    return tables.check_tables(design.verilog, bare.verilog, design.name, folder)
