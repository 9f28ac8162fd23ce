"""Which of a file's columns are a table. A tree is a sequence of entries with named columns."""

import os
from collections.abc import Generator, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Protocol

import numpy.typing as npt
import pyarrow as pa

from recoflow._columns import Columns, under_prefix
from recoflow._library import Error

READ_AT_ONCE = 16 << 20  # bytes, roughly


class Format(Hashable, Protocol):
    NAME: str

    def trees(self, path: str) -> dict[str, list[str]]:
        """The names of each tree's columns."""

    def read(self, path: str, tree: str, columns: Sequence[str]) -> Iterator[Columns]:
        """At least one piece, though it may be empty."""


class Output(Protocol):
    def write(self, columns: Mapping[str, npt.NDArray[Any]]) -> None: ...
    def close(self) -> None: ...


@contextmanager
def _blaming_the_file(kind: Format, place: str = "") -> Iterator[None]:
    """The libraries meet damage with exceptions of any type."""
    try:
        yield
    except (Error, MemoryError, ImportError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise Error(f"{place}damaged, cut short or no {kind.NAME} file ({cause})") from error


@dataclass(frozen=True)
class FileTable:
    kind: Format
    path: str
    tree: str
    columns: dict[str, str]  # the tree's names, by the table's

    def names(self) -> Generator[pa.RecordBatch, None, None]:
        yield pa.record_batch(dict.fromkeys(self.columns, pa.nulls(0)))

    def read(self, names: Sequence[str]) -> Generator[pa.RecordBatch, None, None]:
        pieces = self.kind.read(self.path, self.tree, [self.columns[name] for name in names])
        entry = 0
        while True:
            with _blaming_the_file(self.kind, f"{self.tree} from entry {entry} on: ".lstrip()):
                piece = next(pieces, None)
                if piece is None:
                    return
                rows = pa.record_batch({name: piece[self.columns[name]] for name in names})
                rows.validate(full=True)
            entry += len(rows)
            yield rows


@lru_cache(maxsize=16)  # the library asks about each of its tables in turn
def _trees(kind: Format, path: str, _version: object) -> dict[str, list[str]]:
    with _blaming_the_file(kind):
        return kind.trees(path)


def trees_of(kind: Format, path: str) -> dict[str, list[str]]:
    status = os.stat(path)
    return _trees(kind, path, (status.st_ino, status.st_size, status.st_mtime_ns))


def find_table(kind: Format, path: str, table: str | None) -> FileTable | None:
    """The tree of that name, or else the columns with that prefix. None asks for the only tree."""
    trees = trees_of(kind, path)
    if table is None:
        found = list(trees)
    else:
        found = [tree for tree in trees if table in (tree, tree.rpartition("/")[2])]
        found = found or [tree for tree in trees if under_prefix(trees[tree], table)]
    if len(found) > 1 and table:
        raise Error(
            f"the table '{table}' could be in any of {', '.join(found)}; name one with `file` in"
            " the source's `tables`"
        )
    if len(found) != 1 and table is None:
        raise Error(
            f"no tree has the table's name: it has {', '.join(found)}; name one with `file` in"
            " the source's `tables`"
            if found
            else "it has no tree and no RNTuple"
        )
    if not found:
        return None
    names = trees[found[0]]
    columns = under_prefix(names, table) if table else {}
    return FileTable(kind, path, found[0], columns or {name: name for name in names})
