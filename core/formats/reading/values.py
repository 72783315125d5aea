"""The cells that hold a table's values: their decimal mark, their numbers, and what is worth saying of them."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..entries import ABSENT, Text
from ..limits import check_values
from ..wording import counted, listed
from .cells import Codes
from .choices import Choices
from .findings import Findings
from .gap_codes import coded_gaps
from .habits import flag, has_spread
from .spelling import Kind, Spelling


@dataclass(frozen=True, eq=False)
class Values:
    numbers: NDArray[Any]  # One for each cell that was asked about; NaN where it holds none.
    texts: dict[int, Text]  # By position among those cells.
    decimal: str


def read_values(spelling: Spelling, codes: Codes, choices: Choices, findings: Findings) -> Values:
    counts = np.bincount(codes, minlength=len(spelling.kind_of))
    check_values(int(counts[spelling.kind_of >= Kind.NUMBER].sum()))
    per_shape = np.bincount(spelling.shape_of, counts * ~spelling.cells.typed, len(spelling.shapes)).astype(int)
    decimal = choices.decimal or _decimal_mark(spelling, counts, per_shape, findings)
    numbers, by_code = spelling.read(codes, decimal)
    numbers["value"][coded_gaps(numbers["value"], choices.gap_codes, decimal, findings)] = np.nan
    places = np.flatnonzero(np.isin(codes, list(by_code))).tolist() if by_code else []
    texts = {place: by_code[codes[place]] for place in places}

    markers = [spelling.cells.texts[code] for code in np.flatnonzero((counts > 0) & (spelling.kind_of == Kind.GAP))]
    if markers := [marker for marker in dict.fromkeys(markers) if marker.lower() != ABSENT.text]:
        findings.asides.append(f"Read as gaps: {listed(markers)}.")
    read_shapes = np.flatnonzero((per_shape > 0) & spelling.readable(decimal))
    if flags := sorted({flag(spelling.shapes[shape]) for shape in read_shapes} - {""}):
        findings.remarks.append(f"Dropped the flags after numbers: {listed(flags)}.")
    if dashes := [spelling.shapes[shape] for shape in read_shapes if not re.search(r"\d", spelling.shapes[shape])]:
        findings.remarks.append(f"Read {listed(dashes)} as zero, as an accounting format writes it.")
    if spread := [shape for shape in read_shapes if has_spread(spelling.shapes[shape])]:
        example = spelling.cells.texts[int(((spelling.shape_of == spread[0]) & (counts > 0)).argmax())]
        findings.remarks.append(f"Kept only the first number of cells such as “{example}”.")
    if unread := [text.text for text in texts.values() if text != ABSENT]:
        examples = listed(list(dict.fromkeys(unread)))
        findings.remarks.append(f"Kept as text in {counted(len(unread), 'cell')}, and not fitted: {examples}.")
    return Values(numbers, texts, decimal)


def _decimal_mark(spelling: Spelling, counts: NDArray[np.intp], per_shape: NDArray[np.intp], findings: Findings) -> str:
    """The mark under which more cells are numbers."""
    point, comma = spelling.readable("."), spelling.readable(",")
    lead = per_shape[comma].sum() - per_shape[point].sum()
    if lead > 0:
        findings.remarks.append("Numbers are read with a decimal comma: 1.234,5.")
    if lead:
        return "," if lead > 0 else "."
    marked = np.array([bool(re.search(r"[.,]", shape)) for shape in spelling.shapes]) & point & comma
    used = (counts > 0) & ~spelling.cells.typed
    doubtful = spelling.cells.at(np.flatnonzero(used & marked[spelling.shape_of])[:200].astype(np.int32))
    if not doubtful:
        return "."
    # Every one has three digits after its mark. Points are thousands only where a comma would be the decimal mark.
    delimiter, has_comma = spelling.cells.delimiter, any("," in text for text in doubtful)
    has_hundreds = any(re.fullmatch(r"\D*111\D*", spelling.shapes[shape]) for shape in np.flatnonzero(per_shape))
    like_thousands = has_hundreds or all(re.search(r"00\D*$", text) for text in doubtful)
    if delimiter == ";" or (delimiter != "," and not has_comma and like_thousands):
        findings.ask("decimal", f"“{doubtful[0]}” could hold a decimal mark or a thousands separator.")
        return "," if has_comma != like_thousands else "."
    if has_comma:
        findings.asides.append(f"The comma in “{doubtful[0]}” is read as a thousands separator.")
    return "."
