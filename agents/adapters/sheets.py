"""Read the rows of a table or a log, as people and spreadsheets save them."""

import csv
import io
import logging
import math
import os
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from perfectplay.support.errors import InputError, import_extra, quoted
from perfectplay.support.files import PathLike
from perfectplay.support.tables import FORMULA_STARTS

MAX_BYTES = 256 * 2**20
HEAD = 50  # rows, among which a header is looked for
Row: TypeAlias = tuple[int, Sequence[Any]]  # its number in the file, and its cells
_SEPARATOR_LINE = re.compile(r"sep=(.)\s*", re.IGNORECASE)  # Excel's own way to name it
_PACKED = (".parquet", ".xlsx", ".xlsm")
_GUARDED = tuple(f"'{start}" for start in FORMULA_STARTS)

# Its remark on bytes that are no text would stand in front of our own message.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


def read_rows(source: Any, fits: Callable[[list[Row]], object] = bool) -> Iterator[Row]:
    """The rows that are not blank, header included, of a DataFrame or a file.

    Of a workbook's sheets, the one is read whose first rows `fits` accepts.
    """
    if is_frame(source):
        return _frame_rows(source)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"A table or a log is a file or a DataFrame, not {quoted(source)}.")
    suffix = Path(source).suffix.lower()
    if suffix in (".xls", ".ods", ".numbers"):
        raise InputError(f"Of spreadsheets, .xlsx and CSV are read; save {source} as one of them.")
    if suffix in (".xlsx", ".xlsm"):
        return _workbook_rows(source, fits)
    return _parquet_rows(source) if suffix == ".parquet" else _text_rows(source)


def rough_row_count(source: Any) -> float:
    """At least the number of rows, without reading them."""
    if is_frame(source):
        return len(source)
    if not isinstance(source, str | os.PathLike) or Path(source).suffix.lower() in _PACKED:
        return math.inf
    content = read_bytes(source)
    return 1 + max(content.count(b"\n"), content.count(b"\r"))


def read_bytes(path: PathLike, count: int = -1) -> bytes:
    """A file within the size limit, or its first `count` bytes."""
    if not os.path.isfile(path):  # noqa: PTH113 (never raises)
        raise InputError(f"There is no file {path}.")
    try:
        check_size(path, Path(path).stat().st_size)
        with Path(path).open("rb") as file:
            return file.read(count)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error


def read_text(path: PathLike) -> str:
    """Text in any encoding that Excel saves: UTF-8, UTF-16 with its mark, or Windows-1252."""
    from bs4.dammit import UnicodeDammit

    if not (content := read_bytes(path)):
        return ""
    text = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup
    if text is None or 20 * text.count("\0") > len(text):
        raise InputError(f"{path} is neither text nor in a format that perfectplay reads.")
    return text


def check_size(path: PathLike, size: int) -> None:
    if size > MAX_BYTES:
        megabytes = math.ceil(10 * size / 2**20) / 10
        raise InputError(f"{path} holds {megabytes:,} MB, and the limit is {MAX_BYTES >> 20} MB.")


def is_frame(source: object) -> bool:
    return hasattr(source, "itertuples")


def is_sequence(value: object) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def heading(cell: object) -> str:
    """A column's name, whatever its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", str(cell).lower())


def is_blank(cell: object) -> bool:
    """An empty cell, as a file or a DataFrame has it."""
    if isinstance(cell, str):
        return not cell.strip()
    if isinstance(cell, float):
        return math.isnan(cell)
    return cell is None or type(cell).__name__ == "NAType"


def _frame_rows(frame: Any) -> Iterator[Row]:
    """An index that only counts the rows is left out."""
    if counts := type(frame.index).__name__ == "RangeIndex" and not frame.index.name:
        yield 0, list(frame.columns)
    else:
        yield 0, [frame.index.name or "", *frame.columns]
    yield from _filled(frame.itertuples(index=not counts, name=None))


def _filled(rows: Iterable[Sequence[Any]]) -> Iterator[Row]:
    return ((number, cells) for number, cells in enumerate(rows, 1) if not _is_empty(cells))


def _is_empty(cells: Sequence[Any]) -> bool:
    return all(map(is_blank, cells))


def _parquet_rows(path: PathLike) -> Iterator[Row]:
    read_bytes(path, 0)
    parquet = import_extra("pyarrow.parquet", "parquet")
    try:
        return _frame_rows(parquet.read_table(path).to_pandas())
    except (OSError, ValueError, NotImplementedError) as error:
        raise InputError(f"{path} is damaged or is not a Parquet file.") from error


def _workbook_rows(path: PathLike, fits: Callable[[list[Row]], object]) -> Iterator[Row]:
    content = io.BytesIO(read_bytes(path))
    try:
        check_size(path, sum(member.file_size for member in zipfile.ZipFile(content).infolist()))
        sheets = _sheets(content)
        heads = {name: list(islice(rows, HEAD)) for name, rows in sheets.items()}
        fitting = [name for name, head in heads.items() if fits(head)] or list(heads)[:1]
        if len(fitting) > 1:
            raise InputError(
                f"The sheets {quoted(fitting[0])} and {quoted(fitting[1])} of {path} could both be "
                "meant; save one in a file of its own."
            )
        width = max((len(cells) for _, cells in heads[fitting[0]]), default=0)
        for number, cells in chain(heads[fitting[0]], sheets[fitting[0]]):
            yield number, [*cells, *[None] * (width - len(cells))]
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise InputError(f"{path} is damaged, locked, or not an .xlsx workbook.") from error


def _sheets(content: io.BytesIO) -> dict[str, Iterator[Row]]:
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # about styles that it does not know
        book: Any = openpyxl.load_workbook(content, read_only=True, data_only=True)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs state them wrongly
    return {sheet.title: _filled(sheet.values) for sheet in book.worksheets}


def _text_rows(path: PathLike) -> Iterator[Row]:
    file = io.TextIOWrapper(io.BytesIO(read_text(path).encode()), "utf-8", newline="")
    head = list(islice(file, HEAD))
    if named := head and _SEPARATOR_LINE.fullmatch(head[0]):
        head[0] = "\n"
    separator = named[1] if named else _separator([line for line in head if line.strip()])
    lines: Iterable[str] = chain(head, file)
    if separator == " ":  # as numpy.savetxt writes, with its header behind a #
        lines = (line.removeprefix("#").strip() for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator == " ", strict=True)
    number = 1
    try:
        for cells in reader:
            if joined := "".join(cells).strip():
                yield number, list(map(_unguarded, cells)) if "'" in joined else cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"Row {number} of {path} is not valid CSV: {error}.") from None


def _separator(lines: list[str]) -> str:
    """Commas, bars and spaces come last, for they also stand in boards, numbers and names."""
    bare = [re.sub(r'"[^"]*"', "", line) for line in lines]
    return next((s for s in "\t;,| " if 2 * sum(s in line for line in bare) > len(bare)), ",")


def _unguarded(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from taking text for a formula."""
    return cell[1:] if cell.startswith(_GUARDED) and cell.count("'") % 2 else cell
