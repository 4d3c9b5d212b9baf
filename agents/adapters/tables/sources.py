"""Open a table's file, whatever its format, and find the one table among what it holds."""

import io
import json
import math
import os
import re
import zipfile
import zlib
from ast import literal_eval
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import islice
from numbers import Real
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from perfectplay.agents.adapters.sheets import (
    HEAD,
    Row,
    check_size,
    heading,
    is_sequence,
    read_bytes,
    read_text,
)
from perfectplay.agents.adapters.tables.numerals import unwrapped
from perfectplay.agents.adapters.tables.pickles import load_pickles
from perfectplay.support.errors import InputError, quoted
from perfectplay.support.limits import check_fits

_OLD_PICKLE = re.compile(rb"\(*(\([dl]p[01]|c[\w.]+\r?\n\w+\r?\n(p[01]|q[\0\1])|[}\]]q[\0\1])")
_OTHER_FORMATS = {
    b"\x89HDF": "a model's weights in HDF5",
    b"MATLAB": "MATLAB's variables",
    b"\xac\xed\0\5": "objects that Java serialised",
    b"SQLite format": "a database",
    b"\x1f\x8b": "compressed data",
}
_BYTES_PER_LETTER = 300  # in a syntax tree
_MOVE = re.compile(r"[0-9]|[(\[][0-9], ?[0-9][)\]]")
_Q_TABLE = re.compile(r"q(table|values)?")


def load(source: Any, is_key: Callable[[object], object], name: str) -> Any:
    """The data in a file, unless that has rows and columns. Any other source is returned."""
    if not isinstance(source, str | os.PathLike):
        return source
    start, suffix = read_bytes(source, 200), Path(source).suffix.lower()
    if start.startswith(np.lib.format.MAGIC_PREFIX):
        return _load_array(read_bytes(source), name)
    if start.startswith(b"PK\3\4") and suffix not in (".xlsx", ".xlsm", ".ods", ".numbers"):
        return _load_zip(read_bytes(source), name)
    if re.match(rb"\x80[\2-\5]", start) or _OLD_PICKLE.match(start):
        return _load_pickle(read_bytes(source), name)
    for magic, what in _OTHER_FORMATS.items():
        if start.startswith(magic):
            raise _no_table(name, what)
    if suffix == ".json" or (suffix != ".csv" and re.match(rb'\s*(\[\s*)?\{\s*"', start)):
        return _load_json(read_text(source), name)
    if re.match(rb"\s*\{\s*[('0-9b]", start):
        return _load_literal(read_text(source), name)
    key, colon, _ = start.decode("latin1").partition("\n")[0].partition(":")
    if colon and is_key(key):
        lines = (line.partition(":") for line in read_text(source).splitlines() if line.strip())
        return {key: answer for key, _, answer in lines}
    return source


def find_table(data: Any, is_key: Callable[[object], object], name: str) -> Any:
    """A table is often saved beside its settings, or in two parts that are named X and O."""

    def is_table(part: Any, depth: int) -> bool:
        if isinstance(part, Mapping) and any(map(is_key, islice(part, HEAD))):
            return True
        if is_sequence(part) and len(part) > HEAD:
            return isinstance(part[0], Collection) or _is_power_of_three(len(part))
        return depth < 2 and any(is_table(each, depth + 1) for each in _parts(part).values())

    if isinstance(data, Mapping) and any(map(is_key, islice(data, HEAD))):
        return data
    tables = {label: part for label, part in _parts(data).items() if is_table(part, 1)}
    if not tables:  # its keys may be numbers; or else it is these that a refusal should show
        parts = _parts(data).items()
        tables = {label: part for label, part in parts if _is_mapping(part) and len(part) > HEAD}
    if not tables:
        return data
    if sorted(map(heading, tables)) == ["o", "x"] and all(map(_is_mapping, tables.values())):
        return {(key, mark): row for mark, part in tables.items() for key, row in part.items()}
    if _is_mapping(data) and len(tables) > 2 and all(map(_is_for_a_move, tables, tables.values())):
        return {(key, move): x for move, part in tables.items() for key, x in part.items()}
    labels = [label for label in tables if _Q_TABLE.fullmatch(heading(label))] or list(tables)
    if len(labels) > 1:
        raise InputError(
            f"{name} holds several tables, such as {quoted(labels[0])} and {quoted(labels[1])}; "
            "save the one that the agent plays by in a file of its own."
        )
    return find_table(tables[labels[0]], is_key, name)


def list_rows(items: Sequence[Any]) -> Iterator[Row]:
    """The rows of a list that has an object, a list or one number for each."""
    if items and all(map(_is_mapping, items)):
        names = list(islice(dict.fromkeys(name for item in items for name in item), 10_000))
        yield 0, names
        yield from enumerate(([item.get(name) for name in names] for item in items), 1)
    else:
        yield from enumerate((list(i) if is_sequence(i) else [i] for i in items), 1)


def _is_mapping(part: object) -> bool:
    return isinstance(part, Mapping)


def _is_for_a_move(label: object, part: object) -> bool:
    has_numbers = isinstance(part, Mapping) and all(isinstance(x, Real) for x in part.values())
    return has_numbers and bool(_MOVE.fullmatch(unwrapped(str(label))))


def _is_power_of_three(count: int) -> bool:
    return bool(3 ** round(math.log(count, 3)) == count)


def _parts(data: Any) -> Mapping[Any, Any]:
    if not isinstance(data, Mapping | list | tuple) or len(data) > HEAD:
        return {}
    return data if isinstance(data, Mapping) else dict(enumerate(data))


def _load_pickle(content: bytes, name: str) -> Any:
    if re.match(rb"[(c][\w.(]+\r\n", content):  # the oldest protocol is text, which git may convert
        content = content.replace(b"\r\n", b"\n")
    loaded = load_pickles(content, name)
    return loaded[0] if len(loaded) == 1 else loaded


def _load_array(content: bytes, name: str) -> Any:
    """`numpy.save` pickles what is no array of numbers, so that part goes by the allow-list."""
    file, npy = io.BytesIO(content), np.lib.format
    try:
        first = npy.read_magic(file) == (1, 0)
        read_header = npy.read_array_header_1_0 if first else npy.read_array_header_2_0
        shape, fortran, dtype = read_header(file)
        if not dtype.hasobject:
            flat = np.frombuffer(content, dtype, math.prod(shape), file.tell())
            return flat.reshape(shape, order="F" if fortran else "C")
    except (ValueError, TypeError, OverflowError, SyntaxError, TokenError) as error:
        raise InputError(f"{name} is cut off, or is not a numpy array.") from error
    held = _load_pickle(file.read(), name)
    return held.tolist() if isinstance(held, np.ndarray) else held


def _load_zip(content: bytes, name: str) -> Any:
    """What `numpy.savez` or `torch.save` wrote."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_size(name, sum(member.file_size for member in archive.infolist()))
            members = archive.namelist()
            if any("/data/" in member for member in members):
                raise _no_table(name, "a model's weights, as PyTorch saves them")
            for member in members:
                if member.endswith("/data.pkl"):
                    return _load_pickle(archive.read(member), name)
            if not all(member.endswith(".npy") for member in members):
                raise _no_table(name, f"an archive of files such as {quoted(members[-1])}")
            arrays = {member[:-4]: _load_array(archive.read(member), name) for member in members}
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise InputError(f"{name} is damaged: it begins as a zip file, but is none.") from error
    return next(iter(arrays.values())) if len(arrays) == 1 else arrays


def _load_json(text: str, name: str) -> Any:
    def without_clashes(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        mapping = dict(pairs)
        for key, value in pairs if len(mapping) < len(pairs) else ():
            if mapping[key] != value:
                raise ValueError(f"it gives {quoted(key)} two values")
        return mapping

    try:
        loaded = json.loads(text, object_pairs_hook=without_clashes)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid JSON: {str(error)[:200]}.") from None
    if not isinstance(loaded, dict | list):
        raise InputError(f"{name} must hold an object, from each board to its move or numbers.")
    return loaded


def _load_literal(text: str, name: str) -> Any:
    """A dict as `str` writes it. It is parsed, which takes much memory, and never run."""
    check_fits(_BYTES_PER_LETTER * len(text), f"Reading {name}", "save it as a pickle or as JSON")
    try:
        return literal_eval(re.sub(r"array\(([^()]*)\)", r"\1", unwrapped(text)).strip())
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        raise InputError(f"{name} begins as a Python dict, but is none of plain data.") from None


def _no_table(name: str, what: str) -> InputError:
    return InputError(
        f"{name} holds {what}, and no table that can be read; save the table as CSV or JSON, or "
        "audit a function that loads the file and returns a move."
    )
