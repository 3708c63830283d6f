"""Readable, unescaped names for the signals in the Verilog that Yosys writes."""

import re

from sspu_golden.spec.identifiers import KEYWORDS

_ESCAPED = re.compile(r"\\(\S+) ")
_NUMBERED = re.compile(r"\b_\d+_\b")


def verilog_name(path: str) -> str:
    """The Verilog identifier for a signal's hierarchical name."""
    return re.sub(r"\W+", "_", path.removeprefix("engine.").replace("_unit.", ".")).rstrip("_")


def _unused(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "_"
    taken.add(name)
    return name


def _unescaped(body: str, taken: set[str]) -> str:
    """Many tools and most readers stumble on escaped identifiers."""
    paths = sorted(set(_ESCAPED.findall(body)))
    names = {path: _unused(verilog_name(path), taken) for path in paths}
    return _ESCAPED.sub(lambda found: names[found[1]], body)


def _with_registers_named(body: str, taken: set[str]) -> str:
    """Yosys only numbers a memory's output register, and one that holds a part of a signal."""
    numbered = set(re.findall(r"^  reg (?:\[\S+\] )?(_\d+_)", body, re.MULTILINE))
    memories = set(re.findall(r"^  reg (?:\[\S+\] )?(\w+) \[", body, re.MULTILINE))
    purposes = {}
    for target, register in re.findall(r"^  assign (.*) = (_\d+_);$", body, re.MULTILINE):
        if register in numbered and (named := re.search(r"\b[A-Za-z]\w*(\[\S+\])?", target)):
            purposes[register] = f"{verilog_name(named[0])}_reg"
    for register, source in re.findall(r"\b(_\d+_) <= (\w+)\[", body):
        if source in memories:
            purposes[register] = f"{source}_output"
    names = {register: _unused(purpose, taken) for register, purpose in purposes.items()}
    return _NUMBERED.sub(lambda found: names.get(found[0], found[0]), body)


def with_readable_names(body: str, module: str) -> str:
    """`body` is a module's text after its port list. No signal may share the module's name."""
    taken = set(re.findall(r"\w+", _ESCAPED.sub("", body))) | KEYWORDS | {module}
    body = _with_registers_named(_unescaped(body, taken), taken)
    declared = rf"^ +(?:wire|reg|input|function) (?:\[\S+\] )?{module}\b"
    if re.search(declared, body, re.MULTILINE):
        body = re.sub(rf"(?<![\w'$\"]){module}\b", _unused(module, taken), body)
    return body
