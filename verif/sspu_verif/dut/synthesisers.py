"""What each synthesiser makes of a file before it parses it: its macros, and comments it obeys."""

import re
from dataclasses import dataclass

from .parsing import translate_switch

_PIECE = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|\\\S+|[^/"\\]+|.', re.DOTALL)
_AS_HDL = re.compile(r"/[/*]\s*\w+\s+read_comments_as_hdl\s+(on|off)\b", re.IGNORECASE)
_REACHES_FURTHER = re.compile(r"`(?:define|undef|include)\b")
_CONDITION = re.compile(r"`(?:ifn?def|elsif)\s+\w+|`(?:else|endif)\b|\n")


def _with_comments_as_hdl(text: str) -> str:
    """Comments between `read_comments_as_HDL on` and `off` become code."""
    pieces, is_on = [], False
    for piece in _PIECE.findall(text):
        if switch := _AS_HDL.match(piece):
            is_on = switch[1].lower() == "on"
        is_code = is_on and not switch and translate_switch(piece) is None
        if is_code and piece.startswith(("//", "/*")):
            pieces.append(piece[2:] if piece[1] == "/" else piece[2:-2])
        else:
            pieces.append(piece)
    return "".join(pieces)


def _without_hidden_macros(text: str) -> str:
    """A macro that `translate_off` code defines stays undefined. Lines keep their numbers."""
    pieces: list[str] = []
    start = None
    for piece in _PIECE.findall(text):
        is_on = translate_switch(piece)
        if is_on and start is not None:
            if _REACHES_FURTHER.search("".join(pieces[start:])):
                code = pieces[start:]
                bare = "".join("\n" * p.count("\n") if p[0] in '/"' else p for p in code)
                pieces[start:] = [" ".join(_CONDITION.findall(bare)), " "]
            start = None
        pieces.append(piece)
        if is_on is False and start is None:
            start = len(pieces)
    return "".join(pieces)


@dataclass(frozen=True)
class Synthesiser:
    """Yosys expands macros before it looks for `translate_off`, and a vendor's tool may not."""

    name: str
    macros: tuple[str, ...]
    hides_macros: bool = False
    reads_comments: bool = False

    def takes(self, text: str) -> str:
        if self.reads_comments and _AS_HDL.search(text):
            text = _with_comments_as_hdl(text)
        if self.hides_macros and _REACHES_FURTHER.search(text):
            text = _without_hidden_macros(text)
        return text


YOSYS = Synthesiser("Yosys", ("SYNTHESIS", "YOSYS"))
ANY_OTHER = Synthesiser("another synthesiser", ("SYNTHESIS",))
VENDORS = (
    Synthesiser("Vivado", ("SYNTHESIS",), hides_macros=True),
    Synthesiser(
        "Quartus", ("SYNTHESIS", "ALTERA_RESERVED_QIS"), hides_macros=True, reads_comments=True
    ),
    Synthesiser("Synplify", ("SYNTHESIS", "synthesis"), hides_macros=True),
)
