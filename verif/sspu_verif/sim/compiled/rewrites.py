"""Rewrites that make CXXRTL's output quicker to compile and to run."""

import re

TOP = "Top"
"""The name that `without_its_name` gives to the core's class."""

_CELL = re.compile(r"^  cell (\S+) .*\n(?:    .*\n)*  end\n", re.MULTILINE)
_LOCAL = re.compile(r"^\tvalue<\d+> \w+;\n", re.MULTILINE)
# A memory access declares a temporary and checks it, and these must stay with their use.
_STATEMENT = re.compile(
    r"^(?:\t(?:auto tmp_|CXXRTL_ASSERT).*\n)*\t[^\t}].*\n(?:\t[\t}].*\n)*", re.MULTILINE
)
_STATEMENTS_IN_A_PART = 40
_BRANCHING_COMMIT = re.compile(r"if \((\w+)\.commit\(observer\)\) changed = true;")
_LATCH = """#include <cxxrtl/cxxrtl.h>
template <class State, class Observer> bool latch(State &state, Observer &observer) {
  return state.commit(observer);
}
struct Unwatched : cxxrtl::observer {};
template <size_t Bits> CXXRTL_ALWAYS_INLINE bool latch(cxxrtl::wire<Bits> &wire, Unwatched &) {
  wire.curr = wire.next;
  return false;
}
"""


def with_a_wire_for_each_cell(module: str) -> str:
    """Flat RTLIL in which `opt_clean` will leave no wire with two drivers.

    CXXRTL takes such a wire for a feedback loop, and then needs three passes for each cycle.
    """
    wires: list[str] = []
    aliases: list[str] = []

    def rewire(cell: re.Match[str]) -> str:
        text = cell[0]
        output = re.search(r"^    connect \\(?:Y|Q|DATA) (.*)$", text, re.MULTILINE)
        width = re.search(r"\\Y_WIDTH (\d+)", text) or re.search(r"\\WIDTH (\d+)", text)
        if not output or not width or cell[1].startswith(("$memwr", "$meminit")):
            return text
        name = f"\\cell{len(wires)}"
        wires.append(f"  wire width {width[1]} {name}\n")
        aliases.append(f"  connect {output[1]} {name}\n")
        return text[: output.start(1)] + name + text[output.end(1) :]

    rewired = _CELL.sub(rewire, module)
    start, end = rewired.index("\n", rewired.index("\nmodule ") + 1) + 1, rewired.rindex("end")
    return "".join([rewired[:start], *wires, rewired[start:end], *aliases, "end\n"])


def with_eval_in_parts(source: str) -> str:
    """C++ whose `eval` calls many short functions: compilers are quadratic in one long one."""
    opening = "this->posedge_p_aclk();\n"
    start = source.index(opening) + len(opening)
    end = source.index("\treturn converged;", start)
    body = re.sub(r"^\t+//.*\n", "", source[start:end], flags=re.MULTILINE)
    statements, step = _STATEMENT.findall(_LOCAL.sub("", body)), _STATEMENTS_IN_A_PART
    heading = "[&, posedge_p_aclk]() __attribute__((noinline)) {\n"
    parts = [
        heading + "".join(statements[at : at + step]) + "}();\n"
        for at in range(0, len(statements), step)
    ]
    return "".join([source[:start], *_LOCAL.findall(body), *parts, source[end:]])


def without_its_name(source: str) -> str:
    """C++ that is the same for cores that differ only in name, so that they share a library."""
    (name,) = re.findall(r"^struct (\w+) : public module", source, re.MULTILINE)
    return re.sub(rf"\b{name}(?=\(|::| : public|$)", TOP, source, flags=re.MULTILINE)


def settles_in_one_pass(source: str) -> bool:
    """Whether `eval` always says that it has converged."""
    uses = re.findall(r"^\t+(.*\bconverged\b.*)", source, re.MULTILINE)
    return uses == ["bool converged = true;", "return converged;"]


def with_branchless_commit(source: str) -> str:
    """Let a commit that is `Unwatched` skip finding what changed: 40% of a datapath's time."""
    if settles_in_one_pass(
        source
    ):  # Nobody then calls the watched commit, so it need not be built.
        source = source.replace("\t\treturn commit<>(observer);", "\t\tstd::abort();")
    return _LATCH + _BRANCHING_COMMIT.sub(r"changed |= latch(\1, observer);", source)
