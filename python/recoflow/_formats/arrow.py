"""Arrow IPC files, also known as Feather, and streams."""

from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa

from recoflow._columns import Columns, range_index, split

NAME = "Arrow"


def column_names(schema: pa.Schema) -> list[str]:
    index = range_index(schema)
    return [*split(schema.empty_table()), *([index[0]] if index else [])]


def pieces(schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> Iterator[Columns]:
    index, done = range_index(schema), 0

    def columns_of(rows: pa.RecordBatch | pa.Table) -> Columns:
        rows.validate(full=True)
        columns = split(rows)
        if index:
            columns.setdefault(index[0], pa.array(index[1][done : done + len(rows)], pa.int64()))
        return columns

    yield columns_of(schema.empty_table())
    for rows in batches:
        yield columns_of(rows)
        done += len(rows)


def _open(
    file: pa.OSFile, fields: Sequence[int] = ()
) -> tuple[pa.Schema, Iterable[pa.RecordBatch]]:
    options = pa.ipc.IpcReadOptions(included_fields=list(fields))
    if file.read_at(6, 0) == b"ARROW1":
        reader = pa.ipc.open_file(file, options=options)
        return reader.schema, map(reader.get_batch, range(reader.num_record_batches))
    file.seek(0)
    stream = pa.ipc.open_stream(file, options=options)
    return stream.schema, stream


def trees(path: str) -> dict[str, list[str]]:
    with pa.OSFile(path) as file:
        return {"": column_names(_open(file)[0])}


def read(path: str, tree: str, columns: Sequence[str]) -> Iterator[Columns]:
    with pa.OSFile(path) as file:
        schema = _open(file)[0]
        fields = [i for i, f in enumerate(schema) if set(columns) & {*column_names(pa.schema([f]))}]
        yield from pieces(schema, _open(file, fields)[1])
