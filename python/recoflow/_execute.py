"""The library's commands, with their results as Arrow tables."""

import ctypes
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from recoflow._calls import warn
from recoflow._library import Handle, Kind, Status, check, decode, encode, library
from recoflow._options import give_tables, paths_and_tables, set_options, take_context

_ROWS_AT_ONCE = 16384


def _column(kinds: npt.NDArray[np.uint8], words: npt.NDArray[np.int64], texts: list[bytes]) -> Any:
    """A column of SQL may mix kinds. Numbers among text become text."""
    missing, is_real = kinds == Kind.NULL, kinds == Kind.REAL
    if not texts:
        numbers = np.where(is_real, words.view(np.float64), words) if is_real.any() else words
        return pa.array(numbers, mask=missing if missing.any() else None)
    read = iter(texts)
    values = [
        next(read) if kind >= Kind.TEXT else str(real if kind == Kind.REAL else whole).encode()
        for kind, whole, real in zip(
            kinds.tolist(), words.tolist(), words.view(np.float64).tolist(), strict=True
        )
    ]
    return pa.array(values if Kind.BYTES in kinds else list(map(decode, values)), mask=missing)


def read_cursor(cursor: int) -> pa.Table:
    width = library.rf_cursor_width(cursor)
    kinds, words = [], []
    texts: list[list[bytes]] = [[] for _ in range(width)]
    count, size, ended = ctypes.c_int64(), ctypes.c_int64(), False
    while not ended:
        block_kinds = np.empty((_ROWS_AT_ONCE, width), np.uint8)
        block_words = np.empty((_ROWS_AT_ONCE, width), np.int64)
        filled = 0
        while not ended and filled < _ROWS_AT_ONCE:
            room = block_kinds[filled:].ctypes.data, block_words[filled:].ctypes.data
            read = library.rf_cursor_read(
                cursor, _ROWS_AT_ONCE - filled, *room, ctypes.byref(count)
            )
            ended = check(read, Status.END) == Status.END
            filled += count.value
            for column, kind in enumerate(block_kinds[filled - 1].tolist() if count.value else ()):
                if kind >= Kind.TEXT:
                    start = library.rf_cursor_text(cursor, column, ctypes.byref(size))
                    texts[column].append(ctypes.string_at(start, size.value))
        kinds.append(block_kinds[:filled])
        words.append(block_words[:filled])
    columns = [
        _column(
            np.concatenate([block[:, column] for block in kinds]),
            np.concatenate([block[:, column] for block in words]),
            texts[column],
        )
        for column in range(width)
    ]
    return pa.table(columns, [decode(library.rf_cursor_name(cursor, i)) for i in range(width)])


@dataclass
class Outcome:
    text: str
    tables: dict[str, pa.Table]  # of several with one name, the last

    def facts(self, table: str) -> dict[str, Any]:
        return dict(self.tables[table].to_pylist()[0])


def read_outcome(result: int) -> Outcome:
    cursors = itertools.takewhile(
        bool, (library.rf_result_at(result, i) for i in itertools.count())
    )
    return Outcome(
        decode(library.rf_result_text(result) or b""),
        {decode(library.rf_cursor_table(cursor)): read_cursor(cursor) for cursor in cursors},
    )


def execute(name: str, arguments: Sequence[str], **options: Any) -> Outcome:
    """Raises Error if the command has a failure to tell of, and warns of failed events."""
    context = take_context(options)
    command = Handle("command", library.rf_command_new, context.handle, encode(name))

    def work() -> tuple[Outcome, str]:
        status, message = library.rf_command_execute(command), decode(library.rf_error())
        if message:  # `diff` has none for runs that differ
            check(status, Status.FAILED_EVENTS)
        return read_outcome(library.rf_command_result(command)), message

    try:
        for argument in arguments:
            check(library.rf_command_set(command, None, encode(argument)))
        for option, give in (
            ("geometry", library.rf_command_geometry),
            ("input", library.rf_command_input),
        ):
            options[option], tables = paths_and_tables(option, options.get(option))
            give_tables(give, command, tables)
        set_options(library.rf_command_set, command, options)
        outcome, message = context.wait(work, lambda: library.rf_command_cancel(command))
    finally:
        command.free()
    if message:
        warn(message)
    return outcome


def query(database: str, sql: str, **options: Any) -> pa.Table:
    return execute("query", [database, sql], **options).tables.get("rows", pa.table({}))


class MemoryDatabase:
    def __init__(self) -> None:
        self._handle = Handle("database", library.rf_database_new)
        self.name = decode(library.rf_database_name(self._handle))
