"""An XLSX file from arrays of cells.

XlsxWriter writes the package: styles, widths, panes and names. It is slow to write a cell, so the cells and
their texts are written here, many at a time, and put into its worksheets.
"""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import count
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

_CELLS_AT_ONCE = 20_000
# Excel writes what XML cannot hold as _x000D_, and so also the first sign of any text that looks like that.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4})")
_LONGEST_TEXT = 32_767


class Worksheet:
    """A rectangle of cells. `layout` is XlsxWriter's worksheet, for all but the cells."""

    def __init__(self, layout: Any, shape: tuple[int, int], texts: dict[str, int]) -> None:
        self.layout = layout
        self._texts = texts
        self._values = np.full(shape, np.nan)  # A number, or the position of a text
        self._kinds = np.zeros(shape, np.int32)  # Twice the style, and one more for a text

    def put_numbers(self, places: Any, numbers: Any, styles: Any = 0) -> None:
        """`places` is an index of the rectangle. A NaN leaves its cell empty."""
        self._values[places] = numbers
        self._kinds[places] = 2 * np.asarray(styles)

    def put_texts(self, places: Any, texts: Iterable[str | None], styles: Any = 0) -> None:
        """They stay text, whatever they look like. None or "" leaves its cell empty."""
        self._values[places] = [self._texts[text] if text else np.nan for text in texts]
        self._kinds[places] = 2 * np.asarray(styles) + 1

    def rows_xml(self) -> Iterator[bytes]:
        """What `sheetData` holds, in pieces."""
        from xlsxwriter.utility import xl_col_to_name

        height, width = self._values.shape
        starts = _objects([f'</v></c><c r="{xl_col_to_name(column)}' for column in range(width)])
        kinds = range(int(self._kinds.max(initial=0)) + 1)
        middles = _objects(['"' + f' s="{k // 2}"' * (k > 1) + ' t="s"' * (k % 2) + "><v>" for k in kinds])
        step = max(_CELLS_AT_ONCE // width, 1)
        for top in range(0, height, step):
            values = self._values[top : top + step]
            is_filled = np.isfinite(values)
            rows, columns = np.nonzero(is_filled)
            if not len(rows):
                continue
            kind = self._kinds[top : top + step][is_filled]
            # Four pieces a cell, of which the first also ends the cell before: </v></c><c r="B, 2, " s="3"><v>, 1.5
            pieces = np.empty((len(rows), 4), object)
            pieces[:, 0] = starts[columns]
            pieces[:, 1] = _written(np.arange(top + 1, top + len(values) + 1))[rows]
            pieces[:, 2] = middles[kind]
            is_text = kind % 2 == 1
            pieces[~is_text, 3] = _written(values[is_filled][~is_text])
            pieces[is_text, 3] = _written(values[is_filled][is_text].astype(int))
            firsts = np.flatnonzero(np.diff(rows, prepend=-1))
            pieces[firsts, 0] = [
                b'</v></c></row><row r="%b">%b' % (row, start.removeprefix(b"</v></c>"))
                for start, row in pieces[firsts, :2].tolist()
            ]
            yield b"".join(pieces.ravel().tolist()).removeprefix(b"</v></c></row>") + b"</v></c></row>"

    def mark_corners(self) -> None:
        """From two stand-ins, XlsxWriter works out the worksheet's dimension and makes a place for shared texts."""
        self.layout.write_string(0, 0, "-")
        self.layout.write_string(self._values.shape[0] - 1, self._values.shape[1] - 1, "-")


class Package:
    """A workbook that is being written."""

    def __init__(self) -> None:
        import xlsxwriter

        self._file = io.BytesIO()
        self._book = xlsxwriter.Workbook(self._file, {"in_memory": True})
        self._sheets: list[Worksheet] = []
        self._texts: dict[str, int] = defaultdict(count().__next__)

    def add_style(self, properties: dict[str, Any]) -> int:
        """The number by which cells refer to a format of XlsxWriter's."""
        return int(self._book.add_format(properties)._get_xf_index())

    def add_worksheet(self, name: str, shape: tuple[int, int]) -> Worksheet:
        """An empty one, after the others."""
        self._sheets.append(Worksheet(self._book.add_worksheet(name), shape, self._texts))
        return self._sheets[-1]

    def finish(self) -> bytes:
        """The file."""
        for sheet in self._sheets:
            sheet.mark_corners()
        self._book.close()
        sheets = {f"xl/worksheets/sheet{number}.xml": sheet for number, sheet in enumerate(self._sheets, 1)}
        file = io.BytesIO()
        # Even at its lowest level, compression is a third of the time.
        with (
            zipfile.ZipFile(self._file) as frame,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            for name in frame.namelist():
                with archive.open(name, "w") as part:
                    xml = frame.read(name)
                    if name in sheets:
                        part.writelines(_within(xml, b"<sheetData>", sheets[name].rows_xml(), b"</sheetData>"))
                    elif name == "xl/sharedStrings.xml":
                        uncounted = re.sub(rb' (?:count|uniqueCount)="\d+"|<si>.*</si>', b"", xml)
                        part.writelines(_within(uncounted, b'/main">', [self._texts_xml()], b"</sst>"))
                    else:
                        part.write(xml)
        return file.getvalue()

    def _texts_xml(self) -> bytes:
        texts = (_UNWRITABLE.sub(lambda sign: f"_x{ord(sign[0]):04X}_", text[:_LONGEST_TEXT]) for text in self._texts)
        return "".join(f'<si><t xml:space="preserve">{escape(text, quote=False)}</t></si>' for text in texts).encode()


def _within(xml: bytes, start: bytes, pieces: Iterable[bytes], end: bytes) -> Iterator[bytes]:
    """With `pieces` in place of what stands between `start` and `end`."""
    yield xml[: xml.index(start) + len(start)]
    yield from pieces
    yield xml[xml.rindex(end) :]


def _written(numbers: NDArray[Any]) -> NDArray[np.object_]:
    """The shortest digits that read back as the same numbers. JSON's are XML's, and ten times quicker than `repr`."""
    return np.fromiter(msgspec.json.encode(numbers.tolist())[1:-1].split(b","), object, len(numbers))


def _objects(texts: Sequence[str]) -> NDArray[np.object_]:
    return np.array([text.encode() for text in texts], object)
