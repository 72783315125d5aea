"""XLS, through xlrd."""

import sys

from .contents import Book, Contents, Look, finite, unlocalised


def open_xls(data: bytes, most_cells: int) -> Book:
    """The binary format of Excel 97 to 2003, through xlrd."""
    import xlrd

    if "EncryptedPackage".encode("utf-16-le") in data:  # An XLSX with a password is wrapped like an XLS.
        raise PermissionError
    try:
        book = xlrd.open_workbook(
            file_contents=data,
            formatting_info=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,
            logfile=sys.stderr,
        )
    except xlrd.XLRDError as error:
        raise (PermissionError if "encrypted" in str(error) else ValueError) from error
    looks = []
    for style in book.xf_list:
        form = book.format_map.get(style.format_key)
        code = (form and form.format_str) or ("yyyy-mm-dd" if form and form.type == xlrd.FDT else "General")
        colour = book.colour_map.get(book.font_list[style.font_index].colour_index) or ()
        looks.append(Look(unlocalised(style.format_key, code), bytes(colour).hex()))

    def read(name: str) -> Contents:
        sheet = book.sheet_by_name(name)
        contents = Contents(most_cells, looks, counts_from_1904=bool(book.datemode))
        for row in range(sheet.nrows):
            for column, (kind, value) in enumerate(zip(sheet.row_types(row), sheet.row_values(row), strict=True)):
                if kind == xlrd.XL_CELL_ERROR:
                    value = xlrd.error_text_from_code.get(value, "#N/A")
                elif kind == xlrd.XL_CELL_BOOLEAN:
                    value = str(bool(value))
                if value != "":
                    value = value if isinstance(value, str) else finite(value)
                    contents.put(row, column, value, sheet.cell_xf_index(row, column))
        contents.merges = [(top, left, bottom, right) for top, bottom, left, right in sheet.merged_cells]
        contents.hidden_rows = [row for row, about in sheet.rowinfo_map.items() if about.hidden]
        contents.hidden_columns = [column for column, about in sheet.colinfo_map.items() if about.hidden]
        return contents

    return Book({sheet.name: not sheet.visibility for sheet in book.sheets()}, read)
