"""Results in a database."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from recoflow._display import html_section, html_table
from recoflow._execute import query
from recoflow._library import Error
from recoflow._options import PathLike
from recoflow._result import NoSuchKey, Result


def _quoted(text: str, quote: str) -> str:
    return quote + text.replace(quote, 2 * quote) + quote


def _typed(column: pa.ChunkedArray, kind: str) -> pa.ChunkedArray:
    """SQL has NULL for NaN, and the bits of a uint64 as an int64."""
    if np.dtype(kind).kind == "f":
        column = column.cast(pa.float64(), safe=False).fill_null(np.nan)
    return column.cast(pa.from_numpy_dtype(np.dtype(kind)), safe=False)


def _in_order(table: pa.Table, keys: list[str]) -> pa.Table:
    """The database's order. Nearly always it is so already, and nothing is copied."""
    tied = np.ones(max(len(table) - 1, 0), bool)
    for key in keys:
        values = table[key].to_numpy()
        if (tied & (values[1:] < values[:-1])).any():
            return table.sort_by([(key, "ascending") for key in keys])
        tied &= values[1:] == values[:-1]
    return table


class StoredResult(Result):
    def __init__(self, path: str, run: int) -> None:
        super().__init__()
        self._path, self._number = path, run

    def _stored(self, with_tables: bool = True) -> tuple[str, int]:
        return self._path, self._number

    @cached_property
    def _layouts(self) -> dict[str, list[dict[str, Any]]]:
        outputs: dict[tuple[str, str], list[dict[str, Any]]] = {}
        for column in self._select(
            "SELECT * FROM output_columns WHERE run = :run ORDER BY position"
        ):
            outputs.setdefault((column["table_name"], column["node"]), []).append(column)
        nodes = Counter(table for table, _ in outputs)
        return {
            table if nodes[table] == 1 else f"{node}.{table}": columns
            for (table, node), columns in sorted(outputs.items())
        }

    def _names(self) -> list[str]:
        return list(self._layouts)

    def _rows_of(self, name: str) -> str:
        table = _quoted(self._layouts[name][0]["table_name"], '"')
        return f"FROM {table} WHERE run = :run AND node = {self._text(name, 'node')}"

    def _text(self, name: str, key: str) -> str:
        return _quoted(self._layouts[name][0][key], "'")

    def _describe(self, name: str) -> tuple[int, list[str]]:
        count = self._select(f"SELECT count(*) AS n {self._rows_of(name)}")[0]["n"]
        return count, ["event", *(column["name"] for column in self._layouts[name])]

    def _read(self, name: str) -> pa.Table:
        if name == "events":
            return self._read_events()
        columns = [{"name": "event", "type": "int64", "role": "key"}, *self._layouts[name]]
        names = [_quoted(column["name"], '"') for column in columns]
        n_keys = sum(column["role"] in ("key", "row_number") for column in columns)
        if (table := self._read_blocks(name, columns)) is not None:
            return _in_order(table, table.column_names[:n_keys])
        rows = self.query(
            f"SELECT {', '.join(names)} {self._rows_of(name)} ORDER BY {', '.join(names[:n_keys])}"
        )
        return pa.table({c["name"]: _typed(rows[i], c["type"]) for i, c in enumerate(columns)})

    def _read_blocks(self, name: str, columns: list[dict[str, Any]]) -> pa.Table | None:
        """The rows in Arrow files, if it has any. Those of an unfinished run have no footer."""
        blocks = self._select(
            "SELECT path, start, column_blocks.bytes FROM column_blocks"
            " JOIN column_files USING (table_name, run, node, file)"
            f" WHERE table_name = {self._text(name, 'table_name')} AND run = :run"
            f" AND node = {self._text(name, 'node')} ORDER BY block"
        )
        if not blocks:
            return None
        self._describe(name)  # counting verifies every block, and names a damaged file
        schema = pa.schema((c["name"], pa.from_numpy_dtype(np.dtype(c["type"]))) for c in columns)
        folder, batches = Path(os.path.realpath(self._path) + ".columns"), []
        for block in blocks:
            with (folder / block["path"]).open("rb") as file:
                file.seek(block["start"])
                message = pa.py_buffer(file.read(block["bytes"]))
            batches.append(pa.ipc.read_record_batch(message, schema))
        return pa.Table.from_batches(batches)

    def _read_events(self) -> pa.Table:
        keys = self._select(
            "SELECT position, name FROM event_keys WHERE run = :run AND event ="
            " (SELECT min(event) FROM event_keys WHERE run = :run) ORDER BY position"
        )
        values = "".join(
            ", (SELECT value FROM event_keys WHERE run = :run AND event = events.event"
            f" AND position = {key['position']:d})"
            for key in keys
        )
        rows = self.query(
            f"SELECT event, status, message, hash{values} FROM events WHERE run = :run ORDER BY 1"
        )
        texts = [(title, pa.string()) for title in ("status", "message", "hash")]
        numbers = [(f"key_{key['name']}", pa.int64()) for key in keys]
        schema = pa.schema([("event", pa.int64()), *texts, *numbers])
        return rows.rename_columns(schema.names).cast(schema)


class Database(Mapping[int | str, Result]):
    """A database's runs by number, by label or as "last". It holds no file open."""

    __module__ = "recoflow"

    def __init__(self, path: PathLike) -> None:
        self.path = os.path.abspath(path)
        """The database's file."""
        len(self)  # refuses what is no database

    def query(self, sql: PathLike) -> pa.Table:
        """Answers a named query, SQL or a .sql file. :run is the last run."""
        return query(self.path, os.fspath(sql))

    @property
    def runs(self) -> pa.Table:
        """Every run, with its status, rate and output hash."""
        return self.query("runs")

    def __len__(self) -> int:
        return int(self.query("SELECT count(*) FROM runs")[0][0].as_py())

    def __iter__(self) -> Iterator[int]:
        return map(int, self.runs["run"].to_pylist())

    def __getitem__(self, run: int | str) -> Result:
        try:
            number = query(self.path, "SELECT :run", run=str(run))[0][0].as_py()
        except Error as error:
            raise NoSuchKey(error) from None
        return StoredResult(self.path, number)

    def __enter__(self) -> "Database":
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def __repr__(self) -> str:
        return f"<recoflow.Database {self.path}: {len(self):,} runs>"

    def _repr_html_(self) -> str:
        runs = self.runs
        rows = (row.values() for row in runs.to_pylist()[-20:])
        return html_section(f"{self.path}: {len(runs):,} runs", html_table(runs.column_names, rows))


def open(path: PathLike) -> Database:
    """A database of runs: `open("runs.db")["last"]["tracks"]`, whatever the storage."""
    return Database(path)
