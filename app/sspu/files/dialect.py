"""How a text table is laid out: its comments, its headings, and what separates its values."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass

from sspu_golden.errors import InputError
from sspu_golden.formats import Fixed

from .contents import Encoding, quoted
from .numerals import CHOOSE_MARK, UNKNOWN, is_number
from .radix import is_word

Line = tuple[int, str]

# A spreadsheet's #N/A or #DIV/0! is a damaged value, and so are 1.#INF and 50%.
_ERROR_VALUE = r"N(?:/[A-Z]|[AV])\b|[A-Z/0]+[!?]|[^\s,;#]+[!?](?![^,;\t\n])|##+[ \t]*[,;\t]"
_COMMENT = re.compile(rf"(?:(?<![^\s,;])#(?!{_ERROR_VALUE})|(?<!:)//|^[ \t]*(?:%|```)).*", re.M)
_WORD = re.compile(r"[^\s,;|\"']+")
_STARTS_AS_DATA = re.compile(r"\W*\d|#")
_NO_VALUE = re.compile(r"[-?.]|n/?a|null|none", re.IGNORECASE)
_OPENS_LIST = re.compile(r"[=\[{(]\s*[-+]?\.?\d[\w.+-]*(\s*,\s*[-+]?\.?\d[\w.+-]*)*\s*,\s*$")
_SIMULATOR_LINE = re.compile(
    r"^((- )?([^\s\d-]\S*:\d+: )?(Verilog )?\$(finish|stop)\b"
    r"|(VCD|FST|LXT2?) info:|- Verilator:|- S i m u l a t i o n).*",
    re.M,
)
_QUOTED = re.compile(r'"[^"]*"')
_SPACED = re.compile(r"[^\s,;|] +[^\s,;|]")
_ONE_DECIMAL_COMMA = re.compile(r"[-+−]?((0|[1-9]\d*)(,\d+)?(e[-+]?\d+)?|inf|nan)", re.IGNORECASE)
_NO_PAIR_OF_INTEGERS = re.compile(r"[-−]0,|,0\d|,\d+e", re.IGNORECASE)
_TWO_NAMES = re.compile(r"[^,]*,[^,\s][^,]*")
_IN_THOUSANDS = re.compile(r"[-+−]?(0|[1-9]\d{0,2}(([, ])\d{3}(\3\d{3})*)?)([.,]\d+)?")
_LIKELY_GROUP = re.compile(r"[, ]0\d\d| \d{3},\d")
_TWO_KINDS_OF_COMMA = re.compile(r"(?=.*\d,\d)[-+−]?\d+(,\d+)?(, +[-+−]?\d+(,\d+)?)+")
_SPACED_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}( \d{3})+([.,]\d+)?")
_UNBROKEN_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}([\xa0\u2009\u202f]\d{3})+(?!\d)")


def without_comments(block: str) -> str:
    return _COMMENT.sub("", block) if any(mark in block for mark in "#/%`") else block


def without_simulator_lines(block: str, found: list[str]) -> str:
    """What Icarus and Verilator print of themselves goes into `found`."""

    def take(line: re.Match[str]) -> str:
        found.append(line[0])
        return ""

    marked = any(mark in block for mark in ("$", "info:", "- "))
    return _SIMULATOR_LINE.sub(take, block) if marked else block


def without_narrow_spaces(block: str) -> str:
    """A thin or no-break space groups thousands, and must not pass for a separator."""
    if block.isascii():
        return block
    return _UNBROKEN_THOUSANDS.sub(lambda number: "".join(number[0].split()), block)


def is_blank(line: str) -> bool:
    """A lone "" is not: that is how a one-column table shows a missing value."""
    return not _WORD.search(line) and line.strip() != '""'


def is_heading(line: str, encoding: Encoding) -> bool:
    """Whether a line above the data starts with a word."""
    words = [word for word in _WORD.findall(line) if not _NO_VALUE.fullmatch(word)]
    if encoding.capture:
        words = [word for word in words if not UNKNOWN.fullmatch(word)]
    if encoding.radix in (2, 16) and words and is_word(words[0], encoding.radix):
        return False
    return bool(words) and not is_number(words[0]) and not _STARTS_AS_DATA.match(words[0])


@dataclass(frozen=True)
class Dialect:
    """The layout of one text table."""

    separator: str | None
    """None for runs of white space."""

    def split(self, line: str) -> list[str]:
        """The cells of a line, without empty ones at its end."""
        if self.separator is None and '"' not in line:
            return line.split()
        separator = self.separator or " "
        line = line.rstrip(" \t" + separator)
        if '"' not in line:
            return line.split(separator)
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))

    def require_no_data(self, headings: Sequence[Line], width: int) -> None:
        """Refuse to skip, as headings, what may be the first rows with some damage."""
        for number, line in reversed(headings):
            cells = self.split(line)
            numbers = sum(map(is_number, cells))
            last = _WORD.findall(line)[-1]
            holds_value = ("." in last and is_number(last)) or _OPENS_LIST.search(line)
            if (len(cells) == width <= 2 * numbers) or holds_value:
                raise InputError(
                    f"line {number}: {quoted(line.strip())} may be a heading or a damaged row; "
                    "start a heading with #"
                )
            if len(cells) == width:
                return


def find_dialect(rows: Sequence[Line], headings: Sequence[Line], encoding: Encoding) -> Dialect:
    """The dialect of a table that starts with these rows."""
    lines = [_QUOTED.sub("0", line).strip().rstrip(",;") for _, line in rows]
    text = "\n".join(lines)
    for separator in ";|":
        if separator in text:
            return Dialect(separator)
    _require_one_kind_of_comma(rows, lines, encoding)
    commas = "," in text and (re.search(r",[ \t]", text) or not _is_spaced(text))
    if encoding.radix in (2, 16):
        return Dialect("," if "," in text or rows[0][1].rstrip().endswith(",") else None)
    if not _is_one_column_in_thousands(rows, lines, encoding):
        if commas and not _commas_are_decimal(rows, lines, headings, encoding):
            return Dialect(",")
        if _spaces_part_values(text):
            return Dialect(None)
    # Tabs, or one column, whose lines may still end with a separator.
    ends = "".join(line.rstrip()[-1] for _, line in rows)
    return Dialect(next((mark for mark in ";," if mark in ends and "\t" not in text), "\t"))


def _require_one_kind_of_comma(
    rows: Sequence[Line], lines: Sequence[str], encoding: Encoding
) -> None:
    if encoding.decimal == "." or encoding.codes or any("." in line for line in lines):
        return
    for (number, line), bare in zip(rows, lines, strict=True):
        if _TWO_KINDS_OF_COMMA.fullmatch(bare):
            raise InputError(
                f"line {number}: {quoted(line.strip())} may have decimal commas; "
                "part such values with semicolons, or else give --decimal point"
            )


def _is_spaced(text: str) -> bool:
    """Whether white space alone parts most of the rows, and not just a damaged one."""
    lines = text.split("\n")
    return 2 * sum("\t" in line or bool(_SPACED.search(line)) for line in lines) > len(lines)


def _spaces_part_values(text: str) -> bool:
    """Between tabs, the space in "1 234" only groups thousands."""
    spaced = [cell.strip() for cell in re.split("[\t\n]", text) if _SPACED.search(cell)]
    return bool(spaced) and not ("\t" in text and all(map(_SPACED_THOUSANDS.fullmatch, spaced)))


def _is_one_column_in_thousands(
    rows: Sequence[Line], lines: Sequence[str], encoding: Encoding
) -> bool:
    """Whether "1,000,050" is one value: as three, they would hardly have those zeros."""
    padded = [row for row, bare in zip(rows, lines, strict=True) if _LIKELY_GROUP.search(bare)]
    if not padded or not all(map(_IN_THOUSANDS.fullmatch, lines)):
        return False
    if encoding.decimal is None:
        number, line = padded[0]
        raise InputError(
            f"line {number}: {quoted(line.strip())} may be one value or several; "
            f"for one, {CHOOSE_MARK}"
        )
    return True


def _commas_are_decimal(
    rows: Sequence[Line], lines: Sequence[str], headings: Sequence[Line], encoding: Encoding
) -> bool:
    """Whether "1,5" is one value or two."""
    if not all(map(_ONE_DECIMAL_COMMA.fullmatch, lines)):
        return False
    if encoding.decimal:
        return encoding.decimal == ","
    named = _QUOTED.sub("0", headings[-1][1].strip()) if headings else ""
    two = encoding.codes or bool(_TWO_NAMES.fullmatch(named))
    one = any(map(_NO_PAIR_OF_INTEGERS.search, lines)) or rows[0][1].rstrip().endswith(";")
    if one != two:
        return one
    if not one and isinstance(encoding.fmt, Fixed) and encoding.fmt.is_whole:
        return False
    number, line = next(row for row, bare in zip(rows, lines, strict=True) if "," in bare)
    raise InputError(
        f"line {number}: {quoted(line.strip())} may be one value or two; {CHOOSE_MARK}"
    )
