"""The cells that hold a table's values: their decimal mark, their numbers, and what is worth saying of them."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..display import show_text
from ..entries import ABSENT, LIMIT, UNITS, Text
from ..limits import check_values
from ..source import Place
from ..wording import counted, listed
from .choices import Choices
from .fields import Codes, Positions
from .findings import Findings
from .gaps import DASH, ask_about_dashes, coded_gaps
from .notation import PLUS_MINUS, flag, has_spread, standard_error
from .tokens import Kind, Tokens

_MONEY = re.compile(f"[{''.join(UNITS[2:])}]|kr|zł|Kč|EUR")


@dataclass(frozen=True, eq=False)
class ParsedValues:
    """A table's numbers and texts, and the decimal mark that they were read with."""

    numbers: NDArray[Any]  # One item of NUMBERS for each cell that was asked about; NaN where it holds none.
    line_texts: dict[int, Text]  # By position in `numbers`.
    decimal: str
    errors: NDArray[np.float64] | None  # Standard errors, if some are written after ±.

    @property
    def texts(self) -> dict[Place, Text]:
        """By their place in the table."""
        places = self.numbers[["row", "column"]][list(self.line_texts)].tolist() if self.line_texts else []
        return dict(zip(places, self.line_texts.values(), strict=True))


def read_values(
    tokens: Tokens,
    codes: Codes,
    rows: Positions,
    columns: Positions,
    choices: Choices,
    findings: Findings,
    beside: Codes | None = None,
) -> ParsedValues:
    """Read the fields `codes`, which belong at these rows and columns of the table.

    `beside` are the fields of their counts and standard errors, which share their decimal mark.
    """
    counts = np.bincount(codes, minlength=len(tokens.kind_of))
    check_values(int(counts[tokens.kind_of >= Kind.NUMBER].sum()))
    per_shape = _per_shape(tokens, counts)
    marked = counts if beside is None else counts + np.bincount(beside.ravel(), minlength=len(counts))
    decimal = choices.decimal or _decimal_mark(tokens, marked, findings)
    numbers, by_code = tokens.read(codes, decimal)
    numbers["row"] = rows
    numbers["column"] = columns
    numbers["value"][coded_gaps(numbers, choices.gap_codes, decimal, findings)] = np.nan
    places = np.flatnonzero(np.isin(codes, list(by_code))).tolist() if by_code else []
    texts = {place: by_code[codes[place]] for place in places}

    gap_codes = np.flatnonzero((counts > 0) & (tokens.kind_of == Kind.GAP)).tolist()
    marks = {code: text for code in gap_codes if (text := tokens.fields.texts[code]).lower() != ABSENT.text}
    if not choices.dash:
        uses = Counter[str]()
        for code, text in marks.items():
            uses[text] += int(counts[code])
        ask_about_dashes(uses, tokens.shapes, numbers, findings)
    elif choices.dash == "zero" and (dashes := [code for code, text in marks.items() if DASH.fullmatch(text)]):
        numbers["value"][np.isin(codes, dashes)] = 0
        findings.asides.append(f"Read a dash as zero, in {counted(int(counts[dashes].sum()), 'cell')}.")
        marks = {code: text for code, text in marks.items() if code not in dashes}
    if marks:
        findings.asides.append(f"Read as gaps: {listed(list(dict.fromkeys(marks.values())))}.")
    _remark_on_notation(tokens, counts, np.flatnonzero((per_shape > 0) & tokens.readable(decimal)), findings)
    if limits := [show_text(text, decimal) for text in texts.values() if text.reason == LIMIT]:
        findings.asides.append(f"Read as limits in {counted(len(limits), 'cell')}: {listed([*dict.fromkeys(limits)])}.")
    if unread := [text.text for text in texts.values() if text != ABSENT and text.reason != LIMIT]:
        examples = listed(list(dict.fromkeys(unread)))
        findings.remarks.append(f"Kept as text in {counted(len(unread), 'cell')}, and not fitted: {examples}.")
    return ParsedValues(numbers, texts, decimal, _standard_errors(tokens, codes, counts, decimal, findings))


def _per_shape(tokens: Tokens, counts: Positions) -> Positions:
    """How many cells of text have each shape, given how many have each code."""
    return np.bincount(tokens.shape_of, counts * ~tokens.fields.typed, len(tokens.shapes)).astype(int)


def _standard_errors(
    tokens: Tokens, codes: Codes, counts: Positions, decimal: str, findings: Findings
) -> NDArray[np.float64] | None:
    has_sign = np.array([bool(PLUS_MINUS.search(shape)) for shape in tokens.shapes]) & tokens.readable(decimal)
    written = np.flatnonzero(has_sign[tokens.shape_of] & (counts > 0)).astype(np.int32)
    if not len(written):
        return None
    texts = tokens.fields.at(written)
    errors = np.full(len(counts), np.nan)
    errors[written] = [standard_error(text, decimal) for text in texts]
    findings.remarks.append(f"Read cells such as {listed(texts[:1])} as a value and its standard error.")
    return errors[codes]


def _remark_on_notation(tokens: Tokens, counts: Positions, shapes: Positions, findings: Findings) -> None:
    if flags := sorted({flag(tokens.shapes[shape]) for shape in shapes} - {""}):
        findings.remarks.append(f"Dropped the flags after numbers: {listed(flags)}.")
    if dashes := [tokens.shapes[shape] for shape in shapes if not re.search(r"\d", tokens.shapes[shape])]:
        findings.remarks.append(f"Read {listed(dashes)} as zero, as an accounting format writes it.")
    if spread := [
        shape for shape in shapes if has_spread(text := tokens.shapes[shape]) and not PLUS_MINUS.search(text)
    ]:
        example = tokens.fields.texts[int(((tokens.shape_of == spread[0]) & (counts > 0)).argmax())]
        findings.remarks.append(f"Kept only the first number of cells such as “{example}”.")


def _decimal_mark(tokens: Tokens, counts: Positions, findings: Findings) -> str:
    """The mark under which more cells are numbers."""
    per_shape = _per_shape(tokens, counts)
    point = tokens.readable(".")
    comma = tokens.readable(",")
    lead = per_shape[comma].sum() - per_shape[point].sum()
    if lead > 0:
        findings.remarks.append("Numbers are read with a decimal comma: 1.234,5.")
    if lead:
        return "," if lead > 0 else "."
    marked = np.array([bool(re.search(r"[.,]", shape)) for shape in tokens.shapes]) & point & comma
    used = (counts > 0) & ~tokens.fields.typed
    doubtful = tokens.fields.at(np.flatnonzero(used & marked[tokens.shape_of])[:200].astype(np.int32))
    if not doubtful:
        return tokens.fields.decimal
    findings.either_mark_fits = True
    return _likelier_mark(doubtful, [tokens.shapes[shape] for shape in np.flatnonzero(per_shape)], tokens, findings)


def _likelier_mark(doubtful: list[str], shapes: list[str], tokens: Tokens, findings: Findings) -> str:
    """For numbers that all have three digits after their mark. Any sign of thousands makes it a question."""
    delimiter = tokens.fields.delimiter
    has_comma = any("," in text for text in doubtful)
    has_hundreds = any(re.fullmatch(r"\D*111\D*", shape) for shape in shapes)
    is_round = all(re.search(r"00\D*$", text) for text in doubtful)
    like_thousands = has_hundreds or is_round or any(map(_MONEY.search, doubtful))
    is_european = delimiter == ";" or doubtful[0].endswith("€")
    question = f"“{doubtful[0]}” could hold a decimal mark or a thousands separator."
    if is_european or (like_thousands and not has_comma):
        findings.ask("decimal", question)
        return "," if has_comma != like_thousands else "."
    if has_comma and delimiter != "," and not like_thousands and all(re.match(r"\D*\d,", text) for text in doubtful):
        findings.ask("decimal", f"{question} It is read as a thousands separator.", has_likely_answer=True)
    elif has_comma:
        findings.asides.append(f"The comma in “{doubtful[0]}” is read as a thousands separator.")
    elif delimiter != ",":
        findings.ask("decimal", f"{question} It is read as a decimal mark.", has_likely_answer=True)
    return "."
