"""ROOT, Parquet and Arrow files, offered to the library as its readers and writers."""

import itertools
import os
import threading
from collections.abc import Generator
from typing import Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from recoflow._arrow import LastError, export_stream, imported
from recoflow._formats import arrow, parquet, root
from recoflow._formats.trees import Format, Output, find_table
from recoflow._library import Reader, Status, Writer, decode, encode, library

FORMATS: dict[str, Format] = {".parquet": parquet, ".arrow": arrow, ".root": root}
_OUTPUTS = {".parquet": parquet.open_output, ".root": root.open_output}
_WRITTEN_AT_ONCE = 32 << 20  # bytes


def _failing(error: Exception) -> Generator[pa.RecordBatch, None, None]:
    yield from ()
    raise error


class _Table:
    """A table that is being written. It gathers small pieces into row groups or baskets."""

    def __init__(self, output: Output) -> None:
        self.output = output
        self.pieces: list[dict[str, npt.NDArray[Any]]] = []
        self.size = 0

    def add(self, rows: pa.RecordBatch) -> None:
        self.pieces.append({name: np.array(rows[name]) for name in rows.schema.names})
        self.size += rows.nbytes
        if self.size >= _WRITTEN_AT_ONCE:
            self.flush()

    def flush(self) -> None:
        pieces, self.pieces, self.size = self.pieces, [], 0
        if pieces:
            self.output.write(
                {name: np.concatenate([p[name] for p in pieces]) for name in pieces[0]}
            )

    def close(self) -> None:
        try:
            self.flush()
        finally:
            self.output.close()


class Formats:
    """It must outlive the contexts that it is added to. Setting `stop` ends any reading."""

    def __init__(self) -> None:
        self.stop = threading.Event()
        self._callbacks: list[object] = []

    def add_to(self, context: object) -> int:
        for ending, kind in FORMATS.items():
            self._callbacks.append(reader := _reader(kind, self.stop))
            if status := library.rf_context_reader(context, encode(ending), reader, None):
                return int(status)
        for ending, open_output in _OUTPUTS.items():
            self._callbacks.append(writer := _writer(open_output))
            if status := library.rf_context_writer(context, encode(ending), writer, None):
                return int(status)
        return Status.OK


def _reader(kind: Format, stop: threading.Event) -> object:
    def read(_user: int, path: bytes, table: bytes | None, columns: Any, stream: int) -> bool:
        try:
            found = find_table(kind, os.fsdecode(path), decode(table) if table else None)
        except Exception as error:
            export_stream(_failing(error), stream, stop)
            return True
        if found and columns:
            wanted = itertools.takewhile(lambda name: name is not None, columns)
            export_stream(found.read(list(map(decode, wanted))), stream, stop)
        elif found:
            export_stream(found.names(), stream, stop)
        return found is not None

    return Reader(read)


def _writer(open_output: Any) -> object:
    tables: dict[tuple[bytes, bytes], _Table] = {}
    error = LastError()

    def take(path: bytes, name: bytes, schema: int, rows: int | None) -> None:
        if rows and (path, name) not in tables:
            tables[path, name] = _Table(open_output(os.fsdecode(path), decode(name)))
        if rows:
            tables[path, name].add(imported(schema, rows))
        elif (path, name) in tables:
            tables.pop((path, name)).close()

    return Writer(
        lambda _user, *given: None if error.attempt(lambda: take(*given)) else error.address
    )
