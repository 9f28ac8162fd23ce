"""Parquet files."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy.typing as npt
import pyarrow as pa
import pyarrow.parquet as pq

from recoflow._columns import Columns
from recoflow._formats.arrow import column_names, pieces
from recoflow._formats.trees import READ_AT_ONCE, Output

NAME = "Parquet"


def _open(path: str) -> pq.ParquetFile:
    # With a buffer, not even a row group need be in memory as a whole.
    return pq.ParquetFile(
        pa.OSFile(path), buffer_size=1 << 18, pre_buffer=False, page_checksum_verification=True
    )


def trees(path: str) -> dict[str, list[str]]:
    with _open(path) as file:
        return {"": column_names(file.schema_arrow)}


def read(path: str, tree: str, columns: Sequence[str]) -> Iterator[Columns]:
    with _open(path) as file:
        paths = [file.schema.column(i).path for i in range(len(file.schema))]
        levels = r"\.(list\.(element|item)|bag\.array\w*|array)\b"
        names = [re.sub(levels, "", path).lstrip(".") for path in paths]
        wanted = [i for i, name in enumerate(names) if name in columns or paths[i] in columns]

        def batches() -> Iterator[pa.RecordBatch]:
            for number in range(file.num_row_groups):
                group = file.metadata.row_group(number)
                size = 8 * sum(group.column(i).num_values for i in wanted)
                n_rows = max(1, group.num_rows * READ_AT_ONCE // max(size, READ_AT_ONCE))
                chosen = [paths[i] for i in wanted]
                yield from file.iter_batches(n_rows, [number], chosen, use_threads=False)

        yield from pieces(file.schema_arrow, batches())


class _Output:
    def __init__(self, path: str) -> None:
        self.file = pa.OSFile(path, "wb")
        self.writer: pq.ParquetWriter = None

    def write(self, columns: Mapping[str, npt.NDArray[Any]]) -> None:
        table = pa.table(columns)
        self.writer = self.writer or pq.ParquetWriter(self.file, table.schema)
        self.writer.write_table(table)

    def close(self) -> None:
        with self.file:
            if self.writer:
                self.writer.close()


def open_output(path: str, table: str) -> Output:
    return _Output(path)
