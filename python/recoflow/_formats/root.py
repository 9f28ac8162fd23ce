"""ROOT's trees and RNTuples. uproot takes long to import, and so is imported when it is needed."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from recoflow._columns import Columns, leaves, to_array
from recoflow._formats.trees import READ_AT_ONCE, Output
from recoflow._library import Error

NAME = "ROOT"
_TREES = ("TTree", "TNtuple", "TNtupleD", "ROOT::RNTuple")
# EDM4hep keeps these in a list with one item.
_HEADER = {"event": "EventHeader.eventNumber", "run": "EventHeader.runNumber"}


@contextmanager
def _open(path: str) -> Iterator[Any]:
    import uproot

    # Given a name, uproot would take a colon in it for a URL or an object.
    with open(path, "rb") as stream, uproot.open(stream, array_cache=None) as file:
        yield file


def _is_rntuple(tree: Any) -> bool:
    return hasattr(tree, "cluster_summaries")


def _leaves_of(form: Any, name: str) -> list[str]:
    import awkward as ak

    return list(leaves(name, to_array(ak.Array(form.length_zero_array(highlevel=False)))))


def _named_branches(tree: Any) -> Iterator[tuple[Any, str]]:
    """ROOT calls an object's member MEMBER alone, unless the object's name ends with a dot."""
    branches = [branch for branch in tree.itervalues(recursive=True) if not branch.branches]
    uses = Counter(branch.name for branch in branches)
    for branch in branches:
        if branch.top_level or uses[branch.name] == 1:
            yield branch, branch.name
        if not branch.top_level and ("." not in branch.name or uses[branch.name] > 1):
            yield branch, f"{branch.parent.name}.{branch.name}"


def _branches(tree: Any) -> dict[str, tuple[Any, str]]:
    """For each column, what reads it and the name of that, which may give several columns."""
    columns: dict[str, tuple[Any, str]] = {}
    if _is_rntuple(tree):
        form = tree.to_akform()[0]
        parts = [(tree[name], name, form.content(name)) for name in form.fields]
    else:
        parts = []
        for branch, name in _named_branches(tree):
            try:
                parts.append((branch, name, branch.interpretation.awkward_form(tree.file)))
            except Exception:  # a class that uproot cannot read need not stop the others
                columns[name] = None, name
    for source, name, form in parts:
        columns |= dict.fromkeys(_leaves_of(form, name), (source, name))
    return columns


def trees(path: str) -> dict[str, list[str]]:
    with _open(path) as file:
        kinds = file.classnames(cycle=False)
        found = {
            name: list(_branches(file[name])) for name, kind in kinds.items() if kind in _TREES
        }
    for names in found.values():
        names += [own for own, name in _HEADER.items() if name in names and own not in names]
    return found


def _steps(tree: Any, sources: list[Any]) -> Iterator[tuple[int, int]]:
    """Ranges of entries that end with a basket or a cluster, so that few are unpacked twice."""
    if _is_rntuple(tree):
        ends = [c.num_first_entry + c.num_entries for c in tree.cluster_summaries]
        least = 1
    else:
        ends = min((source.entry_offsets for source in sources), key=len, default=[])
        size = sum(source.uncompressed_bytes for source in sources)
        least = max(1, tree.num_entries * READ_AT_ONCE // max(size, READ_AT_ONCE))
    start = 0
    for end in ends:
        if start + least <= end < tree.num_entries:
            yield start, end
            start = end
    yield start, tree.num_entries


def read(path: str, tree: str, columns: Sequence[str]) -> Iterator[Columns]:
    with _open(path) as file:
        entries = file[tree]
        branches = _branches(entries)
        headers = {name: _HEADER[name] for name in columns if name not in branches}
        needed = (branches[headers.get(name, name)] for name in columns)
        sources = {name: source for source, name in needed}
        readable = {name: source for name, source in sources.items() if source is not None}
        for start, stop in _steps(entries, list(readable.values())):
            piece = dict.fromkeys(sources, pa.nulls(stop - start))
            for name, source in readable.items():
                piece |= leaves(name, to_array(source.array(entry_start=start, entry_stop=stop)))
            for own, name in headers.items():
                if not pc.all(pc.equal(pc.list_value_length(piece[name]), 1), min_count=0).as_py():
                    raise Error(f"{name} does not have one value in each entry")
                piece[own] = piece[name].flatten()
            yield piece


class _Output:
    def __init__(self, path: str, table: str) -> None:
        import uproot

        start = uproot.update if os.path.getsize(path) else uproot.recreate
        self.stream = open(path, "r+b")  # noqa: SIM115
        self.file, self.table = start(self.stream), table
        self.tree: Any = None

    def write(self, columns: Mapping[str, npt.NDArray[Any]]) -> None:
        if self.tree is None:
            self.tree = self.file.mktree(self.table, {k: v.dtype for k, v in columns.items()})
        if len(next(iter(columns.values()))):
            self.tree.extend(columns)

    def close(self) -> None:
        with self.stream:
            self.file.close()


def open_output(path: str, table: str) -> Output:
    return _Output(path, table)
