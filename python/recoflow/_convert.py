"""From ROOT, Parquet and Arrow to npz, which the C program reads by itself."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from recoflow._calls import warn
from recoflow._columns import is_list
from recoflow._formats import FORMATS
from recoflow._formats.trees import FileTable, trees_of
from recoflow._library import Error
from recoflow._options import PathLike

Arrays = dict[str, npt.NDArray[Any]]


def _find(path: str, tree: str | None, prefix: str, event: str) -> FileTable:
    with open(path, "rb") as file:
        start = file.read(4)
    kind = FORMATS[{b"root": ".root", b"PAR1": ".parquet"}.get(start, ".arrow")]
    trees = trees_of(kind, path)
    tree = next(iter(trees)) if tree is None and len(trees) == 1 else tree
    if tree is None or tree not in trees:
        raise Error(f"name one of its trees: {', '.join(trees) or 'it has none'}")
    columns = {name.removeprefix(prefix): name for name in trees[tree] if name.startswith(prefix)}
    if not columns:
        raise Error(f"no branch starts with '{prefix}'")
    columns.pop("event", None)
    if event in trees[tree]:
        columns = {own: name for own, name in columns.items() if name != event} | {"event": event}
    elif event != "event":
        raise Error(f"no branch '{event}'")
    return FileTable(kind, path, tree, columns)


def _holds_numbers(kind: pa.DataType) -> bool:
    kind = kind.value_type if is_list(kind) else kind
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind) or kind == pa.bool_())


def _numbers(name: str, values: pa.Array) -> npt.NDArray[Any]:
    if values.null_count and not pa.types.is_floating(values.type):
        raise Error(f"column '{name}' has a null")
    return np.asarray(values)


def _rows(table: FileTable, events: list[npt.NDArray[Any]]) -> Iterator[Arrays]:
    """Adds to `events` where an entry is a whole event."""
    schema = next(table.read(list(table.columns))).schema
    names = [field.name for field in schema if _holds_numbers(field.type)]
    if others := [table.columns[name] for name in table.columns if name not in names]:
        warn(f"{table.path}: left out, since they are not numbers: {', '.join(others)}")
    lists = [name for name in names if is_list(schema.field(name).type)]
    for piece in table.read(names):
        if not lists:
            yield {name: _numbers(name, piece[name]) for name in names}
            continue
        lengths = pc.list_value_length(piece[lists[0]])
        for name in lists:
            if piece[name].null_count or not pc.list_value_length(piece[name]).equals(lengths):
                raise Error(
                    f"the lists of '{name}' and '{lists[0]}' differ in length; give a prefix"
                )
        rows = {name: _numbers(name, piece[name].flatten()) for name in lists}
        if "event" not in lists:
            first = sum(map(len, events))
            counted = pa.array(np.arange(first, first + len(piece)))
            events.append(_numbers("event", piece["event"] if "event" in names else counted))
            rows["event"] = np.repeat(events[-1], lengths.to_numpy())
        yield rows


def _convert(table: FileTable, destination: Path, scratch: Path) -> npt.NDArray[Any] | None:
    events: list[npt.NDArray[Any]] = []
    types = {}
    for rows in _rows(table, events):  # through files, so that a table of any size fits in memory
        for number, (name, values) in enumerate(rows.items()):
            types[name] = values.dtype
            with open(scratch / str(number), "ab") as column:
                column.write(values.tobytes())
    numbers, counts = np.unique(np.concatenate(events or [np.empty(0)]), return_counts=True)
    if (counts > 1).any():
        raise Error(
            f"several entries have the event number {numbers[counts > 1][0]}; name another branch,"
            " or run on the file itself with `event: [run, event]` in the source's `tables`"
        )
    files = {name: scratch / str(number) for number, name in enumerate(types)}
    columns: dict[str, Any] = {
        name: np.memmap(file, types[name], "r") if file.stat().st_size else np.empty(0, types[name])
        for name, file in files.items()
    }
    np.savez(scratch / "table.npz", **columns)
    (scratch / "table.npz").replace(destination)
    return numbers if events else None


def convert(
    source: PathLike,
    destination: PathLike,
    *,
    tree: str | None = None,
    prefix: str = "",
    event: str = "event",
    events: PathLike | None = None,
) -> None:
    """Saves a table of a ROOT, Parquet or Arrow file as npz, for the C program.

    The columns are the branches that start with `prefix`, without it. `event` is the branch with
    the event number; if there is none, entries with lists are counted. Their numbers are added to
    the npz file `events`, which keeps those without rows.
    """
    path, destination = os.fspath(source), Path(destination)
    destination = destination.with_name(destination.name.removesuffix(".npz") + ".npz")
    try:
        table = _find(path, tree, prefix, event)
        destination.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=destination.parent) as scratch:
            numbers = _convert(table, destination, Path(scratch))
        if events and numbers is not None:
            known = np.load(events)["event"] if os.path.exists(events) else numbers
            np.savez(events, event=np.union1d(known.astype(numbers.dtype), numbers))
    except Error as error:
        raise Error(f"{path}: {error}") from None
    except OSError as error:
        raise Error(f"{error.filename or destination}: {error.strerror}") from None
